"""``terrasift landforms``: map a region's landforms, and say what came of it."""

from pathlib import Path
from typing import Any

from joblib import cpu_count
from rich.console import Console

from terrasift.inputs.files import all_parts
from terrasift.mapping.landforms.export import (
    CONFIDENCE,
    MAP,
    PAGE,
    POLYGONS,
    RECORD,
    STYLE,
    TABLE,
    write_files,
)
from terrasift.mapping.landforms.mapping import (
    LandformMap,
    LandformOptions,
    map_landforms,
    open_inputs,
)
from terrasift.mapping.landforms.page import write_page
from terrasift.mapping.landforms.wording import cautions, headline, share
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.text.formats import area, counted, percent
from terrasift.runtime.folder import ResultsFolder
from terrasift.runtime.options import keys_of, options_from
from terrasift.runtime.provenance import run_record
from terrasift.runtime.text_files import write_json
from terrasift.settings import Settings, select

WRITER = "landforms"
# A GIS leaves these beside a raster, and goes on showing the old map from them.
GIS_SIDECARS = (".aux.xml", ".ovr")


def map_region(settings: Settings, labels: Path | None, cores: int | None) -> None:
    """Write the map and its page, and print the summary."""
    out, labels = Path(settings["out"]), labels and labels.resolve()
    options = options_from(LandformOptions, settings)
    inputs = open_inputs(options, labels)
    named = [*(tile.path for tile in inputs.tiles), options.mask, labels]
    files = all_parts([Path(path) for path in named if path])
    folder = ResultsFolder(out, files)
    folder.check_free([MAP, POLYGONS, STYLE, TABLE, RECORD, PAGE, *[CONFIDENCE] * bool(labels)])
    with (
        folder.locked(f"{WRITER}.lock"),
        folder.writing(WRITER) as scratch,
        Console(stderr=True).status("Measuring and classifying the ground"),
    ):
        found = map_landforms(inputs, options)
        used = select(settings, keys_of(LandformOptions)) | {"labels": labels and str(labels)}
        record = run_record(used, files, folder.checksums) | _outcome(found)
        write_files(found, scratch)
        write_page(found, record, scratch / PAGE, cores or cpu_count())
        write_json(record, scratch / RECORD)
    print(_summary(found))
    for path in (out / f"{name}{end}" for name in (MAP, CONFIDENCE) for end in GIS_SIDECARS):
        if path.exists():
            print(
                f"Note: a GIS made {path} for an earlier map, and may still show that. Delete it."
            )
    print(f"Map: {out / MAP}\nPolygons: {out / POLYGONS}\nReport: {out / PAGE}")


def _outcome(found: LandformMap) -> dict[str, Any]:
    held_out = None
    if found.confidence is not None:
        names = "accuracy", "accuracy_low", "accuracy_high"
        held_out = dict(
            zip(names, found.accuracy.overall if found.accuracy else [None] * 3, strict=True)
        )
        held_out |= {"block_km": found.block_km, "buffer_km": found.block_km / 2}
    return {"synthetic": found.synthetic, "held_out": held_out, "notes": cautions(found)}


def _summary(found: LandformMap) -> str:
    legend = found.legend
    lines = [SYNTHETIC] if found.synthetic else []
    lines.append(f"{counted(len(legend), 'classes')} on {area(legend['area_km2'].sum())}:")
    width = legend["name"].str.len().max()
    for row in legend.to_dict("records"):
        about = (
            f"median slope {row['slope_deg']:.1f} degrees, flooded {row['flood_depth_m']:,.0f} m"
        )
        if found.confidence is not None:
            known = row["accuracy"] == row["accuracy"]
            about = f"accuracy {share(row['accuracy']) if known else 'not measured'}"
        lines.append(f"  {row['name']:<{width}}  {percent(row['share']):>4} of the map, {about}")
    lines.append(headline(found))
    return "\n".join([*lines, *(f"Note: {note}" for note in cautions(found))])
