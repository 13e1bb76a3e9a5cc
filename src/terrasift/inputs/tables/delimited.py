"""The table in a file of delimited text, whole or a part at a time."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from terrasift.errors import InputError
from terrasift.inputs.tables.cells import plain_cells, separator_of, text_cells, widths
from terrasift.inputs.tables.layout import NUMBER, Layout, check_end, layout_of
from terrasift.inputs.tables.table import Table
from terrasift.inputs.text import open_bytes, open_text, read_text

MAX_LINES, HEAD_LINES = 2_100_000, 200
FIRST_BLOCK, BLOCK = 2**18, 2**23
# A column may be called #.
COMMENT = re.compile(r"\s*(#(?! *[,;|\t])|$)")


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
        is_numeric = {layout.header.index(name): table.holds_numbers(name) for name in pick(table)}
        decimal = "," if "," in table.decimal_marks else "."
        line = text.count("\n")
        while text := _block(stream, BLOCK):
            yield table
            cells = plain_cells(text, separator, line, is_numeric, len(layout.header), decimal)
            if cells is None:
                table = layout.table(text_cells(path, text, separator, line))
            else:
                table = layout.holding(cells)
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
    return "".join(lines).removeprefix("\ufeff").replace("\0", "")


def _beginning(path: Path, text: str) -> tuple[Table, Layout, str]:
    """The table in a text that has its header, how it is laid out, and its separator."""
    lines = text.replace("\0", "").split("\n")
    start = next((n for n, line in enumerate(lines) if not COMMENT.match(line)), 0)
    separator = separator_of("\n".join(lines[start : start + HEAD_LINES]))
    header = _commented_header(lines[:start], lines[start], separator)
    rows = text_cells(path, "\n".join(header + lines[start:]), separator, start - len(header))
    layout = layout_of(path, rows, lines[: start + HEAD_LINES], separator, "line")
    return layout.table(rows), layout, separator


def _commented_header(comments: list[str], first: str, separator: str) -> list[str]:
    """NumPy and GMT write the header as the last comment, or as that above a row of units."""
    if not any(NUMBER.match(cell.strip(' "')) for cell in first.split(separator)):
        return []
    found: list[str] = []
    width = widths(first.rstrip().removesuffix(separator), separator)
    for comment in reversed(comments[-2:]):
        line = comment.lstrip("# \t")
        fits = widths(line.rstrip().removesuffix(separator), separator) == width
        found.insert(0, line if fits else "")
        is_units = re.search(rf"(?i)(^|[{separator}]) *([(\[]|deg|°|k?m *($|[{separator}]))", line)
        if fits and not is_units:
            break
    return found
