"""How right drafts are, and how right they say that they are, on real ground.

Usage: python -m benchmarks.drafts DATA GROUND... [--cases CASE...] [--draws N] [--studies DIR]

The published map plays the mapper, and each draft is made as ``terrasift draft`` makes it, within
a boundary round that map. Its polygons are judged at places spread evenly by area (on a planet from
60 S to 60 N), outside any polygons that were given. Unassigned ground counts as wrong. The peer
gives each place the unit of its nearest label. ``noise`` is Hamersley's map on a DEM of noise.

Cases: N (random points), strokes, polygons (one for each unit), contacts (all, and a point in each
polygon), third (of the contacts, and 100 points), slips (a twentieth of 400 points are wrong), and
cost (ten times the points, the contacts, and the ground).

``stated`` is the accuracy that the draft expects, where it is ``given``. It says how far it leads
the peer, and whether that is plain. ``units held`` is how often a unit's interval holds its truth,
and ``units off`` how far its stated probability is from that, on average over the map.
"""

import argparse
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
import shapely
from scipy.spatial import KDTree

from terrasift import run
from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.coordinates import directions
from terrasift.inputs.maps.geology import open_map
from terrasift.inputs.shapes.reading import read_shapes
from terrasift.mapping.draft.draft_map import draft_map
from terrasift.mapping.draft.ground import CELL_MM
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.labels.drawn import first_holder
from terrasift.mapping.work import layers
from terrasift.mapping.work.rows import Row, Work
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy

HAMERSLEY = "earth/hamersley_344m.tif", "earth/hamersley_units.gpkg", None
# The DEM, the map and its legend.
GROUNDS = {
    "hamersley": HAMERSLEY,
    "noise": HAMERSLEY,
    "ebergoetzen": ("earth/ebergoetzen_25m.tif", "earth/ebergoetzen_units.gpkg", None),
    "us": ("earth/us_prism_4km.tif", "earth/us_provinces.gpkg", None),
    "mars": ("mars/mola_8ppd.tif", "mars/sim3292_rebuilt.gpkg", None),
    "moon": (
        "moon_fine/gld100_16ppd.tif",
        *(f"moon_geology/ugm_23_groups.{suffix}" for suffix in ("tif", "csv")),
    ),
}
# The learner was developed with seeds under 100.
FIRST_SEED, SAMPLES, JUDGED = 100, 200_000, 20_000
STROKES, STROKE_SHARE, POLYGON_SHARE = 100, 0.04, 0.03


