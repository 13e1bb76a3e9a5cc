"""What is said of ages, on pages and in the terminal."""

from collections.abc import Mapping

import numpy as np

from terrasift.ages.chronology import CHRONOLOGIES, count_interval
from terrasift.ages.legend import epochs_apart, legend_epochs
from terrasift.ages.record import Ages, Dated, Fit, Witness, oldest_first
from terrasift.pages.text.formats import area, counted, figures, listing, percent, sentence, span

CAUTIONS = {
    "steep": "Much of it is steep. Slopes lose their craters, so it may be older than it seems.",
    "ice": "Much of it lies at high latitude. Ice hides craters there, so the rock beneath may be "
    "older.",
    "own_craters": "Many of its large craters fill their own outcrops, and so cannot date it. "
    "Older craters show through ejecta, so it may be younger than it seems.",
    "lost_craters": "The map gives many large craters to units of their own, so they cannot date "
    "it, and it may be older than it seems.",
    "few_small": "Beside the study as a whole it has few small craters for its large ones, as "
    "resurfaced or saturated ground does.",
    "few_large": "Beside the study as a whole it has many small craters for its large ones. They "
    "may be secondaries, or better preserved.",
}
SHORT_CAUTIONS = {
    "steep": "steep",
    "ice": "ice",
    "own_craters": "made of craters",
    "lost_craters": "large craters mapped apart",
    "few_small": "few small craters",
    "few_large": "many small craters",
}
OLDER, YOUNGER, SAME = "older", "younger", "not shown"
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven")


def in_years(age_ga: float) -> str:
    """Such as "3.57 Ga" or "240 Ma", to no more figures than the chronology can bear."""
    if age_ga >= 3:
        return f"{age_ga:.2f} Ga"
    if age_ga >= 0.995:
        return f"{age_ga:.1f} Ga"
    return f"{figures(1000 * age_ga, 2)} Ma"


def epoch_of(fit: Fit, ages: Ages) -> str:
    """In full. A bound has one only if it lies in the youngest."""
    if not ages.body:
        return ""
    chronology = CHRONOLOGIES[ages.body]
    if np.isnan(fit.age_ga):
        return "" if chronology.epoch_at(fit.high_ga) else chronology.epochs[0]
    return chronology.epochs[chronology.epoch_at(fit.age_ga)]


def brief_age(fit: Fit | None, ages: Ages) -> str:
    """For a table or a key: the epoch and the age, or else the density of craters."""
    if fit is None:
        return "Not dated"
    if not ages.body:
        return f"{figures(fit.density)} craters per million km²"
    return sentence(", ".join(filter(None, [epoch_of(fit, ages), _age(fit)])))


def age_range(fit: Fit) -> str:
    """The 95% interval, with figures enough to tell its ends apart."""
    if np.isnan(fit.age_ga):
        return ""
    low, high = in_years(fit.low_ga), in_years(fit.high_ga)
    if low == high and high.endswith("Ga"):
        low, high = (f"{age:.2f} Ga" for age in (fit.low_ga, fit.high_ga))
    if low == high:
        scale, unit = (1, "Ga") if high.endswith("Ga") else (1000, "Ma")
        low, high = (f"{scale * age:#.4g} {unit}" for age in (fit.low_ga, fit.high_ga))
    return f"{low[:-3] if low[-2:] == high[-2:] else low} to {high}"


def fitted_sizes(fit: Fit, ages: Ages) -> str:
    """Such as "1 to 5 km" or "16 km and more"."""
    if not ages.body or fit.to_km >= CHRONOLOGIES[ages.body].diameters_km[1]:
        return f"{span(fit.from_km)} and more"
    low, high = span(fit.from_km), span(fit.to_km)
    return f"{low[:-3] if low.endswith('km') else low} to {high}"


def age_statement(dated: Dated, ages: Ages) -> str:
    """How old it is, and from what."""
    fit = dated.fit
    if fit is None:
        why = "it is too small" if dated.covered_share > 0.5 else "the catalogue does not cover it"
        return f"It was not dated, as {why}."
    craters = f"{counted(fit.craters, 'craters')} of {fitted_sizes(fit, ages)}"
    if not ages.body:
        low, high = (figures(1e6 * n / fit.area_km2) for n in count_interval(fit.craters))
        return (
            f"It has {craters}. That is {figures(fit.density)} per million km², where the whole "
            f"study has {_whole_density(ages)}. Counting error allows {low} to {high}. Older "
            "surfaces have more, but no chronology here turns that into years."
        )
    if np.isnan(fit.age_ga):
        chronology = CHRONOLOGIES[ages.body]
        place = chronology.epoch_at(fit.high_ga)
        epoch = chronology.epochs[place] + " or younger" * bool(place)
        why = "some of which may be its own outcrops" if fit.is_inflated else "too few for an age"
        doubt = not len(dated.diameters_km) and not ages.is_ground_given
        return (
            f"Its surface is no older than {in_years(fit.high_ga)}, so it is {epoch}. It has "
            f"{craters}, {why}." + " That holds only if the catalogue's makers searched it." * doubt
        )
    return (
        f"Its craters make it {epoch_of(fit, ages)}, with a model age of {in_years(fit.age_ga)}. "
        "That is the age of the surface's craters, and the rock may be older."
    )


