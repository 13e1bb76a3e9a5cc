"""Reading and saving mapping.gpkg.

Each row carries a digest of itself as terrasift last saw it. One that no longer matches was made
or changed by hand, in whatever program.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from pyproj import CRS

from terrasift.errors import InputError
from terrasift.inputs.field_names import find_name
from terrasift.mapping.work.layers import LAYERS, texts
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.pages.gis.database import Database, Feature, Layout, changing, reading

FORMAT_VERSION = 1
# How often work is begun again, if a GIS saves meanwhile.
TRIES = 3
BOOKKEEPING = {
    **texts("came_from", "came_from_file", "came_from_place"),
    **dict.fromkeys(["changed_in_round", "drawn_in_round"], "MEDIUMINT"),
    **texts("last_seen"),
}
# By layer, what ``Database.read`` has made of its rows.
Decoded = dict[str, dict[tuple, Feature]]


class ChangedMeanwhileError(InputError):
    """Someone saved a file after it was read, so writing now would lose their edit."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: was saved again while it was in use. Run this once more.")


@dataclass(frozen=True)
class Stored:
    """The file as it was read: its rows by layer, and terrasift's own record."""

    features: dict[str, list[Feature]] = field(default_factory=dict)
    added_fields: dict[str, dict[str, str]] = field(default_factory=dict)
    record: str = "{}"


