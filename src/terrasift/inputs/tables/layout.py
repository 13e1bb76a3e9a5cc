"""Where a table's header, units and data are, among the rows of a text file or a sheet."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.tables import numbers
from terrasift.inputs.tables.table import Table, check_names

SUMMARY_ROW = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
MOST_TITLES, ROWS_TO_JUDGE = 5, 50
NUMBER = re.compile(r"[-+.\N{MINUS SIGN}]*\d[^a-df-z]*$")
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|(?:(?:deg(?:rees?)?|°|[kcm]?m|(?:kilo)?met(?:re|er)s?|%|pp[mb]|wt|[kjs]|"
    r"east|west|north|[ewn]|counts?|unitless)(?:\^?-?[\d²³])?[ _./]*)+"
)


@dataclass(frozen=True)
class Layout:
    """The data lie below the line ``ends``."""

    path: Path
    header: list[str]
    ends: int
    preamble: str
    units: dict[str, str]
    noun: str

    def table(self, rows: pd.DataFrame) -> Table:
        """Those of ``rows`` that are data. A header may be repeated among them."""
        width = max(len(self.header), len(rows.columns))
        body = rows[rows.index > self.ends].reindex(columns=range(width), fill_value="")
        header = self.header + [""] * (width - len(self.header))
        return self.holding(body[(body.to_numpy() != header).any(axis=1)].astype(str))

    def holding(self, cells: pd.DataFrame) -> Table:
        """A table of these cells, whose columns are numbered by their place."""
        names = {place: name for place, name in enumerate(self.header) if name and place in cells}
        last = max(place for place, name in enumerate(self.header, 1) if name)
        # An unnamed first column holds the row labels that R and pandas write.
        for place in (place for place in reversed(cells.columns) if place and place not in names):
            if (is_stray := is_filled(cells[place])).any():
                fault = (
                    f"more cells than the header's {last}. "
                    "Name every column, and quote cells that hold the separator."
                    if place >= last
                    else f"a value in column {place + 1}, which has no name. "
                    "Name it in the header, or remove it."
                )
                raise InputError(f"{self.path}: {self.noun} {is_stray.idxmax()} has {fault}")
        named = cells[list(names)].rename(columns=names)
        return Table(self.path, named, self.preamble, self.units, self.noun)


def trimmed(cells: pd.DataFrame) -> pd.DataFrame:
    """Text without stray spaces, no-break ones included, and without the rows that are empty."""
    texts = [" ".join(cell.split()) for cell in cells.to_numpy(object).ravel().tolist()]
    values = np.array(texts, dtype=object).reshape(cells.shape)
    return pd.DataFrame(values, cells.index, dtype=object)[(values != "").any(axis=1)]


def is_filled(cells: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    """Which cells hold a number or text."""
    return cells.notna() & (cells != "")


def layout_of(
    path: Path, rows: pd.DataFrame, lines: list[str], separator: str, noun: str
) -> Layout:
    """From trimmed rows, indexed by line, and the first ``lines`` that they were cut from."""
    if len(rows) < 2:
        raise no_rows(path)
    line = _header_line(rows, lines, separator)
    header = rows.loc[line].tolist()
    check_names(path, [name for name in header if name])
    layout = Layout(path, header, line, "\n".join(lines[: line - 1]), {}, noun)
    top = layout.table(rows[rows.index > line].head(ROWS_TO_JUDGE)).cells
    if len(top) > 1 and _are_units(top.iloc[0], top.iloc[1:]):
        units = {str(name): cell.strip("()[] ") for name, cell in top.iloc[0].items()}
        return replace(layout, ends=top.index[0], units=units)
    return layout


def check_end(table: Table) -> Table:
    """The table, unless it is empty or its last row is a total."""
    if table.cells.empty:
        raise no_rows(table.path)
    column, label = next(((c, v) for c, v in table.cells.iloc[-1].items() if v != ""), ("", ""))
    if SUMMARY_ROW.fullmatch(str(label)) and (table.cells[column] == label).sum() == 1:
        raise InputError(
            f"{table.path}: {table.where(-1)} is a summary ('{label}'), not data. Remove it."
        )
    return table


def no_rows(path: Path) -> InputError:
    """The error for an empty table."""
    return InputError(f"{path}: has no rows of data. It needs a header and a row below it.")


def _header_line(rows: pd.DataFrame, lines: list[str], separator: str) -> int:
    """The first row that is about as full as most, and is not a title that holds the separator."""
    filled = pd.Series((rows.to_numpy() != "").sum(axis=1), rows.index)
    usual = Counter(filled).most_common(1)[0][0]
    candidates = filled.index[filled >= max(usual - 1, min(usual, 2))][: MOST_TITLES + 1]
    for line, below in pairwise(candidates):
        is_short = filled[line] < filled[below] and bool(rows.at[line, 0])
        own, other = ("".join(lines[n - 1 : n]) for n in (line, below))
        is_prose = f"{separator} " in own and f"{separator} " not in other
        if any(map(NUMBER.match, rows.loc[below])) or not (is_short or is_prose):
            return int(line)
    return int(candidates[-1])


def _are_units(row: pd.Series, below: pd.DataFrame) -> bool:
    """Words over every column of numbers, which are known units or belong to no named row."""
    if set(row) - {""} == {"-"}:
        return True
    filled = row[~row.str.lower().isin(numbers.MISSING)]
    if sum(bool(NUMBER.match(cell)) and cell != "1" for cell in filled):
        return False
    numeric = [n for n in filled.index if numbers.resemble_numbers(numbers.plain(below[n]))]
    words = [cell for cell in filled[numeric] if cell != "1"]
    known = sum(bool(UNIT.fullmatch(cell)) for cell in words)
    if words and 2 * known >= len(words):
        return known == len(numeric) or known > 1 or len(numeric) == len(filled)
    return len(words) == len(filled) > 1 and not any(cell.startswith("#") for cell in words)
