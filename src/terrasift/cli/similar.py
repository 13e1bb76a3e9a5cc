"""``terrasift similar``: rank a study's ground by examples, and say what came of it."""

from pathlib import Path

from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.saved_sites import SavedSites
from terrasift.pages.text.formats import area, position
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.text_files import write_csv
from terrasift.search.similar.layers import write_similar_layers
from terrasift.search.similar.page import write_similar_page
from terrasift.search.similar.record import LAYERS, Similar
from terrasift.search.similar.words import cut_off, inventory, question, taken, trust

WRITER = "similar"
TABLE, REGIONS, PAGE = "similar.csv", "similar_regions.csv", "similar-report/index.html"
LISTED = 5


def write_search(found: Similar, out: Path, given: list[str]) -> None:
    """Write the tables, the layers and the page. No file of the ``given`` examples is replaced."""
    folder = ResultsFolder(out, map(Path, given))
    folder.check_free([TABLE, REGIONS, LAYERS, PAGE])
    with folder.locked(f"{WRITER}.lock"), folder.writing(WRITER) as scratch:
        write_csv(found.table, scratch / TABLE)
        write_csv(found.regions, scratch / REGIONS)
        write_similar_layers(found, scratch / LAYERS)
        write_similar_page(found, scratch / PAGE, [scratch / REGIONS, scratch / LAYERS])


def summary_of(found: Similar, out: Path) -> str:
    """The best regions, how far to trust them, and where to look."""
    sites, lines = SavedSites(found.searched), [f"WARNING: {alarm}" for alarm in found.alarms]
    lines += [SYNTHETIC] * (found.source.features.synthetic or found.searched.features.synthetic)
    lines.append(f"{question(found)}, in {sites.summary}:")
    for each in found.regions.head(LISTED).itertuples():
        where = filter(None, [position(each.lon, each.lat, sites.ground.size_deg), each.place])
        beside = " (with an example)" * bool(each.example_km2)
        size = f": {area(each.area_km2)}" * (not found.searched.features.dem.listed)
        lines.append(f"  {each.region}. {', '.join(where)}{size}{beside}")
    lines += [f"{inventory(found)} {cut_off(found)}", trust(found)]
    lines += ["To list the most alike ground all the same, give --share 2."] * found.regions.empty
    lines += [taken(each) for each in (*found.like, *found.unlike) if each.taken]
    lines += [f"Note: {note}" for note in found.notes]
    return "\n".join([*lines, f"Report: {out / PAGE}"])
