"""``terrasift similar``: rank a study's ground by examples, and say what came of it."""

from pathlib import Path

from terrasift.report.folder import SYNTHETIC
from terrasift.report.gis.similar_layers import write_similar_layers
from terrasift.report.pages.similar import write_similar_page
from terrasift.report.saved_sites import SavedSites
from terrasift.report.text.similar import question, trust
from terrasift.runtime.folder import ResultsFolder
from terrasift.stores.similar import Similar
from terrasift.stores.text_files import write_csv

WRITER = "similar"
TABLE, LAYERS, PAGE = "similar.csv", "similar.gpkg", "similar-report/index.html"
LISTED = 5


def write_search(found: Similar, out: Path, given: list[str]) -> None:
    """Write the table, the layers and the page. No file of the ``given`` examples is replaced."""
    folder = ResultsFolder(out, map(Path, given))
    folder.check_free([TABLE, LAYERS, PAGE])
    with folder.locked(f"{WRITER}.lock"), folder.writing(WRITER) as scratch:
        write_csv(found.table, scratch / TABLE)
        write_similar_layers(found, scratch / LAYERS)
        write_similar_page(found, scratch / PAGE)


def summary_of(found: Similar, out: Path) -> str:
    """The best regions, how far to trust them, and where to look."""
    sites, lines = SavedSites(found.searched), [f"WARNING: {alarm}" for alarm in found.alarms]
    lines += [SYNTHETIC] * (found.source.features.synthetic or found.searched.features.synthetic)
    lines.append(f"{question(found)}, in {sites.summary}:")
    lines += [f"  {n}. {sites.where(rows[0])}" for n, rows in enumerate(found.regions[:LISTED], 1)]
    lines += [trust(found), *(f"Note: {note}" for note in found.notes)]
    return "\n".join([*lines, f"Report: {out / PAGE}"])
