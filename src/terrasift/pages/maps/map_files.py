"""The files of a report's interactive map: its script, its data, and what describes them."""

import base64
import io
import json
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from terrasift.ground.sites.footprints import Cells, Footprints
from terrasift.inputs.tables.names import Names
from terrasift.pages.folder import REPORT_FILES, STATIC, SYNTHETIC, Folder
from terrasift.pages.maps.map_layer import MapLayer, Pin
from terrasift.pages.maps.shapes import lines_on
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import decimals_for

SCRIPTS = (
    *("projection", "data", "shapes", "tiles", "paint", "marks"),
    *("key", "legend", "card", "search", "page"),
)
MOST_NAMES, LICENCE = 20_000, "leaflet-licence.txt"
IMAGES = "images"


@dataclass(frozen=True)
class Level:
    """A view's relief at one size in pixels, cut in square tiles."""

    width: int
    height: int
    tile: int


@dataclass(frozen=True)
class MapFiles:
    """Writes the data of the map in ``folder``. Each name is loaded only when it is shown."""

    folder: Folder

    def add(self, name: str, content: Any) -> None:
        """Anything that JSON can hold."""
        text = json.dumps([name, content], separators=(",", ":"), allow_nan=False)[1:-1]
        self.folder.file(f"map/{name}.js").write_text(f"terrasiftData({text});\n", "ascii")

    def read(self, name: str) -> Any:
        """What ``add`` wrote."""
        text = (self.folder.path / REPORT_FILES / f"map/{name}.js").read_text("ascii")
        return json.loads(f"[{text.removeprefix('terrasiftData(')[:-3]}]")[1]

    def add_array(self, name: str, values: np.ndarray) -> None:
        """Whole numbers exactly, and others as they are typed."""
        if values.dtype.kind != "f":
            values = values.astype("<i1" if np.abs(values).max(initial=0) < 2**7 else "<i4")
        self.add(name, _packed(values))

    def add_quantity(self, name: str, values: np.ndarray) -> None:
        """To three figures, in two bytes each."""
        scale = float(np.abs(values[np.isfinite(values)]).max(initial=0)) / 3e4 or 1.0
        self.add(name, _packed((values / scale).astype("<f2")) | {"scale": scale})

    def add_codes(self, name: str, codes: np.ndarray) -> None:
        """A raster of classes from 0, with -1 for none."""
        stored = codes.astype(np.int16) + 1
        low = stored.astype(np.uint8)
        if stored.max() > 255:
            high = (stored >> 8).astype(np.uint8)
            image = Image.fromarray(np.dstack([low, high, high]))
        else:
            image = Image.fromarray(low)
            image.putpalette(bytes(level for red in range(256) for level in (red, 0, 0)))
        self.add(name, {"picture": _address(image, "png", compress_level=6), "holdsCodes": True})

    def add_shapes(
        self, name: str, views: Sequence[View], shapes: np.ndarray, labels: np.ndarray
    ) -> None:
        """Polygons in degrees that do not overlap, for a ``raster`` layer of their labels."""
        for view in views:
            lines = lines_on(view, shapes, labels)
            # The step from the point before is small, and so deflates well. It may wrap round.
            lines["points"] = np.diff(lines["points"], axis=0, prepend=np.uint16(0))
            self.add(f"{view.name}-{name}", {"lines": {n: _packed(v) for n, v in lines.items()}})

    def add_light(self, name: str, light: np.ndarray) -> None:
        """A tile of shaded relief."""
        self.add(
            name, {"picture": _address(Image.fromarray(light), "jpeg", quality=70, optimize=1)}
        )

    def add_colours(self, name: str, colours: np.ndarray) -> None:
        """A tile of an image, which may be partly clear."""
        self.add(
            name, {"picture": _address(Image.fromarray(colours), "webp", quality=75, method=1)}
        )

    def copy_images(self, report: Path) -> list[MapLayer]:
        """Take the images, if it has any, of another folder whose map has the same views."""
        source = report / REPORT_FILES / "map"
        if not (source / f"{IMAGES}.js").is_file():
            return []
        for path in [source / f"{IMAGES}.js", *source.glob("*-image-*.js")]:
            shutil.copyfile(path, self.folder.file(f"map/{path.name}"))
        return [MapLayer(**stated) for stated in self.read(IMAGES)]

    def describe(
        self,
        title: str,
        views: Sequence[tuple[View, Sequence[Level]]],
        layers: Sequence[MapLayer],
        radius_km: float | None,
        size_deg: float,
        sites: dict[str, Any] | None = None,
        names: Names | None = None,
        noun: str = "Site",
        likeness: MapLayer | None = None,
    ) -> None:
        """Write what every page's map starts from. ``size_deg`` is that of a site or a cell."""
        for name in ("leaflet.js", "leaflet.css"):
            library = files("xstatic.pkg.leaflet") / "data" / name
            self.folder.file(name).write_bytes(library.read_bytes())
        self.folder.file(LICENCE).write_bytes((STATIC / LICENCE).read_bytes())
        parts = ((STATIC / f"map-{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
        self.folder.file("map.js").write_text("\n".join(['"use strict";', *parts]), "utf-8")
        if names:
            largest = np.argsort(-names.prominence, kind="stable")[:MOST_NAMES]
            lon, lat = names.lon.round(5), names.lat.round(5)
            columns = names.name, lon, lat, names.diameter_km, names.kind
            self.add("names", list(zip(*(each[largest].tolist() for each in columns), strict=True)))
        about = {
            "title": title,
            "stamp": SYNTHETIC if self.folder.synthetic else "",
            "radiusKm": radius_km,
            "sizeDeg": size_deg,
            "decimals": decimals_for(size_deg),
            "site": noun,
            "sites": sites,
            "hasNames": names is not None,
            "views": [
                asdict(view) | {"caption": _caption(view, levels), "levels": [*map(asdict, levels)]}
                for view, levels in views
            ],
            "layers": [layer.described for layer in layers],
            "likeness": likeness and likeness.described,
        }
        self.add("about", about)


def sites_of(ground: Footprints, names: np.ndarray) -> dict[str, Any]:
    """What the map needs to find the site under a point."""
    if isinstance(ground, Cells):
        first = np.flatnonzero(np.diff(ground.sites, prepend=-2) != 1)
        grid = {"starts": ground.grid.starts.tolist(), "edges": ground.grid.edges.tolist()}
        runs = {
            "firstIds": ground.sites[first].tolist(),
            "firstRows": [*first.tolist(), len(names)],
        }
        return grid | runs
    places = {"lon": (ground.lon % 360).round(6).tolist(), "lat": ground.lat.round(6).tolist()}
    return places | {"sizeDeg": ground.size_deg, "names": names.astype(str).tolist()}


def page_map(
    layer: str,
    pins: Sequence[Pin] = (),
    layers: Sequence[MapLayer] = (),
    subject: tuple[str, int] | None = None,
    **state: object,
) -> dict[str, Any]:
    """How a page's map opens, and what it adds. ``subject`` limits an outline to one class."""
    return {
        "state": {key: str(value) for key, value in (state | {"layer": layer}).items()},
        "pins": [pin.described for pin in pins],
        "layers": [each.described for each in layers],
        "subject": subject,
    }


def _caption(view: View, levels: Sequence[Level]) -> str:
    kind = "Equal Earth" if view.kind == "eqearth" else "Lambert azimuthal equal-area"
    return (
        f"{kind} projection.{' Relief is exaggerated and lit from the upper left.' * bool(levels)}"
    )


def _packed(values: np.ndarray) -> dict[str, str]:
    """Deflated. The values' first bytes go together, then their second, as those are alike."""
    planes = values.ravel().view(np.uint8).reshape(-1, values.itemsize).T
    deflated = zlib.compress(planes.tobytes(), level=1)
    return {"type": values.dtype.name.title(), "bytes": _base64(deflated)}


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _address(image: Image.Image, kind: str, **options: int) -> str:
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return f"data:image/{kind};base64,{_base64(stream.getvalue())}"
