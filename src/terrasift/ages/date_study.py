"""Date a study's clusters, anomalies and units, and hear its craters as a second witness."""

import operator
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from terrasift.ages.catalogue import CompleteCatalogue
from terrasift.ages.counting import Regions
from terrasift.ages.dating import Dating
from terrasift.ages.options import AgeOptions
from terrasift.ages.outcrops import odd_outcrops
from terrasift.ages.record import Ages, Dated
from terrasift.ages.witness import Witnesses
from terrasift.errors import InputError
from terrasift.ground.features.record import Features
from terrasift.ground.outlines.record import Outlines
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.sites.named_places import names_for
from terrasift.inputs.maps.geology import open_map
from terrasift.novelty.nulls.moved_copies import q_values
from terrasift.pages.text.formats import span
from terrasift.runtime.workers import run_tasks

# A layer whose feature follows the counts of small craters this closely is the catalogue in
# another form, such as a raster of their density.
SAME_CRATERS_R = 0.9
KINDS = ("cluster", "anomaly")


def date_study(
    features: Features,
    parcels: Parcels,
    outlines: Outlines,
    distinct: list[int],
    catalogue: CompleteCatalogue,
    options: AgeOptions,
    cores: int = 1,
) -> Ages:
    """``distinct`` are the clusters that differ from every unit."""
    dating = Dating.of(features, parcels, catalogue, options.craters)
    ground, path = dating.ground, Path(options.craters.path or "")
    if not ground.is_covered.any():
        where = f"Its craters span {catalogue.searched.box}" if catalogue.searched else ""
        raise InputError(
            f"{path}: covers none of the study. {where or 'The study is outside craters.covers'}. "
            "Give a catalogue of this ground."
        )
    drawn = {"cluster": outlines.clusters.polygons, "anomaly": outlines.anomalies.polygons}
    (units, symbols), regions = _in_parallel(
        cores,
        partial(_mapped_units, dating, options),
        lambda: {of: ground.outlined(each.shapes, each.labels) for of, each in drawn.items()},
    )
    witness_km = largest_unseen_km(features)
    no_witness = _why_no_witness(features, dating, witness_km, options)

    def of_units() -> Ages:
        dated, names = dating.date_units(units, symbols), names_for(features, options.names)
        outcrops, tested = odd_outcrops(dating, units, dated, options.p_value, names)
        return replace(dating.ages(path.name, dated), outcrops=outcrops, outcrops_tested=tested)

    def of_findings() -> list[Dated]:
        # Cluster 0 is ground that is unlike any cluster.
        labels = [(of, n) for of in KINDS for n in regions[of].whole_km2 if n > 0]
        dated = [dating.date(regions[of], of, n, str(n)) for of, n in labels]
        dated = [replace(d, is_heard=d.of == "anomaly" or d.number in distinct) for d in dated]
        if no_witness:
            return dated
        witnesses = Witnesses.of(ground, units, witness_km)
        return _with_witnesses(dated, regions, dating, witnesses, options.seed)

    findings, ages = _in_parallel(cores, of_findings, of_units)
    return replace(
        ages,
        dated=(*findings, *ages.dated),
        witness_km=witness_km,
        no_witness=no_witness,
        level=options.p_value,
    )


def _in_parallel(cores: int, *tasks: Callable[[], Any]) -> list[Any]:
    return run_tasks(operator.call, [(task,) for task in tasks], cores)


def largest_unseen_km(features: Features) -> float:
    """A crater narrower than a cell of the heights that were measured leaves no shape in them."""
    scale = features.dem.scale
    return float(f"{max(scale.pixel_m / 1000, scale.size_km / scale.cells):.2g}")


def _mapped_units(dating: Dating, options: AgeOptions) -> tuple[Regions, list[str]]:
    if not options.geology.path:
        return dating.ground.mapped(lambda lon, _: np.full(len(lon), -1)), []
    geology = open_map(**asdict(options.geology))
    return dating.ground.mapped(geology.units_at), [unit.symbol for unit in geology.units]


def _why_no_witness(
    features: Features, dating: Dating, witness_km: float, options: AgeOptions
) -> str:
    craters = dating.ground.craters
    is_layer = any(each.path == options.craters.path for each in options.layers.layers)
    if is_layer or _is_in_a_layer(features, craters.lon, craters.lat):
        return "The catalogue was also a layer, so the search for anomalies has already seen it."
    if witness_km < 1.2 * dating.catalogue.least_km:
        return (
            f"Craters of {span(witness_km)} and more shape the elevation model, and the catalogue "
            f"is complete only from {span(dating.catalogue.least_km)}."
        )
    return ""


def _is_in_a_layer(features: Features, lon: np.ndarray, lat: np.ndarray) -> bool:
    of_layers = [features.values[name] for name, about in features.about.items() if about.layer]
    if not of_layers:
        return False
    sites = features.footprints()
    assert sites is not None
    counts = np.bincount(sites.holding(lon, lat)[0], minlength=len(features))
    for values in of_layers:
        known = np.isfinite(values)
        varies = known.sum() > 20 and np.ptp(values[known]) and np.ptp(counts[known])
        if varies and np.corrcoef(values[known], counts[known])[0, 1] > SAME_CRATERS_R:
            return True
    return False


def _with_witnesses(
    dated: list[Dated],
    regions: dict[str, Regions],
    dating: Dating,
    witnesses: Witnesses,
    seed: int,
) -> list[Dated]:
    """The same, with a witness for those that are heard and can be tested."""
    found = {}
    for i, each in enumerate(dated):
        if not (each.is_heard and each.fit):
            continue
        rng = np.random.default_rng([seed, 32, KINDS.index(each.of), each.number])
        if outcome := witnesses.test(regions[each.of], each.number, rng):
            witness, ring = outcome
            found[i] = replace(witness, ring_cautions=" ".join(dating.cautions(ring)))
    p_values = np.array([each.p_value for each in found.values()])
    dated = list(dated)
    for (i, witness), q_value in zip(found.items(), q_values(p_values).tolist(), strict=True):
        dated[i] = replace(dated[i], witness=replace(witness, q_value=q_value))
    return dated
