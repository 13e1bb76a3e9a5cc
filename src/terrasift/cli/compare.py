"""``terrasift compare``: set two studies side by side, and say what holds."""

from pathlib import Path

from terrasift.errors import InputError
from terrasift.pages.folder import SYNTHETIC
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.record import RUN
from terrasift.runtime.text_files import write_csv
from terrasift.search.compare.compare_studies import compare_studies
from terrasift.search.compare.page import write_comparison_page
from terrasift.search.compare.words import findings, transferring
from terrasift.study.saved_study import SavedStudy

WRITER, PAGE = "compare", "comparison-report/index.html"


def compare_folders(first: Path, second: Path | None, out: Path) -> None:
    """Write the tables and the page, and print the summary. One study meets its run before."""
    studies = [SavedStudy(first), SavedStudy(second or first)]
    if second is None:
        if not (before := ResultsFolder(first).previous).holds(RUN):
            raise InputError(
                f"{first}: keeps no earlier run. Run it with other settings or inputs, or give a "
                "second study to compare it with."
            )
        studies[0] = SavedStudy(before.path)
    found, folder = compare_studies(*studies), ResultsFolder(out)
    folder.check_free([*found.tables, PAGE])
    with folder.locked(f"{WRITER}.lock"), folder.writing(WRITER) as scratch:
        for name, table in found.tables.items():
            write_csv(table, scratch / name)
        write_comparison_page(found, scratch / PAGE, [scratch / name for name in found.tables])
    if found.first.features.synthetic or found.second.features.synthetic:
        print(SYNTHETIC)
    print(*findings(found), sep="\n")
    print(f"In {found.second.name}, against {found.first.name}:")
    for title, text in found.changes.items():
        print(f"  {title}: {text}")
    if use := transferring(found):
        print(f"For a model that transfers between them, fit it with\n  features.use: {use}")
    else:
        print("Too few features agree for any features.use to transfer between them.")
    print(f"Report: {out / PAGE}")
