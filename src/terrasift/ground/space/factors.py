"""The mixes of features that persist from site to site, as against sampling noise.

These are maximum autocorrelation factors (Switzer and Green 1984).
"""

import numpy as np
from scipy.linalg import eigh

FACTORS, LEADING = 10, (2, 8)
# Ground with no persistent factor at all is still measured in something.
LEAST_PERSISTENCE = 0.005


def persistent_factors(x: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, int]:
    """The (features, factors) matrix for those whose neighbours agree best, and how many lead.

    Each factor's variance is its correlation between neighbours, beyond what chance gives, so that
    noise counts for little. The leading ones are those that persist at all.
    """
    spread = x.std(axis=0)
    z = (x - x.mean(axis=0)) / spread
    steps = z[pairs[:, 0]] - z[pairs[:, 1]]
    # The ridge makes noise of a mix in which nothing varies, as where shares sum to one.
    ridge = 1e-4 * np.eye(x.shape[1])
    noise, axes = eigh(steps.T @ steps / (2 * len(pairs)) + ridge, z.T @ z / len(z) + ridge)
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    # The best mix of pure noise seems this persistent: the edge of Wigner's semicircle.
    persistence = 1 - noise - np.sqrt(2 * x.shape[1] / len(pairs))
    weighted = axes * np.sqrt(np.maximum(persistence, LEAST_PERSISTENCE)) / spread[:, None]
    return weighted[:, :FACTORS], int(np.clip((persistence > LEAST_PERSISTENCE).sum(), *LEADING))