def fit_statement(dated: Dated, ages: Ages) -> str:
    """What was counted and fitted."""
    fit = dated.fit
    assert fit is not None
    said = f"Craters were counted on {area(dated.area_km2)}"
    if dated.covered_share < 0.995:
        said += f", the {percent(dated.covered_share)} of it that the catalogue covers"
    if np.isnan(fit.age_ga):
        return f"{said}."
    return (
        f"{said}. The age is fitted to {fit.craters:,} craters of {fitted_sizes(fit, ages)}. "
        f"Counting error allows {age_range(fit)}. The chronology itself is far less certain."
    )


def qualifications(dated: Dated, ages: Ages) -> list[str]:
    """Where sizes disagree, where parts do, and what may have erased craters."""
    said, fit = [], dated.fit
    if fit and (smaller := dated.smaller):
        gives = f"Craters under {span(smaller.to_km)} disagree, and give {_age(smaller)}"
        if smaller.age_ga > fit.age_ga:
            said.append(f"{gives}. Many may be secondaries, so they were not fitted.")
        else:
            said.append(f"{gives}. Many have been erased, as on old or resurfaced ground.")
    if larger := dated.larger:
        said.append(
            f"Craters of {span(larger.from_km)} and more disagree, and give {_age(larger)}. They "
            "may belong to an older surface that shows through, as on resurfaced ground."
        )
    if dated.extremes:
        young, old = dated.extremes
        if ages.body:
            gives = f"Its youngest quarter gives {_age(young)}, and its oldest {_age(old)}."
        else:
            gives = (
                f"Its emptiest quarter has {figures(young.density)} craters per million km², and "
                f"its fullest {figures(old.density)}."
            )
        said.append(f"It is of several ages, so its age is an average. {gives}")
    return said + [CAUTIONS[key] for key in dated.cautions.split()]


def doubts(dated: Dated) -> str:
    """The same in a few words, for the top of a page."""
    disagree = dated.smaller or dated.larger or "few_" in dated.cautions
    said = ["Its small and large craters disagree."] * bool(disagree)
    said += ["It is of several ages."] * bool(dated.extremes)
    if causes := _erasers(dated.cautions):
        said.append(f"{sentence(causes)} may have erased craters here.")
    return " ".join(said)


def flags(dated: Dated, ages: Ages) -> list[str]:
    """The same for a table, with the word of its witness."""
    way = testimony(dated.witness, ages.level) if dated.witness else SAME
    said = [f"{way} than its surroundings"] * (way != SAME)
    said += ["several ages"] * bool(dated.extremes)
    others = ("smaller", dated.smaller), ("larger", dated.larger)
    said += [f"{which} craters give {_age(fit)}" for which, fit in others if fit]
    said += [f"{percent(dated.covered_share)} covered"] * (dated.covered_share < 0.9)
    return said + [SHORT_CAUTIONS[key] for key in dated.cautions.split()]


def suggestion(dated: Dated, ages: Ages) -> str:
    """The age and its doubts, for one cell of a table. It is empty if there is no age."""
    if dated.fit is None:
        return ""
    doubts = "; ".join(flags(dated, ages))
    return brief_age(dated.fit, ages) + (doubts and f" ({doubts})")


def headline(ages: Ages) -> str:
    """The youngest and the oldest cluster."""
    clusters = oldest_first(ages.of_kind("cluster"))
    if len(clusters) < 2:
        return f"The whole study: {brief_age(ages.whole.fit, ages)}."
    old, young = (
        f"cluster {d.name} ({brief_age(d.fit, ages)})" for d in (clusters[0], clusters[-1])
    )
    which = "" if len(clusters) == len(ages.of_kind("cluster")) else " that could be dated"
    return f"The youngest terrain{which} is {young}. The oldest is {old}."


def testimony(witness: Witness, level: float) -> str:
    """Older or younger than its ring, allowing for the number of tests, or else not shown."""
    if witness.q_value > level:
        return SAME
    return OLDER if witness.ratio > 1 else YOUNGER


