"""Call the kernels of later steps on a few random sites, which compiles any that are new.

The demo is most often the first run, and leaves a core free while its planet is generated.
"""

import numpy as np

from terrasift.clusters.kmeans import k_means
from terrasift.clusters.segments import Segmenter
from terrasift.clusters.steadying import Steadying
from terrasift.clusters.validity.pairs import pair_distances
from terrasift.novelty.nulls.field import Field
from terrasift.novelty.nulls.shapes import own_marginal
from terrasift.novelty.nulls.surrogate import Surrogate


def main() -> None:
    rng, row = np.random.default_rng(0), np.arange(60)
    x = Field(rng.normal(size=(len(row), 3)), np.eye(2), np.ones(1), np.ones((2, 2))).draw(rng)
    Surrogate(x, np.zeros_like(row), None, own_marginal).draw(rng)
    Segmenter(np.column_stack([row[:-1], row[1:]]), 2, Steadying()).cut(x)
    pair_distances(x, np.bincount(k_means(x, 2, 1, rng)[1]))
