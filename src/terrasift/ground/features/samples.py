"""A user's own table of features, in place of those that a DEM and a map would give."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.terrain.feature import Feature
from terrasift.inputs.tables.numbers import MISSING, no_data
from terrasift.inputs.tables.positions import position_columns, read_positions
from terrasift.inputs.tables.table import IDENTIFIER, Table

MIN_ROWS, MAX_ROWS, MAX_FEATURES, MAX_CLASSES, MAX_CLUSTERS = 10, 2_000_000, 64, 1000, 50
FILL_VALUES = (-999, -9999, -32768)
# Squares of squares must not overflow.
LARGEST = 1e60
MOST_IDENTIFIERS, LEAST_SHUFFLED = 8, 30


@dataclass(frozen=True)
class Samples:
    """The rows' features, and their class and given cluster as text, which may be empty."""

    features: Features
    classes: pd.Series | None
    clusters: pd.Series | None


def read_samples(
    table: Table, classes: str | None, clusters: str | None, names: Sequence[str]
) -> Samples:
    """Features are the columns in ``names``, or else all other columns of numbers."""
    if not MIN_ROWS <= len(table.cells) <= MAX_ROWS:
        raise InputError(
            f"{table.path}: has {len(table.cells):,} rows. Give from {MIN_ROWS} to {MAX_ROWS:,}."
        )
    by_class = _groups(table, classes, "classes", MAX_CLASSES)
    by_cluster = _groups(table, clusters, "clusters", MAX_CLUSTERS)
    if by_cluster is not None and (by_cluster == "").any():
        raise InputError(
            f"{table.path}: {table.noun} {(by_cluster == '').idxmax()} has no cluster. "
            "Give every row one, or remove the row."
        )
    site, (lon, lat) = table.find("site"), position_columns(table)
    taken = {
        site,
        lon,
        lat,
        *(column.name for column in (by_class, by_cluster) if column is not None),
    }
    others = [name for name in table.cells if name not in taken]
    used = [table.require(name, "a feature") for name in names] or list(
        filter(table.holds_numbers, others)
    )
    if clash := [name for name in used if name in ("site", "lon", "lat")]:
        raise InputError(
            f"{table.path}: '{clash[0]}' names a row or gives its position, and cannot be a "
            "feature. To cluster on it, copy it to a column of another name."
        )
    if len(used) > MAX_FEATURES + MOST_IDENTIFIERS * (not names):
        raise _wrong_count(table, len(used))
    values, notes = _without_fills(table, used)
    counters = [] if names else [name for name in used if _is_identifier(name, values[name])]
    # A table of one feature is often sorted by it.
    if counters and len(used) > 1:
        notes.append(
            f"These columns only number the rows and were not used: {', '.join(counters)}. "
            "To use one, name it in --features."
        )
        values = {name: column for name, column in values.items() if name not in counters}
    if not 1 <= len(values) <= MAX_FEATURES:
        raise _wrong_count(table, len(values))
    if (empty := np.isnan(list(values.values())).all(axis=0)).any():
        raise InputError(
            f"{table.path}: {table.where(int(empty.argmax()))} has no value for any feature. "
            "Fill it in, or remove the row."
        )
    notes += _doubts(values, by_class)
    if (lon is None) != (lat is None):
        notes.append(f"The column {lon or lat} was not used: a position needs both lon and lat.")
    if not names and (skipped := [name for name in others if name not in used]):
        notes.append(f"These columns do not hold numbers and were not used: {', '.join(skipped)}.")
    rows = table.text(site).to_numpy(str) if site else np.arange(len(table.cells)) + 1
    about = {name: Feature(name, "1", "", core=True) for name in values}
    east, north = _positions(table, lon, lat)
    features = Features("table", table.path.name, rows, values, about, east, north, notes=(*notes,))
    return Samples(features, by_class, by_cluster)


def _groups(table: Table, name: str | None, purpose: str, most: int) -> pd.Series | None:
    if name is None:
        return None
    found = table.require(name, f"the {purpose}")
    column = pd.Series(table.labels(found), table.cells.index, name=found, dtype=str)
    if not 1 <= (count := column[column != ""].nunique()) <= most:
        raise InputError(
            f"{table.path}: column '{name}' has {count:,} different values. "
            f"Name a column that holds from 1 to {most:,} {purpose}."
        )
    return column


def _doubts(values: dict[str, np.ndarray], classes: pd.Series | None) -> list[str]:
    """Notes on what was taken as typed, but may be a slip."""
    notes = [
        f"The feature {name} holds {fill}, which was taken as a value. "
        "If it stands for no data, leave those cells empty."
        for name, column in values.items()
        for fill in FILL_VALUES
        if fill in column
    ]
    if all(re.fullmatch(r"[-+]?[\d.,]+", name) for name in values):
        notes.append("The features' names are numbers. If that row is data, add a header above it.")
    spellings: dict[str, list[str]] = {}
    for name in [] if classes is None else classes[classes != ""].unique():
        spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), []).append(name)
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        notes.append(f"These classes are spelled alike, and were kept apart: {'; '.join(alike)}.")
    return notes


def _wrong_count(table: Table, count: int) -> InputError:
    return InputError(
        f"{table.path}: has {count} columns of numbers to cluster. "
        f"Name from 1 to {MAX_FEATURES} with --features."
    )


def _without_fills(table: Table, used: list[str]) -> tuple[dict[str, np.ndarray], list[str]]:
    values, notes = {}, []
    for name in used:
        column = table.numbers(name)
        if (marked := no_data(column)).any():
            notes.append(
                f"The feature {name} holds {column[marked][0]:.10g}, a mark for no data, in "
                f"{marked.sum():,} of its rows. Those were taken as missing."
            )
        values[name] = np.where(marked, np.nan, column)
        largest = np.fmax.reduce(np.abs(values[name]), initial=0)
        if largest > LARGEST or 0 < largest < 1 / LARGEST:
            raise InputError(
                f"{table.path}: column '{name}' reaches {largest:.3g}, too "
                f"{'large' if largest > 1 else 'small'} to compute with. Give it in other units, "
                "or leave out any cells that mean no data."
            )
    return values, notes


def _is_identifier(name: str, values: np.ndarray) -> bool:
    """Whole numbers that are named so, or that never repeat and climb or nearly fill a run."""
    known = values[~np.isnan(values)]
    if len(known) < MIN_ROWS / 2 or (known % 1).any():
        return False
    if re.search(IDENTIFIER, name):
        return True
    is_dense = len(known) >= LEAST_SHUFFLED and np.ptp(known) < 1.5 * len(known)
    return bool((np.diff(known) > 0).all() or (is_dense and len(np.unique(known)) == len(known)))


def _positions(
    table: Table, lon: str | None, lat: str | None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    if lon is None or lat is None:
        return None, None
    if all(table.text(name).str.lower().isin(MISSING).all() for name in (lon, lat)):
        return None, None
    return read_positions(table)
