"""The report's folder: its pages, and the files that they link to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from terrasift.report.figures import palette, svg
from terrasift.report.text import formats

REPORT_FILES = "terrasift-files"
SYNTHETIC = "Synthetic data: generated terrain, not a real planet."
TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
TEMPLATES.filters |= {
    name: getattr(formats, name)
    for name in ("area", "counted", "figures", "fixed", "listing", "percent", "span")
}
TEMPLATES.globals |= {
    "cluster_colour": palette.cluster_colour,
    "anomaly_key": palette.ANOMALY_KEY,
    "ink_on": palette.ink_on,
    "position": formats.position,
    "files": REPORT_FILES,
}


@dataclass(frozen=True)
class Folder:
    """Where a report is written. If it is ``synthetic``, every page and figure says so."""

    path: Path
    synthetic: bool

    def file(self, name: str) -> Path:
        """The path for a file that pages link to."""
        (self.path / REPORT_FILES).mkdir(parents=True, exist_ok=True)
        return self.path / REPORT_FILES / name

    def add_static(self, name: str) -> None:
        """Copy in the stylesheet or the script."""
        self.file(name).write_bytes((Path(__file__).parent / "static" / name).read_bytes())

    def add_figure(self, name: str, rows: Sequence[Sequence[svg.Panel]]) -> str:
        """Write rows of panels as one figure, and return its file name."""
        stamp = [svg.caption(SYNTHETIC, font_weight="bold")] if self.synthetic else []
        self.file(f"{name}.svg").write_text(svg.sheet([*rows, stamp]), encoding="utf-8")
        return f"{name}.svg"

    def add_page(self, name: str, template: str, **context: Any) -> None:
        """Write a page from a template that extends base.html."""
        page = TEMPLATES.get_template(template).render(context, synthetic=self.synthetic)
        (self.path / name).write_text(page, encoding="utf-8")
