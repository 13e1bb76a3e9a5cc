"""Delimited text as people save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from terrasift.errors import InputError
from terrasift.inputs.tables.layout import NUMBER, Layout, Rows, check_end, layout_of
from terrasift.inputs.tables.table import Table
from terrasift.inputs.text import open_bytes, open_text, read_text

SEPARATORS = ("\t", ";", "|", ",")
MAX_LINES, HEAD_LINES = 2_100_000, 200
FIRST_BLOCK, BLOCK = 2**18, 2**23
USUAL_GAPS = ["", "NA", "NaN", "nan", "NULL", "null"]
END = "end of table"
# A column may be called #, and a cell may be a colour or one of Excel's errors.
COMMENT = re.compile(r"[ \t]*#(?! *[,;|\t])")
# Excel's hint of the separator, and the fence round text that was copied from a page.
NO_ROW = re.compile(r"sep=.?|```\w*")
LATER_COMMENT = re.compile(r"(?m)^#[ #](?! *[,;|\t]).*")

csv.field_size_limit(2**24)  # A cell may hold a whole outline as text.


def read_delimited(path: Path, member: str | None = None) -> Table:
    """All of a table, without empty rows and columns, comments, or a title above the header."""
    text = read_text(path, member)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: has more than {MAX_LINES:,} lines. Give a sample of its rows.")
    return check_end(_beginning(path, text)[0])


def read_head(path: Path, member: str | None = None) -> Table:
    """The first rows of a table of any length."""
    with open_text(path, member) as stream:
        return _beginning(path, _block(stream, FIRST_BLOCK))[0]


def read_in_parts(
    path: Path, member: str | None, pick: Callable[[Table], list[str]]
) -> Iterator[Table]:
    """A table of any length. ``pick`` is shown its first rows, and names the columns to keep."""
    with open_text(path, member) as stream:
        text = _block(stream, FIRST_BLOCK)
        table, layout, separator = _beginning(path, text)
        wanted, line = pick(table), text.count("\n")
        decimal = "," if "," in table.decimal_marks else "."
        typed = {name for name in wanted if not table.holds_numbers(name)}
        while text := _block(stream, BLOCK):
            yield table
            plain = _plain_block(text, line, layout, separator, decimal, wanted, typed)
            table = plain or layout.table(_checked_rows(path, text, separator, line))
            line += text.count("\n")
        yield check_end(table) if len(table.cells) or line <= layout.ends + 1 else table


def count_lines(path: Path, member: str | None, most: int) -> int:
    """How many it has, or some number over ``most``."""
    count = 0
    with open_bytes(path, member) as stream:
        while count <= most and (block := stream.read(BLOCK)):
            count += block.count(b"\n") or block.count(b"\r")
    return count


def _block(stream: IO[str], size: int) -> str:
    """Whole lines, which end outside any quoted cell."""
    lines = [stream.read(size), stream.readline()]
    quotes = sum(part.count('"') for part in lines)
    while quotes % 2 and len(lines) < HEAD_LINES:
        lines.append(stream.readline())
        quotes += lines[-1].count('"')
    return "".join(lines).removeprefix("\ufeff")


def _beginning(path: Path, text: str) -> tuple[Table, Layout, str]:
    """The table in a text that has its header, how it is laid out, and its separator."""
    lines = text.replace("\0", "").split("\n")
    start = next((n for n, each in enumerate(lines) if each.strip() and not COMMENT.match(each)), 0)
    head = "\n".join(lines[start : start + HEAD_LINES])
    separator = max(SEPARATORS, key=lambda candidate: _fit(path, head, candidate))
    if not _fit(path, head, separator) and _fit(path, head, " ") > len(_rows(path, head, " ")) / 2:
        separator = " "
    rows = _checked_rows(path, "\n".join(lines[start:]), separator, start)
    rows = _commented_header(path, lines[:start], separator, next(iter(rows.values()), [])) | rows
    layout = layout_of(path, rows, lines[: start + HEAD_LINES], separator, "line")
    return layout.table(rows), layout, separator


def _commented_header(path: Path, comments: list[str], separator: str, first: list[str]) -> Rows:
    """NumPy and GMT write the header as a comment. A row of units may be the next one."""
    if not any(map(NUMBER.match, first)):
        return {}
    found: Rows = {}
    for line in range(len(comments), max(len(comments) - 2, 0), -1):
        row = _rows(path, comments[line - 1].lstrip("# \t"), separator).get(1, [])
        is_units = any(re.match(r"(?i)[(\[]|deg|°|k?m$", cell) for cell in row)
        if len(row) - (row[-1:] == [""]) == len(first) - (first[-1] == ""):
            found = {line: row} | found
            if not is_units:
                break
    return found


def _plain_block(
    text: str,
    line: int,
    layout: Layout,
    separator: str,
    decimal: str,
    wanted: list[str],
    typed: set[str],
) -> Table | None:
    """The wanted columns, quickly, if every line is a full row and every number is plain."""
    count, width = text.count("\n") + (not text.endswith("\n")), len(layout.header)
    is_aligned, places = separator == " ", {layout.header.index(name): name for name in wanted}
    if "\0" in text or not (is_aligned or text.count(separator) == count * (width - 1)):
        return None
    with suppress(ValueError):
        cells = pd.read_csv(
            io.StringIO(text),
            sep=r"\s+" if is_aligned else separator,
            header=None,
            # Only a reader of every column sees a row that is too long.
            usecols=None if is_aligned or width < 8 else list(places),
            dtype={place: str for place, name in places.items() if name in typed},
            # A class may be called NA.
            keep_default_na=False,
            na_values={place: USUAL_GAPS for place, name in places.items() if name not in typed},
            decimal=decimal,
            skipinitialspace=True,
            low_memory=False,
        )
        if len(cells) != count or not set(places) <= set(cells) <= set(range(width)):
            return None
        cells = cells[list(places)].rename(columns=places)
        if all(is_any_real_numeric_dtype(cells[name]) for name in wanted if name not in typed):
            cells = cells.fillna(dict.fromkeys(typed, ""))
            if (cells.notna() & (cells != "")).any(axis=1).all():
                return layout.holding(cells.set_axis(range(line + 1, line + 1 + count)))
    return None


def _checked_rows(path: Path, text: str, separator: str, above: int) -> Rows:
    """The rows of a text that has so many lines above it in its file."""
    text = LATER_COMMENT.sub(lambda m: m[0] * (_is_row(m[0], text, separator)), text)
    rows = _rows(path, f"{text}\n{END}", separator, above)
    if " ".join(rows.popitem()[1]) != END:
        raise InputError(
            f"{path}: a quotation mark after line {max(rows, default=above)} is never closed. "
            "Close it or remove it."
        )
    if '"' in text and rows:
        width = Counter(map(len, rows.values())).most_common(1)[0][0]
        _check_quotes(path, text, separator, width, above)
    return rows


def _is_row(line: str, text: str, separator: str) -> bool:
    """Whether a line that starts like a comment has as many cells as the text's first."""
    first = text[: text.find("\n")]
    return separator != " " and line.count(separator) == first.count(separator) > 0


