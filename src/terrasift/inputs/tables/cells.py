"""Delimited text as cells. pandas parses it, and what is here gives each row its line."""

import io
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype
from pandas.errors import ParserError

from terrasift.errors import InputError
from terrasift.inputs.tables.layout import is_filled, trimmed

SEPARATORS, SPACES = ("\t", ";", "|", ","), " "
USUAL_GAPS = ["", "NA", "NaN", "nan", "NULL", "null"]
# A column may be called #, and a cell may be a colour or one of Excel's errors.
LATER_COMMENT = re.compile(r"#[ #](?! *[,;|\t])")
# Excel's hint of the separator, and the fence round text that was copied from a page.
NO_ROW = re.compile(r"\s*(\"?sep=[,;|\t]*\"?|```\w*)?\s*")


def separator_of(head: str) -> str:
    """The one that cuts the most lines into the same number of cells."""

    def fit(separator: str) -> int:
        counts = Counter(width for width in widths(head, separator) if width > 1)
        return max(counts.values(), default=0)

    best = max(SEPARATORS, key=fit)
    is_aligned = not fit(best) and fit(SPACES) > len(widths(head, SPACES)) / 2
    return SPACES if is_aligned else best


def widths(text: str, separator: str) -> list[int]:
    """How many cells each row has."""
    if '"' in text:
        text = re.sub(rf'(?m)(^|[{separator}]) *(?:"[^"]*")+', r"\1quoted", text)
    lines = [line for line in text.split("\n") if not NO_ROW.fullmatch(line)]
    return [len(line.split(None if separator == SPACES else separator)) for line in lines]


def text_cells(path: Path, text: str, separator: str, above: int = 0) -> pd.DataFrame:
    """The rows that hold anything, by line, of a text that has so many lines above it."""
    kept = _lines_of_rows(text, separator, above)
    text, lines = "\n".join(kept.values()), np.array(list(kept), dtype=int)
    width = max(widths(text, separator), default=1)
    # Every row gets the width of the first. It is long, as pandas 2 pads short rows in a buffer
    # that it sizes by the text.
    ruler = separator.join(["x" * (1 + min(len(lines), 2**18 // width))] * width)
    try:
        cells = _parse(f"{ruler}\n{text}", separator, dtype=object, na_filter=False).iloc[1:]
    except ParserError as error:
        if unclosed := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(
                f"{path}: a quotation mark after line {lines[int(unclosed[1]) - 1] - 1} is never "
                "closed. Close it or remove it."
            ) from error
        raise InputError(f"{path}: is no table ({str(error).strip()}). Save it as CSV.") from error
    if len(cells) < len(lines):
        spans = 1 + cells.map(lambda cell: cell.count("\n")).sum(axis=1).to_numpy()
        _check_quotes(path, kept, spans, separator)
        lines = lines[spans.cumsum() - 1]
    return trimmed(cells.set_axis(lines))


def plain_cells(
    text: str, separator: str, above: int, is_numeric: dict[int, bool], width: int, decimal: str
) -> pd.DataFrame | None:
    """Some columns, by place, quickly, if every line is a row and every number is plain."""
    count = text.count("\n") + (not text.endswith("\n"))
    numeric = [place for place in is_numeric if is_numeric[place]]
    # Only a reader of every column sees a row that is too long.
    may_skip = width > 7 and separator != SPACES and text.count(separator) == count * (width - 1)
    try:
        cells = _parse(
            text,
            separator,
            usecols=list(is_numeric) if may_skip else None,
            dtype={place: str for place in is_numeric if place not in numeric},
            # A class may be called NA.
            keep_default_na=False,
            na_values=dict.fromkeys(numeric, USUAL_GAPS),
            decimal=decimal,
        )
    except ValueError:
        return None
    if len(cells) != count or not set(is_numeric) <= set(cells):
        return None
    are_numbers = all(is_any_real_numeric_dtype(cells[place]) for place in numeric)
    if not (are_numbers and is_filled(cells[list(is_numeric)]).any(axis=1).all()):
        return None
    return cells.set_axis(range(above + 1, above + 1 + count))


def _parse(text: str, separator: str, **options: Any) -> pd.DataFrame:
    return pd.read_csv(
        io.StringIO(text),
        sep=r"\s+" if separator == SPACES else separator,
        header=None,
        skipinitialspace=True,
        low_memory=False,
        **options,
    )


def _lines_of_rows(text: str, separator: str, above: int) -> dict[int, str]:
    """A line that starts like a comment is a row if it has as many cells as the first."""
    lines = text.split("\n")
    usual = 0 if separator == SPACES else lines[0].count(separator)
    return {
        number: line
        for number, line in enumerate(lines, above + 1)
        if not NO_ROW.fullmatch(line)
        and (not LATER_COMMENT.match(line) or line.count(separator) == usual > 0)
    }


def _check_quotes(path: Path, kept: dict[int, str], spans: np.ndarray, separator: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    numbers, lines = list(kept), list(kept.values())
    usual = Counter(widths("\n".join(lines), separator)).most_common(1)[0][0]
    for end, span in zip(spans.cumsum()[spans > 1], spans[spans > 1], strict=True):
        full = sum(line.count(separator) >= usual - 1 for line in lines[end - span : end])
        if usual > 1 and full > span / 2:
            raise InputError(
                f"{path}: a quotation mark on line {numbers[end - span]} joins the rows down to "
                f"line {numbers[end - 1]} into one cell. Remove it, or double it."
            )
