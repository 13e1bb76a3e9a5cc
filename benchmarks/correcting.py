"""How right a map becomes as a simulated mapper corrects it, beside the cost of tracing it.

Usage: python -m benchmarks.correcting DATA GROUND... [--tools T...] [--parcels N] [--studies DIR]

The mapper begins with 30 random labels, and corrects the largest wrong patches that the live page
would show. They look at its sketch after every ten actions, and a whole draft comes after every 10
to 160. A click is in the middle of a patch. A stroke follows the patch from there, for five parcels
at most, and goes where it sweeps most. They know the published map, so this measures effort, and
not skill. Drafts are judged as in ``benchmarks.drafts``.

``vertices`` is the fewest that give as right a map by tracing: the published polygons, largest
first, each drawn over the last, and all simplified by whichever tolerance does best.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import shapely
from rasterio import Affine
from rasterio.features import shapes
from scipy.ndimage import distance_transform_edt, find_objects
from skimage.measure import label

from benchmarks.drafts import FIRST_SEED, GROUNDS, JUDGED, Mapper, units_of
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.labels.record import width_deg
from terrasift.mapping.live.filling import Outlines
from terrasift.mapping.live.planes import CYLINDER, Window
from terrasift.pages.maps.views import View

FIRST_LABELS, STROKE_PARCELS = 30, 5
ACTIONS = (10, 20, 40, 70, 100, 160, 220, 300, 400, 500, 600, 720, 840, 1000)
REPORTED = (100, 300, 600, 1000)
SCREEN_PIXELS = 700_000
# For each action, so many of the largest patches are considered.
AT_A_LOOK, CONSIDERED = 10, 2
TOLERANCE_PIXELS = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24)
TURNS, LOOK_PIXELS = np.radians([0, -15, 15, -30, 30]), 3
Label = tuple[str, shapely.Geometry]


@dataclass(frozen=True)
class Screen:
    """What the mapper sees. ``truth`` indexes the ``symbols``, of which the first is no unit."""

    window: Window
    symbols: np.ndarray
    truth: np.ndarray
    stroke_pixels: float

    @classmethod
    def of(cls, mapper: Mapper, stroke_parcels: float) -> "Screen":
        west, south, east, north = np.radians(mapper.boundary.bounds)
        pixel = np.sqrt((east - west) * (north - south) / SCREEN_PIXELS)
        plane = View("global", "", CYLINDER, 0, 0, (west, east, south, north), pixel)
        size = int((east - west) / pixel), int((north - south) / pixel)
        window = Window(plane, west, north, pixel, *size)
        units = mapper.units_at(np.column_stack([axis.ravel() for axis in window.points()]))
        truth, symbols = pd.factorize(np.append("", units))
        parcel = 1000 * mapper.study.parcels.size_km / mapper.study.parcels.radius_m
        return cls(window, symbols, truth[1:].reshape(size[::-1]), stroke_parcels * parcel / pixel)

    @property
    def placing(self) -> Affine:
        """From columns and rows to degrees."""
        left, top, pixel = np.degrees([self.window.left, self.window.top, self.window.pixel])
        return Affine(pixel, 0, left, 0, -pixel, top)

    def corrections(self, seen: np.ndarray, tool: str) -> list[Label]:
        """One for each of the largest patches that are of one unit, and shown as another."""
        patches = label(np.where(seen == self.truth, 0, self.truth), connectivity=1)
        lat = self.window.top - (np.arange(self.window.height)[:, None] + 0.5) * self.window.pixel
        narrowing = np.broadcast_to(np.cos(lat), patches.shape)
        areas = np.bincount(patches.ravel(), narrowing.ravel())[1:]
        boxes, found = find_objects(patches), []
        for patch in np.argsort(-areas)[: CONSIDERED * AT_A_LOOK]:
            rows, columns = boxes[patch]
            narrow = narrowing[rows, 0].mean()
            is_own = np.pad(patches[rows, columns] == patch + 1, LOOK_PIXELS + 1)
            depth = distance_transform_edt(is_own, sampling=(1, narrow))
            path, worth = np.array([np.unravel_index(depth.argmax(), depth.shape)]), areas[patch]
            if tool == "strokes":
                path = self._stroke(depth, path[0], narrow)
                worth = narrow * depth[tuple(np.rint(path).astype(int).T)].sum()
            path = path + np.array([rows.start, columns.start]) - LOOK_PIXELS - 1
            unit = self.symbols[self.truth[tuple(np.rint(path[0]).astype(int))]]
            places = np.column_stack(self.placing * (path[:, ::-1].T + 0.5))
            shape = shapely.LineString(places) if len(path) > 1 else shapely.Point(places[0])
            found.append((worth, unit, shape))
        return [(unit, shape) for _, unit, shape in sorted(found, key=lambda f: -f[0])[:AT_A_LOOK]]

    def _stroke(self, depth: np.ndarray, middle: np.ndarray, narrow: float) -> np.ndarray:
        """Both ways from the middle, keeping to where the patch is deepest."""

        def step(heading: float) -> np.ndarray:
            return np.array([narrow * np.sin(heading), np.cos(heading)])

        def depth_at(at: np.ndarray) -> float:
            return depth[round(at[0]), round(at[1])]

        def walk(heading: float) -> list[np.ndarray]:
            path, at = [], middle
            while len(path) * narrow < self.stroke_pixels / 2:
                heading = max(heading + TURNS, key=lambda h: depth_at(at + LOOK_PIXELS * step(h)))
                at = at + step(heading)
                if not depth_at(at):
                    break
                path.append(at)
            return path

        headings = np.radians(np.arange(0, 180, 30))
        paths = ([*walk(heading + np.pi)[::-1], middle, *walk(heading)] for heading in headings)
        return np.array(max(paths, key=lambda path: sum(map(depth_at, path))))


def looks(draft: Draft, screen: Screen, tool: str) -> Iterator[list[Label]]:
    """The corrections of each look at a draft, as its sketch follows them."""
    polygons, sketch, window = draft.polygons, draft.sketch, screen.window
    values = polygons["id"].to_numpy() + 1
    drafted = Outlines.of(polygons["geometry"].to_numpy(), values).filled(window)
    cells = sketch.cells_at(*window.points())
    symbols = [unit.symbol for unit in draft.units_by_id[:-1]]
    while True:
        sketched = np.append(np.where(sketch.ids != draft.ids, sketch.ids + 1, 0), 0)[cells]
        shown = np.where(sketched > 0, sketched, drafted)
        seen = pd.Index(screen.symbols).get_indexer(["", *symbols])[shown]
        yield (corrections := screen.corrections(seen, tool))
        for unit, shape in corrections:
            if unit not in symbols:
                symbols.append(unit)
            places = shapely.get_coordinates(shape.segmentize(width_deg(draft.ground) / 2))
            sketch = sketch.taught(*places.T, symbols.index(unit))


def corrected(mapper: Mapper, screen: Screen, tool: str, seed: int) -> Iterator[tuple[int, float]]:
    """After each batch, the actions so far and the share of the ground that is right."""
    labels = mapper.points(FIRST_LABELS, np.random.default_rng(seed))
    draft, judged = mapper.draft(labels), shapely.points(mapper.places[:JUDGED])
    for actions in ACTIONS:
        corrections = looks(draft, screen, tool)
        while len(labels) < FIRST_LABELS + actions:
            labels += next(corrections)
        draft = mapper.draft(labels)
        yield actions, np.mean(units_of(draft, judged) == mapper.truth[:JUDGED])


def traced(mapper: Mapper, screen: Screen) -> pd.DataFrame:
    """The share that is right, and the vertices, after each polygon of each tolerance."""
    found = list(shapes(screen.truth.astype(np.uint8), screen.truth > 0, transform=screen.placing))
    outlines = np.array([shapely.Polygon(each["coordinates"][0]) for each, _ in found])
    order = np.argsort(-shapely.area(outlines))
    outlines, units = outlines[order], screen.symbols[[int(found[n][1]) for n in order]]
    judged, truth = shapely.STRtree(shapely.points(mapper.places[:JUDGED])), mapper.truth[:JUDGED]
    steps = []
    for tolerance in TOLERANCE_PIXELS:
        is_right, vertices = np.zeros(JUDGED, bool), 0
        simple = shapely.simplify(outlines, tolerance * screen.placing.a)
        for unit, outline in zip(units, simple, strict=True):
            inside = judged.query(outline, "contains")
            # No one would trace a polygon that made the map no better.
            if (truth[inside] == unit).sum() > is_right[inside].sum():
                is_right[inside] = truth[inside] == unit
                vertices += shapely.get_num_coordinates(outline) - 1
                steps.append({"right": is_right.mean(), "vertices": vertices})
    return pd.DataFrame(steps)


def main() -> None:
    """Print a line as each count of actions is reached."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("grounds", nargs="+", choices=GROUNDS)
    parser.add_argument("--tools", nargs="+", default=["clicks", "strokes"])
    parser.add_argument("--parcels", type=float, default=STROKE_PARCELS, help="In a stroke.")
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--studies", type=Path, help="Keeps each ground's study between runs.")
    given = parser.parse_args()
    for name in given.grounds:
        with TemporaryDirectory() as scratch:
            mapper = Mapper.of(given.data, name, given.studies or Path(scratch))
            screen = Screen.of(mapper, given.parcels)
            tracing = traced(mapper, screen)
            for tool in given.tools:
                for actions, right in corrected(mapper, screen, tool, given.seed):
                    if actions in REPORTED:
                        vertices = tracing["vertices"][tracing["right"] >= right].min()
                        said = f"{right:.1%} right, as with {vertices:,.0f} vertices"
                        print(f"{name}, {actions:,} {tool}: {said}", flush=True)


if __name__ == "__main__":
    main()
