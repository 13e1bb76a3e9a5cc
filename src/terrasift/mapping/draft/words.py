"""What is said of a draft, in the terminal, on its page and in its GIS files."""

import numpy as np
import pandas as pd
import shapely

from terrasift.mapping.draft.record import Draft
from terrasift.mapping.labels.record import UNASSIGNED_ID, UNMAPPED_ID
from terrasift.pages.text.formats import area, counted, figures, percent, sentence, span
from terrasift.study.saved_study import SavedStudy

# Labels whose held-out accuracy is this far from what is expected of the ground are not typical.
UNTYPICAL = 0.07
OWN_SHARE, LEAST_SITES = 0.75, 3


def headline(draft: Draft) -> str:
    """How much of the drafted ground should be right."""
    if not draft.sketch.is_open.any():
        return "Your labels cover all the ground, so there was nothing left to draft."
    if draft.expected is None:
        return (
            "The labels are too few to test, so no accuracy is given, and the probabilities are "
            "only a guess. Label each unit in several separate places."
        )
    share, low, high = draft.expected
    return (
        f"About {percent(share)} of the drafted ground should be right. The likely range is "
        f"{percent(low)} to {percent(high)}."
    )


def against_nearest(draft: Draft) -> str:
    """The held-out accuracy, beside that of giving all ground the unit of its nearest label."""
    if draft.held_out is None or draft.expected is None:
        return ""
    own, nearest = round(draft.held_out.overall[0], 6), round(draft.held_out.nearest_label, 6)
    said = (
        f"Of labels that were held out, the draft got {percent(own)} right, and the nearest "
        f"label's unit got {percent(nearest)}."
    )
    if not draft.held_out.is_plainly_different:
        said += " A difference of that size could be chance."
    if own < draft.expected[0] - UNTYPICAL:
        return f"{said} Those tests are probably harder than most of the ground."
    if own > draft.expected[0] + UNTYPICAL:
        return f"{said} Those tests may be easier than most of the ground."
    return said


def extent(draft: Draft) -> str:
    """What was made from what."""
    labels, polygons = draft.labels, _mapped(draft)
    drawn = polygons["area_km2"][polygons["feature"] >= 0].sum() / polygons["area_km2"].sum()
    said = (
        f"{counted(len(labels.features), 'labels')} of {len(labels.units)} units gave "
        f"{counted(len(polygons), 'polygons')}."
    )
    return said + f" Your own polygons cover {percent(drawn)} of the map." * bool(drawn)


def unassigned(draft: Draft) -> str:
    """How much ground is unlike every label."""
    polygons = _mapped(draft)
    areas = polygons["area_km2"]
    if not (km2 := areas[polygons["id"] == UNASSIGNED_ID].sum()):
        return ""
    return (
        f"Ground unlike every label was left unassigned: {area(km2)}, or "
        f"{percent(km2 / areas.sum())} of the map."
    )


def _mapped(draft: Draft) -> pd.DataFrame:
    return draft.polygons[draft.polygons["id"] != UNMAPPED_ID]


def disputes(draft: Draft) -> list[tuple[int, str]]:
    """Each label that lost its place or that the others contradict, and what is wrong with it."""
    labels = draft.labels
    units, places = labels.features["unit"].to_numpy(), labels.features["where"].to_numpy()
    polygons = set(labels.owners[shapely.get_dimensions(labels.shapes) == 2])

    def named(feature: int) -> str:
        return f"'{labels.units[units[feature]].symbol}' ({places[feature]})"

    def clash(lost: int, won: int) -> str:
        if lost in polygons:
            return f"{named(lost)} conflicts with {named(won)}, which overrules it where they meet."
        cause = "lies inside" if won in polygons else "is in one place with"
        return f"{named(lost)} was not used. It conflicts: it {cause} {named(won)}."

    def doubt(feature: int, looks_like: int, probability: float) -> str:
        return (
            f"{named(feature)} is contradicted by the other labels, which make it "
            f"'{labels.units[looks_like].symbol}' with probability {percent(probability)}."
        )

    return [
        *((lost, clash(lost, won)) for lost, won in labels.clashes),
        *((row[0], doubt(*row)) for row in draft.doubted.itertuples(index=False)),
    ]


def unit_description(study: SavedStudy, is_own: np.ndarray) -> str:
    """A start for the mapper, from the morphometry of a unit's parcels."""
    parcels = study.parcels
    if not is_own.any():
        return "Too small to measure at this scale."
    # A site that is partly other ground would give that ground's words.
    inside = parcels.mean_by_site(is_own.astype(float)) >= OWN_SHARE
    has_sites = LEAST_SITES <= inside.sum() < len(inside)
    words = study.features.describe(inside, otherwise="") if has_sites else ""
    quartiles = {
        name: np.nanquantile(parcels.measures[name][is_own], [0.25, 0.5, 0.75])
        for name in {"elevation_m", "slope_deg", "relief_m"} & set(parcels.measures)
    }
    said = [f"{sentence(words)}."] * bool(words)
    if "elevation_m" in quartiles:
        low, _, high = map(figures, quartiles["elevation_m"])
        said.append(f"Half of it lies between {low} and {high} m.")
    if "slope_deg" in quartiles:
        said.append(f"Slopes are typically {figures(quartiles['slope_deg'][1], 2)}°.")
    if "relief_m" in quartiles:
        relief = figures(quartiles["relief_m"][1], 2)
        said.append(f"Relief is {relief} m over {span(parcels.size_km)}.")
    return " ".join(said)
