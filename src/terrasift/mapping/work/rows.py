"""A mapper's work in memory: rows that each say one thing, and which of them counts."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import shapely

from terrasift.inputs.files import file_of
from terrasift.inputs.maps.unit import unit_symbol
from terrasift.mapping.work.layers import LAYERS, UNIT
from terrasift.pages.gis.database import Layout
from terrasift.runtime.digests import digest

FILE = "mapping.gpkg"


class Origin(StrEnum):
    """How a row came to be. The first three are hand work, which no file ever replaces."""

    HAND = "hand"
    DRAFT = "draft"
    ANSWER = "answer"
    LABELS = "labels"
    CONTACTS = "contacts"
    LEGEND = "legend"
    BOUNDARY = "boundary"
    # A row that lists a unit, so that it can be chosen and keeps its colour.
    TERRASIFT = "terrasift"


HAND_WORK = (Origin.HAND, Origin.DRAFT, Origin.ANSWER)


@dataclass(frozen=True)
class Row:
    """``fields`` leaves out what it says nothing of. Empty text clears what an earlier row said.

    ``place`` is where it is in its ``file``. ``round`` is when it appeared or last changed, and
    ``drawn_round`` when its shape or its unit did, so that a new note overrules no label.
    """

    fields: Mapping[str, Any]
    shape: shapely.Geometry | None = None
    origin: Origin = Origin.HAND
    file: str = ""
    place: str = ""
    round: int = 0
    drawn_round: int = 0
    fid: int | None = None

    def text(self, name: str) -> str:
        """A field as a name: trimmed, and empty if it is null."""
        return unit_symbol(str(self.fields.get(name, "")))

    @cached_property
    def unit(self) -> str:
        """The symbol in its ``Unit``."""
        return self.text(UNIT)

    @property
    def file_name(self) -> str:
        """That of its file, without the folders."""
        return file_of(Path(self.file)).name

    @property
    def is_hand_work(self) -> bool:
        """Whether it came from no file of the mapper's."""
        return self.origin in HAND_WORK

    @property
    def precedence(self) -> tuple[int, bool]:
        """The later round wins, and within a round the mapper's own file beats the draft."""
        return self.round, self.origin != Origin.DRAFT

    @cached_property
    def claim_digest(self) -> str:
        """Of its shape and its unit."""
        return digest([shape_digest(self.shape), self.unit])

    @cached_property
    def content_digest(self) -> str:
        """Of all that it says, however a GIS has since stored it."""
        said = {name.casefold(): as_compared(value) for name, value in self.fields.items()}
        return digest([self.claim_digest, said])


@dataclass
class Work:
    """``rows`` and ``added_fields``, which the mapper made, are by the name of the layer.

    ``round`` is the one in hand. ``memory`` holds the remembered options and files. ``given`` has a
    digest of each row that a file or a draft has brought, so that none is brought a second time
    after the mapper has changed or deleted it.
    """

    rows: dict[str, list[Row]] = field(default_factory=lambda: {each.name: [] for each in LAYERS})
    added_fields: dict[str, dict[str, str]] = field(default_factory=dict)
    round: int = 1
    memory: dict[str, Any] = field(default_factory=dict)
    given: set[str] = field(default_factory=set)

    def __getitem__(self, layer: Layout) -> list[Row]:
        return self.rows[layer.name]

    def add(self, layer: Layout, row: Row) -> Row:
        """As a row of this round."""
        added = replace(row, round=self.round, drawn_round=self.round)
        self[layer].append(added)
        return added

    def add_once(self, layer: Layout, row: Row, key: str) -> bool:
        """Unless a row was brought under this ``key`` before. Returns whether it was added."""
        is_new = key not in self.given
        if is_new:
            self.given.add(key)
            self.add(layer, row)
        return is_new

    def remove(self, layer: Layout, goes: Callable[[Row], bool]) -> list[Row]:
        """Returns those that went."""
        gone: list[Row] = []
        kept: list[Row] = []
        for row in self[layer]:
            (gone if goes(row) else kept).append(row)
        self.rows[layer.name] = kept
        return gone

    def note_fields(self, layer: Layout, types: Mapping[str, str]) -> None:
        """Make room for fields that the mapper added somewhere else, by their SQL types."""
        added = self.added_fields.setdefault(layer.name, {})
        known = {name.casefold() for name in (*layer.fields, *added)}
        added |= {name: kind for name, kind in types.items() if name.casefold() not in known}

    @property
    def content_digest(self) -> str:
        """It changes with any row."""
        return digest([sorted(row.content_digest for row in self[layer]) for layer in LAYERS])


def shape_digest(shape: shapely.Geometry | None) -> str:
    """The same for a single shape and for a collection of one."""
    is_single = isinstance(shape, shapely.Point | shapely.LineString | shapely.Polygon)
    parts = shapely.to_wkb([shape] if is_single else shapely.get_parts(shape), byte_order=1)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def as_compared(value: Any) -> str:
    """A GIS may store a whole number as a float, and a float in single precision."""
    if isinstance(value, int | float):
        return str(int(value)) if float(value).is_integer() else f"{value:.6g}"
    return value.hex() if isinstance(value, bytes) else str(value)
