"""The slow work, which is just that of ``terrasift draft``. It runs in the worker.

The server imports this too, and opens sooner without the modules that write pages.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import shapely
from rasterio.features import shapes as traced

from terrasift.mapping.draft import words
from terrasift.mapping.draft.draft_map import draft_map
from terrasift.mapping.draft.frame import frame_of
from terrasift.mapping.draft.ground import ground_of_study
from terrasift.mapping.draft.record import Draft
from terrasift.mapping.draft.sketch import Sketch
from terrasift.mapping.export import draft_file
from terrasift.mapping.export.gems_tables import left_to_fill
from terrasift.mapping.export.qgis import PROJECT
from terrasift.mapping.labels.record import UNMAPPED_ID, width_deg
from terrasift.mapping.live.filling import Outlines
from terrasift.mapping.live.planes import Window, on_body
from terrasift.mapping.live.worker import Begins
from terrasift.mapping.work.given_files import Named
from terrasift.mapping.work.rows import Work
from terrasift.pages.maps.views import View
from terrasift.study.saved_study import SavedStudy

ASKED, ASKED_IN_FILE, MOST_CHECKS = 12, 25, 20
# The outline of a question's ground is traced in a window of so many pixels, and of cells.
TRACED_PIXELS, TRACED_CELLS = 60, 5
_study_at = lru_cache(maxsize=1)(SavedStudy)


@dataclass(frozen=True)
class Settled:
    """What the page needs of a draft. ``symbols`` are by unit id from 1.

    The value of each of the ``outlines`` is its id plus one, so that unmapped ground has none.
    """

    symbols: list[str]
    outlines: Outlines
    sketch: Sketch
    cell_deg: float
    told: dict


def prepare(begins: Begins, study: Path, work: Work) -> None:
    """Measure the ground while the mapper names their first units."""
    saved = _study_at(study)
    ground_of_study(saved, frame_of(saved, work), work.memory.get("scale", 0))


def settle(begins: Begins, study: Path, work: Work) -> Settled:
    """Draft the whole map."""
    draft = draft_map(_study_at(study), work, ASKED)
    polygons, ground = draft.polygons, draft.ground
    return Settled(
        symbols=[unit.symbol for unit in draft.labels.units],
        outlines=Outlines.of(polygons["geometry"].to_numpy(), polygons["id"].to_numpy() + 1),
        sketch=draft.sketch,
        cell_deg=width_deg(ground),
        told=_told(draft),
    )


def gather(begins: Begins, study: Path, out: Path) -> list[str]:
    """Take in what has been saved in draft.gpkg or label_next.csv."""
    from terrasift.mapping import redraft

    return redraft.gather(_study_at(study), Named(), out)


def export(begins: Begins, study: Path, out: Path) -> dict:
    """Write the files of a draft, and say where they are."""
    from terrasift.mapping.export import files
    from terrasift.mapping.redraft import STAGES, redraft

    def begins_stage(stage: str) -> None:
        begins(stage, (STAGES.index(stage) + 0.5) / len(STAGES))

    found = redraft(_study_at(study), Named(), ASKED_IN_FILE, out, begins_stage)
    written = {
        draft_file.FILE: "The map, in the GeMS schema",
        PROJECT: "A QGIS project that opens it",
        files.UNITS: "The units as a raster",
        files.PAGE: "A report on the draft",
    }
    notes = list(found.notes)
    if left := left_to_fill(found.tables):
        notes.append(f"Yours to fill for GeMS: {'; '.join(left)}.")
    return {"folder": str(out.resolve()), "files": list(written.items()), "notes": notes}


def _told(draft: Draft) -> dict:
    places, polygons = draft.labels.features, draft.polygons
    shares = draft.units["area_km2"] / polygons["area_km2"][polygons["id"] != UNMAPPED_ID].sum()
    checks = [
        {"words": said, "place": places.loc[feature, ["lon", "lat"]].astype(float).tolist()}
        for feature, said in words.disputes(draft)[:MOST_CHECKS]
    ]
    questions = [
        {
            "place": [row["lon"], row["lat"]],
            "likeliest": "" if row["is_unlike"] else row["likeliest"],
            "probability": float(row["probability"]),
            "paths": _ground_round(draft, row["lon"], row["lat"]),
        }
        for row in draft.questions.to_dict("records")
    ]
    notes = [*draft.labels.alarms, words.unassigned(draft), *draft.labels.notes]
    return {
        "headline": words.headline(draft),
        "notes": list(filter(None, notes)),
        "shares": dict(zip(draft.units["unit"], shares.tolist(), strict=True)),
        "checks": checks,
        "questions": questions,
    }


def _ground_round(draft: Draft, lon: float, lat: float) -> list[list[float]]:
    """The rings of the ground that a point there would label."""
    ground = draft.ground
    half = TRACED_CELLS * np.radians(width_deg(ground)) / 2
    plane = View("region", "", "laea", lon, lat, (-half, half, -half, half), 0)
    window = Window.whole(plane, TRACED_PIXELS)
    cells = ground.rows_at(*(axis.ravel() for axis in window.points()))
    is_own = cells == ground.rows_at(np.array([lon]), np.array([lat]))
    mask = is_own.reshape(TRACED_PIXELS, TRACED_PIXELS)
    paths = []
    for piece, _ in traced(mask.astype(np.uint8), mask):
        ring = shapely.LineString(piece["coordinates"][0]).simplify(0.8)
        x, y = shapely.get_coordinates(ring).T * window.pixel
        east, north = on_body(plane, x - half, half - y)
        paths.append(np.column_stack([np.unwrap(east, period=360), north]).ravel().tolist())
    return paths
