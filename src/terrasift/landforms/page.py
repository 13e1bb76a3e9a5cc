"""A landform map's report page."""

from pathlib import Path, PurePath
from typing import Any

import numpy as np

from terrasift.landforms import accuracy, mapping, models, wording
from terrasift.landforms.export import CONFIDENCE_COLOURS
from terrasift.landforms.figures import canvas_of
from terrasift.landforms.mapping import NODATA, LandformMap
from terrasift.report.figures import svg
from terrasift.report.figures.palette import BARE, heat_colour
from terrasift.report.folder import TEMPLATES, Folder

TEMPLATE = Path(__file__).parent / "templates" / "landforms.html"
CONFIDENCE_KEY = (100, 80, 60, 40)
RELIEF_OVER_CLASSES = 0.45


def write_page(found: LandformMap, record: dict[str, Any], path: Path) -> None:
    """Write the page, and its figures beside it. ``record`` is that of landforms.json."""
    folder, canvas, legend = Folder(path.parent, found.synthetic), canvas_of(found), found.legend
    folder.add_static("report.css")
    classes = canvas.panel(
        found.classes, [BARE, *legend["colour"]], "Map of landforms", RELIEF_OVER_CLASSES
    )
    key = svg.legend(list(zip(legend["colour"], legend["name"], strict=True)), classes.width)
    folder.add_figure("landforms-map", [[classes], [key]])
    panels = {"relief": canvas.panel(found.classes, ["#b8b8b8"] * NODATA, "Shaded relief", 1)}
    ramp = [(CONFIDENCE_COLOURS[percent], f"{percent}%") for percent in CONFIDENCE_KEY]
    ramp[-1] = (CONFIDENCE_COLOURS[0], f"{CONFIDENCE_KEY[-1]}% or less")
    if found.confidence is not None:
        panels["confidence"] = canvas.panel(found.confidence, CONFIDENCE_COLOURS, "Confidence", 0)
        figure = [[panels["confidence"]], [svg.caption("Confidence")], [svg.legend(ramp, 600)]]
        folder.add_figure("confidence-map", figure)
    files = [each | {"name": PurePath(each["path"]).name} for each in record["inputs"]]
    page = TEMPLATES.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        found=found,
        synthetic=found.synthetic,
        classes=legend.to_dict("records"),
        cells=int(np.count_nonzero(found.classes != NODATA)),
        view=canvas.view,
        panels=panels | {"classes": classes},
        ramp=ramp,
        confusion=_confusion(found),
        record=record,
        sources={"files": files, "notes": []},
        wording=wording,
        mapping=mapping,
        trees=models.TREES,
        folds=accuracy.FOLDS,
    )
    path.write_text(page, encoding="utf-8")


def _confusion(found: LandformMap) -> dict[int, list[tuple[float, str]]]:
    """For each class that has an accuracy, the share of it mapped as each class, and a colour."""
    if not found.accuracy:
        return {}
    counts = found.accuracy.confusion
    return {
        int(i): [(share, heat_colour(share)) for share in counts[i] / counts[i].sum()]
        for i in np.flatnonzero(found.legend["accuracy"].notna())
    }
