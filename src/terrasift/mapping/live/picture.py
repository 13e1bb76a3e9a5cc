"""The draft as the page shows it: the last whole one, with a sketch of what has been drawn since.

A picture has a byte for each pixel. Units count from ``FIRST_UNIT`` in the order of the page's
list. Only what the sketch has changed is painted over, so the rest of the map keeps still.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from terrasift.inputs.shapes.points import Points
from terrasift.mapping.draft.sketch import Sketch
from terrasift.mapping.labels.drawn import Drawn, circles
from terrasift.mapping.live.filling import Outlines
from terrasift.mapping.live.jobs import Settled
from terrasift.mapping.live.marks import size_km
from terrasift.mapping.live.planes import Window
from terrasift.mapping.work import layers
from terrasift.mapping.work.entries import Merges
from terrasift.mapping.work.rows import Row, Work

NOTHING, UNASSIGNED, FIRST_UNIT = 0, 1, 2
# More labels than this at once, as from a file, wait for the whole draft.
MOST_SKETCHED = 40
STEPS_PER_CELL = 2
SKETCH_PIXELS = 2
WINDOWS_KEPT = 3
Key = tuple[str, str, int]


def claims_of(work: Work) -> dict[Key, Row]:
    """The rows that give ground a unit."""
    return {
        (layer.name, row.claim_digest, row.drawn_round): row
        for layer in (*layers.LABELS, layers.CRATERS)
        for row in work[layer]
        if row.shape is not None
    }


@dataclass(frozen=True)
class Preview:
    """``drafted`` are the claims that ``settled`` knew of, and ``sketched`` those added since.

    Each unit that is new since then has an id after those of the draft.
    """

    settled: Settled
    drafted: frozenset[Key]
    symbols: list[str]
    sketch: Sketch
    sketched: frozenset[Key] = frozenset()
    areas: tuple[Outlines, ...] = ()
    filled: dict[Window, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, settled: Settled, work: Work) -> "Preview":
        """Of the work that was drafted."""
        return cls(settled, frozenset(claims_of(work)), settled.symbols, settled.sketch)

    def following(self, work: Work, radius_m: float) -> "Preview":
        """With the claims that have been added. Any that were erased wait for the whole draft."""
        added = {key: row for key, row in claims_of(work).items() if key not in self.drafted}
        preview = self
        if not self.sketched <= added.keys():
            preview = replace(self, sketch=self.settled.sketch, sketched=frozenset(), areas=())
        new = sorted(added.keys() - preview.sketched, key=lambda key: key[2])
        merges = Merges(work)
        for key in new[-MOST_SKETCHED:]:
            unit = merges.unit_of(added[key])
            if unit not in ("", layers.DONT_KNOW):
                preview = preview._with(key[0], added[key], unit, radius_m)
        return replace(preview, sketched=frozenset(added))

    def _with(self, layer: str, row: Row, unit: str, radius_m: float) -> "Preview":
        symbols = self.symbols if unit in self.symbols else [*self.symbols, unit]
        id_, drawn = symbols.index(unit) + 1, Drawn.of([row.shape])
        if layer == layers.CRATERS.name:
            reach_km = size_km(row, layers.DIAMETER) / 2 + size_km(row, layers.APRON)
            shapes = circles(drawn.points, np.degrees(1000 * reach_km / radius_m), 0)
        elif layer == layers.POLYGONS.name:
            shapes = drawn.polygons.in_degrees(0)
        else:
            steps, _ = drawn.lines.along(self.settled.cell_deg / STEPS_PER_CELL)
            places = Points.joined(drawn.points, steps)
            sketch = self.sketch.taught(places.lon, places.lat, id_)
            return replace(self, symbols=symbols, sketch=sketch)
        area = Outlines.of(shapes, np.full(len(shapes), id_ + 1))
        return replace(self, symbols=symbols, areas=(*self.areas, area))


class Pane:
    """A window, with what need not be looked up again while the view keeps still."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self._cells: tuple[int, np.ndarray] | None = None

    def units(self, preview: Preview, codes: dict[str, int]) -> np.ndarray:
        """The picture. ``codes`` are by symbol."""
        values = _kept(preview.filled, self.window, preview.settled.outlines)
        sketch, before = preview.sketch, preview.settled.sketch
        if sketch is not before:
            # A cell that is newly labelled as what it was may lie partly in another polygon.
            is_changed = (sketch.ids != before.ids) | (sketch.is_open != before.is_open)
            changed = np.where(is_changed, sketch.ids + 1, 0)
            over = self._spread(changed.astype(np.uint8), sketch)
            values = np.where((over > 0) & (values > 0), over, values)
        for area in preview.areas:
            over = area.filled(self.window)
            values = np.where((over > 0) & (values > 0), over, values)
        table = [NOTHING, UNASSIGNED, *(codes.get(symbol, NOTHING) for symbol in preview.symbols)]
        coded = values.tobytes().translate(bytes(table[:256]).ljust(256, b"\0"))
        return np.frombuffer(coded, np.uint8).reshape(values.shape)

    def doubt(self, preview: Preview) -> np.ndarray:
        """The chance that each pixel's unit is wrong, in percent."""
        wrong = np.rint(100 * (1 - preview.sketch.probability))
        return self._spread(wrong.astype(np.uint8), preview.sketch)

    def _spread(self, by_cell: np.ndarray, sketch: Sketch) -> np.ndarray:
        coarse = np.append(by_cell, np.uint8(0)).take(self.cells(sketch))
        fine = coarse.repeat(SKETCH_PIXELS, axis=1).repeat(SKETCH_PIXELS, axis=0)
        return fine[: self.window.height, : self.window.width]

    def cells(self, sketch: Sketch) -> np.ndarray:
        """The cell under each block of pixels, or -1. Cells change only with the map's scale."""
        if self._cells is None or self._cells[0] != len(sketch.ids):
            lon, lat = self.window.coarser(SKETCH_PIXELS).points()
            is_on_body = np.isfinite(lon)
            cells = np.full(lon.shape, -1)
            cells[is_on_body] = sketch.cells_at(lon[is_on_body], lat[is_on_body])
            self._cells = len(sketch.ids), cells
        return self._cells[1]


def _kept(filled: dict[Window, np.ndarray], window: Window, outlines: Outlines) -> np.ndarray:
    if window not in filled:
        if len(filled) >= WINDOWS_KEPT:
            del filled[next(iter(filled))]
        filled[window] = outlines.filled(window)
    return filled[window]