@dataclass(frozen=True)
class Mapper:
    """The true unit at evenly spread places. The first are judged, and labels are of the rest."""

    study: SavedStudy
    geology: Path
    places: np.ndarray
    truth: np.ndarray
    boundary: shapely.Geometry
    units_at: object

    @classmethod
    def of(cls, data: Path, name: str, studies: Path) -> "Mapper":
        dem, geology, legend = (each and data / each for each in GROUNDS[name])
        if not (studies / name).exists():
            dem = noise_like(dem, studies / "noise.tif") if name == "noise" else dem
            run(dem=dem, out=studies / name, until="features")
        study, mapped = SavedStudy(studies / name), open_map(geology, legend=legend)
        parcels, west = study.parcels, study.features.dem.west
        symbols = np.array([*(unit.symbol for unit in mapped.units), ""])

        def units_at(places: np.ndarray) -> np.ndarray:
            is_measured = (parcels.rows_at(*places.T) >= 0) & (np.abs(places[:, 1]) < 60)
            return np.where(is_measured, symbols[mapped.units_at(*places.T)], "")

        rng, lon = np.random.default_rng(0), from_west(parcels.lon, west)
        margin = np.degrees(1000 * parcels.size_km / parcels.radius_m)
        ends = np.clip([parcels.lat.min() - margin, parcels.lat.max() + margin], -60, 60)
        lon = rng.uniform(lon.min() - margin, lon.max() + margin, SAMPLES).clip(west, west + 360)
        lat = np.degrees(np.arcsin(rng.uniform(*np.sin(np.radians(ends)), SAMPLES)))
        places = np.column_stack([lon, lat])
        truth = units_at(places)
        places, truth = places[truth != ""], truth[truth != ""]
        boundary = shapely.MultiPoint(places).convex_hull
        if np.ptp(lon) > 359:
            boundary = shapely.MultiPolygon(
                [shapely.box(west + n, -60, west + n + 90, 60) for n in range(0, 360, 90)]
            )
        return cls(study, geology, places, truth, boundary, units_at)

    def points(self, count: int, rng: np.random.Generator) -> list[tuple[str, shapely.Geometry]]:
        taken = rng.choice(np.arange(JUDGED, len(self.truth)), count, replace=False)
        return list(zip(self.truth[taken], shapely.points(self.places[taken]), strict=True))

    def strokes(self, rng: np.random.Generator) -> list[tuple[str, shapely.Geometry]]:
        """Each runs straight from a random place, until it is long enough or its unit ends."""
        found, steps = [], np.linspace(0, STROKE_SHARE * self.boundary.area**0.5, 30)[:, None]
        for unit, start in self.points(STROKES, rng):
            turn = rng.uniform(0, 2 * np.pi)
            course = start.coords[0] + steps * (np.cos(turn), np.sin(turn))
            course = course[np.cumprod(self.units_at(course) == unit).astype(bool)]
            found.append((unit, shapely.LineString(course) if len(course) > 1 else start))
        return found

    def polygons(self, rng: np.random.Generator) -> list[tuple[str, shapely.Geometry]]:
        """For each unit, what lies of it round a random place."""
        units, shapes = self.mapped()
        found, radius = [], POLYGON_SHARE * self.boundary.area**0.5
        for unit, centre in dict(self.points(5000, rng)).items():
            holder = first_holder(shapes, np.array([centre]))[0]
            if holder >= 0 and units[holder] == unit:
                parts = shapely.get_parts(shapes[holder] & centre.buffer(radius))
                found.append((unit, parts[shapely.distance(parts, centre).argmin()]))
        return found

    def mapped(self) -> tuple[np.ndarray, np.ndarray]:
        """The unit and shape of each published polygon."""
        shapes = read_shapes(self.geology, body_of_study(self.study), field="Unit")
        polygons = shapes.polygons
        return shapes.labels[polygons.rows], polygons.in_degrees(self.study.features.dem.west)

    def contacts(self) -> np.ndarray:
        """Between the published polygons, from junction to junction."""
        outlines = shapely.boundary(self.mapped()[1])
        lines = shapely.get_parts(shapely.line_merge(shapely.union_all(outlines, grid_size=1e-7)))
        return shapely.set_precision(lines, 0)

    def work(self, labels: list, contacts: Iterable[shapely.Geometry] = ()) -> Work:
        work = Work()
        for unit, shape in labels:
            layer = layers.LABELS[shapely.get_dimensions(shape)]
            work.add(layer, Row({layers.UNIT: str(unit)}, shape))
        for line in contacts:
            work.add(layers.LINES, Row({}, line))
        work.add(layers.BOUNDARY, Row({}, self.boundary))
        return work

    def draft(self, labels: list, contacts: Iterable[shapely.Geometry] = ()) -> Draft:
        return draft_map(self.study, self.work(labels, contacts))

    def judged(self, labels: list, contacts: Iterable[shapely.Geometry] = ()) -> dict[str, float]:
        """In percent, but for the last three."""
        started = time.process_time()
        draft = self.draft(labels, contacts)
        seconds = time.process_time() - started
        units, shapes = (np.array(each) for each in zip(*labels, strict=True))
        places, truth = self.places[:JUDGED], self.truth[:JUDGED]
        is_given = first_holder(shapes, shapely.points(places)) >= 0
        places, truth = places[~is_given], truth[~is_given]
        drafted = units_of(draft, shapely.points(places))
        corners, owner = shapely.get_coordinates(shapes, return_index=True)
        nearest = units[owner[KDTree(directions(*corners.T)).query(directions(*places.T))[1]]]
        is_right = pd.Series(drafted == truth)
        table = draft.units.set_index("unit")
        tested = table.assign(truth=is_right.groupby(truth).mean()).dropna(subset="accuracy")
        holds = tested["truth"].between(tested["accuracy_low"], tested["accuracy_high"])
        expected = table["probability"].reindex(drafted).fillna(0).to_numpy()
        by_unit = (is_right - expected).groupby(drafted).sum().abs().sum() / len(truth)
        is_point = shapely.get_dimensions(shapes) == 0
        gain, tests = is_right.mean() - np.mean(nearest == truth), draft.held_out
        is_plain = bool(tests and tests.is_plainly_different)
        shares = {
            "draft": is_right.mean(),
            "nearest": np.mean(nearest == truth),
            "gain": gain,
            "stated": draft.expected[0] if draft.expected else np.nan,
            "given": draft.expected is not None,
            "said gain": tests.overall[0] - tests.nearest_label if tests else np.nan,
            "said plain": is_plain,
            "said falsely": is_plain and (tests.overall[0] > tests.nearest_label) != (gain > 0),
            "units held": holds.mean(),
            "units off": by_unit if draft.expected else np.nan,
            "unassigned": np.mean(drafted == "unassigned"),
            "points kept": pd.Series(units_of(draft, shapes[is_point]) == units[is_point]).mean(),
        }
        counts = {"polygons": len(draft.polygons), "listed": len(draft.doubted), "cpu s": seconds}
        return {name: 100 * share for name, share in shares.items()} | counts

    def slips(self, rng: np.random.Generator) -> dict[str, float]:
        """Of the wrong labels and of the right, the percent that are listed for checking."""
        labels, count = self.points(400, rng), 20
        for n, (own, place) in enumerate(labels[:count]):
            labels[n] = rng.choice([unit for unit, _ in labels if unit != own]), place
        listed = self.draft(labels).doubted["feature"]
        return {"of wrong": (listed < count).sum() * 5, "of right": (listed >= count).sum() / 3.8}

    def cost(self, rng: np.random.Generator) -> dict[str, float]:
        """How many times the CPU time, for ten times as many."""
        contacts, points = rng.permutation(self.contacts()), self.points(3000, rng)
        cell_mm = 1e6 * self.draft(points[:300]).ground.size_km * 10**0.5
        base = self.judged(points[:300])["cpu s"]
        few = self.judged(points[:300], contacts[: len(contacts) // 10])["cpu s"]
        # A smaller scale has the same ground in fewer cells, and each ground is measured afresh.
        coarse, fine = (self.seconds(points[:300], scale) for scale in (cell_mm / CELL_MM, 0))
        return {
            "x ground": fine / coarse,
            "x labels": self.judged(points)["cpu s"] / base,
            "x contacts": self.judged(points[:300], contacts)["cpu s"] / few,
        }

    def seconds(self, labels: list, scale: float) -> float:
        work, started = self.work(labels), time.process_time()
        work.memory["scale"] = round(scale)
        draft_map(self.study, work)
        return time.process_time() - started

    def case(self, name: str, rng: np.random.Generator) -> dict[str, float]:
        if name.isdigit():
            return self.judged(self.points(int(name), rng))
        if name in ("strokes", "polygons"):
            return self.judged(getattr(self, name)(rng))
        if name == "contacts":
            units, shapes = self.mapped()
            labels = list(zip(units, shapely.point_on_surface(shapes), strict=True))
            return self.judged(labels, self.contacts())
        if name == "third":
            points, contacts = self.points(100, rng), rng.permutation(self.contacts())
            return self.judged(points, contacts[: len(contacts) // 3])
        return getattr(self, name)(rng)


def units_of(draft: Draft, points: np.ndarray) -> np.ndarray:
    """By the draft's polygons."""
    symbols = np.array([unit.symbol for unit in draft.units_by_id])
    holder = first_holder(draft.polygons["geometry"].to_numpy(copy=True), points)
    return symbols[np.append(draft.polygons["id"], -1)[holder]]


def noise_like(dem: Path, path: Path) -> Path:
    """A synthetic DEM on the same grid, whose heights are white noise."""
    with rasterio.open(dem) as real:
        profile = real.profile | {"dtype": "float32"}
        heights = np.random.default_rng(0).normal(600, 50, real.shape)
    with rasterio.open(path, "w", **profile) as noise:
        noise.write(heights.astype(np.float32), 1)
    return path


def main() -> None:
    """Print the mean of the draws."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("grounds", nargs="+", choices=GROUNDS)
    parser.add_argument("--cases", nargs="+", default=["30", "100", "300", "strokes"])
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--studies", type=Path, help="Keeps each ground's study between runs.")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.draws)
    for name in given.grounds:
        with TemporaryDirectory() as scratch:
            mapper = Mapper.of(given.data, name, given.studies or Path(scratch))
            rows = [
                {"case": case} | mapper.case(case, np.random.default_rng(seed))
                for case in given.cases
                for seed in seeds
            ]
        table = pd.DataFrame(rows).groupby("case", sort=False).mean().round(1)
        print(f"{name}, {given.draws} draws\n{table.to_string()}", flush=True)


if __name__ == "__main__":
    main()
