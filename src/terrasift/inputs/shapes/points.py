"""Points that belong to the rows of a file."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Points:
    """Degrees east, from 0 to 360, and north."""

    lon: np.ndarray
    lat: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: np.ndarray) -> "Points":
        return Points(self.lon[which], self.lat[which], self.rows[which])

    @classmethod
    def joined(cls, *parts: "Points") -> "Points":
        """All of them, in turn."""
        return cls(*map(np.concatenate, zip(*((p.lon, p.lat, p.rows) for p in parts), strict=True)))

    @classmethod
    def toward(cls, vectors: np.ndarray, rows: np.ndarray) -> "Points":
        """Where vectors from the body's centre point."""
        x, y, z = vectors.T
        return cls(
            np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, np.hypot(x, y))), rows
        )
