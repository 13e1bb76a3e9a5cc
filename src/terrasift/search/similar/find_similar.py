"""Rank all the ground of a finished study by its likeness to some examples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from terrasift.clusters.model import RESOLUTION_TOLERANCE
from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.terrain.fine_texture import TELLING_SHIFT, FineTexture, shift_in_words
from terrasift.search.similar.examples import FORMS, read_example, whole_site
from terrasift.search.similar.likeness import held_out, query_of
from terrasift.search.similar.matches import cut_off, regions_of, share_that_recovers_most
from terrasift.search.similar.record import Example, HeldOut, Part, Similar
from terrasift.search.similar.searched_ground import (
    parcels_by_site,
    searched_features,
    searched_ground,
)
from terrasift.study.saved_study import SavedStudy

LEAST_PLACES = 12


def find_similar(
    source: SavedStudy,
    like: Sequence[str],
    unlike: Sequence[str],
    other: SavedStudy | None = None,
    percent: float | None = None,
    out: Path | None = None,
) -> Similar:
    """Among the parcels of ``other``, or else of ``source``. ``out`` has any earlier search."""
    if not like:
        raise InputError(f"--like: there is no example. Give {FORMS}.")
    if percent is not None and not 0 < percent <= 100:
        raise InputError(f"--share: {percent:g} is no percentage. Give one above 0, up to 100.")
    searched = other if other and not other.folder.samefile(source.folder) else source
    liked, unliked = (
        [
            read_example(what, source, searched, out or searched.folder)
            for what in dict.fromkeys(each)
        ]
        for each in (like, unlike)
    )
    liked = _checked(liked, source)
    unliked = [_apart_from(each, liked) for each in unliked]
    studies = [source, *[searched] * (searched is not source)]
    use = source.record["settings"].get("features", {}).get("use")
    if not (names := searched_features([study.features for study in studies], use)):
        raise InputError("--in: the two studies share no feature. Give them the same families.")
    ground = searched_ground([(study.features, study.parcels) for study in studies], use)
    own, theirs = ground[: len(source.parcels)], ground[-len(searched.parcels) :]
    against = [(own if each.study is source else theirs)[each.rows] for each in unliked]
    rows, parts = np.unique(np.concatenate([each.rows for each in liked])), _in_order(liked)
    site = source.parcels.site
    query = query_of(own, site, rows, against)
    outranks = held_out(own, site, [part.rows for part in parts], against)
    tried = [HeldOut(p, float(s)) for p, s in zip(parts, outranks, strict=False) if not np.isnan(s)]
    scores = query.scores(theirs)
    # Ground on no site, such as a ragged edge or a flaw, is too poorly known to be a match.
    is_other = site >= 0
    is_other[rows] = False
    others = (scores if searched is source else query.scores(own))[is_other]
    others_km2 = source.parcels.area_km2[is_other]
    found = Similar(
        source=source,
        searched=searched,
        like=liked,
        unlike=unliked,
        parts=parts,
        feature_names=names,
        scores=scores,
        site_scores=query.scores(theirs.averaged(parcels_by_site(searched.parcels))),
        region=np.zeros(len(scores), int),
        other_share=np.nan,
        is_share_given=percent is not None,
        held_out=tried,
        alarms=[*searched.features.alarms, *_scale_alarms(source.features, searched.features)],
        notes=_notes([*liked, *unliked], source, searched, names),
    )
    is_open = ~found.marked(unliked) & (searched.parcels.site >= 0)
    area_km2 = searched.parcels.area_km2 * (searched.parcels.site >= 0)
    if percent is not None:
        least = cut_off(np.where(is_open, scores, -np.inf), area_km2, percent / 100)
    else:
        share = share_that_recovers_most(np.array([each.outranks for each in tried]))
        if source.features.dem.listed and not tried:
            share = max(share, min(LEAST_PLACES / len(others), 0.5))
        # A score carries over to another study only if several examples have set it.
        if tried or searched is source:
            least = cut_off(others, others_km2, share)
        else:
            least = cut_off(scores, area_km2, share)
    # A region's strength is how much of it there is, and how far it clears the cut-off.
    strength = area_km2 * (scores - max(least, scores.min())) * ~found.marked(liked)
    taken = {each.region for each in (*liked, *unliked)} - {0}
    return replace(
        found,
        region=regions_of(
            is_open & (scores >= least), strength, searched.parcels.neighbours, taken
        ),
        other_share=float(others_km2[others >= least].sum() / others_km2.sum()),
    )


def _checked(liked: list[Example], source: SavedStudy) -> list[Example]:
    if foreign := [each for each in liked if each.study is not source]:
        raise InputError(
            f"--like: {foreign[0].title} is of the study given with --in, and examples come from "
            f"{source.folder}. Search from that study, or give the region to --unlike."
        )
    # One parcel is too little to search by.
    if len(liked) == 1 and len(liked[0].rows) == 1:
        liked = [whole_site(liked[0])]
    rows = np.concatenate([each.rows for each in liked])
    if np.delete(source.parcels.site, rows).max(initial=-1) < 0:
        raise InputError("--like: the examples cover every site. Give a smaller part of the study.")
    return liked


def _apart_from(counter: Example, liked: list[Example]) -> Example:
    """Ground that was given both ways is an example."""
    liked = [each for each in liked if each.study is counter.study]
    rows, sites = counter.rows, counter.sites
    for each in liked:
        rows, sites = np.setdiff1d(rows, each.rows), np.setdiff1d(sites, each.sites)
    if not len(rows):
        raise InputError(f"{counter.title}: is the same ground as the examples. Give other ground.")
    return replace(counter, rows=rows, sites=sites)


def _in_order(liked: list[Example]) -> list[Part]:
    """Only the first are left out in turn: the largest, and of equals an even spread."""
    parts = [part for each in liked for part in each.parts]
    order = np.random.default_rng(0).permutation(len(parts))
    return sorted((parts[i] for i in order), key=lambda part: -len(part.rows))


def _notes(
    examples: list[Example], source: SavedStudy, searched: SavedStudy, names: list[str]
) -> list[str]:
    own, theirs = source.features, searched.features
    notes = [each.note for each in examples if each.note] + [
        f"The layer {layer} has no value at {gap.sum():,} sites, which count as average in it."
        for layer, gap in theirs.layer_gaps(names).items()
    ]
    if lost := {f.layer for n, f in own.about.items() if f.layer and n not in theirs.about}:
        notes.append(f"{searched.name} lacks {', '.join(sorted(lost))}, which so played no part.")
    return notes


def _scale_alarms(source: Features, searched: Features) -> list[str]:
    if source is searched:
        return []
    own, other = source.dem.scale, searched.dem.scale
    differences = [
        f"{what} size, {round(a, 2):,g} {units} against {round(b, 2):,g}"
        for what, units, a, b in (
            ("site", "km", own.size_km, other.size_km),
            ("pixel", "m", own.pixel_m, other.pixel_m),
        )
        if abs(b / a - 1) > RESOLUTION_TOLERANCE
    ]
    if differences:
        return [
            f"The studies differ in {', and in '.join(differences)}. Slopes and roughness change "
            "with scale, so like numbers need not mean like ground. Run both at one scale."
        ]
    texture = FineTexture.of(source.values)
    if texture and abs(shift := texture.shift(searched.values)) > TELLING_SHIFT:
        return [
            f"The searched DEM's fine texture is {shift_in_words(shift)} than the examples', for "
            "ground of the same roughness. That may come from how it was made, and skew the search."
        ]
    return []
