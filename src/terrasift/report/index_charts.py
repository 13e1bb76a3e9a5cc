"""Each index against the number of clusters."""

import numpy as np
import pandas as pd

from terrasift.clusters.validity.internal import INDEXES
from terrasift.pages.figures import svg
from terrasift.pages.figures.axes import HEIGHT, WIDTH, Axes, round_ticks
from terrasift.pages.figures.palette import INK, MUTED, RULE
from terrasift.pages.text.formats import figures

METHOD_NAMES = {
    "gmm": "Gaussian mixture",
    "kmeans": "k-means",
    "bisecting_kmeans": "bisecting k-means",
    "ward": "Ward",
    "guided": "map-guided mixture",
}
# Greys and dashes, as colour means a cluster everywhere else.
METHOD_STYLES = (
    (INK, "none"),
    ("#6b7280", "5 3"),
    ("#8b919c", "1.5 3"),
    ("#a9aeb7", "none"),
    ("#6b7280", "8 2 2 2"),
)


def is_shown(name: str) -> bool:
    """Whether an index has a say in k. The rest are in indexes.csv."""
    index = INDEXES[name]
    return index.higher_is_better is not None and (index.votes or not index.option)


def index_panels(indexes: pd.DataFrame, picks: pd.DataFrame, methods: list[str]) -> list[svg.Panel]:
    """A panel for each index that is shown. ``methods`` starts with the one that was chosen."""
    panels = []
    for name in filter(is_shown, INDEXES):
        # Each method's BIC is of another model, so they cannot share an axis.
        for shown in [[method] for method in methods] if "bic" in name else [methods]:
            rows = indexes[(indexes["index"] == name) & indexes["method"].isin(shown)]
            if (rows := rows[np.isfinite(rows["value"])].sort_values("k"))["k"].nunique() > 1:
                title = INDEXES[name].title
                if len(shown) < len(methods):
                    title += f", {METHOD_NAMES.get(shown[0], shown[0])}"
                panels.append(_index_panel(name, title, rows, indexes, picks, methods))
    return panels


def deciding_panel(indexes: pd.DataFrame, picks: pd.DataFrame, method: str) -> svg.Panel | None:
    """The chart of the index that chose k or, after a vote, of the first that voted for it."""
    k, own = indexes["k"][indexes["chosen"]].max(), picks[picks["method"] == method]
    agreeing = set(own["index"][own["k"] == k])
    for name in ("unexplained", "guided_bic", "bic", *filter(is_shown, INDEXES)):
        rows = indexes[(indexes["index"] == name) & (indexes["method"] == method)].dropna()
        if name in agreeing and len(rows) > 1:
            title = INDEXES[name].title
            return _index_panel(name, title, rows.sort_values("k"), indexes, picks, [method])
    return None


def _index_panel(
    name: str,
    title: str,
    rows: pd.DataFrame,
    indexes: pd.DataFrame,
    picks: pd.DataFrame,
    methods: list[str],
) -> svg.Panel:
    low, high = rows["value"].min(), rows["value"].max()
    pad, chosen = max(0.06 * (high - low), 1e-6 * abs(high), 1e-12), indexes["k"][indexes["chosen"]]
    k_range = (indexes["k"].min() - 0.4, indexes["k"].max() + 0.4)
    axes = Axes(k_range, (low - pad, high + pad), 56, 36)
    better = f"{'higher' if INDEXES[name].higher_is_better else 'lower'} is better"
    parts = [
        svg.text(0, 14, title, font_weight="bold"),
        svg.text(0, 28, better, font_size=11, fill=MUTED),
        svg.rect(axes.x(np.array(chosen.iloc[0])) - 6, 36, 12, HEIGHT - 70, "#fbeec1"),
        *axes.x_axis(round_ticks(*k_range, 8, least=1), "number of clusters, k"),
    ]
    for tick in round_ticks(*axes.y_range, 4):
        y = float(axes.y(tick))
        parts.append(svg.lines([((axes.left, WIDTH - 8), (y, y))], RULE, 0.6))
        parts.append(svg.text(51, y + 4, figures(tick, 6), "end", font_size=10, fill=MUTED))
    for method, (colour, dashes) in reversed(list(zip(methods, METHOD_STYLES, strict=False))):
        if len(own := rows[rows["method"] == method]):
            x, y_values = axes.x(own["k"].to_numpy()), axes.y(own["value"].to_numpy())
            parts.append(svg.lines([(x, y_values)], colour, 1.6, stroke_dasharray=dashes))
            best = own["k"].isin(picks["k"][(picks["method"] == method) & (picks["index"] == name)])
            parts += [
                svg.tag("circle", cx=x[i], cy=y_values[i], r=3.5, fill=colour)
                for i in np.flatnonzero(best)
            ]
    return svg.Panel(WIDTH, HEIGHT, parts, f"{title} against k")


def method_keys(methods: list[str]) -> list[svg.Panel]:
    """Each method's line."""
    return [
        svg.Panel(
            160,
            16,
            [
                svg.lines([((0, 28), (8, 8))], colour, 1.6, stroke_dasharray=dashes),
                svg.text(34, 12, METHOD_NAMES.get(method, method)),
            ],
            METHOD_NAMES.get(method, method),
        )
        for method, (colour, dashes) in zip(methods, METHOD_STYLES, strict=False)
    ]
