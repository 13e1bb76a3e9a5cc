"""The tables in a file of any format, and choosing among them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.content import content_of, members_of
from terrasift.inputs.files import LAYER_MARK, file_of, layer_of
from terrasift.inputs.tables import delimited
from terrasift.inputs.tables.layout import check_end, layout_of, no_rows, trimmed
from terrasift.inputs.tables.table import Table, table_of
from terrasift.inputs.text import open_text
from terrasift.inputs.vector_files import ARCHIVED, Layer, layers_of

ARCHIVED_TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat")
OTHER_FORMATS = (*ARCHIVED, ".zip", ".json", ".kmz", ".xlsx", ".ods", ".tif", ".tiff", ".nc")
POINTS_PER_PART, OUTLINES_PER_PART = 250_000, 20_000
GEMS_DIAGRAM = re.compile(
    r"(?i)(?<![a-z])(CMU_?(Lines|Points|Text|MapUnit)|(CS|Cross_?Section)_?[a-z\d]{0,2}_?"
    r"(MapUnit|ContactsAnd|Geologic|Cartographic|Orientation|Geochron|Generic|Overlay|Stations))"
)
# A table, and each row's shape if the file has shapes.
Part = tuple[Table, np.ndarray | None]


@dataclass(frozen=True)
class Source:
    """One of GDAL's layers, or else delimited text, which may be a ``member`` of a zip."""

    path: Path
    title: str
    layer: Layer | None = None
    member: str | None = None

    @property
    def geometry(self) -> str:
        """GDAL's name for the kind of its shapes, or nothing."""
        return self.layer.geometry if self.layer else ""

    @cached_property
    def head(self) -> Table:
        """Its columns, and perhaps some rows."""
        if self.layer is None:
            return delimited.read_head(self.path, self.member)
        if self.layer.is_sheet:
            return _sheet(self.layer)
        return table_of(pd.DataFrame(columns=self.layer.info["fields"]), self.path)

    def count(self, most: int) -> int:
        """About how many rows it has, or some number over ``most``."""
        if self.layer is None:
            return delimited.count_lines(self.path, self.member, most + 1000) - 1000
        return int(self.layer.info["features"])

    def whole(self) -> Part:
        """Every row and column."""
        if self.layer is None:
            return delimited.read_delimited(self.path, self.member), None
        return (self.head, None) if self.layer.is_sheet else self._part(self.layer.read(), 0)

    def parts(self, pick: Callable[[Table], list[str]]) -> Iterator[Part]:
        """Every row, in bounded memory, with at least the columns that ``pick`` names.

        It is shown the first part, which has them all.
        """
        size = POINTS_PER_PART if re.match("Point|$", self.geometry) else OUTLINES_PER_PART
        if self.layer is None:
            yield from ((t, None) for t in delimited.read_in_parts(self.path, self.member, pick))
        # Sheets and GeoJSON are parsed whole at each reading.
        elif (
            self.layer.is_sheet
            or isinstance(self.layer.source, bytes)
            or (count := self.count(0)) <= size
        ):
            pick((part := self.whole())[0])
            yield part
        else:
            columns = None
            for skipped in range(0, count, size):
                window = {"skip_features": skipped, "max_features": size}
                part = self._part(self.layer.read(columns=columns, **window), skipped)
                columns = pick(part[0]) if columns is None else columns
                yield part

    def _part(self, frame: pd.DataFrame, skipped: int) -> Part:
        shapes = frame.pop("geometry").to_numpy() if self.geometry else None
        noun = "feature" if self.geometry else "row"
        table = table_of(pd.DataFrame(frame), self.path, noun, skipped + 1)
        return replace(table, domains=self.layer.domains if self.layer else {}), shapes


def read_table(path: Path, serves: Callable[[Table], object] = bool) -> Table:
    """The file's one table, or the one whose columns ``serves`` accepts."""
    sources = sources_of(path)
    if len(sources) > 1:
        sources = [source for source in sources if serves(source.head)] or sources
    table = one_of(sources).whole()[0]
    if table.cells.empty:
        raise no_rows(table.path)
    return table


def sources_of(path: Path, layer: str | None = None, layer_key: str = "") -> list[Source]:
    """All that hold anything, or the one that ``layer`` or the path itself names."""
    path, layer = file_of(path), layer_of(path) or layer
    content = content_of(path)
    sources = [Source(path, each.title, each) for each in layers_of(path)]
    if content == "text" and not sources:
        return [_text_source(path)]
    if content == "zip" and not sources:
        texts = (n for n in members_of(path) if PurePosixPath(n).suffix.lower() in ARCHIVED_TEXT)
        sources = [Source(path, name, member=name) for name in texts]
    if not sources:
        raise InputError(f"{path}: holds no shapes and no table. If it is a zip, unpack it.")
    if layer is None:
        return list(filter(_holds_rows, _on_the_map(sources))) or sources[:1]
    named = [s for s in sources if s.title == layer]
    if named := named or [s for s in sources if s.title.casefold() == layer.casefold()]:
        return named
    raise InputError(f"{path}: has no layer '{layer}'. {_choice(sources, layer_key)}")


def one_of(sources: list[Source], layer_key: str = "") -> Source:
    """The only one. ``layer_key`` is the setting that would choose, if there is one."""
    if len(sources) > 1:
        kind = "sheets" if sources[0].layer and sources[0].layer.is_sheet else "layers"
        raise InputError(
            f"{sources[0].path}: has several {kind} that could serve. {_choice(sources, layer_key)}"
        )
    return sources[0]


def _text_source(path: Path) -> Source:
    """Text that is named as another format and is no table is likely a server's message."""
    source = Source(path, path.stem)
    if (suffix := path.suffix.lower()) not in OTHER_FORMATS:
        return source
    with suppress(InputError):
        if len(source.head.cells.columns) > 1:
            return source
    with open_text(path) as stream:
        start = " ".join(stream.read(40).split())
    raise InputError(
        f"{path}: is neither a {suffix} file nor a table, but text that starts {start!r}. "
        "Download or export it again."
    )


def _choice(sources: list[Source], layer_key: str) -> str:
    titles = ", ".join(f"'{source.title}'" for source in sources)
    if layer_key:
        return f"Set {layer_key} to one of: {titles}."
    return f"Name one of {titles}, as in '{sources[0].path.name}{LAYER_MARK}{sources[0].title}'."


def _on_the_map(sources: list[Source]) -> list[Source]:
    """GeMS draws cross sections and the correlation of units in layers like those of the map."""
    return [source for source in sources if not GEMS_DIAGRAM.search(source.title)] or sources


def _holds_rows(source: Source) -> bool:
    if source.layer and not source.layer.is_sheet:
        return source.count(0) != 0
    # A sheet or a text file beside the data may hold only remarks.
    if source.layer:
        return source.layer.read(max_features=delimited.HEAD_LINES).notna().sum().gt(1).sum() > 1
    return not re.search("(?i)read.?me|licen[cs]e|metadata", source.title)


def _sheet(layer: Layer) -> Table:
    rows = trimmed(layer.read().fillna("").astype(str))
    top = rows.reindex(range(1, delimited.HEAD_LINES), fill_value="")
    lines = [" ".join(row) for row in top.to_numpy()]
    return check_end(layout_of(layer.path, rows, lines, "\t", "row").table(rows))
