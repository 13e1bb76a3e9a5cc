"""A cluster and a unit on the axis that best tells them apart."""

import numpy as np
from markupsafe import Markup

from terrasift.novelty.comparison import renumber
from terrasift.novelty.fisher import Projections, deal_folds
from terrasift.novelty.pages.study import Judged
from terrasift.novelty.verdicts.separation import separation
from terrasift.pages.figures import svg
from terrasift.pages.figures.axes import HEIGHT, WIDTH, Axes, round_ticks
from terrasift.pages.figures.palette import INK, MUTED, cluster_colour
from terrasift.pages.study import ShownStudy
from terrasift.pages.text.formats import fixed, percent

NEAREST_UNITS, BINS, GREY = 3, 32, "#c4c8ce"
# Nearer than this, two groups are the same sites, or nearly, and no axis tells them apart.
LEAST_DISTANCE = 0.005


def fisher_panels(judged: Judged) -> dict[int, list[svg.Panel]]:
    """By cluster: the gap that was tested, and its nearest units on the axes of their distances."""
    study = judged.study
    found, x, least = judged.comparison, study.clusters.x, judged.verdicts.smallest_group
    kept = np.flatnonzero(found.compared)
    if not (kept.size and study.count):
        return {}
    groups, folds = renumber(study.codes, kept), None
    if found.site_component is not None:
        from terrasift.novelty.mixture_units import part_labels

        groups = part_labels(study.codes, found.site_component)[0]
        folds = deal_folds(study.ranks, np.where(groups >= 0, study.codes, -1))
    shape = study.count, int(groups.max()) + 1
    projections, panels = Projections(x, study.ranks, groups, shape, folds), {}
    for i, distances in enumerate(found.distance[:, kept]):
        nearest = [
            j for j in np.argsort(distances, kind="stable") if distances[j] >= LEAST_DISTANCE
        ]
        panels[study.numbers[i]] = [
            _distance_panel(judged, projections, i, groups, kept[j])
            for j in nearest[:NEAREST_UNITS]
        ]
    if judged.verdicts.distinct.any():
        tested = Projections(x, study.ranks, groups, shape)
        known = study.ranks >= 0
        against = separation(x[known], study.ranks[known], groups[known], least).unit
        for i in np.flatnonzero(judged.verdicts.distinct).tolist():
            panels[study.numbers[i]].insert(0, _gap_panel(study, tested, i, groups, against[i]))
    return panels


def _distance_panel(
    judged: Judged, found: Projections, i: int, parts_of: np.ndarray, code: int
) -> svg.Panel:
    study = judged.study
    number = study.numbers[i]
    name, members = judged.counterpart(number, code)
    j = int(parts_of[members][0])
    groups = [found.scores(i, j, np.flatnonzero(rows)) for rows in (members, study.ranks == i)]
    means, variances = np.array([found.unit_curve, found.cluster_curve])[:, :, i, j].T
    distance, overlap = judged.comparison.distance[i, code], judged.comparison.overlap[i, code]
    said = f"distance {fixed(distance)}, overlap {percent(overlap)}"
    return _panel(
        groups, means, np.sqrt(variances), name, number, said, "along the axis that parts them"
    )


def _gap_panel(
    study: ShownStudy, found: Projections, i: int, parts_of: np.ndarray, j: int
) -> svg.Panel:
    own = study.ranks == i
    groups = [found.scores(i, j, np.flatnonzero(rows)) for rows in ((parts_of == j) & ~own, own)]
    wider = max(each.std() for each in groups) or 1.0
    groups = [(each - groups[0].mean()) / wider for each in groups]
    means, spreads = (np.array([f(each) for each in groups]) for f in (np.mean, np.std))
    name = f"rest of {study.units[study.codes[parts_of == j][0]].symbol}"
    said = f"the gap that was tested: {fixed(means[1], 1)}"
    return _panel(
        groups, means, spreads, name, study.numbers[i], said, "standard deviations of the wider"
    )


def _panel(
    groups: list[np.ndarray],
    means: np.ndarray,
    spreads: np.ndarray,
    name: str,
    number: int,
    said: str,
    scale: str,
) -> svg.Panel:
    """The unit comes first, and then the cluster."""
    spreads = np.maximum(spreads, 0.01 * np.ptp(means))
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
    parts: list[Markup] = [
        svg.lines(outlines[0], "none", fill=GREY),
        svg.lines(outlines[1], colour, fill=colour, fill_opacity=0.7),
        svg.lines([(axes.x(along), axes.y(curves[0]))], INK, 1.3, stroke_dasharray="4 3"),
        svg.lines([(axes.x(along), axes.y(curves[1]))], INK, 1.3),
        *axes.x_axis(round_ticks(low, high, 6), scale),
        svg.rect(8, 3, 12, 12, GREY),
        svg.symbol(25, 14, svg.clipped(name, 18), font_weight="bold"),
        svg.rect(WIDTH - 94, 3, 12, 12, colour),
        svg.text(WIDTH - 77, 14, f"Cluster {number}", font_weight="bold"),
        svg.text(8, 32, said, fill=MUTED),
    ]
    return svg.Panel(WIDTH, HEIGHT, parts, f"Cluster {number} and {name}: {said}")
