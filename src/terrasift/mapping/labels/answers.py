"""label_next.csv: the questions, below the answers that the mapper has given to earlier ones.

Once it holds an answer it is the mapper's, so it is on no record of results, and nothing deletes
it. It is only ever replaced, in one step, by a file that holds the same answers.
"""

from pathlib import Path

import pandas as pd

from terrasift.errors import InputError
from terrasift.inputs.tables.reading import read_table
from terrasift.runtime.text_files import write_csv
from terrasift.runtime.writing import whole_file

ANSWER, LIKELIEST = "Unit", "likeliest"
ASKED = ["rank", "lon", "lat", LIKELIEST, "probability"]
# What a mapper answers who cannot tell. The place is not asked about again.
DONT_KNOW = "?"


def has_no_rows(path: Path) -> bool:
    """Whether it is a file of questions with none in it."""
    header = ",".join([*ASKED, ANSWER]).encode()
    return path.is_file() and path.stat().st_size < 99 and path.read_bytes().strip() == header


def read_answers(path: Path) -> pd.DataFrame:
    """The rows in which the mapper wrote anything, with any columns that they added."""
    if not path.exists() or has_no_rows(path):
        return pd.DataFrame(columns=[*ASKED, ANSWER])
    try:
        table = read_table(path)
        ours = {table.require(name, "the answers"): name for name in ("lon", "lat", ANSWER)}
        ours |= {found: name for name in ASKED if (found := table.find(name))}
        theirs = [column for column in table.cells if ours.get(column, ANSWER) == ANSWER]
        table = table.only((table.cells[theirs] != "").any(axis=1))
        numbers = [column for column, name in ours.items() if name in ("lon", "lat", "probability")]
        cells = {c: table.numbers(c) if c in numbers else table.labels(c) for c in table.cells}
    except InputError as error:
        raise InputError(
            f"{error} It may hold your answers, so it was not replaced: mend it, or move it."
        ) from error
    return pd.DataFrame(cells).rename(columns=ours)


def write_questions(questions: pd.DataFrame, path: Path) -> None:
    """An answered row loses its rank, so that the ranks are those on the page."""
    asked, answers = questions[ASKED].assign(**{ANSWER: ""}), read_answers(path).assign(rank="")
    table = pd.concat([part for part in (answers, asked) if len(part)] or [asked])
    order = [*asked, *(column for column in answers if column not in asked)]
    with whole_file(path.resolve()) as partial:
        write_csv(table.reindex(columns=order) if len(table) else asked, partial)
