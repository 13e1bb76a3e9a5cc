"""Size-frequency plots, cumulative and incremental, with isochrons."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from terrasift.ages.chronology import CHRONOLOGIES, Chronology
from terrasift.ages.pages.colours import epoch_colours
from terrasift.ages.record import Ages, Dated, Fit
from terrasift.ages.words import in_years
from terrasift.pages.figures import svg
from terrasift.pages.figures.palette import INK, MUTED, OUTLINE, STREAM, heat_colour
from terrasift.pages.text.formats import figures

WIDTH, HEIGHT = 400, 430
LEFT, TOP, RIGHT, BOTTOM = 56, 24, 386, 388
ISOCHRON, WHITE, BAND_TINT = "#9aa1ad", "#ffffff", 0.32
# Hartmann's bins are a factor of the root of 2 wide. Cumulative points are twice as close.
BIN = np.sqrt(2)
CURVE_POINTS = 20
YOUNG_ISOCHRONS_GA = (0.001, 0.01, 0.1)
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Craters per km² at each diameter.
Curve = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class _Frame:
    """The limits of both axes, as powers of ten."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def x(self, km: np.ndarray) -> np.ndarray:
        return np.interp(np.log10(km), self.x_range, (LEFT, RIGHT))

    def y(self, density: np.ndarray) -> np.ndarray:
        return np.interp(np.log10(np.maximum(density, 1e-30)), self.y_range, (BOTTOM, TOP))

    def powers(self, from_km: float, to_km: float, count: int) -> np.ndarray:
        """So many, evenly spaced over those of these diameters that are in view."""
        first, last = np.clip(np.log10([from_km, to_km]), *self.x_range)
        return np.linspace(first, last, count)

    def line(self, curve: Curve, from_km: float, to_km: float) -> tuple[np.ndarray, np.ndarray]:
        """The part of a falling curve that is in view."""
        powers = self.powers(from_km, to_km, 4 * CURVE_POINTS)
        heights = np.log10(curve(10**powers))
        first, last = np.interp(-np.array(self.y_range[::-1]), -heights, powers)
        km = np.logspace(first, last, CURVE_POINTS if last > first else 0)
        return self.x(km), self.y(curve(km))

    def axes(self, title: str, y_label: str) -> list[Markup]:
        style = {"font_size": 12, "fill": MUTED}
        sizes, densities = _minor_ticks(self.x_range), _minor_ticks(self.y_range)
        along, up = _comb(self.x(sizes), sizes)
        down, across = _comb(self.y(densities), densities)
        marks = (along, BOTTOM - up), (LEFT + across, down)
        box = (LEFT, RIGHT, RIGHT, LEFT, LEFT), (TOP, TOP, BOTTOM, BOTTOM, TOP)
        parts = [
            svg.lines([box, *marks], MUTED, 0.8),
            svg.text(LEFT, 15, title, font_weight="bold"),
        ]
        for km in sizes[np.isin(_first_digit(sizes), (1, 2, 5))]:
            parts.append(svg.text(float(self.x(km)), BOTTOM + 16, figures(km), "middle", **style))
        for power in range(int(self.y_range[0]), int(self.y_range[1]) + 1):
            y, words = float(self.y(np.array(10.0**power))), str(power).translate(SUPERSCRIPTS)
            parts.append(svg.text(LEFT - 5, y + 4, f"10{words}", "end", **style))
        turned = f"translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)"
        return [
            *parts,
            svg.text((LEFT + RIGHT) / 2, HEIGHT - 6, "Diameter, km", "middle", **style),
            svg.text(0, 0, y_label, "middle", transform=turned, **style),
        ]


def size_frequency_panels(dated: Dated, ages: Ages) -> list[svg.Panel]:
    """For a region that has a fit and a crater."""
    return [_panel(dated, ages, is_cumulative) for is_cumulative in (True, False)]


