"""The report's folder: its pages, and the files that they link to."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from terrasift.pages.downloads import DOWNLOADS
from terrasift.pages.figures import palette, svg
from terrasift.pages.text import formats, measures
from terrasift.runtime.install import PACKAGE
from terrasift.runtime.text_files import write_csv

REPORT_FILES, STATIC = "terrasift-files", Path(__file__).parent / "static"
SYNTHETIC = "Synthetic data: generated terrain, not a real planet."
# Each subject keeps its own templates, and they extend those here.
TEMPLATES = Environment(
    loader=FileSystemLoader(sorted(PACKAGE.glob("**/templates"))),
    autoescape=True,
    undefined=StrictUndefined,
)
TEMPLATES.filters |= {
    name: getattr(formats, name)
    for name in (
        *("area", "beside", "counted", "figures", "fixed"),
        *("listing", "percent", "sentence", "span"),
    )
}


@pass_context
def _for_readers(context: Context, note: str) -> str:
    study = context.get("study")
    return measures.for_readers(note, study.features.about if study else {})


TEMPLATES.filters |= {
    "for_readers": _for_readers,
    "called": measures.called,
    "valued": measures.valued,
}
TEMPLATES.filters["channels"] = palette.channels
TEMPLATES.globals |= {
    "cluster_colour": palette.cluster_colour,
    "ink_on": palette.ink_on,
    "position": formats.position,
    "files": REPORT_FILES,
    "downloads": f"{REPORT_FILES}/{DOWNLOADS}",
}


@dataclass(frozen=True)
class Figure:
    """A figure's name, and its SVG without the panels that its page holds already."""

    name: str
    template: Markup


@dataclass(frozen=True)
class Folder:
    """Where a report is written. If it is ``synthetic``, every page and figure says so."""

    path: Path
    synthetic: bool

    def file(self, name: str) -> Path:
        """The path for a file that pages link to."""
        (path := self.path / REPORT_FILES / name).parent.mkdir(parents=True, exist_ok=True)
        return path

    def add_static(self) -> None:
        """Copy in the stylesheet and the scripts that every page has."""
        for name in ("report.css", "save.js", "reading.js"):
            self.file(name).write_bytes((STATIC / name).read_bytes())

    def add_downloads(self, files: Sequence[Path]) -> None:
        """Copy in files that a page offers, so that its folder can be sent alone."""
        for path in files:
            shutil.copyfile(path, self.file(f"{DOWNLOADS}/{path.name}"))

    def add_figure(self, name: str, rows: Sequence[Sequence[svg.Panel]]) -> Figure:
        """Write rows of panels as one figure."""
        stamp = [svg.title(SYNTHETIC)] if self.synthetic else []
        self.file(f"{name}.svg").write_text(svg.sheet([*rows, stamp]), encoding="utf-8")
        return Figure(name, svg.sheet([*rows, stamp], hollow=True))

    def add_table(self, name: str, table: pd.DataFrame) -> tuple[str, str]:
        """Write a CSV file, and return its name and text for a page to offer."""
        write_csv(table, path := self.file(f"{name}.csv"))
        return path.name, path.read_text(encoding="utf-8")

    def rendered(self, template: str, **context: Any) -> Markup:
        """A template, filled in."""
        return Markup(TEMPLATES.get_template(template).render(context, synthetic=self.synthetic))

    def add_page(self, name: str, template: str, **context: Any) -> None:
        """Write a page from a template that extends base.html."""
        (self.path / name).write_text(self.rendered(template, **context), encoding="utf-8")
