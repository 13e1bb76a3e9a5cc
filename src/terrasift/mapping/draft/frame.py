"""The edge of a draft: the mapper's boundary, or else the DEM's own."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree

from terrasift.errors import InputError
from terrasift.ground.outlines.polygons import LONGEST_EDGE_CELLS, polygons_of_parcels
from terrasift.ground.parcels.runs import Runs
from terrasift.inputs.coordinates import Extent, directions, projection
from terrasift.inputs.rasters.raster import Placement
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.inputs.shapes.seam import cut_at_seam
from terrasift.mapping.labels.drawn import Drawn
from terrasift.mapping.work.layers import BOUNDARY
from terrasift.mapping.work.rows import FILE, Work
from terrasift.study.saved_ground import tiles_of
from terrasift.study.saved_study import SavedStudy

# Parcels end within a cell of the DEM's edge, and a smoothed outline strays by one more.
REACH_CELLS = 2.5
# Tiles that should meet may miss each other by rounding.
DECIMALS = 9


@dataclass(frozen=True)
class Frame:
    """The draft fills ``outline``. ``dem`` is the ground that the study could have measured."""

    outline: shapely.Geometry
    dem: shapely.Geometry
    west: float

    @property
    def overhangs(self) -> bool:
        """Whether the outline reaches beyond the DEM."""
        return (self.outline - self.dem).area > 10**-DECIMALS * self.outline.area

    @property
    def world(self) -> shapely.Geometry:
        """The whole body, whose edge in degrees is no edge on the ground."""
        return shapely.box(self.west, -90, self.west + 360, 90)


def frame_of(study: SavedStudy, work: Work) -> Frame:
    """Where the DEM has moved, the outline of its parcels stands for it."""
    ground, west = study.parcels.ground, study.features.dem.west
    assert isinstance(ground, Runs)
    footprints = [_footprint(tile.placement, west) for tile in tiles_of(study)]
    if footprints:
        dem = shapely.union_all(footprints, grid_size=10**-DECIMALS)
    else:
        covered = polygons_of_parcels(ground, np.zeros(len(study.parcels), int), west).shapes
        dem = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(covered)))
    if region := study.record["settings"].get("region"):
        dem &= _box(Extent.from_edges(*region), west)
    # The union leaves the grid's precision on the shape, to which all later cuts would be rounded.
    dem = shapely.set_precision(dem, 0)
    boundaries = Drawn.of([row.shape for row in work[BOUNDARY]]).polygons.in_degrees(west)
    outline = shapely.union_all(boundaries) if len(boundaries) else dem
    if not shapely.area(outline & dem):
        named = work[BOUNDARY][0].file_name or FILE
        raise InputError(
            f"{named}: the boundary does not overlap the study's ground. Check its coordinate "
            "system, and that its longitudes are east."
        )
    longest_deg = LONGEST_EDGE_CELLS * ground.grid.size_deg
    return Frame(outline=shapely.segmentize(outline, longest_deg), dem=dem, west=west)


def past_the_edge(ground: Runs, frame: Frame) -> Runs:
    """With the parcels at the DEM's edge carried on beyond it, so that it can cut them straight."""
    edge = shapely.get_parts(frame.dem.boundary - frame.world.boundary)
    edge = edge[~shapely.is_empty(edge)]
    if not len(edge):
        return ground
    grid = ground.grid
    along, _ = Lines(edge, np.zeros(len(edge), int)).along(grid.size_deg / 2)
    band = np.unique(grid.site_at(along.lon, along.lat))
    for _ in range(int(np.ceil(REACH_CELLS)) + 1):
        band = _with_neighbours(ground, band)
    lon, lat = grid.centres(band)
    parcel = ground.rows_at(lon, lat)
    is_bare = parcel < 0
    if is_bare.all() or not is_bare.any():
        return ground
    points = directions(lon, lat)
    gap, nearest = KDTree(points[~is_bare]).query(points[is_bare])
    is_outside = ~shapely.intersects_xy(frame.dem, (lon - frame.west) % 360 + frame.west, lat)
    # Inside the edge, bare cells are a gap in the DEM unless they lie right along it.
    rim, _ = KDTree(directions(along.lon, along.lat)).query(points[is_bare])
    cell = np.radians(grid.size_deg)
    is_carried = (gap <= REACH_CELLS * cell) & (is_outside[is_bare] | (rim <= cell))
    first = np.concatenate([ground.first, band[is_bare][is_carried]])
    length = np.concatenate([ground.length, np.ones(is_carried.sum(), ground.length.dtype)])
    parcel = np.concatenate([ground.parcel, parcel[~is_bare][nearest[is_carried]]])
    order = np.argsort(first, kind="stable")
    return Runs(grid, first[order], length[order], parcel[order])


def _with_neighbours(ground: Runs, cells: np.ndarray) -> np.ndarray:
    grid = ground.grid
    lon, lat = grid.centres(cells)
    width = 360 / grid.counts[grid.band_of(cells)]
    around = [
        grid.site_at(lon + east * width, (lat + north * grid.size_deg).clip(-90, 90))
        for east in (-1, 0, 1)
        for north in (-1, 0, 1)
    ]
    return np.unique(around)


def _footprint(placement: Placement, west: float) -> shapely.Geometry:
    right = placement.left + placement.width * placement.step_x
    bottom = placement.top - placement.height * placement.step_y
    box = shapely.box(placement.left, bottom, right, placement.top)
    if placement.projected:
        x, y = shapely.get_coordinates(box).T
        if np.isfinite(projection(placement.projected)(x, y, inverse=True)).all():
            one, plane = np.zeros(1, int), np.array([placement.projected], dtype=object)
            return Polygons(np.array([box]), one, plane, one).in_degrees(west)[0]
    return _box(placement.extent(), west)


def _box(extent: Extent, west: float) -> shapely.Geometry:
    if extent.east - extent.west >= 360 - 10**-6:
        return shapely.box(west, extent.south, west + 360, extent.north)
    return cut_at_seam(shapely.box(extent.west, extent.south, extent.east, extent.north), west)
