"""``terrasift landforms``: map a region's landforms, and say what came of it."""

from pathlib import Path
from typing import Any

from joblib import cpu_count
from rich.console import Console

from terrasift.inputs.files import parts_of
from terrasift.landforms.export import write_files
from terrasift.landforms.folder import MAP, PAGE, RECORD, replacing_results
from terrasift.landforms.mapping import LandformMap, map_landforms, open_inputs
from terrasift.landforms.page import write_page
from terrasift.landforms.wording import baseline, cautions, headline, share
from terrasift.provenance import run_record
from terrasift.report.folder import SYNTHETIC
from terrasift.report.formats import area, counted, percent
from terrasift.settings import Settings, select
from terrasift.store import write_json

SETTINGS = ("dem", "dem_crs", "region", "mask", "landforms", "seed")


def map_region(settings: Settings, labels: Path | None, cores: int | None) -> None:
    """Write the map and its page, and print the summary."""
    out, labels = Path(settings["out"]), labels and labels.resolve()
    inputs = open_inputs(settings, labels)
    named = [*(tile.path for tile in inputs.tiles), settings["mask"], labels]
    paths = [Path(path) for path in named if path]
    with (
        replacing_results(out, [part for path in paths for part in parts_of(path)]) as folder,
        Console(stderr=True).status("Measuring and classifying every cell"),
    ):
        found = map_landforms(inputs, settings, cores or cpu_count())
        used = select(settings, SETTINGS) | {"labels": labels and str(labels)}
        record = run_record(used, paths) | _outcome(found)
        write_files(found, folder)
        write_page(found, record, folder / PAGE)
        write_json(record, folder / RECORD)
    print(_summary(found))
    print(f"Map: {out / MAP}\nReport: {out / PAGE}")


def _outcome(found: LandformMap) -> dict[str, Any]:
    held_out = None
    if tested := found.accuracy:
        names = "accuracy", "accuracy_low", "accuracy_high"
        held_out = dict(zip(names, tested.overall or [None] * 3, strict=True))
        held_out |= {"block_km": tested.block_km, "buffer_km": tested.buffer_km}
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
        if found.accuracy:
            known = row["accuracy"] == row["accuracy"]
            about = f"accuracy {share(row['accuracy']) if known else 'not measured'}"
        lines.append(f"  {row['name']:<{width}}  {percent(row['share']):>4} of the map, {about}")
    lines.append(headline(found))
    if found.accuracy and found.accuracy.overall:
        lines.append(baseline(found))
    return "\n".join([*lines, *(f"Note: {note}" for note in cautions(found))])
