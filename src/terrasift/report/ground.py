"""What the ground itself gives to a report: its flaws, its map, and any listed places."""

from dataclasses import asdict
from functools import partial

from terrasift.ground.options import UnitOptions
from terrasift.pages.maps.flaw_layers import flaw_layers
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import MapLayer
from terrasift.pages.maps.unit_layers import unit_layers
from terrasift.pages.report import Chapter
from terrasift.pages.study import ShownStudy
from terrasift.report.places import pictured_places, write_places_page


def ground_chapter(study: ShownStudy, options: UnitOptions) -> Chapter:
    """The layers of flaws and of units, and the page of listed places."""
    places = pictured_places(study)
    return Chapter(
        pages=[write_places_page] if places else [],
        pictured=places,
        layers=partial(_layers, study, options),
    )


def _layers(study: ShownStudy, options: UnitOptions, ground_map: GroundMap) -> list[MapLayer]:
    units_at = None
    if options.geology.path and not study.is_table:
        from terrasift.inputs.maps.geology import open_map

        units_at = open_map(**asdict(options.geology)).units_at
    units = unit_layers(study, ground_map, units_at, options.min_share)
    return [*flaw_layers(study.features, ground_map), *units]
