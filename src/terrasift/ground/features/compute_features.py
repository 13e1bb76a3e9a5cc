"""Measure the terrain of one batch of sites."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from terrasift.ground.features.batches import MeasuredBatch
from terrasift.ground.flaws.spoilt_sites import spoiling_flaws
from terrasift.ground.options import FeatureOptions
from terrasift.ground.sites.plan import Batch, Plan
from terrasift.ground.sites.window import cut_sites, cut_windows
from terrasift.ground.terrain.families import features_of, measure
from terrasift.ground.terrain.surface import Surfaces
from terrasift.inputs.rasters.mosaic import open_mosaics

CELLS_PER_PASS = 2**18  # Small enough to stay in the processor's cache.


def compute_features(plan: Plan, batch: Batch, options: FeatureOptions) -> MeasuredBatch:
    """The features of those sites that have heights in enough of their cells."""
    layout, sites, mask = plan.layout, batch.sites, None
    if options.mask:
        from terrasift.inputs.maps.mask import Mask

        mask = Mask(Path(options.mask), layout.body, plan.mask)
    (lon, lat), window = plan.centres(sites), layout.window
    features = features_of(options.families)
    values = np.full((len(features), len(sites)), np.nan)
    valid_share, around_share = np.zeros((2, len(sites)))
    touches, spoilt_by = np.zeros((2, len(sites)), np.uint8)
    offsets: list[tuple[int, int, float]] = []
    place = {plan.tiles[tile].path: i for i, tile in enumerate(batch.tiles)}
    step = CELLS_PER_PASS // layout.cells**2
    with open_mosaics([plan.tiles[i] for i in batch.tiles], mask, swept=not plan.places) as mosaics:
        for start in range(0, len(sites), step):
            part = np.arange(start, min(start + step, len(sites)))
            cut = cut_sites(mosaics, window, lon[part], lat[part])
            heights, spoilt_by[part] = cut.heights_m, spoiling_flaws(cut, options.min_valid_share)
            touches[part] = np.bitwise_or.reduce(cut.flaws, axis=(1, 2))
            valid_share[part] = (~np.isnan(heights)).mean(axis=(1, 2))
            enough = valid_share[part] >= options.min_valid_share
            offsets += [
                (place[each.first.path], place[each.second.path], each.rise_m)
                for site, each in cut.offsets
                if enough[site]
            ]
            if (kept := part[enough]).size:
                around = cut_windows(mosaics, window.surroundings(), lon[kept], lat[kept])
                around_share[kept] = (~np.isnan(around)).mean(axis=(1, 2))
                ground = Surfaces.of(
                    heights[enough], around, 1000 * layout.size_km, layout.height_step_m
                )
                found = measure(ground, options.families)
                values[:, kept] = [found[feature.name] for feature in features]
    if len(options.families) == 1:
        features = [
            replace(each, core=each.core or each.name != "elevation_m") for each in features
        ]
    whole = valid_share >= options.min_valid_share
    return MeasuredBatch(
        features=tuple(features),
        sites=sites[whole],
        values=values[:, whole],
        valid_share=valid_share[whole],
        surroundings_share=around_share[whole],
        touches=touches[whole],
        spoilt_by=spoilt_by[whole],
        offsets=np.reshape(offsets, (-1, 3)),
    )
