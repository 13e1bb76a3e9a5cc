"""The layers of a DEM's cells, and the small parcels that they are averaged in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from terrasift.ground.parcels.sides import distinct_pairs
from terrasift.ground.parcels.superpixels import cut_raster
from terrasift.mapping.landforms.drainage import drain
from terrasift.mapping.landforms.grid import MARGIN, strips
from terrasift.mapping.landforms.metric import Metric

WIDTH_CELLS, MOST_PARCELS = 4, 1_000_000
AREAS = ["contributing_area_km2", "filled_contributing_area_km2"]


@dataclass(frozen=True)
class SmallParcels:
    """``of_cell`` is -1 where nothing is mapped. The ``layers`` are means over each one's cells.

    ``row`` and ``column`` are its middle, and ``neighbours`` the pairs that touch.
    """

    of_cell: np.ndarray
    layers: pd.DataFrame
    row: np.ndarray
    column: np.ndarray
    cells: np.ndarray
    area_km2: np.ndarray
    neighbours: np.ndarray


def cut_ground(heights_m: np.ndarray, metric: Metric, wanted: np.ndarray) -> SmallParcels:
    """Cut and measure the ``wanted`` cells. The heights and their metric have a margin besides."""
    filled_m, *catchments_m2 = drain(heights_m, metric)
    width = max(WIDTH_CELLS, np.sqrt(wanted.sum() / MOST_PARCELS))
    of_cell, parts, pairs, count = np.full(wanted.shape, -1, np.int32), [], [], 0
    for strip in (rows for rows in strips(*wanted.shape) if wanted[rows.start : rows.stop].any()):
        rows, inside = slice(strip.start + MARGIN, strip.stop + MARGIN), wanted[strip]
        row, column = np.array(strip)[:, None], np.arange(wanted.shape[1])
        steps_m = metric.steps_at(row + MARGIN, column + MARGIN)
        slope, curvature = slope_and_curvature(heights_m, rows, steps_m)
        own = of_cell[strip.start : strip.stop]
        own[:] = cut_raster(_edge_values(slope, curvature, inside), width)
        inside = own >= 0
        layers = {
            "elevation_m": heights_m[rows, MARGIN:-MARGIN],
            "flood_depth_m": (filled_m[rows] - heights_m[rows])[:, MARGIN:-MARGIN],
            "slope_deg": slope,
            AREAS[0]: np.log(catchments_m2[0][rows, MARGIN:-MARGIN] / 1e6),
            "filled_slope_deg": slope_and_curvature(filled_m, rows, steps_m)[0],
            AREAS[1]: np.log(catchments_m2[1][rows, MARGIN:-MARGIN] / 1e6),
            "curvature_per_km": curvature,
            "row": np.broadcast_to(row, own.shape),
            "column": np.broadcast_to(column, own.shape),
        }
        parcel, cells = own[inside], np.bincount(own[inside])
        means = {name: np.bincount(parcel, v[inside]) / cells for name, v in layers.items()}
        area_km2 = np.bincount(parcel, (steps_m[0] * steps_m[2])[inside]) / 1e6
        parts.append(pd.DataFrame(means | {"cells": cells, "area_km2": area_km2}))
        own[inside] += count
        count += len(cells)
        pairs.append(_touching(of_cell[max(strip.start - 1, 0) : strip.stop]))
    table = pd.concat(parts, ignore_index=True)
    # A catchment grows a thousandfold from bank to channel, so its mean is the geometric one.
    table[AREAS] = np.exp(table[AREAS])
    about = {name: table.pop(name).to_numpy() for name in ("row", "column", "cells", "area_km2")}
    return SmallParcels(of_cell=of_cell, layers=table, neighbours=np.concatenate(pairs), **about)


def slope_and_curvature(
    heights_m: np.ndarray, rows: slice, steps_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In degrees, and minus the Laplacian per km, which is positive on crests.

    Where cells are narrow, neighbours are taken from as far east and west as north and south.
    """
    width, shear, height = steps_m
    stride = int(np.clip(np.rint(np.median(height[:, ::64] / width[:, ::64])), 1, MARGIN))
    here, found = heights_m[rows, MARGIN:-MARGIN], []
    for down, across in ((0, stride), (1, 0)):
        ahead, behind = (
            way * (heights_m[rows.start + way * down :, MARGIN + way * across :][window] - here)
            for way, window in ((n, tuple(map(slice, here.shape))) for n in (1, -1))
        )
        # Beside a gap, the one side that is known gives the slope.
        rise = (np.fmin(ahead, behind) + np.fmax(ahead, behind)) / 2
        found += [np.where(np.isnan(each), 0, each) for each in (rise, ahead - behind)]
    east = found[0] / (stride * width)
    south = (found[2] - east * shear) / height
    bend = found[1] / (stride * width) ** 2 + found[3] / (height**2 + shear**2)
    return np.degrees(np.arctan(np.hypot(east, south))), -1000 * bend


def _edge_values(slope: np.ndarray, curvature: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """What parcels are cut by. Differences well below those of most ground count for little."""
    usual = (np.mean(np.abs(layer[inside])) or 1 for layer in (slope, curvature / 3))
    values = np.arcsinh(np.dstack([slope, curvature / 10]) / np.array([*usual], np.float32))
    values[~inside] = np.nan
    return 2 * values


def _touching(of_cell: np.ndarray) -> np.ndarray:
    sides = (of_cell[1:], of_cell[:-1]), (of_cell[:, 1:], of_cell[:, :-1])
    pairs = np.hstack([(one[one != other], other[one != other]) for one, other in sides])
    return distinct_pairs(*pairs[:, (pairs >= 0).all(axis=0)])
