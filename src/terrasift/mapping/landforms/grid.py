"""The window of the DEM's own pixel grid that is mapped."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pyproj import CRS
from rasterio import Affine

from terrasift.errors import InputError
from terrasift.ground.sites.seam import western_edge
from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import Extent, degrees_from_metres, projection
from terrasift.inputs.rasters.mosaic import Member, Mosaic
from terrasift.inputs.rasters.raster import ALIGNMENT_PX, Placement, crs_of, open_raster

# A full MOLA tile at 128 pixels a degree has 64,880,640.
MAX_CELLS = 65_000_000
STRIP_CELLS = 2**21


@dataclass(frozen=True)
class Grid:
    """``rows`` and ``columns`` of a mosaic. ``crs`` and ``transform`` are as its file has them."""

    body: Body
    placement: Placement
    rows: range
    columns: range
    crs: CRS
    transform: Affine

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.rows), len(self.columns)

    @property
    def pixel_m(self) -> float:
        """The north-south size of a cell."""
        return self.placement.pixel_m(self.body.radius_m)


def choose_grid(mosaics: list[Mosaic], region: Extent | None, assumed_crs: str | None) -> Grid:
    """The smallest window that holds the tiles' cells in ``region``. No height is read."""
    mosaic, first = mosaics[0], mosaics[0].members[0]
    if len(mosaics) > 1:
        raise InputError(
            f"{mosaics[1].members[0].tile.path}: is not on the pixel grid of {first.tile.path}, "
            "and a landform map has one grid. Map them apart, or join them with gdalwarp."
        )
    spans = [span for member in mosaic.members if (span := _span(member, region))]
    if not spans:
        raise InputError(
            f"region: {region} misses the DEM, which covers {first.tile.placement.extent()}. "
            "Correct it."
        )
    rows = _hull(np.concatenate([down for down, _ in spans]))
    columns = _columns(mosaic, np.unique(np.concatenate([a for _, a in spans])), region)
    if mosaic.period and mosaic.placement.is_in_degrees:
        columns = _as_in_a_study(mosaic, rows, columns)
    if len(rows) * len(columns) > MAX_CELLS:
        raise InputError(
            f"{first.tile.path}: the map would be {len(rows):,} by {len(columns):,} cells, more "
            f"than the {MAX_CELLS:,} that fit in 2 GB. Crop it with "
            "--set 'region=[west, south, east, north]', in degrees."
        )
    with open_raster(Path(first.tile.path)) as dataset:
        crs, stated = crs_of(dataset, CRS(assumed_crs) if assumed_crs else None), dataset.transform
    placement = window_of(mosaic.placement, rows, columns)
    transform = _transform(placement, crs, stated)
    return Grid(first.tile.body, placement, rows, columns, crs, transform)


def window_of(grid: Placement, rows: range, columns: range) -> Placement:
    """Some rows and columns of a grid, which may lie beyond it."""
    left, top = grid.left + columns.start * grid.step_x, grid.top - rows.start * grid.step_y
    return replace(grid, left=left, top=top, width=len(columns), height=len(rows))


def positions(
    grid: Placement, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The longitude and latitude of cells, or of points between them."""
    x, y = np.broadcast_arrays(
        grid.left + (columns + 0.5) * grid.step_x, grid.top - (rows + 0.5) * grid.step_y
    )
    return projection(grid.projected)(x, y, inverse=True) if grid.projected else (x, y)


def strips(rows: int, columns: int) -> list[range]:
    """Runs of rows to work on at a time."""
    step = max(STRIP_CELLS // columns, 1)
    return [range(top, min(top + step, rows)) for top in range(0, rows, step)]


def pixels_to_map(mosaic: Mosaic, grid: Grid, region: Extent | None) -> np.ndarray:
    """Which pixels of the window have a height, and are centred in ``region``."""
    is_mapped = np.empty(grid.shape, dtype=bool)
    for rows in strips(*grid.shape):
        part = slice(rows.start, rows.stop)
        is_mapped[part] = ~np.isnan(mosaic.read(grid.rows[part], grid.columns))
        if region:
            is_mapped[part] &= region.holds(*grid.placement.centres(rows, range(grid.shape[1])))
    return is_mapped


def _span(member: Member, region: Extent | None) -> tuple[np.ndarray, ...] | None:
    """The mosaic's rows and columns in which one tile has cells of the region."""
    own = member.tile.placement
    rows, columns = np.arange(own.height), np.arange(own.width)
    if region and own.projected:
        points = [
            np.meshgrid(np.linspace(b.west, b.east, 721), np.linspace(b.south, b.north, 721))
            for b in own.extent().clipped(region)
        ]
        if not points:
            return None
        down, across = own.pixels(*np.concatenate(points, axis=1))
        # The lattice may step over the tile's edge, so points just beyond it count.
        slack = 0.01 * max(own.height, own.width)
        near = (np.abs(down - own.height / 2) < own.height / 2 + slack) & (
            np.abs(across - own.width / 2) < own.width / 2 + slack
        )
        if not near.any():
            return None
        rows = rows[(rows > down[near].min() - 1) & (rows < down[near].max() + 1)]
        columns = columns[(columns > across[near].min() - 1) & (columns < across[near].max() + 1)]
    elif region:
        rows = rows[region.holds(np.array(region.west), positions(own, rows, columns[:1])[1])]
        lon = positions(own, np.zeros(1), columns)[0]
        columns = columns[region.holds(lon, np.array(region.south))]
    return (rows + member.row, columns + member.column) if rows.size and columns.size else None


def _columns(mosaic: Mosaic, held: np.ndarray, region: Extent | None) -> range:
    """On a grid that repeats, the narrowest run of columns, which may cross the seam."""
    period, plain, grid = mosaic.period, _hull(held), mosaic.placement
    if not period or (len(mosaic.members) == 1 and not region):
        return plain
    around = np.unique(held % period)
    gaps = np.diff(around, append=around[0] + period)
    width = period - int(gaps.max()) + 1
    if width >= len(plain) or width == period:
        return plain[:period]
    start = plain.start + int(around[(gaps.argmax() + 1) % len(around)] - plain.start) % period
    if grid.left + (start + width - 0.5) * grid.step_x > 360:
        start -= period
    return range(start, start + width)


def _as_in_a_study(mosaic: Mosaic, rows: range, columns: range) -> range:
    """The same ground, at the longitudes of the other GIS files of a study of it."""
    grid, period = mosaic.placement, mosaic.period
    tiles = [member.tile.placement for member in mosaic.members]
    west = western_edge(window_of(grid, rows, columns).extent(), tiles)
    first = round((west - grid.left) / grid.step_x)
    start = first + (columns.start - first) % period
    fits = start + len(columns) <= first + period
    return range(start, start + len(columns)) if fits else range(first, first + period)


def _hull(indexes: np.ndarray) -> range:
    return range(int(indexes.min()), int(indexes.max()) + 1)


def _transform(window: Placement, crs: CRS, stated: Affine) -> Affine:
    """The file's own transform moved by whole pixels, unless the file misplaces its grid."""
    found = Affine(window.step_x, 0, window.left, 0, -window.step_y, window.top)
    if crs.is_projected and not window.projected:
        found = ~degrees_from_metres(crs) @ found
    if window.south_first:
        found @= Affine(1, 0, 0, 0, -1, window.height)
    relative = ~stated @ found
    shift = Affine.translation(round(relative.c), round(relative.f))
    corners = [(0, 0), (window.width, window.height)]
    apart = max(np.abs(np.subtract(relative @ at, shift @ at)).max() for at in corners)
    return stated @ shift if apart < ALIGNMENT_PX else found
