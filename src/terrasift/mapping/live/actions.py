"""What the mapper can do to their work. Each action returns what to call it when it is undone."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from terrasift.inputs.layers.craters import Craters
from terrasift.mapping.labels.lines import CONTACT
from terrasift.mapping.live import gestures, units
from terrasift.mapping.live.findings import Findings
from terrasift.mapping.live.marks import drawn_rows, id_of
from terrasift.mapping.live.requests import RefusedError, Request
from terrasift.mapping.work import layers
from terrasift.mapping.work.entries import Merges
from terrasift.mapping.work.given_files import Named, read_files
from terrasift.mapping.work.layers import DONT_KNOW, UNIT
from terrasift.mapping.work.listed_units import list_units
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.mapping.work.study_map import map_settings, units_of_study
from terrasift.pages.gis.database import Layout
from terrasift.pages.maps.views import View
from terrasift.pages.text.formats import counted
from terrasift.study.saved_study import SavedStudy

MOST_CRATERS = 5000
# Continuous ejecta reach about one radius beyond the rim.
APRON_DIAMETERS = 0.5


class Actions:
    """Those on one study's ground."""

    def __init__(self, study: SavedStudy, out: Path, planes: dict[str, View]) -> None:
        self.findings = Findings(study)
        self.published_map: Path | None = map_settings(study)["path"]
        self._study, self._out, self._planes = study, out, planes
        self._west = study.features.dem.west
        self._published_units = cache(partial(units_of_study, study))
        self._by_name: dict[str, Callable[[Work, Request], str]] = {
            "point": self._point,
            "skip": self._skip,
            "stroke": self._stroke,
            "polygon": self._polygon,
            "line": self._line,
            "crater": self._crater,
            "all-craters": self._all_craters,
            "move": self._move,
            "erase": self._erase,
            "add-unit": units.add_unit,
            "edit-unit": units.edit_unit,
            "merge-unit": units.merge_unit,
            "shift-unit": units.shift_unit,
            "delete-unit": units.delete_unit,
            "take-finding": self._take_finding,
            "start-from-clusters": self._start_from_clusters,
            "start-from-map": self._start_from_map,
        }

    def do(self, work: Work, request: Request) -> str:
        """The one that the request names."""
        title = self._by_name[request.choice("action", self._by_name)](work, request)
        list_units(work, self._published_units)
        return title

    def _point(self, work: Work, request: Request) -> str:
        point = gestures.point_at(request.places()[0], self._west)
        work.add(layers.POINTS, Row({UNIT: units.chosen_unit(work, request)}, point))
        return "the point"

    def _skip(self, work: Work, request: Request) -> str:
        point = gestures.point_at(request.places()[0], self._west)
        work.add(layers.POINTS, Row({UNIT: DONT_KNOW}, point))
        return "skipping the question"

    def _stroke(self, work: Work, request: Request) -> str:
        line = gestures.line_through(request.places(2), self._west)
        work.add(layers.STROKES, Row({UNIT: units.chosen_unit(work, request)}, line))
        return "the stroke"

    def _polygon(self, work: Work, request: Request) -> str:
        polygon = gestures.polygon_within(request.places(3), self._west)
        work.add(layers.POLYGONS, Row({UNIT: units.chosen_unit(work, request)}, polygon))
        return "the polygon"

    def _line(self, work: Work, request: Request) -> str:
        kind = request.text("type").strip() or CONTACT
        line = gestures.line_through(request.places(2), self._west)
        work.add(layers.LINES, Row({"Type": kind}, line))
        return f"the {kind}"

    def _crater(self, work: Work, request: Request) -> str:
        """Without a diameter, it is the catalogue's."""
        place, widest_km = request.places()[0], self._study.parcels.radius_m * np.pi / 1000
        if "diameter" in request:
            diameter_km = request.number("diameter", 1e-6, widest_km)
            self._add_craters(work, request, [(place, diameter_km)])
        else:
            crater = self.findings.crater_round(place, request.number("least", 0, np.inf))
            self._add_craters(work, request, self._undrawn(work, crater))
        return "the crater"

    def _all_craters(self, work: Work, request: Request) -> str:
        least_km, catalogue = request.number("least", 0, np.inf), self.findings.catalogue
        craters = catalogue[catalogue.diameter_km >= least_km]
        count = len(craters)
        if not count:
            raise RefusedError(f"The catalogue has no crater of {least_km:g} km or more here.")
        if count > MOST_CRATERS:
            raise RefusedError(
                f"The catalogue has {count:,} craters of {least_km:g} km or more here, and "
                f"{MOST_CRATERS:,} can be drawn at once. Give a larger diameter."
            )
        undrawn = self._undrawn(work, craters)
        self._add_craters(work, request, undrawn)
        return f"drawing {counted(len(undrawn), 'craters')}"

    def _undrawn(self, work: Work, craters: Craters) -> list[tuple[np.ndarray, float]]:
        drawn = {(row.shape, row.fields.get(layers.DIAMETER)) for row in work[layers.CRATERS]}
        places = np.column_stack([craters.lon, craters.lat]).astype(float)
        undrawn = [
            (place, diameter_km)
            for place, diameter_km in zip(places, craters.diameter_km.tolist(), strict=True)
            if (gestures.point_at(place, self._west), diameter_km) not in drawn
        ]
        if not undrawn:
            raise RefusedError("That has been drawn from the catalogue already.")
        return undrawn

    def _add_craters(
        self, work: Work, request: Request, craters: list[tuple[np.ndarray, float]]
    ) -> None:
        unit = units.chosen_unit(work, request)
        for place, diameter_km in craters:
            fields = {UNIT: unit, layers.DIAMETER: diameter_km}
            if "apron" in request:
                fields[layers.APRON] = APRON_DIAMETERS * diameter_km
            work.add(layers.CRATERS, Row(fields, gestures.point_at(place, self._west)))

    def _move(self, work: Work, request: Request) -> str:
        plane = self._planes[request.choice("plane", self._planes)]
        layer, row = _taken_out(work, request)
        shape = gestures.moved(row.shape, plane, request.places(2)[:2], self._west)
        # A merge renames only what was drawn before it.
        renamed = {UNIT: Merges(work).unit_of(row)} if row.unit else {}
        fields = {**row.fields, **renamed}
        own = replace(row, fields=fields, shape=shape, origin=Origin.HAND, file="", place="")
        work.add(layer, own)
        return "the move"

    def _erase(self, work: Work, request: Request) -> str:
        _taken_out(work, request)
        return "erasing"

    def _take_finding(self, work: Work, request: Request) -> str:
        finding = self.findings.by_title[request.choice("finding", self.findings.by_title)]
        unit = units.new_unit(work, finding.title, finding.name, finding.colour)
        work.add(layers.POLYGONS, Row({UNIT: unit}, finding.shape))
        return f"taking {finding.title}"

    def _start_from_clusters(self, work: Work, request: Request) -> str:
        """As points, so that the mapper's strokes can redraw them."""
        if not self.findings.has_clusters:
            raise RefusedError("This study has no clusters. Run it to its end first.")
        for finding in self.findings.by_title.values():
            if finding.cluster is None:
                continue
            unit = units.new_unit(work, finding.title, finding.name, finding.colour)
            fields = {UNIT: unit, "Notes": f"Placed by terrasift, in {finding.title}"}
            for place in self.findings.seeds_of(finding.cluster):
                work.add(layers.POINTS, Row(fields, gestures.point_at(place, self._west)))
        return "starting from the clusters"

    def _start_from_map(self, work: Work, request: Request) -> str:
        if not self.published_map:
            raise RefusedError("This study has no geologic map to start from.")
        if any(work[layer] for layer in layers.LABELS):
            raise RefusedError("The published map would cover your marks. It can only be a start.")
        read_files(work, self._study, Named(labels=[self.published_map]), self._out)
        return "starting from the published map"


def _taken_out(work: Work, request: Request) -> tuple[Layout, Row]:
    wanted = request.text("mark")
    found = next((pair for pair in drawn_rows(work) if id_of(*pair) == wanted), None)
    if found is None:
        raise RefusedError("That has just been changed elsewhere, so it was left as it is.")
    layer, row = found
    work.remove(layer, lambda each: each is row)
    return layer, row
