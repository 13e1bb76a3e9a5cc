"""Lines, such as faults and valleys."""

from dataclasses import dataclass

import numpy as np
import shapely

from terrasift.inputs.coordinates import Extent
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.seam import cut_at_seam, edges_of


@dataclass(frozen=True)
class Lines:
    """Single lines in degrees, with no jump at the seam, and the row that each is from."""

    parts: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray) -> "Lines":
        return Lines(self.parts[which], self.rows[which])

    def along(self, step_deg: float, within: Extent | None = None) -> tuple[Points, np.ndarray]:
        """The middles of pieces no longer than a step, and each piece's length as an arc."""
        start, end, owners = edges_of(self.parts)
        if within:
            (west, south), (east, north) = np.minimum(start, end).T, np.maximum(start, end).T
            reaches = np.floor((east - within.west) / 360) >= np.ceil((west - within.east) / 360)
            near = reaches & (north >= within.south) & (south <= within.north)
            start, end, owners = start[near], end[near], owners[near]
        counts = np.maximum(np.ceil(np.hypot(*(end - start).T) / step_deg), 1).astype(int)
        edge = np.repeat(np.arange(len(counts)), counts)
        piece = ((end - start) / counts[:, None])[edge]
        number = np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
        lon, lat = (start[edge] + piece * (number[:, None] + 0.5)).T
        length_deg = np.hypot(piece[:, 0] * np.cos(np.radians(lat)), piece[:, 1])
        return Points(lon % 360, lat, self.rows[owners[edge]]), length_deg

    def middles(self) -> Points:
        """For each row, the point half way along its longest part."""
        order = np.argsort(-shapely.length(self.parts), kind="stable")
        rows, first = np.unique(self.rows[order], return_index=True)
        halfway = shapely.line_interpolate_point(self.parts[order[first]], 0.5, normalized=True)
        return Points(shapely.get_x(halfway) % 360, shapely.get_y(halfway), rows)

    def in_degrees(self, west: float = -180) -> np.ndarray:
        """Each part, cut at the seam so as to lie within a turn east of ``west``."""
        return np.array([cut_at_seam(part, west) for part in self.parts], dtype=object)
