"""Slopes, and how roughness changes with scale and direction."""

import numpy as np

from terrasift.ground.terrain.feature import Feature
from terrasift.ground.terrain.statistics import log_log_slope, mean, quantiles, ratio
from terrasift.ground.terrain.surface import HEIGHT_STEP_M, Surface, Surfaces

FEATURES = (
    Feature("slope_deg", "degree", "Median slope", "log"),
    Feature("slope_tail", "1", "90th percentile of slope over its median", "log", core=True),
    Feature(
        "roughness_short_deg",
        "degree",
        "Median differential slope, short baseline",
        "log",
        core=True,
    ),
    Feature("roughness_medium_deg", "degree", "Median differential slope, medium baseline", "log"),
    Feature("roughness_long_deg", "degree", "Median differential slope, long baseline", "log"),
    Feature(
        "regional_roughness_deg",
        "degree",
        "Median differential slope round the site, over the site's width",
        "log",
        core=True,
        regional=True,
    ),
    Feature(
        "patchiness",
        "1",
        "How unevenly roughness is spread round the site",
        "log",
        core=True,
        regional=True,
    ),
    Feature("hurst", "1", "Hurst exponent: how fast relief grows with distance", core=True),
    Feature("anisotropy", "1", "How strongly slopes share one direction", "share", core=True),
)


def measure(sites: Surfaces) -> dict[str, np.ndarray]:
    """The roughness features of each site."""
    surface = sites.own
    median, steep = surface.slope_quantiles
    short, medium, long = (
        _degrees(differential_slope(surface, cells)) for cells in baselines_cells(surface.cells)
    )
    return {
        "slope_deg": _degrees(median),
        "slope_tail": ratio(steep, median),
        "roughness_short_deg": short,
        "roughness_medium_deg": medium,
        "roughness_long_deg": long,
        "regional_roughness_deg": _degrees(
            differential_slope(sites.surroundings, sites.surroundings.cells // 3)
        ),
        "patchiness": _patchiness(sites.surroundings),
        "hurst": _hurst(surface),
        "anisotropy": _anisotropy(surface),
    }


def baselines_cells(cells: int) -> tuple[int, int, int]:
    """Two cells, a third of the site, and the even number nearest their geometric mean."""
    half_long = cells // 6
    return 2, 2 * round(half_long**0.5), 2 * half_long


def differential_slope(surface: Surface, baseline: int) -> np.ndarray:
    """The median of |(z(L/2) - z(-L/2))/L - (z(L) - z(-L))/(2L)| along rows and columns.

    After Kreslavsky and Head (2000). ``baseline`` is L, an even number of cells.
    """
    z = surface.smoothed_m
    half, span = baseline // 2, z.shape[-1] - 2 * baseline
    steps = [slice(step * half, step * half + span) for step in (0, 1, 3, 4)]
    both = []
    for far_back, back, ahead, far_ahead in ([z[:, s] for s in steps], [z[..., s] for s in steps]):
        bend = ahead - back
        bend -= (far_ahead - far_back) / 2
        both.append(np.abs(bend, out=bend).reshape(len(z), -1))
    return quantiles(np.concatenate(both, axis=1), [0.5])[0] / (baseline * surface.cell_m)


def _patchiness(surface: Surface) -> np.ndarray:
    """The upper over the lower quartile of absolute curvature; 3.6 on Gaussian terrain."""
    z = surface.heights_m
    around = z[:, 2:, 1:-1] + z[:, :-2, 1:-1] + z[:, 1:-1, 2:] + z[:, 1:-1, :-2]
    smooth, rough = quantiles(np.abs(around - 4 * z[:, 1:-1, 1:-1]), [0.25, 0.75])
    return ratio(rough, np.where(smooth > 8 * HEIGHT_STEP_M, smooth, 0))


def _hurst(surface: Surface) -> np.ndarray:
    """From second differences, which no tilt can bias, at lags of 2 cells to a quarter site."""
    z = surface.heights_m
    lags = np.unique(np.rint(np.geomspace(2, surface.cells // 4, 3))).astype(int)
    squares = np.zeros((len(z), len(lags)))
    for i, lag in enumerate(lags):
        down, across = z[:, lag:] - z[:, :-lag], z[:, :, lag:] - z[:, :, :-lag]
        squares[:, i] = mean((down[:, lag:] - down[:, :-lag]) ** 2)
        squares[:, i] += mean((across[:, :, lag:] - across[:, :, :-lag]) ** 2)
    deviation = np.sqrt(squares / 8)
    return log_log_slope(lags.astype(float), np.where(deviation > HEIGHT_STEP_M, deviation, 0))


def _anisotropy(surface: Surface) -> np.ndarray:
    """(l1 - l2) / (l1 + l2) for the eigenvalues of the gradient's covariance."""
    east, south = (g - mean(g).astype(np.float32)[:, None, None] for g in surface.gradient)
    xx, yy, xy = mean(east * east), mean(south * south), mean(east * south)
    total = np.where(np.sqrt(xx + yy) * surface.cell_m > HEIGHT_STEP_M, xx + yy, 0)
    return np.minimum(ratio(np.hypot(xx - yy, 2 * xy), total), 1)


def _degrees(tangent: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan(tangent))
