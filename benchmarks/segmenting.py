"""Segmenting 250,000 sites beside scikit-learn's constrained Ward, on one core.

Usage: python -m benchmarks.segmenting. The features are synthetic: smooth fields and noise.
"""

import time

import numpy as np
from scipy.sparse import coo_array
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from terrasift.clusters.segments import Segmenter, default_sites_each
from terrasift.clusters.tree import grow_tree
from terrasift.ground.sites.grid import SiteGrid
from terrasift.ground.space.factors import LEADING
from terrasift.ground.space.neighbours import neighbour_pairs
from terrasift.inputs.coordinates import directions
from terrasift.inputs.demo.noise import fractal

SITES = 250_000


def main() -> None:
    """Print both times, once plain Ward is seen to give the same segments here."""
    grid, rng = SiteGrid(1000, np.sqrt(4 * np.pi / SITES)), np.random.default_rng(0)
    sites = np.arange(grid.starts[-1])
    points, pairs = directions(*grid.centres(sites)), neighbour_pairs(grid, sites)
    x = np.column_stack([fractal(points, 0.8, 0.02, 0.5, rng) for _ in range(LEADING[1])])
    x += rng.normal(size=x.shape)
    segmenter = Segmenter(pairs, default_sites_each(SITES))
    segmenter.among(sites[:100]).cut(x[:100])
    start = time.process_time()
    ours = segmenter.cut(x)
    middle = time.process_time()
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(x),) * 2)
    theirs = AgglomerativeClustering(len(ours.sizes), connectivity=links).fit_predict(x)
    own, peer = middle - start, time.process_time() - middle
    if adjusted_rand_score(grow_tree(x, pairs).cut(len(ours.sizes)), theirs) < 1:
        raise SystemExit("The segments differ.")
    print(f"terrasift {own:.2f} s, scikit-learn {peer:.1f} s: {peer / own:.0f} times as fast")


if __name__ == "__main__":
    main()
