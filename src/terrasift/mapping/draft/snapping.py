"""Where a drafted boundary runs close beside one of the mapper's lines, it moves onto the line.

Short ribs across the lines close off the strips between the two, which then change unit.
"""

import numpy as np
import pandas as pd
import shapely

from terrasift.ground.outlines.edges import OUTSIDE, edges_of
from terrasift.mapping.labels.lines import ALONG_DEG

# In reaches: the distance between ribs, over which a line's heading is taken too.
RIB_SPACING = 2.0
# A strip runs beside the other unit for at least this share of its length along the line.
LEAST_BESIDE = 0.5
ROUNDS = 4


def ribs_of(lines: np.ndarray, reach_deg: float) -> np.ndarray:
    """Across the lines, from just within each end. They reach so far on each side."""
    lines = lines[shapely.length(lines) > reach_deg / 4]
    lengths = shapely.length(lines)
    counts = np.ceil(lengths / (RIB_SPACING * reach_deg)).astype(int) + 1
    line = np.repeat(np.arange(len(lines)), counts)
    place = np.arange(len(line)) - (counts.cumsum() - counts)[line]
    shares = 0.001 + 0.998 * place / (counts[line] - 1)
    middle, behind, ahead = (
        shapely.get_coordinates(
            shapely.line_interpolate_point(
                lines[line], (shares * lengths[line] + way * reach_deg / 4).clip(0)
            )
        )
        for way in (0, -1, 1)
    )
    narrowing = np.cos(np.radians(middle[:, 1])).clip(0.2)
    east, north = (ahead - behind).T
    across = np.column_stack([-north, east * narrowing])
    across *= reach_deg / (np.linalg.norm(across, axis=1, keepdims=True) + 1e-30)
    across[:, 0] /= narrowing
    return shapely.linestrings(np.stack([middle - across, middle + across], axis=1))


def snapped(
    faces: np.ndarray,
    groups: np.ndarray,
    lines: np.ndarray,
    reach_deg: float,
    is_held: np.ndarray,
) -> np.ndarray:
    """The groups of faces that the lines and their ribs have cut. Negative ones stay as they are.

    So does a face that ``is_held`` by a label of its own unit.
    """
    edges = edges_of(faces)
    inner = np.flatnonzero(edges.right != OUTSIDE)
    middles = shapely.line_interpolate_point(edges.lines[inner], 0.5, normalized=True)
    is_line = np.zeros(len(inner), bool)
    is_line[shapely.STRtree(middles).query(lines, "dwithin", ALONG_DEG)[1]] = True
    sides = pd.DataFrame(
        {
            "face": np.append(edges.left[inner], edges.right[inner]),
            "other": np.append(edges.right[inner], edges.left[inner]),
            "length": np.tile(shapely.length(edges.lines[inner]), 2),
            "is_line": np.tile(is_line, 2),
        }
    )
    along = np.bincount(sides["face"], sides["length"] * sides["is_line"], len(faces))
    narrowing = np.cos(np.radians(shapely.bounds(faces)[:, 1])).clip(0.2)
    is_strip = (along > 0) & (shapely.area(faces) * narrowing <= reach_deg * along)
    sides = sides[(is_strip & ~is_held & (groups >= 0))[sides["face"]]]
    groups = groups.copy()
    for _ in range(ROUNDS):
        told = sides.assign(group=groups[sides["other"]])
        is_same = told["group"].to_numpy() == groups[told["face"]]
        astride = np.bincount(told["face"], told["length"] * told["is_line"] * is_same, len(faces))
        beside = told[~told["is_line"] & ~is_same & (told["group"] >= 0)]
        beside = beside.groupby(["face", "group"], as_index=False)["length"].sum()
        best = beside.sort_values("length", kind="stable").drop_duplicates("face", keep="last")
        face = best["face"].to_numpy()
        best = best[
            (astride[face] > along[face] / 2) & (best["length"] > LEAST_BESIDE * along[face])
        ]
        # Two strips that face each other across a line must not swap their units.
        facing = told[told["is_line"] & told["face"].isin(best["face"])]
        facing = facing[facing["other"].isin(best["face"]) & (facing["face"] > facing["other"])]
        best = best[~best["face"].isin(facing["face"])]
        if best.empty:
            break
        groups[best["face"]] = best["group"]
    return groups
