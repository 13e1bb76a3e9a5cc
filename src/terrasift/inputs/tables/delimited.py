"""Delimited tables as people save them."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from terrasift.errors import InputError
from terrasift.inputs.field_names import find_name
from terrasift.inputs.tables import numbers
from terrasift.inputs.text import read_text

SEPARATORS = ("\t", ";", "|", ",")
SUMMARY_ROW = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
MAX_LINES, MOST_TITLES = 2_100_000, 5
END = "end of table"


@dataclass(frozen=True)
class Table:
    """Cells indexed by their line in the file: trimmed text, or a data frame's own numbers."""

    path: Path
    cells: pd.DataFrame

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
                f"{self.path}: line {bad.idxmax()} has '{text[bad].iloc[0]}' in column "
                f"'{column}', which is not a number. Write a plain number, or leave it empty."
            )
        return values.to_numpy(dtype=float)

    def _decimal_mark(self, text: pd.Series) -> str:
        """The mark that the column's own cells show, or else that the rest of the table does."""
        commas = text.str.contains(",", regex=False).any()
        if not commas and "," not in self._marks:
            return "."
        doubtful = text[text.str.fullmatch(numbers.EITHER_WAY)]
        if (own := numbers.decimal_marks(text)) or doubtful.empty:
            return "," if own == {","} else "."
        if self._marks == {","} and doubtful.str.contains(",").all():
            return ","
        raise InputError(
            f"{self.path}: line {doubtful.index[0]} has '{doubtful.iloc[0]}' in column "
            f"'{text.name}', where the {'comma' if commas else 'point'} may mark decimals or "
            "thousands. Save it with decimal points and no thousands separator."
        )

    @cached_property
    def _marks(self) -> set[str]:
        typed = self.cells.head(1000).select_dtypes(exclude="number")
        columns = (numbers.plain(text) for _, text in typed.items())
        return set().union(*map(numbers.decimal_marks, filter(numbers.resemble_numbers, columns)))


def table_of(frame: pd.DataFrame, path: Path = Path("table")) -> Table:
    """A data frame as a table whose lines count its rows from 1. Its numbers stay numbers."""
    names = [str(name) for name in frame.columns]
    _check_shape(path, names or [""], len(names), {1: []})
    typed = frame.infer_objects().set_axis(names, axis=1).set_axis(range(1, len(frame) + 1))
    cells = {n: c if is_any_real_numeric_dtype(c) else _as_text(c) for n, c in typed.items()}
    return Table(path, pd.DataFrame(cells, index=typed.index))


def read_table(path: Path) -> Table:
    """Read a table, skipping empty rows and columns and any title above the header."""
    text = read_text(path)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: has more than {MAX_LINES:,} lines. Give a sample of its rows.")
    head = "\n".join(text.split("\n", 200)[:200])
    try:
        separator = max(SEPARATORS, key=lambda candidate: _fit(head, candidate))
        if not _fit(head, separator) and _fit(head, " ") > len(_rows(head, " ")) / 2:
            separator = " "
        rows = _rows(f"{text}\n{END}", separator)
    except csv.Error as error:
        raise InputError(f"{path}: is not a delimited table ({error}). Save it as CSV.") from error
    if " ".join(rows.popitem()[1]) != END:
        raise InputError(
            f"{path}: a quotation mark after line {max(rows, default=0)} is never closed. "
            "Close it or remove it."
        )
    if len(rows) < 2:
        raise InputError(f"{path}: has no rows of data. It needs a header and a row below it.")
    header = rows[header_line := _header_line(rows, head.split("\n"), separator)]
    _check_quotes(path, text, separator, len(header))
    body = {line: row for line, row in rows.items() if line > header_line and row != header}
    named = [(place, name) for place, name in enumerate(header) if name]
    _check_shape(path, [name for _, name in named], named[-1][0] + 1, body)
    _check_rows(path, header, body)
    cells = {
        name: [row[place] if place < len(row) else "" for row in body.values()]
        for place, name in named
    }
    return Table(path, pd.DataFrame(cells, index=list(body), dtype=str))


def _header_line(rows: dict[int, list[str]], lines: list[str], separator: str) -> int:
    """The first row that is about as full as most, and is not a title that holds the separator."""
    filled = {line: sum(map(bool, row)) for line, row in rows.items()}
    usual = Counter(filled.values()).most_common(1)[0][0]
    full = (line for line, count in filled.items() if count >= max(usual - 1, min(usual, 2)))
    candidates = list(islice(full, MOST_TITLES + 1))
    for line, below in pairwise(candidates):
        is_short = filled[line] < filled[below] and bool(rows[line][0])
        own, other = ("".join(lines[n - 1 : n]) for n in (line, below))
        is_prose = f"{separator} " in own and f"{separator} " not in other
        has_numbers = any(re.match(r"[-+.\N{MINUS SIGN}]*\d[^a-z]*$", c) for c in rows[below])
        if has_numbers or not (is_short or is_prose):
            return line
    return candidates[-1]


def _check_quotes(path: Path, text: str, separator: str, width: int) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    if '"' not in text or width < 2:
        return
    lines = text.replace("\0", "").split("\n")
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for _ in reader:
        spanned = [line for line in lines[start : reader.line_num] if line.strip()]
        if len(spanned) > 1 and 2 * sum(n.count(separator) >= width - 1 for n in spanned) > len(
            spanned
        ):
            raise InputError(
                f"{path}: a quotation mark on line {start + 1} joins the rows down to line "
                f"{reader.line_num} into one cell. Remove it, or double it."
            )
        start = reader.line_num


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype(str).where(column.notna(), "")


def _check_shape(path: Path, names: list[str], width: int, body: dict[int, list[str]]) -> None:
    if not body:
        raise InputError(f"{path}: has no rows of data. It needs a header and a row below it.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{path}: has {count} columns called '{name}'. Give each its own name.")
    for line, row in body.items():
        if any(row[width:]):
            raise InputError(
                f"{path}: line {line} has more cells than the header's {width}. "
                "Name every column, and quote cells that hold the separator."
            )


def _check_rows(path: Path, header: list[str], body: dict[int, list[str]]) -> None:
    # An unnamed first column holds the row labels that R and pandas write.
    for place in (place for place, name in enumerate(header) if place and not name):
        if line := next((n for n, row in body.items() if any(row[place : place + 1])), None):
            raise InputError(
                f"{path}: line {line} has a value in column {place + 1}, which has no name. "
                "Name it in the header, or remove it."
            )
    last = max(body)
    place, label = next((place, cell) for place, cell in enumerate(body[last]) if cell)
    if (
        SUMMARY_ROW.fullmatch(label)
        and sum(label in row[: place + 1] for row in body.values()) == 1
    ):
        raise InputError(f"{path}: line {last} is a summary ('{label}'), not data. Remove it.")


def _rows(text: str, separator: str) -> dict[int, list[str]]:
    stream = io.StringIO(text.replace("\0", ""))
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    # Splitting also turns no-break spaces into plain ones.
    trimmed = ((reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader)
    return {line: row for line, row in trimmed if any(row) and not re.fullmatch("sep=.?", row[0])}


def _fit(head: str, separator: str) -> int:
    """How many rows the separator splits into the same number of cells."""
    widths = Counter(len(row) for row in _rows(head, separator).values() if len(row) > 1)
    return max(widths.values(), default=0)
