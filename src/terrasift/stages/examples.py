"""From what a user gives as an example to the sites that it stands for."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from terrasift.errors import InputError
from terrasift.inputs.coordinates import directions, extent_of_points
from terrasift.inputs.files import file_of
from terrasift.stores.saved_ground import body_of_study, names_of
from terrasift.stores.saved_study import SavedStudy
from terrasift.stores.similar import Example

NUMBER = r"\s*([-+]?\d+\.?\d*)\s*"
FORMS = "LON,LAT, a name, unit:SYMBOL, cluster:N, anomaly:N, or a file of shapes"


def read_example(what: str, study: SavedStudy) -> Example:
    """Any of ``FORMS``."""
    what = what.strip().replace("\N{MINUS SIGN}", "-")
    if found := re.fullmatch(f"{NUMBER},{NUMBER}", what):
        lon, lat = map(float, found.groups())
        if abs(lat) > 90 or abs(lon) > 360:
            raise InputError(f"{what}: is no place. Give longitude east, then latitude.")
        return _at_points(what, np.array([lon]), np.array([lat]), study)
    if found := re.fullmatch(r"(?i)(unit|cluster|anomaly)\s*:\s*(.*)", what):
        return _of_column(found[1].lower(), found[2], study)
    path = Path(what).expanduser()
    if re.fullmatch(r"\.[a-z]{2,7}", path.suffix.lower()) or file_of(path).is_file():
        return _of_file(path, study)
    return _of_name(what, study)


def _at_points(title: str, lon: np.ndarray, lat: np.ndarray, study: SavedStudy) -> Example:
    ground = study.features.footprints()
    assert ground is not None
    rows = ground.rows_at(lon % 360, lat)
    if (rows < 0).all():
        raise InputError(
            f"{title}: lies on no site of {study.folder}, whose sites span "
            f"{extent_of_points(ground.lon, ground.lat)}. Give longitude east, then latitude."
        )
    missed = int((rows < 0).sum())
    note = f"{missed:,} of the {len(rows):,} points of {title} lie on no site, and were left out."
    return Example(title, np.unique(rows[rows >= 0]), note * bool(missed))


def _of_column(column: str, wanted: str, study: SavedStudy) -> Example:
    values = study.by_site(column)
    if values is None:
        raise InputError(
            f"{study.folder}: gives no site its {column}. Run the study to its end"
            f"{', with a geologic map' * (column == 'unit')}, or give another example."
        )
    values = values if column == "unit" else values.astype(int)
    known = [str(value) for value in np.unique(values) if value]
    alike = [name for name in known if name.casefold() == wanted.casefold()]
    if wanted not in known and len(alike) != 1:
        raise InputError(
            f"{column}:{wanted}: no site of {study.folder} has that {column}. "
            f"Choose from: {', '.join(known[:60]) or 'none'}."
        )
    wanted = wanted if wanted in known else alike[0]
    return Example(f"{column} {wanted}", np.flatnonzero(values.astype(str) == wanted))


def _of_file(path: Path, study: SavedStudy) -> Example:
    from terrasift.inputs.shapes.reading import read_shapes

    shapes, ground = read_shapes(path, body_of_study(study)), study.features.footprints()
    assert ground is not None
    rows = shapes.touched(ground.lon, ground.lat, ground.rows_at, ground.size_deg / 8)[0]
    if rows.size and (shapes.lines or shapes.polygons):
        return Example(path.name, np.unique(rows), " ".join(shapes.notes))
    centres = shapes.centres()
    return _at_points(path.name, centres.lon, centres.lat, study)


def _of_name(name: str, study: SavedStudy) -> Example:
    features, names = study.features, names_of(study)
    listed = features.site.tolist() if features.dem.listed else []
    if rows := _called(name, listed):
        return Example(listed[rows[0]], np.array(rows))
    if names and (rows := _called(name, names.name)):
        title, at = str(names.name[rows[0]]), (names.lon[rows[:1]], names.lat[rows[:1]])
        arc = 500 * names.diameter_km[rows[0]] / features.dem.scale.radius_m
        within = np.flatnonzero(features.points @ directions(*at)[0] > np.cos(min(arc, np.pi)))
        return Example(title, within) if within.size else _at_points(title, *at, study)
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


def _called(name: str, names: Iterable[str]) -> list[int]:
    wanted = " ".join(name.casefold().split())
    return [row for row, each in enumerate(names) if each.casefold() == wanted]
