"""Line charts and histograms: each index against k, and clusters on their Fisher axes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from terrasift.novelty.comparison import renumber
from terrasift.novelty.fisher import Projections, deal_folds, small_units
from terrasift.report.figures import svg
from terrasift.report.figures.palette import INK, MUTED, RULE, cluster_colour
from terrasift.report.study import ReportedStudy
from terrasift.report.text.formats import figures, fixed, percent, round_below
from terrasift.validity.internal import INDEXES

WIDTH, HEIGHT = 270, 190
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
NEAREST_UNITS, BINS = 3, 32


@dataclass(frozen=True)
class Axes:
    """From data to a panel's coordinates."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    left: float
    top: float

    def x(self, values: np.ndarray) -> np.ndarray:
        """Across the panel."""
        return np.interp(values, self.x_range, (self.left, WIDTH - 8))

    def y(self, values: np.ndarray) -> np.ndarray:
        """Down the panel."""
        return np.interp(values, self.y_range, (HEIGHT - 34, self.top))

    def x_axis(self, ticks: np.ndarray, label: str) -> list[Markup]:
        """The base line, its ticks and its label."""
        base, style = HEIGHT - 34, {"font_size": 11, "fill": MUTED}
        marks = [((x, x), (base, base + 3)) for x in self.x(ticks)]
        return [
            svg.lines([((self.left, WIDTH - 8), (base, base)), *marks], MUTED),
            *(svg.text(float(self.x(t)), base + 15, figures(t), "middle", **style) for t in ticks),
            svg.text((self.left + WIDTH - 8) / 2, HEIGHT - 4, label, "middle", **style),
        ]


def is_shown(name: str) -> bool:
    """Whether an index has a say in k. The rest are in indexes.csv."""
    index = INDEXES[name]
    return index.higher_is_better is not None and (index.votes or not index.option)


def index_panels(indexes: pd.DataFrame, picks: pd.DataFrame, methods: list[str]) -> list[svg.Panel]:
    """A panel for each index that is shown. ``methods`` starts with the one that was chosen."""
    chosen, panels = int(indexes["k"][indexes["chosen"]].iloc[0]), []
    for name, index in INDEXES.items():
        rows = indexes[(indexes["index"] == name) & np.isfinite(indexes["value"])].sort_values("k")
        if not is_shown(name) or rows["k"].nunique() < 2:
            continue
        low, high = rows["value"].min(), rows["value"].max()
        pad = max(0.06 * (high - low), 1e-6 * abs(high), 1e-12)
        k_range = (indexes["k"].min() - 0.4, indexes["k"].max() + 0.4)
        axes = Axes(k_range, (low - pad, high + pad), 56, 26)
        better = f"{'higher' if index.higher_is_better else 'lower'} is better"
        parts = [
            svg.text(0, 14, index.title, font_weight="bold"),
            svg.text(WIDTH - 8, 14, better, "end", font_size=11, fill=MUTED),
            svg.rect(axes.x(np.array(chosen)) - 6, 26, 12, HEIGHT - 60, "#fbeec1"),
            *axes.x_axis(_ticks(*k_range, 8, least=1), "number of clusters, k"),
        ]
        for tick in _ticks(*axes.y_range, 4):
            y = float(axes.y(tick))
            parts.append(svg.lines([((axes.left, WIDTH - 8), (y, y))], RULE, 0.6))
            parts.append(svg.text(51, y + 4, figures(tick, 6), "end", font_size=10, fill=MUTED))
        for method, (colour, dashes) in reversed(list(zip(methods, METHOD_STYLES, strict=False))):
            own = rows[rows["method"] == method]
            x, y_values = axes.x(own["k"].to_numpy()), axes.y(own["value"].to_numpy())
            parts.append(svg.lines([(x, y_values)], colour, 1.6, stroke_dasharray=dashes))
            best = own["k"].isin(picks["k"][(picks["method"] == method) & (picks["index"] == name)])
            parts += [
                svg.tag("circle", cx=x[i], cy=y_values[i], r=3.5, fill=colour)
                for i in np.flatnonzero(best)
            ]
        panels.append(svg.Panel(WIDTH, HEIGHT, parts, f"{index.title} against k"))
    return panels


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


