"""From what a user gives as an example to the parcels that it stands for."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.ground.parcels.descriptors import Column, describe, standard_scores
from terrasift.inputs.coordinates import directions, extent_of_points
from terrasift.inputs.files import file_of
from terrasift.inputs.tables.names import NAME_COLUMNS, Names, outward
from terrasift.search.similar.matches import separate_examples
from terrasift.search.similar.named_ground import set_apart
from terrasift.search.similar.record import GIVEN_REGIONS, LAYERS, REGIONS, Example, Part
from terrasift.search.similar.searched_ground import is_ruggedness, parcels_by_site
from terrasift.study.saved_ground import body_of_study, names_of
from terrasift.study.saved_study import SavedStudy

NUMBER = r"\s*([-+]?\d+\.?\d*)\s*"
FORMS = "LON,LAT, a name, unit:SYMBOL, cluster:N, anomaly:N, region:N, or a file of shapes"


def read_example(
    what: str, study: SavedStudy, searched: SavedStudy | None = None, out: Path | None = None
) -> Example:
    """Any of ``FORMS``. A region is of ``searched``, whose last search was written to ``out``."""
    what = what.strip().replace("\N{MINUS SIGN}", "-")
    if found := re.fullmatch(f"{NUMBER},{NUMBER}", what):
        lon, lat = map(float, found.groups())
        if abs(lat) > 90 or abs(lon) > 360:
            raise InputError(f"{what}: is no place. Give longitude east, then latitude.")
        return _named(_at_points(what, np.array([lon]), np.array([lat]), study))
    if found := re.fullmatch(r"(?i)region\s*:\s*(.*)", what):
        return _of_region(found[1], searched or study, out or study.folder)
    if found := re.fullmatch(r"(?i)(unit|cluster|anomaly)\s*:\s*(.*)", what):
        return _of_column(found[1].lower(), found[2], study)
    path = Path(what).expanduser()
    if re.search(r"\.[a-zA-Z]{2,7}(\|.*)?$", what) or file_of(path).is_file():
        return _of_file(path, study)
    return _named(_of_name(what, study))


def whole_site(example: Example) -> Example:
    """An example of one parcel as all of its site, if it has one."""
    if len(example.sites) != 1:
        return example
    rows = parcels_by_site(example.study.parcels)[example.sites].indices
    return _named(replace(example, rows=np.sort(rows))) if len(rows) else example


def _named(example: Example) -> Example:
    return replace(example, parts=[Part(example.title, example.rows)])


def _in_patches(example: Example) -> Example:
    parcels = example.study.parcels
    patches = separate_examples(example.rows, parcels.neighbours, len(parcels))
    return replace(example, parts=[Part("", rows) for rows in patches])


def _of_parcels(title: str, rows: np.ndarray, study: SavedStudy) -> Example:
    sites = np.unique(study.parcels.site[rows])
    return Example(title, study, rows, sites[sites >= 0])


def _at_points(title: str, lon: np.ndarray, lat: np.ndarray, study: SavedStudy) -> Example:
    parcels = study.parcels
    rows, sites = parcels.rows_at(lon % 360, lat), parcels.sites.rows_at(lon % 360, lat)
    if (rows < 0).all():
        raise InputError(
            f"{title}: lies on no site of {study.folder}, whose sites span "
            f"{extent_of_points(parcels.sites.lon, parcels.sites.lat)}. Give longitude east, then "
            "latitude."
        )
    missed = int((rows < 0).sum())
    note = f"{missed:,} of the {len(rows):,} points of {title} lie on no site, and were left out."
    rows, sites = np.unique(rows[rows >= 0]), np.unique(sites[(rows >= 0) & (sites >= 0)])
    return Example(title, study, rows, sites, note=note * bool(missed))


def _of_column(column: str, wanted: str, study: SavedStudy) -> Example:
    values = study.by_site(column)
    if values is None:
        raise InputError(
            f"{study.folder}: gives no site its {column}. Run the study to its end"
            f"{', with a geologic map' * (column == 'unit')}, or give another example."
        )
    kinds, codes = np.unique(
        values if column == "unit" else values.astype(int), return_inverse=True
    )
    known = {str(kind): code for code, kind in enumerate(kinds) if kind}
    alike = [name for name in known if name.casefold() == wanted.casefold()]
    if wanted not in known and len(alike) != 1:
        raise InputError(
            f"{column}:{wanted}: no site of {study.folder} has that {column}. "
            f"Choose from: {', '.join([*known][:60]) or 'none'}."
        )
    wanted = wanted if wanted in known else alike[0]
    sites = np.flatnonzero(codes == known[wanted])
    rows = np.flatnonzero(study.parcels.carry(codes) == known[wanted])
    rows = rows if len(rows) else np.unique(parcels_by_site(study.parcels)[sites].indices)
    return _in_patches(Example(f"{column} {wanted}", study, rows, sites))


def _of_region(wanted: str, study: SavedStudy, out: Path) -> Example:
    """A region that the last search was given keeps its number, so a command can be added to."""
    import pyogrio

    from terrasift.inputs.shapes.reading import read_shapes

    if not (path := out / LAYERS).is_file():
        raise InputError(
            f"region:{wanted}: {out} has no {LAYERS}, so there is no such region. Search first, "
            "with the same --out."
        )
    parcels, known = study.parcels, []
    for layer in {REGIONS, GIVEN_REGIONS} & set(pyogrio.list_layers(path)[:, 0]):
        if not pyogrio.read_info(path, layer)["features"]:
            continue
        shapes = read_shapes(path, body_of_study(study), field="region", layer=layer)
        if (is_it := shapes.labels == wanted).any():
            inside = shapes.select(is_it).polygons.rows_at(parcels.lon, parcels.lat) >= 0
            if inside.any():
                found = _of_parcels(f"region {wanted}", np.flatnonzero(inside), study)
                return _named(replace(found, region=int(wanted)))
        known += [int(label) for label in shapes.labels if label.isdigit()]
    raise InputError(
        f"region:{wanted}: {path} has no such region on the ground of {study.folder}. "
        + (f"Its regions are numbered up to {max(known)}." if known else "Search again.")
    )


def _of_file(path: Path, study: SavedStudy) -> Example:
    from terrasift.inputs.shapes.reading import read_shapes

    shapes, parcels = read_shapes(path, body_of_study(study)), study.parcels
    step_deg = parcels.sites.size_deg / 16
    rows, features = shapes.touched(parcels.lon, parcels.lat, parcels.rows_at, step_deg)
    if rows.size and (shapes.lines or shapes.polygons):
        sites = shapes.touched(
            parcels.sites.lon, parcels.sites.lat, parcels.sites.rows_at, step_deg
        )
        found = Example(path.name, study, np.unique(rows), np.unique(sites[0]))
    else:
        centres = shapes.centres()
        found = _at_points(path.name, centres.lon, centres.lat, study)
    found = replace(found, note=" ".join(filter(None, [found.note, *shapes.notes])))
    if not (column := shapes.table.find(*NAME_COLUMNS)) or not rows.size:
        return _in_patches(found)
    names, which = np.unique(shapes.table.labels(column)[features].astype(str), return_inverse=True)
    groups = np.split(rows[np.argsort(which, kind="stable")], np.bincount(which).cumsum()[:-1])
    # One name for all says what they are, and not which is which.
    if len(names) == 1 or "" in names:
        return _in_patches(found)
    return replace(
        found, parts=[Part(str(n), np.unique(g)) for n, g in zip(names, groups, strict=True)]
    )


def _of_name(name: str, study: SavedStudy) -> Example:
    features, names = study.features, names_of(study)
    listed = features.site.tolist() if features.dem.listed else []
    if rows := _called(name, listed):
        return _of_parcels(listed[rows[0]], np.array(rows), study)
    if names and (
        rows := _called(name, names.name) or _called(name, names.name + " " + names.kind)
    ):
        return _of_feature(names, rows[0], study)
    every = {each.casefold(): each for each in [*listed, *(names.name if names else [])]}
    if not every:
        raise InputError(
            f"{name}: {study.folder} has no names, or their file has moved. Run it with the "
            f"setting names, or give {FORMS.replace(' a name,', '')}."
        )
    near = [key for key in every if name.casefold() in key or f"{key} " in f"{name.casefold()} "]
    near = [*dict.fromkeys([*difflib.get_close_matches(name.casefold(), every), *near])][:5]
    advice = (
        f"Did you mean {' or '.join(every[key] for key in near)}?" if near else f"Give {FORMS}."
    )
    raise InputError(f"{name}: nothing in {study.folder} has that name. {advice}")


def _of_feature(names: Names, i: int, study: SavedStudy) -> Example:
    parcels, title, bounds = study.parcels, str(names.name[i]), names.bounds[i]
    if names.is_crater[i] or not (bounds[2:] > bounds[:2]).all():
        arc = min(500 * names.diameter_km[i] / parcels.radius_m, np.pi)
        rows = np.flatnonzero(parcels.points @ directions(names.lon[i], names.lat[i]) > np.cos(arc))
        taken = "the ground within its diameter"
    else:
        reach = outward(bounds, parcels.lon, parcels.lat)
        rows, taken = np.flatnonzero(np.hypot(*reach) <= 1), "the oval within its bounds"
        reach = reach.max(axis=0)
        beyond = np.flatnonzero((reach > 1) & (reach < 3))
        traits = describe(parcels).where(_sets_ground_apart)
        if traits.columns and len(parcels.neighbours):
            box = np.flatnonzero(reach <= 1)
            beyond = beyond[np.argsort(reach[beyond])]
            own = set_apart(traits.matrix(standard_scores), box, beyond, parcels.neighbours)
            if own is not None:
                rows, taken = own, "the ground in its box that differs from the ground outside"
    if not len(rows):
        found = _at_points(title, names.lon[i : i + 1], names.lat[i : i + 1], study)
        return replace(found, taken="the ground at its centre")
    return replace(_of_parcels(title, rows, study), taken=taken)


def _sets_ground_apart(column: Column) -> bool:
    return is_ruggedness(column) or column.is_elevation


def _called(name: str, names: Iterable[str]) -> list[int]:
    wanted = " ".join(name.casefold().split())
    return [row for row, each in enumerate(names) if each.casefold() == wanted]
