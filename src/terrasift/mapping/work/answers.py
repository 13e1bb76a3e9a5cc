"""label_next.csv: the questions, below the answers that the mapper has given to earlier ones.

The file is read before it is replaced, and its answers become points of the mapper's work. What
it said when it was written is remembered, so that a unit typed over the model's guess is found.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from terrasift.errors import InputError
from terrasift.ground.outlines.longitudes import from_west
from terrasift.inputs.maps.drafted import NO_UNITS
from terrasift.inputs.tables.positions import position_columns, read_positions
from terrasift.inputs.tables.reading import read_table
from terrasift.mapping.work.layers import POINTS, UNIT, texts
from terrasift.mapping.work.rows import Origin, Row, Work
from terrasift.runtime.digests import digest
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.writing import whole_file

QUESTIONS, LIKELIEST = "label_next.csv", "likeliest"
ASKED = ["rank", "lon", "lat", LIKELIEST, "probability"]
# A spreadsheet saves no more decimals than this.
DECIMALS = 7
# The rows of the file as it was written, without what the mapper fills in.
Listing = list[dict[str, Any]]
Place = tuple[float, float]


@dataclass(frozen=True)
class Line:
    """A row of the file. ``said`` has its unit, and any columns that the mapper added."""

    place: Place
    is_ranked: bool
    likeliest: str
    said: dict[str, str]


def has_no_rows(path: Path) -> bool:
    """Whether it is a file of questions with none in it."""
    header = ",".join([*ASKED, UNIT]).encode()
    return path.is_file() and path.stat().st_size < 99 and path.read_bytes().strip() == header


def read_lines(path: Path) -> list[Line]:
    """However a spreadsheet saved it, with longitudes east."""
    if not path.exists() or has_no_rows(path):
        return []
    try:
        table = read_table(path)
        unit = table.require(UNIT, "the answers")
        lon, lat = read_positions(table)
    except InputError as error:
        raise InputError(
            f"{error} It may hold your answers, so it was not replaced: mend it, or move it."
        ) from error
    rank, likeliest = table.find("rank"), table.find(LIKELIEST)
    ours = {unit, *position_columns(table), *map(table.find, ASKED)}
    said = {name: table.text(name).str.strip().tolist() for name in table.cells if name not in ours}
    said[UNIT] = table.labels(unit).tolist()
    blank = [""] * len(lon)
    ranks = table.labels(rank) if rank else blank
    guesses = table.labels(likeliest) if likeliest else blank
    return [
        Line(
            place=_place(lon[row], lat[row]),
            is_ranked=ranks[row] != "",
            likeliest=guesses[row],
            said={name: cells[row] for name, cells in said.items() if cells[row]},
        )
        for row in range(len(lon))
    ]


def take_answers(
    work: Work, lines: list[Line], listings: list[Listing], west: float
) -> tuple[int, int]:
    """Returns how many answers were given or changed, and how many were taken back.

    ``listings`` are what the file may have said, the newest first. A spreadsheet that stayed open
    saves an older one, from which a missing row proves nothing.
    """
    ranked = {line.place for line in lines if line.is_ranked}
    listing = next((each for each in listings if ranked <= _places(each, ranked=True)), [])
    is_current = bool(listing) and bool(ranked or not _places(listing, ranked=True))
    guesses: dict[Place, set[str]] = {}
    for entry in listing or [entry for each in listings for entry in each]:
        guesses.setdefault(_place(entry["lon"], entry["lat"]), set()).add(entry[LIKELIEST])
    answered: dict[Place, Line] = {}
    for line in lines:
        guessed = guesses.get(line.place, {line.likeliest})
        is_typed_over = line.likeliest not in ("", *NO_UNITS, *guessed)
        said = ({UNIT: line.likeliest} if is_typed_over else {}) | line.said
        if said:
            # A place with only a comment is asked about again, and so has two rows.
            said = answered.get(line.place, line).said | said
            answered[line.place] = replace(line, said=said)
    withdrawn = {line.place for line in lines}
    if is_current and lines:
        withdrawn |= _places(listing, ranked=False)
    withdrawn -= answered.keys()
    gone = work.remove(POINTS, lambda row: _answers(row) in withdrawn)
    earlier = {_answers(row): row for row in work[POINTS]}
    taken = 0
    for place, line in answered.items():
        point = shapely.Point(from_west(np.array(place[0]), west), place[1])
        row = Row(line.said, point, Origin.ANSWER, QUESTIONS)
        key = digest([Origin.ANSWER, row.content_digest])
        old = earlier.get(place)
        if old and old.content_digest == row.content_digest:
            continue
        if old or (line.is_ranked and listings and listing is listings[0]):
            work.given.discard(key)
        if old:
            work[POINTS].remove(old)
        work.note_fields(POINTS, texts(*line.said))
        taken += work.add_once(POINTS, row, key)
    for row in gone:
        work.given.discard(digest([Origin.ANSWER, row.content_digest]))
    return taken, len(gone)


def questions_table(work: Work, questions: pd.DataFrame, listings: list[Listing]) -> pd.DataFrame:
    """An answered row has no rank, so that the ranks are those on the page."""
    asked = {_place(e["lon"], e["lat"]): e for each in reversed(listings) for e in each}
    answers = []
    for row in work[POINTS]:
        if place := _answers(row):
            was = {"lon": place[0], "lat": place[1], LIKELIEST: "", "probability": ""}
            answers.append(asked.get(place, was) | {"rank": "", **row.fields})
    rows = answers + questions[ASKED].to_dict("records")
    columns = dict.fromkeys([*ASKED, UNIT, *(name for row in answers for name in row)])
    return pd.DataFrame(
        [[row.get(name, "") for name in columns] for row in rows], columns=[*columns]
    )


def listing_of(table: pd.DataFrame) -> Listing:
    """What to remember of the file."""
    return table[ASKED].to_dict("records")


def write_questions(table: pd.DataFrame, path: Path) -> None:
    """In one step, and through any link that the mapper has put in its place."""
    with whole_file(path.resolve()) as partial:
        write_csv(table, partial)


def _place(lon: float, lat: float) -> Place:
    return round(float(lon) % 360, DECIMALS) % 360, round(float(lat), DECIMALS)


def _places(listing: Listing, ranked: bool) -> set[Place]:
    return {_place(e["lon"], e["lat"]) for e in listing if (e["rank"] != "") == ranked}


def _answers(row: Row) -> Place | None:
    """The place that a point is the answer for, if it is one."""
    if row.origin != Origin.ANSWER or row.shape is None:
        return None
    return _place(*shapely.get_coordinates(row.shape)[0])
