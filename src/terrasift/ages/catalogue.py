"""The part of a catalogue that can be counted: its covered ground, at its complete diameters."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from terrasift.ages.chronology import CHRONOLOGIES, MARS, Chronology
from terrasift.ages.completeness import (
    Searched,
    least_complete_km,
    most_complete_km,
    searched_ground,
)
from terrasift.errors import InputError
from terrasift.inputs.body import Body
from terrasift.inputs.layers.coverage import Covers, read_covers
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.inputs.layers.craters import Craters, read_craters
from terrasift.inputs.sources import DEMO
from terrasift.pages.text.formats import span

# The ground that was searched is judged by craters up to so many times the least. Catalogues often
# join a wide search for large craters with a narrower one for small.
SMALL_RATIO = 2


@dataclass(frozen=True)
class CompleteCatalogue:
    """``craters`` are in order of size. ``searched`` is None if the user gave the ground."""

    craters: Craters
    least_km: float
    most_km: float
    is_least_given: bool
    searched: Searched | None
    notes: tuple[str, ...]

    def covers(self, source: CraterSource, body: Body) -> Covers:
        """A test of which longitudes and latitudes it covers."""
        found = self.searched.holds if self.searched else read_covers(source.as_layer(), body)
        assert found is not None
        return found


def complete_catalogue(source: CraterSource, body: Body) -> CompleteCatalogue:
    """Read it, and estimate the limits that the settings do not give."""
    craters = read_craters(source, body)
    notes = [note for note in craters.notes if "were taken from its column" not in note]
    if given := read_covers(source.as_layer(), body):
        craters = craters[given(craters.lon, craters.lat)]
    if not len(craters):
        raise InputError(
            f"{source.path}: has no crater on the ground that craters.covers gives. Check both."
        )
    least_km = source.least_km or least_complete_km(craters.diameter_km)
    notes += _about_least(source.least_km, craters, least_km)
    largest_km = craters.diameter_km.max()
    craters = craters[craters.diameter_km >= least_km]
    if not len(craters):
        raise InputError(
            f"{source.path}: its largest crater is {largest_km:g} km, and it is complete only from "
            f"{least_km:g} km. Set craters.least_km, in kilometres."
        )
    most_km = most_complete_km(craters.diameter_km)
    if np.isfinite(most_km):
        notes.append(
            f"The catalogue seems to leave out craters over {span(most_km)}. Ages allow for that, "
            "but densities do not."
        )
    searched = None
    if not given:
        small_km = max(SMALL_RATIO * least_km, np.median(craters.diameter_km))
        small = craters[craters.diameter_km <= small_km]
        searched = searched_ground(small.lon, small.lat)
        craters = craters[searched.holds(craters.lon, craters.lat)]
        notes += _about_ground(searched)
    return CompleteCatalogue(
        craters=craters[np.argsort(craters.diameter_km, kind="stable")],
        least_km=float(least_km),
        most_km=most_km,
        is_least_given=bool(source.least_km),
        searched=searched,
        notes=tuple(notes),
    )


def chronology_for(body: Body, source: CraterSource, is_synthetic: bool) -> Chronology | None:
    """The demo's catalogue was drawn from that of Mars. Most bodies have none."""
    is_demo = is_synthetic and source.name == Path(DEMO["craters"]).name
    return MARS if is_demo else CHRONOLOGIES.get(body.gazetteer_name)


def _about_least(given_km: float | None, craters: Craters, least_km: float) -> list[str]:
    if not given_km:
        return [
            f"The catalogue of craters was taken to be complete from {span(least_km)} up. That is "
            "an estimate, from where its counts stop rising toward small sizes."
        ]
    smallest_km = craters.diameter_km.min()
    if len(craters) > 100 and smallest_km > 1.05 * given_km:
        raise InputError(
            f"craters.least_km: is {given_km:g}, but the catalogue has no crater under "
            f"{smallest_km:g} km, so ages would be too young. Raise it, or remove it."
        )
    return []


def _about_ground(searched: Searched) -> list[str]:
    if searched.is_whole:
        return ["The catalogue of craters was taken to cover all of the study."]
    part = "the part that they span of " if len(searched.normals) else ""
    return [
        "Craters were counted only on the ground where the catalogue has small ones: "
        f"{part}{searched.box}."
    ]