def witness_statement(dated: Dated, ages: Ages) -> str:
    """Whether its craters set it apart from the ground round it."""
    witness = dated.witness
    if ages.no_witness:
        return f"Craters are no independent evidence here. {ages.no_witness}"
    if witness is None:
        return (
            "It could not be compared with its surroundings. Too few small craters, or too little "
            "of the same unit, lie round it, or it is too large to move."
        )
    other = "the same unit round it" if ages.of_kind("unit") else "the ground round it"
    way = OLDER if witness.ratio > 1 else YOUNGER
    sizes = f"craters under {span(ages.witness_km)}"
    has = f"For its area, it has {_times(witness.ratio)} {sizes}."
    if not witness.craters or not witness.ring_craters:
        has = f"It has {witness.craters:,} {sizes}, and that ground has {witness.ring_craters:,}."
    if witness.p_value > ages.level:
        return (
            f"There is no evidence that it differs in age from {other}. {has} Ground elsewhere "
            "often differs as much."
        )
    if witness.q_value > ages.level:
        tested = sum(each.witness is not None for each in ages.dated)
        said = (
            f"It may be {way} than {other}. {has} That is unusual, but among the {tested} regions "
            "that were tested, chance could give it."
        )
    else:
        said = (
            f"Its surface is {way} than {other}. {has} The search never saw those craters, so "
            "this is independent evidence that the ground differs."
        )
    emptier = dated.cautions if way == YOUNGER else witness.ring_cautions
    if causes := _erasers(emptier):
        where = "here" if way == YOUNGER else "round it"
        said += f" But {causes} may have erased craters {where}, whatever the rock's age."
    return said


def against_legend(dated: Dated, legend_age: str, ages: Ages) -> tuple[int | None, str]:
    """How many epochs older than the legend's its craters are, and that in words."""
    if not (ages.body and dated.fit):
        return None, ""
    chronology, fit = CHRONOLOGIES[ages.body], dated.fit
    mapped = legend_epochs(legend_age, chronology)
    if mapped is None:
        return None, ""
    if np.isnan(fit.age_ga):
        apart = min(epochs_apart(chronology.epoch_at(fit.high_ga), mapped), 0)
    else:
        apart = epochs_apart(chronology.epoch_at(fit.age_ga), mapped)
    if not apart:
        return 0, "Agrees"
    epochs = f"{NUMBERS[abs(apart)].title()} epoch{'s' * (abs(apart) > 1)}"
    return apart, f"{epochs} {OLDER if apart > 0 else YOUNGER}"


def legend_tally(ages: Ages, legend_ages: Mapping[str, str]) -> str:
    """How well the units' ages agree with the legend's."""
    units = ages.of_kind("unit")
    every = [against_legend(each, legend_ages.get(each.name, ""), ages)[0] for each in units]
    apart = np.abs([each for each in every if each is not None])
    if not len(apart):
        return ""
    return (
        f"Craters agree with the legend's age for {np.sum(apart == 0)} of "
        f"{counted(len(apart), 'units')}. They are within one epoch of it for {np.sum(apart <= 1)}."
    )


def outcrop_tally(ages: Ages) -> str:
    """How many outcrops stand apart from their unit."""
    if not ages.outcrops_tested:
        return ""
    found = len(ages.outcrops)
    return (
        f"Of {counted(ages.outcrops_tested, 'outcrops')} large enough to test, {found or 'none'} "
        f"{'are' if found > 1 else 'is'} clearly older or younger than the rest of the same unit."
    )


def witness_tally(ages: Ages) -> str:
    """Which regions their craters bear out."""
    if ages.no_witness and any(each.is_heard for each in ages.dated):
        return f"Craters are no independent evidence on the anomalies. {ages.no_witness}"
    heard = [(each, each.witness) for each in ages.dated if each.witness]
    if not heard:
        return ""
    ways = [(each, testimony(witness, ages.level)) for each, witness in heard]
    found = [f"{each.of} {each.name} is {way}" for each, way in ways if way != SAME]
    tested = f"Of {counted(len(heard), 'regions')} set against their surroundings by small craters"
    return f"{tested}, {listing(found) if found else 'none clearly differs in age'}."


def summary_lines(ages: Ages, legend_ages: Mapping[str, str]) -> list[str]:
    """For the end of a run."""
    under = f", by {CHRONOLOGIES[ages.body].name}" if ages.body else ""
    lines = [f"Crater ages, from {counted(len(ages.whole.diameters_km), 'craters')}{under}:"]
    for each in ages.of_kind("cluster"):
        several = " (of several ages)" * bool(each.extremes)
        lines.append(f"  Cluster {each.name}: {brief_age(each.fit, ages)}{several}")
    tallies = witness_tally(ages), legend_tally(ages, legend_ages), outcrop_tally(ages)
    return ["", *lines, *filter(None, tallies)]


def _age(fit: Fit) -> str:
    return f"under {in_years(fit.high_ga)}" if np.isnan(fit.age_ga) else in_years(fit.age_ga)


def _erasers(cautions: str) -> str:
    causes = {"steep": "steep slopes", "ice": "ice"}
    return " and ".join(causes[key] for key in cautions.split() if key in causes)


def _whole_density(ages: Ages) -> str:
    return figures(ages.whole.fit.density if ages.whole.fit else np.nan)


def _times(ratio: float) -> str:
    return f"{figures(ratio, 2)} times as many" if ratio > 1 else f"{percent(ratio)} as many"
