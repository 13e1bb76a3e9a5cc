"""The points, lines and polygons of a file, with their attributes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from terrasift.inputs.body import Body
from terrasift.inputs.coordinates import extent_of_points
from terrasift.inputs.shapes.lines import Lines
from terrasift.inputs.shapes.points import Points
from terrasift.inputs.shapes.polygons import Polygons
from terrasift.inputs.tables.table import Table


@dataclass(frozen=True)
class Shapes:
    """A row is one feature of the file, and may have several parts, of any kinds.

    ``labels`` are each row's text in the field that was asked for, which may be empty. ``body`` is
    None if the file states none.
    """

    path: Path
    body: Body | None
    table: Table
    labels: np.ndarray
    points: Points
    lines: Lines
    polygons: Polygons
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, keep: np.ndarray) -> "Shapes":
        """With only the parts of the rows that are true. Rows keep their numbers."""
        return replace(
            self,
            points=self.points[keep[self.points.rows]],
            lines=self.lines[keep[self.lines.rows]],
            polygons=self.polygons[keep[self.polygons.rows]],
        )

    def centres(self) -> Points:
        """Every point, and one for each row of lines or polygons, in the order of the rows."""
        if not (self.lines or self.polygons):
            return self.points
        middles = self.lines[~np.isin(self.lines.rows, self.polygons.rows)].middles()
        found = Points.joined(self.points, middles, self.polygons.discs().centres)
        return found[np.argsort(found.rows, kind="stable")]

    def touched(
        self,
        lon: np.ndarray,
        lat: np.ndarray,
        rows_at: Callable[[np.ndarray, np.ndarray], np.ndarray],
        step_deg: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each pair of a piece of ground and a row that touches it.

        The pieces are centred at ``lon`` and ``lat``, and ``rows_at`` gives the one under a point,
        or -1. A polygon takes those whose centres it covers, and the one under it if it is too
        small for that. Lines are followed in steps of ``step_deg``.
        """
        covering = self.polygons.rows_at(lon, lat)
        inner = self.polygons.inner_points()
        under = np.append(covering, -1)[rows_at(inner.lon, inner.lat)] if inner else inner.rows
        # Small polygons count even where a larger one covers the centre of the ground under them.
        spare = (under < 0) | ~np.isin(inner.rows, covering)
        near = extent_of_points(lon, lat).widened(5) if self.lines else None
        marks = Points.joined(self.points, self.lines.along(step_deg, near)[0], inner[spare])
        marked = rows_at(marks.lon, marks.lat) if marks else marks.rows
        pairs = np.array([np.append(np.arange(len(lon)), marked), np.append(covering, marks.rows)])
        ground, rows = np.unique(pairs[:, (pairs >= 0).all(axis=0)], axis=1)
        return ground, rows