def _panel(dated: Dated, ages: Ages, is_cumulative: bool) -> svg.Panel:
    fit, chronology = dated.fit, CHRONOLOGIES.get(ages.body)
    assert fit is not None
    km, edges, counts = _binned(dated, ages.least_km, is_cumulative)
    densities, errors = counts / dated.area_km2, np.sqrt(counts) / dated.area_km2
    widest_km = max(1.5 * km[-1], 12 * ages.least_km)
    frame = _Frame(
        x_range=(np.log10(0.7 * ages.least_km), np.log10(widest_km)),
        y_range=(np.floor(np.log10(0.5 / dated.area_km2)), np.ceil(np.log10(5 * densities.max()))),
    )
    if chronology:
        parts = _isochrons(frame, chronology, is_cumulative)
        parts += _fitted_lines(frame, dated, chronology, is_cumulative)
    else:
        parts = _whole_study(frame, ages, is_cumulative)
    x, y = frame.x(km), frame.y(densities)
    bars = zip(x, frame.y(densities - errors), frame.y(densities + errors), strict=True)
    parts.append(svg.lines([((at, at), (low, high)) for at, low, high in bars], INK, 0.8))
    is_fitted = (edges >= fit.from_km / 1.1) & (edges < fit.to_km / 1.1)
    parts += [_dots(x, y, INK, 6.5), _dots(x[~is_fitted], y[~is_fitted], WHITE, 4.3)]
    if is_cumulative:
        title, y_label = "Cumulative", "Craters of this size or more, per km²"
    else:
        title, y_label = "Incremental", "Craters in each √2 bin, per km²"
    described = f"{title} size-frequency plot of {dated.of} {dated.name}"
    return svg.Panel(WIDTH, HEIGHT, [*parts, *frame.axes(title, y_label)], described)


