"""Gather the batches as the features of one study, with a record of how its sites were cut."""

import numpy as np

from terrasift.errors import InputError
from terrasift.ground.features.batches import MeasuredBatch
from terrasift.ground.features.record import Features
from terrasift.ground.features.tile_agreement import tile_agreement
from terrasift.ground.flaws.kinds import Flaws, LeftOut
from terrasift.ground.flaws.spoilt_sites import offset_notes, sites_to_leave_out
from terrasift.ground.layers.record import LayerValues
from terrasift.ground.sites.plan import MIN_SITES, Layout, Plan
from terrasift.ground.sites.seam import western_edge_of_sites
from terrasift.ground.sites.survey import Coverage, Scale, Survey
from terrasift.ground.terrain.fine_texture import FINE
from terrasift.inputs.rasters.dem import notes_of

# Rounding alone gives a fine roughness of 0.115 steps, which is a quarter of the variance at this.
ROUNDING_SHOWS_BELOW = 0.23


def merge_features(
    batches: list[MeasuredBatch], plan: Plan, layers: LayerValues | None = None
) -> Features:
    """The sites in the order of their ids."""

    def gathered(name: str) -> np.ndarray:
        return np.concatenate([getattr(batch, name) for batch in batches], axis=-1)

    measured, spoilt_by = gathered("sites"), gathered("spoilt_by")
    order = np.argsort(measured)
    is_out, of_flaws, too_flawed = sites_to_leave_out(spoilt_by[order])
    ids, values, valid_share, surroundings_share, touches = (
        gathered(name)[..., order[~is_out]]
        for name in ("sites", "values", "valid_share", "surroundings_share", "touches")
    )
    out = measured[order[is_out]]
    left_out = LeftOut(out, *plan.centres(out), spoilt_by[order[is_out]])
    layout, planned = plan.layout, len(plan.sites)
    if len(ids) < MIN_SITES:
        raise InputError(
            f"{plan.tiles[0].path}: only {len(ids)} of its {planned} sites have enough valid "
            "heights, too few to cluster. Lower sites.size_km or sites.min_valid_share."
        )
    pixel_m, (lon, lat) = max(tile.pixel_m for tile in plan.tiles), plan.centres(ids)
    notes = notes_of(plan.tiles)
    notes += plan.mask.notes if plan.mask else []
    if (pixels := 1000 * layout.size_km / pixel_m) < 0.9 * layout.cells:
        notes.append(
            f"A site is only {pixels:.0f} pixels across, so its finest features partly describe "
            "the interpolation between pixels. A larger sites.size_km avoids this."
        )
    if plan.places and (outside := len(plan.places.names) - planned):
        notes.append(f"{outside:,} of the listed places lie outside the DEM or the region.")
    tile, resolutions = np.full(len(ids), -1), np.array([t.resolution_m for t in plan.tiles])
    on_tiles = plan.rows_on_tiles(ids)
    for i in np.argsort(resolutions, kind="stable")[::-1]:
        tile[on_tiles[i]] = i
    placements = [each.placement for each in plan.tiles]
    survey = Survey(
        Scale(layout.body.radius_m, layout.size_km, layout.cells, pixel_m),
        Coverage(valid_share, surroundings_share, tile, resolutions[tile]),
        ids,
        plan.places is not None,
        planned - len(measured),
        {n: np.array(v)[ids] for n, v in plan.places.columns.items()} if plan.places else {},
        Flaws(touches, left_out),
        west=western_edge_of_sites(lon, lat, layout.grid.size_deg, placements),
    )
    agreeing, alarms = tile_agreement(plan, ids, on_tiles)
    about = {feature.name: feature for feature in batches[0].features}
    notes += _rounding_notes(dict(zip(about, values, strict=True)), layout)
    if layers:
        about |= {feature.name: feature for feature in layers.features}
        values = np.concatenate([values, layers.values[:, np.searchsorted(layers.sites, ids)]])
        notes += layers.notes
    return Features(
        "dem",
        layout.body.name,
        np.array(plan.places.names)[ids] if plan.places else ids,
        dict(zip(about, np.ascontiguousarray(values), strict=True)),
        about,
        lon,
        lat,
        survey,
        any(tile.synthetic for tile in plan.tiles),
        (*notes, *of_flaws, *offset_notes(batches, plan), *agreeing),
        (*too_flawed, *alarms),
    )


def _rounding_notes(values: dict[str, np.ndarray], layout: Layout) -> list[str]:
    if FINE not in values:
        return []
    heights_m = np.tan(np.radians(values[FINE])) * 2 * layout.window.cell_m
    share = np.mean(heights_m < ROUNDING_SHOWS_BELOW * layout.height_step_m)
    note = (
        f"At {share:.0%} of the sites the ground is so smooth that the DEM's steps of "
        f"{layout.height_step_m:g} m are much of its roughness. There the features of fine "
        "texture, slope and drainage partly describe that rounding."
    )
    return [note] * bool(share >= 0.01)
