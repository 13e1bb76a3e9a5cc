"""A landform map's report page."""

from pathlib import Path, PurePath
from typing import Any

import numpy as np

from terrasift.inputs.rasters.dem import OWN_NOTE
from terrasift.mapping.landforms import wording
from terrasift.mapping.landforms.export import legend_table
from terrasift.mapping.landforms.figures import write_map
from terrasift.mapping.landforms.mapping import LandformMap
from terrasift.pages.figures.palette import heat_colour
from terrasift.pages.folder import TEMPLATES, Folder
from terrasift.pages.maps.map_files import page_map

TEMPLATE = Path(__file__).parent / "templates" / "landforms.html"


def write_page(found: LandformMap, record: dict[str, Any], path: Path, cores: int) -> None:
    """Write the page, and all that it links to beside it. ``record`` is that of landforms.json."""
    folder, legend = Folder(path.parent, found.synthetic), found.legend
    folder.add_static()
    files = [each | {"name": PurePath(each["path"]).name} for each in record["inputs"]]
    view = write_map(
        found, folder, files[0]["name"], record["settings"]["report"]["relief_megapixels"], cores
    )
    page = TEMPLATES.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        found=found,
        synthetic=found.synthetic,
        classes=legend.assign(words=wording.class_descriptions(found)).to_dict("records"),
        view=view,
        map=page_map("landforms"),
        has_map=True,
        table=folder.add_table("landforms", legend_table(found)),
        confusion=_confusion(found),
        record=record,
        cautions=[note for note in wording.cautions(found) if OWN_NOTE not in note],
        sources={"files": files, "notes": [n for n in found.notes if OWN_NOTE in n]},
        wording=wording,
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
