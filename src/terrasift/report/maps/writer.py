"""A report's maps: the layers that its pages zoom and switch, and the same maps as figures."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup
from PIL import Image, ImageChops

from terrasift.report.figures import svg
from terrasift.report.figures.palette import ANOMALY_KEY, INK, cluster_colour
from terrasift.report.folder import Folder
from terrasift.report.maps.backdrop import Backdrop
from terrasift.report.maps.graticule import Graticule, graticule_of
from terrasift.report.maps.regions import Region
from terrasift.report.study import ReportedStudy
from terrasift.report.text.descriptions import units_of
from terrasift.report.text.formats import decimals_for, round_below, span
from terrasift.report.text.verdicts import VERDICTS
from terrasift.sites.footprints import Cells, Footprints

HOVER_FEATURES = {"elevation_m": "Elevation", "relief_m": "Relief", "slope_deg": "Slope"}
MOST_SITES_WITH_FEATURES = 250_000
FIGURE_WIDTHS = {"global": 840, "north": 336, "south": 336}


@dataclass(frozen=True)
class MapWriter:
    """Writes maps to ``folder``. ``footprints`` are the sites as they are drawn."""

    study: ReportedStudy
    folder: Folder
    footprints: Footprints
    backdrops: list[Backdrop]
    regions: dict[int, list[Region]]

    @cached_property
    def graticules(self) -> dict[str, Graticule]:
        """By view."""
        return {each.view.name: graticule_of(each.view) for each in self.backdrops}

    def write_shared(self) -> list[str]:
        """Write what every page's map uses, and return the names of the overview's figures."""
        study = self.study
        self.folder.add_static("map.js")
        details = json.dumps(self._details(), separators=(",", ":"), allow_nan=False)
        self.folder.file("sites.js").write_text(f"const SITES = {details};\n", encoding="utf-8")
        for each in self.backdrops:
            name = each.view.name
            Image.fromarray(each.light).save(self.folder.file(f"{name}-light.jpg"), quality=85)
            bare = each.flat(np.full(each.view.shape, -1, dtype=np.int16), [])
            bare.save(self.folder.file(f"{name}-relief.png"))
        key = [(cluster_colour(n), f"Cluster {n}") for n in np.unique(study.labels) if n]
        key += [(cluster_colour(0), "Unlike any cluster")] * int(0 in study.labels)
        figures = [self._write_clusters("clusters", [0, *study.numbers], key)]
        if study.units:
            codes = [e.by_site(study.codes) if e.units is None else e.units for e in self.backdrops]
            drawn = np.any([np.bincount(c[c >= 0], minlength=len(study.units)) for c in codes], 0)
            colours = [unit.colour for unit in study.units]
            key = [(u.colour, u.symbol) for u, on in zip(study.units, drawn, strict=True) if on]
            figures.append(self._write("units", codes, colours, key, []))
        if (anomalies := study.findings.anomalies) and anomalies.regions:
            level = study.options.verdicts.thresholds.p_value
            kinds = np.array([-1, *(int(each.p_value > level) for each in anomalies.regions)])
            codes = [each.by_site(kinds[anomalies.labels]) for each in self.backdrops]
            colours = [colour for colour, _ in ANOMALY_KEY]
            figures.append(self._write("anomalies", codes, colours, [*ANOMALY_KEY], None))
        return figures

    def write_cluster(self, cluster: int) -> str:
        """Write the layer that shows one cluster alone, and return the name of its figure."""
        key = [(cluster_colour(cluster), f"Cluster {cluster}")]
        return self._write_clusters(f"cluster-{cluster}", [cluster], key)

    def views(self, clusters: Sequence[int]) -> list[dict[str, Any]]:
        """What a page needs to lay out each view, with the numbers of these clusters on it."""
        return [
            {
                "view": each.view,
                "about": asdict(each.view),
                "lines": self._lines(each, 1000, 1000, vector_effect="non-scaling-stroke"),
                "labels": self.graticules[each.view.name].labels,
                "marks": self._marks(each, clusters),
                "flags": self._flags(each),
            }
            for each in self.backdrops
        ]

    def _write_clusters(self, name: str, shown: Sequence[int], key: list[tuple[str, str]]) -> str:
        labels = np.where(np.isin(self.study.labels, shown), self.study.labels, -1)
        colours = [cluster_colour(n) for n in range(self.study.labels.max() + 1)]
        return self._write(name, [e.by_site(labels) for e in self.backdrops], colours, key, shown)

    def _write(
        self,
        name: str,
        codes: list[np.ndarray],
        colours: list[str],
        key: list[tuple[str, str]],
        marked: Sequence[int] | None,
    ) -> str:
        """``marked`` are the clusters to number. With None, the anomalies are."""
        panels = []
        for each, values in zip(self.backdrops, codes, strict=True):
            flat = each.flat(values, colours)
            flat.save(self.folder.file(f"{each.view.name}-{name}.png"), compress_level=3)
            if not each.view.is_cap or (values >= 0).any():
                panels.append(self._panel(each, flat, marked))
        legend = [svg.legend(key, panels[0].width)] if key else []
        main, *poles = panels
        spare = main.width - sum(pole.width + svg.GAP for pole in poles)
        centred = [svg.Panel(spare / 2 - svg.GAP / 2, 0, []), *poles] if poles else []
        return self.folder.add_figure(f"{name}-map", [[main], centred, legend])

    def _panel(
        self, backdrop: Backdrop, flat: Image.Image, marked: Sequence[int] | None
    ) -> svg.Panel:
        view, (rows, columns) = backdrop.view, backdrop.view.shape
        width = FIGURE_WIDTHS.get(view.name, columns / svg.PIXELS_PER_UNIT)
        height = width * rows / columns
        light = Image.fromarray(backdrop.light).convert("RGB")
        parts = [
            svg.picture(ImageChops.hard_light(flat.convert("RGB"), light), width, height),
            self._lines(backdrop, width, height),
            *(
                svg.label(x * width, y * height + 4, label, "middle")
                for x, y, label in self.graticules[view.name].labels
            ),
            *(
                svg.badge(x * width, y * height, n)
                for x, y, n in self._marks(backdrop, marked or [])
            ),
            *(
                svg.label(x * width + 4, y * height - 4, str(n))
                for x, y, n in (self._flags(backdrop) if marked is None else [])
            ),
        ]
        if view.kind == "laea" and self.study.radius_km:
            width_km = (view.bounds[1] - view.bounds[0]) * self.study.radius_km
            bar_km = round_below(width_km / 5)
            parts.append(svg.scale_bar(0, height + 18, width * bar_km / width_km, span(bar_km)))
            if view.is_cap:
                parts.append(svg.text(width / 2, height + 18, view.title, "middle"))
            height += 22
        return svg.Panel(width, height, parts)

    def _lines(self, backdrop: Backdrop, width: float, height: float, **style: str) -> Markup:
        runs = [(x * width, y * height) for x, y in self.graticules[backdrop.view.name].lines]
        return svg.lines(runs, INK, 0.6, opacity=0.4, **style)

    def _marks(self, backdrop: Backdrop, clusters: Sequence[int]) -> list[tuple[float, float, int]]:
        """Each cluster's number on the largest of its regions that is in view and has room."""
        marks: list[tuple[float, float, int]] = []
        for cluster in clusters:
            for region in self.regions.get(cluster, []):
                x, y = map(float, backdrop.view.place(np.array(region.lon), np.array(region.lat)))
                if x == x and all(np.hypot(x - a, y - b) > 0.04 for a, b, _ in marks):
                    marks.append((x, y, cluster))
                    break
        return marks

    def _flags(self, backdrop: Backdrop) -> list[tuple[float, float, int]]:
        """The number of each anomaly whose heart is in view."""
        anomalies, ground = self.study.findings.anomalies, self.footprints
        hearts = [each.heart for each in anomalies.regions] if anomalies else []
        across, down = backdrop.view.place(ground.lon[hearts], ground.lat[hearts])
        return [(across[i], down[i], int(i) + 1) for i in np.flatnonzero(~np.isnan(across))]

    def _details(self) -> dict[str, Any]:
        """What the map tells of the site under the pointer."""
        study, ground, features = self.study, self.footprints, self.study.features
        verdicts = zip(study.table["cluster"], study.table["verdict"], strict=True)
        shares = np.nan_to_num(study.findings.units.unit_share)
        details: dict[str, Any] = {
            "words": {
                "Site": study.words.site.capitalize(),
                "Unit": study.words.unit.capitalize(),
                "No unit": f"No {study.words.unit}",
            },
            "radiusKm": study.radius_km,
            "decimals": decimals_for(ground.size_deg),
            "verdicts": {n: verdict and VERDICTS[verdict][0] for n, verdict in verdicts},
            "units": [[unit.symbol, unit.description] for unit in study.units],
            "cluster": study.labels.tolist(),
            "anomaly": anomalies.labels.tolist() if (anomalies := study.findings.anomalies) else [],
            "unit": study.codes.tolist(),
            "share": [] if study.is_table else np.rint(100 * shares).astype(int).tolist(),
            "features": [
                [title, units_of(features.about[name]), _rounded(features.values[name])]
                for name, title in HOVER_FEATURES.items()
                if name in features.values and len(shares) <= MOST_SITES_WITH_FEATURES
            ],
        }
        if isinstance(ground, Cells):
            grid = {"starts": ground.grid.starts.tolist(), "edges": ground.grid.edges.tolist()}
            return details | {"grid": grid, "steps": np.diff(ground.sites, prepend=0).tolist()}
        return details | {
            "sizeDeg": ground.size_deg,
            "names": features.site.astype(str).tolist(),
            "lon": ground.lon.round(6).tolist(),
            "lat": ground.lat.round(6).tolist(),
        }


def _rounded(values: np.ndarray) -> list[float | None]:
    return [
        None if not np.isfinite(v) else round(v) if abs(v) >= 100 else float(f"{v:.3g}")
        for v in values.tolist()
    ]