class MappingFile:
    """A mapper's file, which need not exist yet. Change its ``work``, and then save.

    The live page saves at every stroke, so a row that has not changed is worked out only once.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._decoded: Decoded = {}
        self._rows: dict[tuple[str, int | None], tuple[Feature, Row]] = {}
        self.other_layers: list[str] = []
        self.read_again()

    def read_again(self) -> None:
        """Make its ``work`` what the file has now. Any change that was not saved is dropped."""
        stored = Stored()
        if self.path.exists():
            with reading(self.path) as database:
                stored = _read(database, self._decoded)
                ours = {*(layer.name for layer in LAYERS), "layer_styles"}
                self.other_layers = [name for name in database.layers() if name not in ours]
        self._take(stored)

    def forget_changes(self) -> None:
        """Make its ``work`` what was last read or saved."""
        self._take(self._stored)

    @property
    def is_new(self) -> bool:
        """Whether it has never been saved."""
        return not self._stored.features

    @property
    def last_round(self) -> int:
        """The last round in which anything changed, be it saved yet or not."""
        record = json.loads(self._stored.record)
        is_same = record.get("content") == self.work.content_digest
        rounds = {row.round for layer in LAYERS for row in self.work[layer]}
        is_same &= self.work.round not in rounds
        return self.work.round - is_same

    @contextmanager
    def saving(self, crs: CRS, description: str = "") -> Iterator[Database]:
        """Write what has changed, and what the block writes, as one. A new round begins."""
        work, last_round = self.work, self.last_round
        record = {
            "round": last_round,
            "content": work.content_digest,
            "memory": work.memory,
            "given": sorted(work.given),
        }
        is_made = not self.path.exists()
        with changing(self.path) as database:
            if (Stored() if is_made else _read(database, self._decoded)) != self._stored:
                raise ChangedMeanwhileError(self.path)
            for layer in LAYERS:
                fields = {**layer.fields, **work.added_fields.get(layer.name, {}), **BOOKKEEPING}
                database.declare(replace(layer, fields=fields), crs, description)
                self._write(database, layer)
            database.remember("format_version", FORMAT_VERSION)
            database.remember("work", json.dumps(record, sort_keys=True))
            yield database
            stored = _read(database, self._decoded)
        self._take(stored)

    def _take(self, stored: Stored) -> None:
        record = json.loads(stored.record)
        this_round = record.get("round", 0) + 1
        earlier, self._rows = self._rows, {}
        rows: dict[str, list[Row]] = {layer.name: [] for layer in LAYERS}
        for name, features in stored.features.items():
            for feature in features:
                was, row = earlier.get((name, feature.fid), (None, None))
                if row is None or was is not feature or row.round >= this_round:
                    row = _row_of(feature, this_round)
                rows[name].append(row)
                # A row of this round was changed by hand, and is not yet on record as such.
                if row.round < this_round:
                    self._rows[name, feature.fid] = feature, row
        self._stored = stored
        self.work = Work(
            rows=rows,
            added_fields={name: dict(fields) for name, fields in stored.added_fields.items()},
            round=this_round,
            memory=record.get("memory", {}),
            given=set(record.get("given", [])),
        )

    def _write(self, database: Database, layer: Layout) -> None:
        stored = {feature.fid: feature for feature in self._stored.features.get(layer.name, [])}
        rows = self.work[layer]
        gone = stored.keys() - {row.fid for row in rows}
        database.delete(layer.name, [fid for fid in gone if fid is not None])
        touched = (row for row in rows if not self._is_as_read(layer, row))
        features = map(_feature_of, touched)
        database.write(layer.name, [each for each in features if each != stored.get(each.fid)])

    def _is_as_read(self, layer: Layout, row: Row) -> bool:
        known = self._rows.get((layer.name, row.fid))
        return known is not None and known[1] is row


def _read(database: Database, decoded: Decoded) -> Stored:
    version, record = database.recall("format_version"), database.recall("work")
    if version is None or record is None:
        raise InputError(
            f"{database.path}: is not a file that terrasift made. Give it another name, and name "
            "it in --labels."
        )
    if version > FORMAT_VERSION:
        raise InputError(f"{database.path}: was written by a newer terrasift. Upgrade to use it.")
    features, added_fields = {}, {}
    for layer in LAYERS:
        ours = [*layer.fields, *BOOKKEEPING]
        found = (database.layout(layer.name) or layer).fields
        # A layer that was saved anew may have its fields in other letters.
        spelt = {name: name if name in ours else find_name(ours, name) or name for name in found}
        added_fields[layer.name] = {n: kind for n, kind in found.items() if spelt[n] not in ours}
        features[layer.name] = database.read(layer.name, decoded.setdefault(layer.name, {}))
        if list(spelt) != list(spelt.values()):
            features[layer.name] = [
                replace(each, fields={spelt[name]: value for name, value in each.fields.items()})
                for each in features[layer.name]
            ]
    return Stored(features=features, added_fields=added_fields, record=record)


def _row_of(feature: Feature, this_round: int) -> Row:
    kept = feature.fields
    row = Row(
        fields={name: value for name, value in kept.items() if name not in BOOKKEEPING},
        shape=feature.shape,
        round=this_round,
        drawn_round=this_round,
        fid=feature.fid,
    )
    claim, _, content = str(kept.get("last_seen", "")).partition("-")
    rounds = kept.get("changed_in_round"), kept.get("drawn_in_round")
    is_legible = all(isinstance(each, int | float) for each in rounds)
    if not is_legible or kept.get("came_from") not in set(Origin) or claim != row.claim_digest:
        return row
    row = replace(row, drawn_round=min(int(kept["drawn_in_round"]), this_round))
    if content != row.content_digest:
        return row
    return replace(
        row,
        origin=Origin(kept["came_from"]),
        file=kept.get("came_from_file", ""),
        place=kept.get("came_from_place", ""),
        round=min(int(kept["changed_in_round"]), this_round),
    )


def _feature_of(row: Row) -> Feature:
    kept = {
        "came_from": str(row.origin),
        "came_from_file": row.file,
        "came_from_place": row.place,
        "changed_in_round": row.round,
        "drawn_in_round": row.drawn_round,
        "last_seen": f"{row.claim_digest}-{row.content_digest}",
    }
    fields = {**row.fields, **{name: value for name, value in kept.items() if value != ""}}
    return Feature(fields=fields, shape=row.shape, fid=row.fid)
