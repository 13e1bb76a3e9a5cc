"""One region's count on a page: its words, its plots, and its file for craterstats."""

from markupsafe import Markup

from terrasift.ages import words
from terrasift.ages.chronology import CHRONOLOGIES
from terrasift.ages.pages.plots import epoch_key, size_frequency_panels
from terrasift.ages.record import Ages, Dated
from terrasift.ages.tables import diam_name, write_diam
from terrasift.pages.folder import REPORT_FILES, Folder

COUNTS = "counts"


def diam_address(dated: Dated) -> str:
    """From a page. It is empty if there is no such file."""
    return diam_name(dated) and f"{REPORT_FILES}/{COUNTS}/{diam_name(dated)}"


def write_counts(ages: Ages, folder: Folder) -> None:
    """A .diam file for each region that has a crater."""
    for each in filter(diam_name, ages.dated):
        write_diam(each, ages, folder.synthetic, folder.file(f"{COUNTS}/{diam_name(each)}"))


def shown_count(dated: Dated, ages: Ages, folder: Folder) -> Markup:
    """Nothing, for a region that has no crater."""
    if not diam_name(dated):
        return Markup()
    chronology, panels = CHRONOLOGIES.get(ages.body), size_frequency_panels(dated, ages)
    key = [epoch_key(chronology)] if chronology else []
    return folder.rendered(
        "age-count.html",
        dated=dated,
        ages=ages,
        age_words=words,
        chronology=chronology,
        panels=panels + key,
        figure=folder.add_figure(f"{dated.file_stem}-craters", [panels, key]),
        diam=diam_address(dated),
    )
