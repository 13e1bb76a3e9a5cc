"""What the usual library would cost in place of terrasift's k-means, EM and charts, on one core.

Usage: python -m benchmarks.own_code. The rows are synthetic, and as many as Mars has sites.
"""

import io
import time
import warnings
from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from terrasift.clusters.kmeans import k_means
from terrasift.clusters.mixture import MixtureFitter, hard_state
from terrasift.pages.figures import svg

ROWS, FEATURES, K, STEPS = 4474, 16, 7, 30


def compare(work: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    """Print the least time of each in five runs."""
    times: list[list[float]] = [[], []]
    for _ in range(5):
        for side, run in zip(times, (ours, theirs), strict=True):
            start = time.process_time()
            run()
            side.append(time.process_time() - start)
    own, peer = map(min, times)
    print(f"{work:<28}{own * 1000:8.1f} ms {peer * 1000:8.1f} ms {peer / own:6.1f}x")


def main() -> None:
    """Print a line for each."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, FEATURES)) + rng.normal(size=(K, FEATURES))[np.arange(ROWS) % K]
    start, along = hard_state(rng.integers(K, size=ROWS), K), np.linspace(0, 200, 140)
    mixture = GaussianMixture(K, max_iter=STEPS, tol=0, init_params="random")

    def own_chart() -> str:
        curves = [svg.lines([(along, along)], "#000") for _ in range(4)]
        ticks = [svg.text(tick, 0, f"{tick:g}") for tick in along[::20]]
        return svg.sheet([[svg.Panel(270, 190, [*curves, *ticks])] * 3])

    def their_chart() -> None:
        figure = Figure()
        for axes in figure.subplots(1, 3):
            axes.plot(along, np.tile(along, (4, 1)).T)
        figure.savefig(io.BytesIO(), format="svg")

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        compare(
            "k-means, ten starts",
            lambda: k_means(x, K, 10, rng),
            lambda: KMeans(K, n_init=10).fit(x),
        )
        compare(
            f"EM, {STEPS} steps",
            lambda: MixtureFitter(x, "full").run_em(start, STEPS, -np.inf),
            lambda: mixture.fit(x),
        )
        compare("A chart of three panels", own_chart, their_chart)


if __name__ == "__main__":
    main()
