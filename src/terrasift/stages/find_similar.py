"""Rank all the ground of a finished study by its likeness to some examples."""

from collections.abc import Sequence

import numpy as np

from terrasift.clusters.model import RESOLUTION_TOLERANCE
from terrasift.errors import InputError
from terrasift.ground.terrain.fine_texture import TELLING_SHIFT, FineTexture, shift_in_words
from terrasift.queries.search.likeness import held_out, scores, search_space
from terrasift.queries.search.matches import best_regions, separate_examples
from terrasift.stages.examples import FORMS, read_example
from terrasift.stores.features import Features
from terrasift.stores.saved_ground import body_of_study
from terrasift.stores.saved_study import SavedStudy
from terrasift.stores.similar import Example, Similar


def find_similar(
    source: SavedStudy, like: Sequence[str], unlike: Sequence[str], other: SavedStudy | None
) -> Similar:
    """Among the sites of ``other``, or else of ``source``."""
    if not like:
        raise InputError(f"--like: there is no example. Give {FORMS}.")
    searched = other if other and not other.folder.samefile(source.folder) else source
    liked, unliked = ([read_example(what, source) for what in each] for each in (like, unlike))
    rows = _liked_rows(liked, unliked, len(source.features))
    studies = [source.features, *[searched.features] * (searched is not source)]
    names = _shared_names(studies, source.record["settings"].get("features", {}).get("use"))
    z, ground = space_of(studies, names), searched.features
    against = [z[each.rows] for each in unliked]
    found = scores(z[-len(ground) :], z[rows], against)
    ranks = np.argsort(np.argsort(-found, kind="stable")) + 1
    assert source.features.points is not None and ground.points is not None
    given = np.concatenate([rows, *(each.rows for each in unliked)])
    near = source.features.points[
        given if body_of_study(source).matches(body_of_study(searched)) else []
    ]
    width = float(np.radians(ground.dem.scale.grid.size_deg))
    groups = separate_examples(rows, source.features.neighbours, len(source.features))
    notes = [each.note for each in (*liked, *unliked) if each.note] + _gap_notes(ground, names)
    if lost := {f.layer for n, f in studies[0].about.items() if f.layer and n not in ground.about}:
        notes.append(f"{searched.name} lacks {', '.join(sorted(lost))}, which so played no part.")
    return Similar(
        *(source, searched, liked, unliked, groups, names, found, ranks),
        best_regions(ranks, ground.points, ground.neighbours, near, width),
        held_out(z[: len(source.features)], groups, against),
        [*ground.alarms, *(_scale_alarms(*studies) if studies[1:] else [])],
        notes,
    )


def space_of(studies: Sequence[Features], names: Sequence[str]) -> np.ndarray:
    """The sites of one study after another, ranked together."""
    values = np.column_stack([np.concatenate([f.values[n] for f in studies]) for n in names])
    starts = np.cumsum([0, *map(len, studies)])
    pairs = np.concatenate(
        [f.neighbours + start for f, start in zip(studies, starts, strict=False)]
    )
    return search_space(values, pairs[:0] if any(f.dem.listed for f in studies) else pairs)


def _liked_rows(liked: list[Example], unliked: list[Example], sites: int) -> np.ndarray:
    rows = np.unique(np.concatenate([each.rows for each in liked]))
    for each in unliked:
        if np.isin(rows, each.rows).all() and len(each.rows) == len(rows):
            raise InputError(
                f"{each.title}: is the same ground as the examples. Give other ground."
            )
    if len(rows) == sites:
        raise InputError("--like: the examples cover every site. Give a smaller part of the study.")
    return rows


def _shared_names(studies: Sequence[Features], use: Sequence[str] | None) -> list[str]:
    wanted = use or [name for name in studies[0].values if name != "elevation_m"]
    names = [
        n for n in wanted if all(n in f.values and np.isfinite(f.values[n]).any() for f in studies)
    ]
    if not names:
        raise InputError("--in: the two studies share no feature. Give them the same families.")
    return names


def _gap_notes(features: Features, names: Sequence[str]) -> list[str]:
    return [
        f"The layer {layer} has no value at {gap.sum():,} sites, which count as average in it."
        for layer, gap in features.layer_gaps(names).items()
    ]


def _scale_alarms(source: Features, searched: Features) -> list[str]:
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
