"""How often a flaw of the DEM becomes a finding, and whether real ground is still found beside it.

Usage: python -m benchmarks.flaws [--seeds N] [--first SEED] [--cores N] [--data DIR] [FLAW...]

Each seed gives uniform synthetic ground, with a flaw in a new place and direction. It is studied
as it is, and again with a rough patch. With --data, real DEMs are too.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
from rasterio import Affine
from rasterio.merge import merge

from benchmarks.studies import measured, options, space_for
from terrasift.clusters.clustering import cluster_sites
from terrasift.clusters.options import ClusterOptions
from terrasift.ground.features.record import Features
from terrasift.ground.flaws.kinds import Flaw
from terrasift.ground.flaws.steps import find_steps, jumps_of
from terrasift.ground.units.record import Units
from terrasift.inputs.demo.noise import fractal
from terrasift.inputs.maps.unit import Unit
from terrasift.inputs.rasters.mosaic import open_mosaics
from terrasift.novelty.anomalies.finding import find_anomalies
from terrasift.novelty.options import AnomalyOptions, VerdictOptions
from terrasift.novelty.verdicts.judging import judge_clusters
from terrasift.runtime.workers import run_tasks

SIDE_PX, SITE_PX, STEP_DEG = 480, 24, 1 / 64
GRID, MARS = Affine(STEP_DEG, 0, 10, 0, -STEP_DEG, 4), "IAU_2015:49900"
ROWS, COLUMNS = np.indices((SIDE_PX, SIDE_PX))
# The ground rises or falls by some 30 m from pixel to pixel.
RELIEF_M, OFFSETS_M = 200, (30, 600)
PATCH_RADIUS_PX, PATCH_ROUGHNESS = 2.6 * SITE_PX, 2.5
REAL = (
    *("mars/mola_8ppd.tif", "mars/regional/korolev_128ppd.tif", "mars/regional/arsia_ctx.tif"),
    *("moon_fine/gld100_16ppd.tif", "earth/us_prism_4km.tif", "earth/ebergoetzen_25m.tif"),
)


@dataclass(frozen=True)
class Line:
    """Each pixel's distance ``across`` a line and ``along`` it, and the offset that it makes."""

    across: np.ndarray
    along: np.ndarray
    offset_m: float

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Line":
        """A third run along the rows or the columns, as most seams do."""
        angle = rng.integers(4) * np.pi / 2 if rng.random() < 1 / 3 else rng.uniform(0, 2 * np.pi)
        y, x = (axis - rng.uniform(0.35, 0.65) * SIDE_PX for axis in (ROWS, COLUMNS))
        offset_m = rng.choice([-1, 1]) * np.exp(rng.uniform(*np.log(OFFSETS_M)))
        across = x * np.cos(angle) + y * np.sin(angle)
        return cls(across, y * np.cos(angle) - x * np.sin(angle), offset_m)

    def raised(self, heights: np.ndarray, tilted: bool) -> np.ndarray:
        """A tilted offset changes sign along the line, and grows away from it."""
        tilt = (3 * self.along + self.across) / SIDE_PX if tilted else 0
        return heights + self.offset_m * (1 + tilt)


def two_tiles(z: np.ndarray, line: Line, overlap_px: int, tilted: bool) -> list[np.ndarray]:
    """Each is a gap on the other's side."""
    second = np.where(line.across >= -overlap_px, line.raised(z, tilted), np.nan)
    return [np.where(line.across < 0, z, np.nan), second]


def one_file(z: np.ndarray, line: Line, tilted: bool) -> list[np.ndarray]:
    """Two sources that were joined without levelling."""
    return [np.where(line.across < 0, z, line.raised(z, tilted))]


def gore(z: np.ndarray, line: Line, rounded: bool) -> list[np.ndarray]:
    """A wedge, up to three sites wide, filled linearly as between an altimeter's tracks."""
    z, gap = z.copy(), np.abs(line.across) < SITE_PX * (0.9 + 1.2 * line.along / SIDE_PX)
    is_steep = np.ptp(line.across[0]) >= np.ptp(line.across[:, 0])
    for values, missing in zip(*((z, gap) if is_steep else (z.T, gap.T)), strict=True):
        known = np.flatnonzero(~missing)
        values[missing] = np.interp(np.flatnonzero(missing), known, values[known])
    return [np.rint(z) if rounded else z]


