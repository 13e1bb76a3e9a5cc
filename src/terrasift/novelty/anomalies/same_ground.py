"""Clusters and anomalies are sought apart, and may both find one terrain."""

import numpy as np

from terrasift.ground.space.neighbours import connected_patches

LEAST_COVERED = 0.3


def clusters_on_same_ground(
    anomalies: np.ndarray, clusters: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """For each anomaly, the cluster on its ground, or 0. Sites' labels count from 1; 0 is none.

    The cluster holds over half of the anomaly. And such anomalies together cover much of the
    cluster there, since an odd spot in a wide terrain is a finding of its own.
    """
    found, patches = np.zeros(anomalies.max(initial=0), int), connected_patches(pairs, clusters)
    for i in range(len(found)):
        held = np.bincount(clusters[anomalies == i + 1])
        found[i] = held.argmax() if 2 * held.max() > held.sum() else 0
    covered = (np.append(0, found)[anomalies] == clusters) & (clusters > 0)
    for i in np.flatnonzero(found).tolist():
        there = np.isin(patches, patches[covered & (anomalies == i + 1)])
        found[i] *= covered[there].mean() >= LEAST_COVERED
    return found
