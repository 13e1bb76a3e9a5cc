"""A table, wherever it came from."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from terrasift.errors import InputError
from terrasift.inputs.domains import Domains
from terrasift.inputs.field_names import find_name
from terrasift.inputs.maps.unit import unit_symbol
from terrasift.inputs.tables import numbers

# The name of a column that only numbers the rows.
IDENTIFIER = r"(?i:(^|[\W_])([fou]?id|objectid)\W*$|^(index|row|no\.?|#)$)|[a-z](Id|ID)$"


@dataclass(frozen=True)
class Table:
    """Cells indexed by their line in the file: trimmed text, or a data frame's own numbers.

    ``preamble`` is the text above the header, and ``units`` the row of units under it. ``noun`` is
    what the index counts. ``domains`` name the codes in some columns.
    """

    path: Path
    cells: pd.DataFrame
    preamble: str = ""
    units: dict[str, str] = field(default_factory=dict)
    noun: str = "line"
    domains: Domains = field(default_factory=dict)

    def where(self, row: int) -> str:
        """The place in the file of a row, counted from 0, for a message."""
        return f"{self.noun} {self.cells.index[row]}"

    def only(self, rows: np.ndarray | pd.Series) -> "Table":
        """The rows that are true."""
        return replace(self, cells=self.cells[rows])

    def find(self, *names: str) -> str | None:
        """The first of these columns that the table has, in any letter case."""
        return find_name(list(self.cells.columns), *names)

    def require(self, name: str, purpose: str) -> str:
        """The column called ``name``, in any letter case."""
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{self.path}: has no column '{name}' for {purpose}. "
                f"Its columns are: {', '.join(self.cells.columns)}."
            )
        return found

    def text(self, column: str) -> pd.Series:
        """A column as text. Missing cells are empty."""
        return _as_text(self.cells[column])

    def labels(self, column: str) -> np.ndarray:
        """A column as the names of classes, with no stray spaces. Missing cells are empty."""
        codes, values = pd.factorize(self.cells[column])
        if names := self.domains.get(column):
            as_numbers = pd.to_numeric(values, errors="coerce")
            values = [names.get(*pair) for pair in zip(as_numbers, values, strict=True)]
        return np.array([*map(_as_label, values), ""], dtype=object)[codes]

    def decoded(self) -> "Table":
        """With names in place of codes."""
        named = {column: self.labels(column) for column in self.cells if column in self.domains}
        return replace(self, cells=self.cells.assign(**named), domains={})

    def holds_numbers(self, column: str) -> bool:
        """Whether most of a column's filled cells look like numbers, so the rest are errors."""
        if is_any_real_numeric_dtype(self.cells[column]):
            return bool(self.cells[column].notna().any())
        return numbers.resemble_numbers(numbers.plain(self.cells[column]))

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, with a decimal point or comma. Missing cells are NaN."""
        if is_any_real_numeric_dtype(text := self.cells[column]):
            values = text.astype(float)
            bad = np.isinf(values)
        else:
            text = numbers.plain(text)
            values = numbers.parse(text, self._decimal_mark(text))
            bad = ~np.isfinite(values) & ~text.str.lower().isin(numbers.MISSING)
        if bad.any():
            raise InputError(
                f"{self.path}: {self.noun} {bad.idxmax()} has '{text[bad].iloc[0]}' in column "
                f"'{column}', which is not a number. Write a plain number, or leave it empty."
            )
        return values.to_numpy(dtype=float)

    def _decimal_mark(self, text: pd.Series) -> str:
        """The mark that the column's own cells show, or else that the rest of the table does."""
        commas = text.str.contains(",", regex=False).any()
        if not commas and "," not in self.decimal_marks:
            return "."
        doubtful = text[text.str.fullmatch(numbers.EITHER_WAY)]
        if (own := numbers.decimal_marks(text)) or doubtful.empty:
            return "," if own == {","} else "."
        if self.decimal_marks == {","} and doubtful.str.contains(",").all():
            return ","
        raise InputError(
            f"{self.path}: {self.noun} {doubtful.index[0]} has '{doubtful.iloc[0]}' in column "
            f"'{text.name}', where the {'comma' if commas else 'point'} may mark decimals or "
            "thousands. Save it with decimal points and no thousands separator."
        )

    @cached_property
    def decimal_marks(self) -> set[str]:
        """Those that its first rows can only be using for decimals, if any has a comma."""
        typed = self.cells.head(1000).select_dtypes(exclude="number")
        if not re.search(r",\d", " ".join(map(str, typed.to_numpy().ravel()))):
            return set()
        columns = (numbers.plain(text) for _, text in typed.items())
        return set().union(*map(numbers.decimal_marks, filter(numbers.resemble_numbers, columns)))


def table_of(
    frame: pd.DataFrame, path: Path = Path("table"), noun: str = "line", first: int = 1
) -> Table:
    """A data frame as a table whose rows count from ``first``. Its numbers stay numbers."""
    check_names(path, names := [str(name) for name in frame.columns])
    typed = frame.infer_objects().set_axis(names, axis=1).set_axis(range(first, first + len(frame)))
    cells = {n: c if is_any_real_numeric_dtype(c) else _as_text(c) for n, c in typed.items()}
    return Table(path, pd.DataFrame(cells, index=typed.index), noun=noun)


def check_names(path: Path, names: list[str]) -> None:
    """Refuse two columns of one name."""
    for name, count in Counter(names).items():
        if count > 1:
            fix = "Give each its own name."
            if re.fullmatch(r"[-+]?[\d.]+", name):
                fix = "If that row is data, add a header above it."
            raise InputError(f"{path}: has {count} columns called '{name}'. {fix}")


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype(str).where(column.notna(), "")


def _as_label(value: Any) -> str:
    # A column of whole numbers with an empty cell is read as floats.
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    # terrasift's own tables guard text that a spreadsheet would take for a formula.
    return re.sub(r"^'(?=[=+\-@])", "", unit_symbol(text))