def margin(z: np.ndarray, line: Line) -> list[np.ndarray]:
    """An undeclared 0 on two sides, as round a strip that gdalwarp has turned."""
    return [np.where(np.abs(line.across) > 0.38 * SIDE_PX, 0, z + 5 * line.offset_m)]


FLAWS: dict[str, Callable[[np.ndarray, Line], list[np.ndarray]]] = {
    "none": lambda z, _: [z],
    "abutting": partial(two_tiles, overlap_px=0, tilted=False),
    "abutting_tilted": partial(two_tiles, overlap_px=0, tilted=True),
    "overlapping_tilted": partial(two_tiles, overlap_px=12, tilted=True),
    "one_file": partial(one_file, tilted=False),
    "one_file_tilted": partial(one_file, tilted=True),
    "gore": partial(gore, rounded=False),
    "gore_rounded": partial(gore, rounded=True),
    "margin": margin,
}


@lru_cache(1)
def ground(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Uniform heights, and the finest part of another such ground."""
    rng, points = np.random.default_rng([seed, 0]), np.stack([ROWS, COLUMNS, 0 * ROWS], -1) * 1.0
    return RELIEF_M * fractal(points, 48, 3, 0.7, rng), fractal(points, 6, 3, 0.7, rng)


def write_tiles(tiles: list[np.ndarray], folder: Path) -> list[Path]:
    """In single precision, with no declared nodata."""
    paths = [folder / f"{name}.tif" for name in "ab"[: len(tiles)]]
    for path, heights in zip(paths, tiles, strict=True):
        with rasterio.open(path, "w", "GTiff", *heights.shape[::-1], 1, MARS, GRID, "float32") as f:
            f.write(heights.astype(np.float32), 1)
    return paths


def findings(
    dem: list[Path], seed: int, is_mapped: bool = True, with_clusters: bool = True
) -> tuple[Features, list[np.ndarray]]:
    """The sites of each significant anomaly and distinct cluster, on a map of one unit or none."""
    given = {"seed": seed, "novelty__power": False, "clustering__methods": ["kmeans"]}
    features, _ = measured(dem, **given)
    units = Units.whole([Unit("A")] * is_mapped, np.full(len(features), is_mapped - 1))
    space = space_for(features, **given)
    anomalies = find_anomalies(features, space, units, options(AnomalyOptions, **given), 1)
    found = [anomalies.labels == n for n, a in enumerate(anomalies.regions, 1) if a.significant]
    if with_clusters:
        clusters, _ = cluster_sites(features, space, options(ClusterOptions, **given), 1)
        verdicts = judge_clusters(features, units, clusters, options(VerdictOptions, **given), 1)
        found += [clusters.labels == n for n in verdicts.numbers[verdicts.distinct]]
    return features, found


def trial(flaw: str, seed: int, with_patch: bool) -> tuple[bool, bool]:
    """Whether a finding lies mostly on the flaw, and whether an anomaly is the rough patch."""
    rng = np.random.default_rng([seed, 1])
    (z, fine), line = ground(seed), Line.drawn(rng)
    edge = 0.38 * SIDE_PX if flaw == "margin" else 0
    reach = SITE_PX * (2.5 if "gore" in flaw else 1)
    from_flaw = np.abs(np.abs(line.across) - edge)
    # The patch may lie across a seam, but not on ground that a gore or a margin destroys.
    room = np.minimum(*(np.minimum(a, SIDE_PX - a) for a in (ROWS, COLUMNS))) > PATCH_RADIUS_PX
    room &= (from_flaw > PATCH_RADIUS_PX + 2 * SITE_PX) | ("gore" not in flaw)
    room &= (np.abs(line.across) < edge - PATCH_RADIUS_PX) | (flaw != "margin")
    row, column = rng.choice(np.argwhere(room))
    from_patch = np.hypot(ROWS - row, COLUMNS - column)
    rough = np.clip((PATCH_RADIUS_PX - from_patch) / 6, 0, 1) * with_patch
    z = z + rough * fine * np.diff(z).std() / np.diff(fine).std() * np.sqrt(PATCH_ROUGHNESS**2 - 1)
    with TemporaryDirectory() as folder:
        tiles = write_tiles(FLAWS[flaw](z, line), Path(folder))
        features, found = findings(tiles, seed, with_clusters=not with_patch)
    x, y = ~GRID @ (features.lon, features.lat)
    at = y.astype(int), x.astype(int)
    in_patch = (from_patch[at] < PATCH_RADIUS_PX + SITE_PX / 2) & with_patch
    is_patch = [in_patch[sites].mean() > 0.5 for sites in found]
    on_flaw = [(from_flaw[at][sites] < reach).mean() > 0.5 for sites in found]
    return any(on and not patch for on, patch in zip(on_flaw, is_patch, strict=True)), any(is_patch)


def trials(flaws: list[str], seed: int) -> list[tuple[bool, bool]]:
    """For each flaw: a finding on it without the patch, and the patch found."""
    return [(trial(flaw, seed, False)[0], trial(flaw, seed, True)[1]) for flaw in flaws]


def gale(data: Path, folder: Path) -> None:
    """Print the findings of the pair, in either order and as one file, and of a margin of 0."""
    a, b = (data / f"mars/regional/gale_ctx_{name}.tif" for name in "ab")
    merge([a, b], dst_path=folder / "merged.tif")
    with rasterio.open(a) as given:
        heights, profile = given.read(masked=True).filled(0), given.profile | {"nodata": None}
    with rasterio.open(folder / "zero.tif", "w", **profile) as zeroed:
        zeroed.write(heights)
    for dem in ([a, b], [b, a], [folder / "merged.tif"], [a], [folder / "zero.tif"]):
        features, found = findings(dem, 0, is_mapped=False)
        places = [
            f"{at.sum()} sites at {features.lon[at].mean():.3f} E {features.lat[at].mean():.3f} N"
            for at in found
            if features.lon is not None and features.lat is not None
        ]
        print([path.name for path in dem], _counts(features), f"findings: {places}", flush=True)


def real_ground(data: Path) -> None:
    """Print what is taken for a flaw in real DEMs, and how many planted steps are found there."""
    for name in REAL:
        features, plan = measured(data / name, features__families=["relief"])
        with open_mosaics(plan.tiles) as (mosaic,):
            grid, rng, found = mosaic.placement, np.random.default_rng(0), np.zeros(2, int)
            for _ in range(20):
                top, left = (
                    int(rng.uniform(0.3, 0.7) * n) - 100 for n in (grid.height, grid.width)
                )
                z = mosaic.read(range(top, top + 200), range(left, left + 200))
                angle, scatter = rng.uniform(0, np.pi), np.nanstd(jumps_of(np.diff(z)))
                across = np.tensordot([np.sin(angle), np.cos(angle)], np.indices(z.shape) - 99.7, 1)
                for i, times in enumerate((3, 10)):
                    stepped = z + times * scatter * (across > 0)
                    marks = find_steps(stepped, plan.tiles[0].precision_m, np.ones(200))
                    found[i] += (marks[(np.abs(across) < 0.5) & ~np.isnan(z)] > 0).mean() > 0.5
        print(name, _counts(features), f"steps of 3 and 10 found: {found} of 20", flush=True)


def _counts(features: Features) -> str:
    assert features.dem.flaws
    touches, out = features.dem.flaws.touches, features.dem.flaws.left_out.flaw
    kinds = {flaw.name: int((out == flaw).sum()) for flaw in Flaw if flaw in out}
    return f"{len(features):,} sites, {(touches > 0).sum()} touch a flaw; left out: {kinds};"


def main() -> None:
    """Print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flaws", nargs="*", default=list(FLAWS))
    for name, default in (("seeds", 20), ("first", 100), ("cores", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--data", type=Path)
    given = parser.parse_args()
    tasks = [(given.flaws, seed) for seed in range(given.first, given.first + given.seeds)]
    counts = np.sum(run_tasks(trials, tasks, given.cores), axis=0)
    for flaw, (false, true) in zip(given.flaws, counts, strict=True):
        print(f"{flaw:<20} of {given.seeds}: on the flaw {false:2}, the patch {true:2}")
    if given.data:
        with TemporaryDirectory() as folder:
            gale(given.data.resolve(), Path(folder))
        real_ground(given.data.resolve())


if __name__ == "__main__":
    main()
