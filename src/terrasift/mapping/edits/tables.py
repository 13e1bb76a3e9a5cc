"""Edits to a draft's units, sources, terms and questions."""

from pathlib import Path

from terrasift.errors import InputError
from terrasift.inputs.maps.drafted import NO_UNITS
from terrasift.inputs.maps.legend import read_legend
from terrasift.inputs.maps.unit import unit_symbol
from terrasift.mapping.edits.changes import Edits, changes_in
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.work import layers
from terrasift.mapping.work.answers import LIKELIEST
from terrasift.mapping.work.entries import key_of
from terrasift.mapping.work.layers import KEYS, MERGED_INTO, UNIT
from terrasift.mapping.work.listed_units import COLOUR, unit_fields
from terrasift.mapping.work.rows import Row
from terrasift.pages.gis.database import Feature, Layout

# Each table of a draft, the mapper's table that it shows, and the field that is its key.
TABLES = (
    (gems.UNITS, layers.UNITS, gems.MAP_UNIT),
    (gems.SOURCES, layers.SOURCES, "DataSources_ID"),
    (gems.GLOSSARY, layers.GLOSSARY, "Term"),
)


def table_edits(
    shown: Layout, table: Layout, key: str, before: list[Feature], now: list[Feature], edits: Edits
) -> None:
    """A unit that is given another symbol is renamed, on the map too."""
    changes, gone = changes_in(shown, before, now, key)

    def key_in(feature: Feature) -> str:
        fields = {
            KEYS[table.name]: feature.fields.get(key, ""),
            "Name": feature.fields.get("Name", ""),
        }
        return key_of(table, Row(fields))

    present = set(map(key_in, now))
    for change in changes:
        name = key_in(change.now)
        was = key_in(change.was) if change.was else ""
        # A pasted copy of a row has the id of the row that it was copied from.
        is_new = not was or (was != name and was in present)
        said = dict(change.now.fields) if is_new or was != name else change.fields
        ours = key, gems.id_field(shown), gems.SUGGESTED_AGE
        said = {n: value for n, value in said.items() if n not in ours}
        unit = unit_symbol(str(change.now.fields.get(key, "")))
        if not name:
            edits.lost[f"a row of {shown.name} with no {key}"] += 1
        elif table is layers.UNITS and was != name and not is_new and unit and was == was.strip():
            said = {n: value for n, value in change.fields.items() if n in said}
            edits.rows.append((table, Row(said | {UNIT: was, MERGED_INTO: unit}), "units"))
        elif said:
            about = {KEYS[table.name]: unit} if unit else {"Name": name.strip()}
            edits.rows.append((table, Row(said | about), f"rows of {shown.name}"))
            if was and was not in present:
                edits.withdrawn.append((table, was))
        else:
            edits.sayable(shown, change)
    edits.withdrawn += [(table, key_in(each)) for each in gone if key_in(each) not in present]


def renamed_units(edits: Edits) -> dict[str, str]:
    """The new symbol for each old one."""
    return {row.unit: row.text(MERGED_INTO) for _, row, _ in edits.rows if row.text(MERGED_INTO)}


def question_edits(before: list[Feature], now: list[Feature], edits: Edits) -> None:
    """A unit that is typed over the model's guess is an answer too."""
    for change in changes_in(gems.ASKED, before, now)[0]:
        said = edits.sayable(gems.ASKED, change)
        guesses = [
            each.fields.get(LIKELIEST) for each in before if _rank(each) == _rank(change.now)
        ]
        typed = said.pop(LIKELIEST, "")
        if typed not in ("", *guesses, *NO_UNITS) and not said.get(UNIT):
            said[UNIT] = typed
        said = {name: value for name, value in said.items() if value != ""}
        if said and change.now.shape is not None:
            edits.rows.append((layers.POINTS, Row(said, change.now.shape), "answers"))


def legend_edits(path: Path, before: list[Feature], edits: Edits) -> None:
    """The names and colours that were changed in draft_units.csv."""
    written = {each.fields.get(gems.MAP_UNIT): each.fields for each in before}
    try:
        units = read_legend(path, "unit").units
    except InputError:
        return
    for unit in units:
        stated, was = unit_fields(unit), written.get(unit.symbol, {})
        said = {n: stated[n] for n in ("Name", COLOUR) if n in stated and stated[n] != was.get(n)}
        if said and was:
            row = Row(said | {UNIT: unit.symbol})
            edits.rows.append((layers.UNITS, row, f"rows of {path.name}"))


def _rank(question: Feature) -> object:
    return question.fields.get("rank")
