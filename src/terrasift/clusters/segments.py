"""Cutting a study into segments: connected regions of like terrain, of one typical size."""

from dataclasses import dataclass, replace

import numpy as np

from terrasift.clusters.steadying import Steadying, group_means
from terrasift.clusters.tree import grow_tree
from terrasift.ground.space.neighbours import pairs_among

USUAL_SITES, FEWEST_SEGMENTS, READABLE_SEGMENTS = (10, 100), 30, 500


@dataclass(frozen=True)
class Segments:
    """Each site's segment, from 0, and each segment's number of sites and mean."""

    labels: np.ndarray
    sizes: np.ndarray
    means: np.ndarray

    def commonest(self, classes: np.ndarray) -> np.ndarray:
        """The class of most of each segment's sites, which may be -1 for none."""
        counts = np.zeros((len(self.sizes), classes.max() + 2), dtype=int)
        np.add.at(counts, (self.labels, classes + 1), 1)
        return counts.argmax(axis=1) - 1


@dataclass(frozen=True)
class Segmenter:
    """The pairs of sites that are neighbours, and how many sites a segment has on average."""

    pairs: np.ndarray
    sites_each: float
    steadying: Steadying | None = None

    def cut(self, x: np.ndarray) -> Segments:
        """Segment sites with these factors. ``steadying`` draws the means toward its averages."""
        count = max(round(len(x) / self.sites_each), 1)
        if self.steadying and len(self.pairs):
            labels, means = self.steadying.cut(x, self.pairs, count)
        else:
            labels = grow_tree(x, self.pairs, compact=True, fewest=count).cut(count)
            means = group_means(labels, x)
        return Segments(labels, np.bincount(labels), means)

    def among(self, rows: np.ndarray) -> "Segmenter":
        """The same for some of the sites, whose ``rows`` are in order."""
        return replace(self, pairs=pairs_among(self.pairs, rows))


def default_sites_each(sites: int) -> float:
    """From 10 to 100, for a map of 500 segments, unless that leaves too few to cluster."""
    return float(
        min(np.clip(sites / READABLE_SEGMENTS, *USUAL_SITES), max(sites / FEWEST_SEGMENTS, 1))
    )
