"""The named features that a study's findings are placed by."""

from pathlib import Path

from terrasift.ground.features.record import Features
from terrasift.inputs.body import Body
from terrasift.inputs.tables.names import Names, read_names


def names_for(features: Features, path: str | None) -> Names | None:
    """Those of the sites' body, from the file that the setting ``names`` gives."""
    if not path:
        return None
    radius_m = features.dem.scale.radius_m
    body = Body.of_radius(features.name, radius_m)
    return read_names(Path(path), body.gazetteer_name, radius_m / 1000)
