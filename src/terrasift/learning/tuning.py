"""The kernel's constants, chosen by how well each label's shape is predicted from the others."""

from dataclasses import replace

import numpy as np

from terrasift.learning.kernel import Kernel, MapPlaces
from terrasift.learning.ridge import Ridge
from terrasift.learning.validation import compact_blocks

# Many labels are tried in neighbourhoods of this size, as a fit takes time as the cube of it.
BLOCK_LABELS, MOST_BLOCKS = 250, 4
# A few places along a stroke or in a polygon say as much as all of them.
PLACES_PER_SHAPE = 4
NO_TERRAIN = {"fine": 0.0, "coarse": 0.0, "terrain_alone": 0.0, "stretch": 0.0}
# In each turn the best of these changes is made, if the labels clearly favour it.
TURNS: tuple[tuple[dict[str, float], ...], ...] = (
    (
        NO_TERRAIN,
        {"fine": 0.5, "coarse": 0.05, "nearness_alone": 0.1},
        {"coarse": 0.7, "nearness_alone": 0.1, "terrain_alone": 0.25, "noise": 0.3, "reach": 9.0},
    ),
    ({"stretch": 8.0}, {"stretch": 30.0}),
    ({"reach": 3.0}, {"reach": 12.0}),
    ({"noise": 0.04}, {"noise": 0.4}),
)
# In standard errors of the gain.
CLEARLY = 1.0


def chosen_kernel(
    labelled: MapPlaces, units: np.ndarray, shapes: np.ndarray, spacing: float
) -> Kernel:
    """``shapes`` numbers the point, stroke or polygon that each label is a part of."""
    kernel = Kernel(spacing)
    rows = _thinned(shapes)
    count = -(-len(rows) // BLOCK_LABELS)
    block = compact_blocks(labelled.points[rows], count)
    tried = np.unique(np.linspace(0, count - 1, MOST_BLOCKS).round())
    parts = [(labelled[own], units[own], shapes[own]) for own in (rows[block == n] for n in tried)]

    def errors_of(kernel: Kernel) -> np.ndarray:
        return np.concatenate([_errors(kernel, *part) for part in parts])

    errors = errors_of(kernel)
    if len(errors) < 2:
        return kernel
    for changes in TURNS:
        rivals = [replace(kernel, **change) for change in changes]
        if not labelled.strike.any():
            rivals = [rival for rival in rivals if not rival.stretch]
        if not rivals:
            continue
        found = np.array([errors_of(rival) for rival in rivals])
        gains = errors - found
        sure_gains = gains.mean(axis=1) - CLEARLY * gains.std(axis=1) / np.sqrt(len(errors) - 1)
        if sure_gains.max() > 0:
            kernel, errors = rivals[sure_gains.argmax()], found[sure_gains.argmax()]
    return kernel


def _thinned(shapes: np.ndarray) -> np.ndarray:
    order = np.argsort(shapes, kind="stable")
    _, starts, sizes = np.unique(shapes[order], return_index=True, return_counts=True)
    shares = (np.arange(PLACES_PER_SHAPE) + 0.5) / PLACES_PER_SHAPE
    return np.unique(order[starts[:, None] + (sizes[:, None] * shares).astype(int)])


def _errors(
    kernel: Kernel, labelled: MapPlaces, units: np.ndarray, shapes: np.ndarray
) -> np.ndarray:
    """The Brier score of each shape that is held out, unless it is its unit's only one."""
    units = np.unique(units, return_inverse=True)[1]
    _, first, shapes = np.unique(shapes, return_index=True, return_inverse=True)
    ridge = Ridge.fit(kernel.among(labelled), units, int(units.max()) + 1, 0)
    # Only the order of the scores makes the map, so their size is not judged.
    scores = np.maximum(ridge.held_out_by(shapes), 0) ** 1.5
    scores /= scores.sum(axis=1, keepdims=True) + 1e-9
    errors = np.bincount(shapes, ((scores - ridge.targets) ** 2).sum(axis=1)) / np.bincount(shapes)
    return errors[np.bincount(units[first])[units[first]] > 1]
