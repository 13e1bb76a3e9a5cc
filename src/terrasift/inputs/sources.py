"""The files that a study reads, apart from its DEM tiles."""

from collections.abc import Iterable
from pathlib import Path

from terrasift.errors import InputError
from terrasift.inputs.files import find_tiles
from terrasift.inputs.layers.source import LayerSource
from terrasift.runtime.options import value_of
from terrasift.settings import Settings

INPUT_KEYS = (
    "geology.path",
    "geology.legend",
    "mask",
    "names",
    "images",
    "sites.path",
    "clustering.model",
    "layers",
    "craters.path",
    "craters.covers",
)
DEMO = {
    "dem": "demo/synthetic_dem.tif",
    "geology": "demo/synthetic_map.gpkg",
    "legend": "demo/synthetic_legend.csv",
    "unmapped": "demo/synthetic_unmapped_terrain.gpkg",
    "craters": "demo/synthetic_craters.csv",
}


def with_preset(settings: Settings) -> Settings:
    """The settings, pointed at their preset's files, which are downloaded if need be."""
    if not settings["preset"] or all(
        [settings["dem"], settings["geology"]["path"], settings["names"]]
    ):
        return settings
    from terrasift.inputs.presets.mars import fill_in

    return fill_in(settings)


def with_demo(settings: Settings) -> Settings:
    """The settings, pointed at the demo planet if they name no DEM."""
    if settings["dem"]:
        return settings
    if settings["geology"]["path"]:
        raise InputError(f"{settings['geology']['path']}: a map needs a DEM. Give one with --dem.")
    paths = {name: str(Path(settings["out"], path)) for name, path in DEMO.items()}
    geology = settings["geology"] | {"path": paths["geology"], "legend": paths["legend"]}
    craters = settings["craters"] | {"path": settings["craters"]["path"] or paths["craters"]}
    return settings | {"dem": [paths["dem"]], "geology": geology, "craters": craters}


def other_inputs(settings: Settings, keys: Iterable[str] = INPUT_KEYS) -> list[Path]:
    """The files that a study names under these dotted keys: by default, all but its DEM."""
    files = []
    for key in keys:
        if key == "images":
            files += find_tiles(settings[key], "image")
        elif key == "layers":
            files += [file for entry in settings[key] for file in LayerSource.of(entry).files]
        elif (path := value_of(settings, key)) and isinstance(path, str):
            files.append(Path(path))
    return files
