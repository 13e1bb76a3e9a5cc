"""The inputs of a finished study, for as long as they are where it read them."""

from contextlib import suppress
from typing import TYPE_CHECKING

from terrasift.errors import InputError
from terrasift.ground.sites.named_places import names_for
from terrasift.inputs.body import Body
from terrasift.inputs.files import find_tiles
from terrasift.inputs.layers.crater_source import CraterSource
from terrasift.inputs.layers.craters import Craters, read_craters
from terrasift.inputs.rasters.dem import Tile, open_tiles
from terrasift.inputs.tables.names import Names
from terrasift.runtime.options import options_from
from terrasift.study.saved_study import SavedStudy

if TYPE_CHECKING:
    from terrasift.inputs.images import Image


def body_of_study(study: SavedStudy) -> Body:
    """The body that its sites are on."""
    return Body.of_radius(study.features.name, study.features.dem.scale.radius_m)


def names_of(study: SavedStudy) -> Names | None:
    """Its named features."""
    path = study.input_file(study.record["settings"].get("names"))
    return names_for(study.features, str(path) if path else None)


def crater_source_of(study: SavedStudy) -> CraterSource | None:
    """How its craters were read, or None if it had none, or they are gone or changed."""
    settings = study.record.get("settings", {})
    if "craters" not in settings:
        return None
    source = options_from(CraterSource, settings)
    files = [source.path, source.covers] if isinstance(source.covers, str) else [source.path]
    return source if all(map(study.input_file, files)) else None


def craters_of(study: SavedStudy) -> Craters | None:
    """Its whole catalogue of craters, on the same terms."""
    source = crater_source_of(study)
    return read_craters(source, body_of_study(study)) if source else None


def images_of(study: SavedStudy) -> list["Image"]:
    """Those of its images that can still be read."""
    found = []
    for pattern in study.record["settings"].get("images", []):
        from terrasift.inputs.images import open_images

        with suppress(InputError):
            found += open_images([pattern], body_of_study(study))
    return found


def tiles_of(study: SavedStudy) -> list[Tile]:
    """Its DEM, or no tile if one is gone or is not as it was."""
    settings, used = study.record["settings"], {each["path"] for each in study.record["inputs"]}
    with suppress(InputError):
        given = [str(study.input_file(pattern) or pattern) for pattern in settings.get("dem", [])]
        # A glob may since have come to match more files.
        paths = [p for p in find_tiles(given) if str(p) in used or study.folder in p.parents]
        if paths and all(study.input_file(str(path)) for path in paths):
            return open_tiles(paths, settings.get("dem_crs"))
    return []