def fisher_panels(study: ReportedStudy) -> dict[int, list[svg.Panel]]:
    """By cluster: it and each of its nearest units, on the axes that gave their distances."""
    found = study.comparison
    kept = np.flatnonzero(found.compared)
    if not (kept.size and study.count):
        return {}
    groups, folds = renumber(study.codes, kept), None
    if found.site_component is not None:
        from terrasift.novelty.mixture_units import part_labels

        groups = part_labels(study.codes, found.site_component)[0]
        folds = deal_folds(study.ranks, np.where(groups >= 0, study.codes, -1))
    shape = (study.count, int(groups.max()) + 1)
    projections = Projections(
        study.findings.clusters.space,
        study.ranks,
        groups,
        shape,
        folds,
        small_units(groups, study.verdicts.smallest_group),
    )
    return {
        study.numbers[i]: [
            _fisher_panel(study, projections, i, groups, kept[j])
            for j in np.argsort(distances, kind="stable")[:NEAREST_UNITS]
        ]
        for i, distances in enumerate(found.distance[:, kept])
        if np.isfinite(distances).any()
    }


def _fisher_panel(
    study: ReportedStudy, found: Projections, i: int, parts_of: np.ndarray, code: int
) -> svg.Panel:
    number = study.numbers[i]
    name, members = study.counterpart(number, code)
    j = int(parts_of[members][0])
    groups = [found.scores(i, j, np.flatnonzero(rows)) for rows in (members, study.ranks == i)]
    means, variances = np.array([found.unit_curve, found.cluster_curve])[:, :, i, j].T
    spreads = np.sqrt(variances)
    low, high = (means - 3.5 * spreads).min(), (means + 3.5 * spreads).max()
    edges, along = np.linspace(low, high, BINS + 1), np.linspace(low, high, 140)
    bars = [np.histogram(g, edges)[0] / len(g) / (edges[1] - edges[0]) for g in groups]
    curves = [
        np.exp(-(((along - mean) / spread) ** 2) / 2) / spread / np.sqrt(2 * np.pi)
        for mean, spread in zip(means, spreads, strict=True)
    ]
    axes = Axes((low, high), (0, max(np.max(bars), np.max(curves))), 8, 44)
    colour, steps = cluster_colour(number), axes.x(np.repeat(edges, 2))
    outlines = [[(steps, axes.y(np.pad(np.repeat(heights, 2), 1)))] for heights in bars]
    distance, overlap = study.comparison.distance[i, code], study.comparison.overlap[i, code]
    parts = [
        svg.lines(outlines[0], "none", fill="#c4c8ce"),
        svg.lines(outlines[1], colour, fill=colour, fill_opacity=0.7),
        svg.lines([(axes.x(along), axes.y(curves[0]))], INK, 1.3, stroke_dasharray="4 3"),
        svg.lines([(axes.x(along), axes.y(curves[1]))], INK, 1.3),
        *axes.x_axis(_ticks(low, high, 6), "Fisher axis, standard deviations"),
        svg.rect(8, 3, 12, 12, "#c4c8ce"),
        svg.text(25, 14, svg.clipped(name, 18), font_weight="bold"),
        svg.rect(WIDTH - 94, 3, 12, 12, colour),
        svg.text(WIDTH - 77, 14, f"Cluster {number}", font_weight="bold"),
        svg.text(8, 32, f"distance {fixed(distance)}, overlap {percent(overlap)}", fill=MUTED),
    ]
    return svg.Panel(WIDTH, HEIGHT, parts, f"Cluster {number} and {name} on the Fisher axis")


def _ticks(low: float, high: float, most: int, least: float = 0) -> np.ndarray:
    step = max(round_below(2 * (high - low) / most), least)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
