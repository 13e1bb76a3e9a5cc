"""A saved model applies only to sites like those that it was fitted on."""

from pathlib import Path

from terrasift.ground.options import PlanOptions
from terrasift.ground.sites.plan import Layout, Plan
from terrasift.ground.sites.plan_sites import plan_sites
from terrasift.inputs.rasters.dem import Tile, open_tiles


def plan_for_model(options: PlanOptions, tiles: list[Tile] | None = None) -> Plan:
    """``plan_sites``, at the scale of the study's saved model if it names one."""
    if not options.model:
        return plan_sites(options, tiles)
    # Most studies have no model, and their checks would wait for these imports.
    from terrasift.clusters.model_file import read_model
    from terrasift.ground.terrain.families import features_of

    tiles = tiles or open_tiles(list(map(Path, options.tiles)), options.dem_crs)
    model = read_model(Path(options.model))
    pixel_m = max(tile.pixel_m for tile in tiles)
    scale = model.checked_scale(options.model, options.size_km, pixel_m)
    names = [feature.name for feature in features_of(options.families)]
    model.check_features(options.model, names, with_layers=False)
    return plan_sites(options, tiles, Layout(tiles[0].body, float(scale.size_km), scale.cells))
