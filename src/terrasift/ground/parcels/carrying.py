"""Carry labels of sites over to parcels, so that the lines between them settle on real edges.

Each connected patch of sites spreads from its own ground through like parcels, and hardly across
a change of ground. This is a random walker's segmentation, with every site as a weak marker.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

NO_LABEL = -1
# For parcels half a site wide. Smaller ones take more steps to cover the same ground.
STEPS, MOST_STEPS, MARKER_WEIGHT = 12, 120, 0.03
# Spreading would swallow a small patch, so it is favoured until it has this share of its area.
LEAST_KEPT, FAVOUR, MOST_FAVOURS = 0.6, 1.2, 30


def likeness_links(neighbours: np.ndarray, edges: np.ndarray) -> csr_array:
    """How freely a label passes between parcels that touch, from their (parcels, edge values)."""
    one, other = neighbours.T
    change = np.nansum((edges[one] - edges[other]) ** 2, axis=1)
    usual = np.median(change[change > 0]) if change.any() else 1
    links = csr_array(((1 + change / usual) ** -2.0, (one, other)), (len(edges),) * 2)
    return links + links.T


def carried(
    labels: np.ndarray,
    patches: np.ndarray,
    overlap_km2: csr_array,
    area_km2: np.ndarray,
    links: csr_array,
    parcels_a_site: float,
) -> np.ndarray:
    """Each parcel's label. It is one of a site within about a site's width.

    ``patches`` number the connected sites of one label. A parcel that lies mostly on no site has
    ``NO_LABEL``. Every label keeps a parcel, if there are parcels enough.
    """
    # One matrix with 64-bit indexes would give them to every product below.
    sites = np.arange(len(labels), dtype=np.int32)
    under = overlap_km2 @ csr_array((np.ones(len(sites)), (sites, patches.astype(np.int32))))
    label_of = np.empty(under.shape[1], labels.dtype)
    label_of[patches] = labels
    on = np.flatnonzero(2 * under.sum(axis=1) >= area_km2)
    found = np.full(len(area_km2), NO_LABEL, np.result_type(labels, np.int8))
    if len(on) == len(found):
        found[:] = label_of[_walked(under, links, parcels_a_site)]
    elif len(on):
        found[on] = label_of[_walked(under[on], links[on][:, on], parcels_a_site)]
    for lost in np.setdiff1d(labels, np.append(found, NO_LABEL)):
        _, kind, counts = np.unique(found, return_inverse=True, return_counts=True)
        claim = under @ (label_of == lost) * ((counts[kind] > 1) | (found == NO_LABEL))
        if claim.any():
            found[claim.argmax()] = lost
    return found


def _walked(under: csr_array, links: csr_array, parcels_a_site: float) -> np.ndarray:
    """The patch that wins each parcel."""
    shares = diags_array(1 / under.sum(axis=1)) @ under
    near = _within_reach(shares, links, max(round(parcels_a_site), 1))
    is_open = np.diff(near.indptr) > 1
    rows, rest = np.flatnonzero(is_open), np.flatnonzero(~is_open)
    winner = near.indices[near.indptr[:-1]]
    if not len(rows):
        return winner
    steps = int(np.clip(STEPS * (parcels_a_site / 2) ** 2, 2, MOST_STEPS))
    marker = MARKER_WEIGHT * STEPS / steps
    near = near[rows]
    held = shares[rows]
    links = links[rows]
    to_mean = diags_array(1 / (links.sum(axis=1) + marker))
    walk = to_mean @ links[:, rows]
    given = to_mean @ (links[:, rest] @ shares[rest] + marker * held)
    del links, shares
    for _ in range(steps):
        held = (walk @ held + given) * near
    del walk, given, near
    held = held.tocsr()
    area = under.sum(axis=1)
    owed = LEAST_KEPT * under.sum(axis=0) - np.bincount(winner[rest], area[rest], under.shape[1])
    for _ in range(MOST_FAVOURS):
        winner[rows] = largest_in_rows(held)
        is_short = np.bincount(winner[rows], area[rows], len(owed)) < owed
        if not is_short.any():
            break
        held.data[is_short[held.indices]] *= FAVOUR
    return winner


def _within_reach(shares: csr_array, links: csr_array, steps: int) -> csr_array:
    """Which patches lie under each parcel, or under one that is so many steps from it."""
    touch = (links + eye_array(links.shape[0], dtype=links.dtype)).astype(bool)
    near = shares.astype(bool)
    for _ in range(steps):
        near = touch @ near
    return near


def largest_in_rows(values: csr_array) -> np.ndarray:
    """The column of each row's largest stored value, or -1. scipy's ``argmax`` loops in Python."""
    counts, found = np.diff(values.indptr), np.full(values.shape[0], -1)
    starts, counts, filled = values.indptr[:-1][counts > 0], counts[counts > 0], counts > 0
    is_largest = values.data == np.repeat(np.maximum.reduceat(values.data, starts), counts)
    found[filled] = np.maximum.reduceat(np.where(is_largest, values.indices, -1), starts)
    return found
