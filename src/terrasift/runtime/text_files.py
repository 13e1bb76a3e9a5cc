"""The tables and records that people read."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from terrasift.errors import InputError
from terrasift.runtime.workers import run_tasks

ROWS_PER_PASS = 10_000


def write_csv(table: pd.DataFrame, path: Path, cores: int = 1) -> None:
    """Write a table in which no text can be taken for a formula by a spreadsheet."""
    safe = table.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(_as_text)
    starts = range(0, max(len(safe), 1), ROWS_PER_PASS)
    with path.open("wb") as file:
        for turn in range(0, len(starts), 2 * cores):
            parts = [(safe[i : i + ROWS_PER_PASS], i == 0) for i in starts[turn : turn + 2 * cores]]
            file.writelines(run_tasks(_lines, parts, cores))


def read_csv(path: Path, text: Iterable[str]) -> pd.DataFrame:
    """What ``write_csv`` wrote, with the columns in ``text`` as text. Only an empty cell is NaN."""
    try:
        table = pd.read_csv(
            path,
            dtype=dict.fromkeys(text, str),
            keep_default_na=False,
            na_values=[""],
        )
    except ValueError as error:
        raise InputError(f"{path}: is damaged ({error}). Move it away, and run again.") from error
    for name in filter(table.__contains__, text):
        table[name] = table[name].str.replace(r"^'(?=[=+\-@])", "", regex=True)
    return table


def write_json(value: Any, path: Path) -> None:
    """Write JSON for people to read."""
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _lines(rows: pd.DataFrame, header: bool) -> bytes:
    # Python spells a float as numpy does, and sooner.
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("float64"), object))
    return rows.to_csv(index=False, header=header, lineterminator="\n").encode()


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else value
