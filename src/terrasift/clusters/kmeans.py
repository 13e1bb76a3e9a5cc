"""K-means: greedy k-means++ seeds, then Lloyd's steps.

Every null planet is clustered again, and scikit-learn takes 2.2 times as long on Mars's 4,474
sites (``python -m benchmarks.own_code``).
"""

import numpy as np

from terrasift.runtime.compiled import kernel

MAX_STEPS = 300
TOLERANCE = 1e-4  # Of the centres' squared shift, as a share of the features' mean variance.


def k_means(
    x: np.ndarray, k: int, starts: int, rng: np.random.Generator, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The centres and labels of the best of ``starts`` runs."""
    rows = np.ascontiguousarray(x, dtype=float)
    draws = rng.random((starts, k, 2 + int(np.log(k))))
    weights = np.ones(len(rows)) if weights is None else weights
    columns = np.ascontiguousarray(rows.T)
    offsets = (columns - columns.sum(axis=1, keepdims=True) / len(rows)).ravel()
    return _best_run(rows, columns, weights, draws, TOLERANCE * (offsets @ offsets) / rows.size)


@kernel()
def _best_run(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, draws: np.ndarray, settled: float
) -> tuple[np.ndarray, np.ndarray]:
    best = np.empty((0, 0)), np.empty(0, np.int64), np.inf
    for start in range(len(draws)):
        run = _lloyd(rows, columns, weights, _seeds(rows, columns, weights, draws[start]), settled)
        if start == 0 or run[2] < best[2]:
            best = run
    return best[0], best[1]


@kernel()
def _squares(columns: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    out[:] = 0
    by_fours = len(centre) // 4 * 4
    for f in range(0, by_fours, 4):
        a, b, c, d = columns[f], columns[f + 1], columns[f + 2], columns[f + 3]
        p, q, r, s = centre[f], centre[f + 1], centre[f + 2], centre[f + 3]
        for i in range(len(out)):
            out[i] = out[i] + (a[i] - p) ** 2 + (b[i] - q) ** 2 + (c[i] - r) ** 2 + (d[i] - s) ** 2
    for f in range(by_fours, len(centre)):
        column, value = columns[f], centre[f]
        for i in range(len(out)):
            out[i] += (column[i] - value) ** 2


@kernel(fastmath={"reassoc"})
def _seeds(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """Each seed is the best of a few rows drawn by squared distance from the seeds so far."""
    n = len(rows)
    centres, nearest, trial = np.empty((len(draws), len(columns))), np.empty(n), np.empty(n)
    nearest[:], whole = np.inf, 0.0
    for c in range(len(draws)):
        best, lowest = int(draws[0, 0] * n), np.inf
        for trying in range(draws.shape[1] if c else 0):
            left, row = draws[c, trying] * whole, 0
            while row < n - 1 and left >= nearest[row]:
                left -= nearest[row]
                row += 1
            _squares(columns, rows[row], trial)
            total = 0.0
            for i in range(n):
                total += min(weights[i] * trial[i], nearest[i])
            if total < lowest:
                best, lowest = row, total
        for f in range(len(columns)):
            centres[c, f] = rows[best, f]
        _squares(columns, centres[c], trial)
        whole = 0.0
        for i in range(n):
            nearest[i] = min(weights[i] * trial[i], nearest[i]) + 0.0
            whole += nearest[i]
    return centres


@kernel(error_model="numpy")
def _lloyd(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, centres: np.ndarray, settled: float
) -> tuple[np.ndarray, np.ndarray, float]:
    (k, d), n = centres.shape, len(rows)
    labels, nearest, trial, shift = np.zeros(n, np.int64), np.empty(n), np.empty(n), np.inf
    for step in range(MAX_STEPS + 1):
        nearest[:], labels[:] = np.inf, 0
        for c in range(k):
            _squares(columns, centres[c], trial)
            for i in range(n):
                labels[i] = max(labels[i], c * (trial[i] < nearest[i]))
                nearest[i] = min(nearest[i], trial[i]) + 0.0
        if shift <= settled or step == MAX_STEPS:
            break
        sums, counts, shift = np.zeros((k, d)), np.zeros(k), 0.0
        for i in range(n):
            label, weight = np.uint64(labels[i]), weights[i]
            counts[label] += weight
            for f in range(d):
                sums[label, f] += weight * rows[i, f]
        for c in range(k):
            for f in range(d if counts[c] else 0):
                shift += (sums[c, f] / counts[c] - centres[c, f]) ** 2
                centres[c, f] = sums[c, f] / counts[c]
    squares = 0.0
    for i in range(n):
        squares += weights[i] * nearest[i]
    return centres, labels, squares
