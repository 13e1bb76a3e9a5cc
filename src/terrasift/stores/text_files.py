"""The tables and records that people read."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from terrasift.errors import InputError


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table in which no text can be taken for a formula by a spreadsheet."""
    safe = table.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude="number"):
        safe[name] = safe[name].map(_as_text)
    safe.to_csv(path, index=False, lineterminator="\n")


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


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else value