def _check_quotes(path: Path, text: str, separator: str, width: int, above: int) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    if width < 2:
        return
    lines = text.replace("\0", "").split("\n")
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for _ in reader:
        spanned = [line for line in lines[start : reader.line_num] if line.strip()]
        if len(spanned) > 1 and 2 * sum(n.count(separator) >= width - 1 for n in spanned) > len(
            spanned
        ):
            raise InputError(
                f"{path}: a quotation mark on line {above + start + 1} joins the rows down to line "
                f"{above + reader.line_num} into one cell. Remove it, or double it."
            )
        start = reader.line_num


def _rows(path: Path, text: str, separator: str, above: int = 0) -> Rows:
    stream = io.StringIO(text.replace("\0", ""))
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    # Splitting also turns no-break spaces into plain ones.
    trimmed = ((above + reader.line_num, [" ".join(c.split()) for c in row]) for row in reader)
    try:
        return {n: row for n, row in trimmed if any(row) and not NO_ROW.fullmatch(row[0])}
    except csv.Error as error:
        raise InputError(
            f"{path}: is not a delimited table near line {above + reader.line_num} ({error}). "
            "Look for a quotation mark that is never closed, or save it as CSV."
        ) from error


def _fit(path: Path, head: str, separator: str) -> int:
    """How many rows the separator splits into the same number of cells."""
    widths = Counter(len(row) for row in _rows(path, head, separator).values() if len(row) > 1)
    return max(widths.values(), default=0)