def _binned(
    dated: Dated, least_km: float, is_cumulative: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin that has a crater: where it is plotted, its lower edge, and its count."""
    step = np.sqrt(BIN) if is_cumulative else BIN
    bins = int(np.log(dated.diameters_km[-1] / least_km) / np.log(step)) + 2
    # Rounded, so that a crater of just 2 km is not under an edge of 2.0000000001.
    edges = (least_km * step ** np.arange(bins + 1)).round(9)
    above = len(dated.diameters_km) - np.searchsorted(dated.diameters_km, edges)
    inside = -np.diff(above)
    held = np.flatnonzero(inside)
    if is_cumulative:
        return edges[held], edges[held], above[held]
    return edges[held] * np.sqrt(step), edges[held], inside[held]


def _as_plotted(above: Curve, is_cumulative: bool) -> Curve:
    """From a cumulative curve."""
    if is_cumulative:
        return above
    return lambda km: above(km / np.sqrt(BIN)) - above(km * np.sqrt(BIN))


def _isochron(chronology: Chronology, age_ga: float, is_cumulative: bool) -> Curve:
    n1 = chronology.n1_at(age_ga)
    return _as_plotted(lambda km: n1 * chronology.share_above(km), is_cumulative)


def _isochrons(frame: _Frame, chronology: Chronology, is_cumulative: bool) -> list[Markup]:
    """The epochs as bands, some younger isochrons, and the line of equilibrium."""
    sizes = chronology.diameters_km[0], chronology.diameters_km[1] / np.sqrt(BIN)
    km = 10 ** frame.powers(*sizes, CURVE_POINTS)
    curves = [_isochron(chronology, age, is_cumulative) for age in chronology.boundaries_ga]
    edges = [np.full(len(km), BOTTOM), *(frame.y(curve(km)) for curve in curves)]
    edges.append(np.full(len(km), TOP))
    parts, there_and_back = [], np.append(frame.x(km), frame.x(km)[::-1])
    for (below, above), colour in zip(pairwise(edges), _band_colours(chronology), strict=True):
        outline = there_and_back, np.append(below, above[::-1])
        parts.append(svg.lines([outline], WHITE, 0.8, fill=colour))
    for age_ga in YOUNG_ISOCHRONS_GA:
        x, y = frame.line(_isochron(chronology, age_ga, is_cumulative), *sizes)
        parts.append(svg.lines([(x, y)], ISOCHRON, 0.6))
        if len(x) and y[0] < BOTTOM - 45 and x[-1] < RIGHT - 40:
            at = float(x[-1]) - 3, float(y[-1]) - 10
            parts.append(svg.text(*at, in_years(age_ga), font_size=10, fill=MUTED))
    power, slope = chronology.equilibrium
    full = _as_plotted(lambda km: 10**power * km**slope, is_cumulative)
    return [*parts, svg.lines([frame.line(full, *sizes)], MUTED, stroke_dasharray="5 4")]


@cache
def _band_colours(chronology: Chronology) -> list[str]:
    """The oldest epoch has no base, and is left white."""
    *bounded, _ = epoch_colours(chronology).values()
    return [*(heat_colour(BAND_TINT, (WHITE, colour)) for colour in bounded), WHITE]


@cache
def epoch_key(chronology: Chronology) -> svg.Panel:
    """The plots' bands, each with the age at which its epoch began."""
    bases = [f", from {in_years(age_ga)}" for age_ga in chronology.boundaries_ga]
    rows, parts = (len(chronology.epochs) + 1) // 2, []
    entries = zip(chronology.epochs, [*bases, ""], _band_colours(chronology), strict=True)
    for place, (epoch, base, colour) in enumerate(entries):
        x, y = 4 + 204 * (place // rows), 6 + 17 * (place % rows)
        parts.append(svg.rect(x, y, 14, 12, colour, stroke=ISOCHRON, stroke_width=0.5))
        parts.append(svg.text(x + 19, y + 10, epoch + base, font_size=11, fill=MUTED))
    return svg.Panel(WIDTH, 8 + 17 * rows, parts, "The epochs, and when each began")


def _fitted_lines(
    frame: _Frame, dated: Dated, chronology: Chronology, is_cumulative: bool
) -> list[Markup]:
    """The fit's isochron over its own diameters, and those of craters that disagree with it."""
    parts: list[Markup] = []
    every = (dated.fit, OUTLINE), (dated.smaller, STREAM), (dated.larger, STREAM)
    for row, (fit, colour) in enumerate((fit, colour) for fit, colour in every if fit):
        is_bound = np.isnan(fit.age_ga)
        age_ga = fit.high_ga if is_bound else fit.age_ga
        curve = _isochron(chronology, age_ga, is_cumulative)
        to_km = min(fit.to_km, chronology.diameters_km[1] / np.sqrt(BIN))
        parts.append(svg.lines([frame.line(curve, fit.from_km, to_km)], colour, 2))
        words = f"{'under ' * int(is_bound)}{in_years(age_ga)}, {_sizes(fit, chronology)}"
        style = {"fill": colour, "font_size": 12, "font_weight": "bold"}
        parts.append(svg.text(RIGHT - 8, TOP + 30 + 16 * row, words, "end", **style))
    return parts


def _sizes(fit: Fit, chronology: Chronology) -> str:
    if fit.to_km >= chronology.diameters_km[1]:
        return f"≥ {figures(fit.from_km)} km"
    return f"{figures(fit.from_km)}\N{EN DASH}{figures(fit.to_km)} km"


def _whole_study(frame: _Frame, ages: Ages, is_cumulative: bool) -> list[Markup]:
    km, _, counts = _binned(ages.whole, ages.least_km, is_cumulative)
    densities = counts / ages.whole.area_km2
    shown = (np.log10(km) < frame.x_range[1]) & (np.log10(densities) > frame.y_range[0])
    shown &= np.log10(densities) < frame.y_range[1]
    return [
        svg.lines([(frame.x(km[shown]), frame.y(densities[shown]))], ISOCHRON, 2),
        svg.text(RIGHT - 8, TOP + 18, "Grey: the whole study", "end", font_size=12, fill=MUTED),
    ]


def _dots(x: np.ndarray, y: np.ndarray, colour: str, width: float) -> Markup:
    runs = [((at, at + 0.1), (height, height)) for at, height in zip(x, y, strict=True)]
    return svg.lines(runs, colour, width, stroke_linecap="round")


def _minor_ticks(powers: tuple[float, float]) -> np.ndarray:
    decades = 10.0 ** np.arange(np.floor(powers[0]), np.floor(powers[1]) + 1)
    values = np.outer(decades, np.arange(1, 10)).ravel()
    return values[(np.log10(values) >= powers[0] - 1e-9) & (np.log10(values) <= powers[1] + 1e-9)]


def _first_digit(values: np.ndarray) -> np.ndarray:
    return np.rint(values / 10 ** np.floor(np.log10(values) + 1e-9))


def _comb(places: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All of an axis's ticks as one line: how far along the axis it is, and how far from it."""
    lengths = np.where(_first_digit(values) == 1, 7, 3)
    return np.repeat(places, 3), np.outer(lengths, [0, 1, 0]).ravel()
