"""Dating regions of one study's ground."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from terrasift.ages.catalogue import CompleteCatalogue, chronology_for
from terrasift.ages.chronology import MARS, Chronology
from terrasift.ages.counting import CrateredGround, Regions
from terrasift.ages.crater_units import is_made_of_craters, takes_large_craters
from terrasift.ages.fitting import OWN_SPLIT, Count, excess_of, fit_count, fit_of
from terrasift.ages.parts import CRATERS_PER_BLOCK, extremes_of
from terrasift.ages.record import Ages, Dated, Fit
from terrasift.ground.features.record import Features
from terrasift.ground.parcels.record import Parcels
from terrasift.ground.sites.grid import SiteGrid
from terrasift.inputs.body import Body
from terrasift.inputs.layers.crater_source import CraterSource

# The area of less ground than so many samples is too uncertain to divide by.
FEWEST_SAMPLES = 10
# Steep ground has a median slope of so many times the study's, within these limits.
STEEP_RATIO, STEEP_DEG = 3, (2, 10)
# Ice-rich mantles and caps lie poleward of about this on Mars.
ICY_LATITUDE_DEG = 50
# Either calls for caution if it is this share of a region.
LEAST_ERASED_SHARE = 1 / 3


@dataclass(frozen=True)
class Dating:
    """A catalogue on a study's ground. ``has_ice`` if ice erases craters at high latitudes."""

    ground: CrateredGround
    catalogue: CompleteCatalogue
    chronology: Chronology | None
    has_ice: bool

    @classmethod
    def of(
        cls,
        features: Features,
        parcels: Parcels,
        catalogue: CompleteCatalogue,
        source: CraterSource,
    ) -> "Dating":
        """On the body of these features."""
        body = Body.of_radius(features.name, parcels.radius_m)
        chronology = chronology_for(body, source, features.synthetic)
        if chronology and catalogue.least_km >= chronology.diameters_km[1] / 2:
            chronology = None
        return cls(
            ground=CrateredGround.of(parcels, catalogue.craters, catalogue.covers(source, body)),
            catalogue=catalogue,
            chronology=chronology,
            has_ice=body.gazetteer_name == MARS.body,
        )

    def ages(self, name: str, dated: list[Dated]) -> Ages:
        """The record of some regions, dated by the catalogue that has this name."""
        catalogue = self.catalogue
        return Ages(
            catalogue=name,
            body=self.chronology.body if self.chronology else "",
            least_km=catalogue.least_km,
            is_least_given=catalogue.is_least_given,
            is_ground_given=catalogue.searched is None,
            whole=self.date(self.ground.whole, "study", 0, ""),
            dated=tuple(dated),
            notes=catalogue.notes,
        )

    def date_units(self, units: Regions, symbols: Sequence[str]) -> list[Dated]:
        """All those of one map, whose labels are their places in ``symbols``."""
        ground, large_km, codes = self.ground, self._large_km, units.whole_km2
        of_craters = [code for code in codes if is_made_of_craters(ground, units, code, large_km)]
        lacks_large = takes_large_craters(ground, units, of_craters, large_km)
        return [self.date(units, "unit", code, symbols[code], lacks_large) for code in codes]

    def date(
        self, regions: Regions, of: str, label: int, name: str, lacks_large: bool = False
    ) -> Dated:
        """One region. It ``lacks_large`` craters if its map gives them to other units."""
        ground = self.ground
        is_inside = regions.of_sample == label
        samples = np.flatnonzero(is_inside & ground.is_covered)
        craters = np.flatnonzero(regions.of_crater == label)
        covered_share = len(samples) / max(int(np.count_nonzero(is_inside)), 1)
        area_km2 = covered_share * regions.whole_km2[label]
        count = Count(ground.craters.diameter_km[craters], area_km2, self.catalogue.least_km)
        dated = Dated(of, label, name, area_km2, covered_share, count.diameters_km)
        if len(samples) < FEWEST_SAMPLES:
            return dated

        cautions = self.cautions(samples)
        smaller = larger = None
        if not self.chronology:
            fit = fit_of(len(craters), area_km2, count.least_km, np.inf, None)
            cautions += self._against_study(count)
        elif is_made_of_craters(ground, regions, label, self._large_km):
            fit = self._fit_on_craters(count, self.chronology)
            cautions.append("own_craters")
        else:
            largest_km = self._small_km if lacks_large else self.catalogue.most_km
            fit, smaller, larger = fit_count(count, self.chronology, largest_km)
            cautions += ["lost_craters"] * lacks_large
        is_divisible = of != "study" and "own_craters" not in cautions
        return replace(
            dated,
            fit=fit,
            smaller=smaller,
            larger=larger,
            extremes=self._extremes(samples, craters, fit) if is_divisible else (),
            cautions=" ".join(cautions),
        )

    def cautions(self, samples: np.ndarray) -> list[str]:
        """The keys of what may have erased the craters of some ground."""
        slopes = self._slopes_deg[self.ground.sample_parcel[samples]]
        is_polar = np.abs(self.ground.samples.lat[samples]) > ICY_LATITUDE_DEG
        is_steep = np.mean(slopes >= self._steep_deg) > LEAST_ERASED_SHARE
        is_icy = self.has_ice and is_polar.mean() > LEAST_ERASED_SHARE
        return [key for key, holds in (("steep", is_steep), ("ice", is_icy)) if holds]

    @cached_property
    def _slopes_deg(self) -> np.ndarray:
        parcels = self.ground.parcels
        return np.nan_to_num(parcels.measures.get("slope_deg", np.zeros(len(parcels))))

    @cached_property
    def _steep_deg(self) -> float:
        return float(np.clip(STEEP_RATIO * np.median(self._slopes_deg), *STEEP_DEG))

    @cached_property
    def _large_share(self) -> float:
        ground = self.ground
        diameters_km = ground.craters.diameter_km[ground.crater_parcel >= 0]
        large = np.count_nonzero(diameters_km >= OWN_SPLIT * self.catalogue.least_km)
        return large / max(len(diameters_km), 1)

    def _against_study(self, count: Count) -> list[str]:
        """With no production function, the sizes of all the study's craters stand in for one."""
        split_km = OWN_SPLIT * count.least_km
        small, large = count.between(0, split_km), count.between(split_km)
        return {1: ["few_small"], 0: [], -1: ["few_large"]}[
            excess_of(large, small, self._large_share)
        ]

    @cached_property
    def _large_km(self) -> float:
        """From this size up, craters date the oldest ground, and maps draw them as units."""
        mark_km = self.chronology.marks[-1][0] if self.chronology else np.inf
        return max(mark_km, self.catalogue.least_km)

    @cached_property
    def _small_km(self) -> float:
        """The limit of a fit that leaves the large craters out, if the catalogue has others."""
        has_others = self._large_km >= 2 * self.catalogue.least_km
        return min(self._large_km if has_others else np.inf, self.catalogue.most_km)

    def _fit_on_craters(self, count: Count, chronology: Chronology) -> Fit:
        """Craters near the size of the large ones may be outcrops too, and give only a bound."""
        to_km = min(OWN_SPLIT * count.least_km, self._small_km, chronology.diameters_km[1])
        fit = fit_of(count.between(0, to_km), count.area_km2, count.least_km, to_km, chronology)
        if 2 * to_km <= self._large_km:
            return fit
        return replace(fit, age_ga=np.nan, low_ga=np.nan, is_inflated=True)

    def _extremes(self, samples: np.ndarray, craters: np.ndarray, fit: Fit) -> tuple[Fit, ...]:
        ground = self.ground
        if fit.craters < 2 * CRATERS_PER_BLOCK:
            return ()
        fitted = ground.craters[craters]
        fitted = fitted[(fitted.diameter_km >= fit.from_km) & (fitted.diameter_km < fit.to_km)]
        block_km = np.sqrt(CRATERS_PER_BLOCK * fit.area_km2 / fit.craters)
        grid = SiteGrid(ground.parcels.radius_m, max(block_km, 2 * ground.parcels.size_km))
        sample_block = grid.site_at(ground.samples.lon[samples], ground.samples.lat[samples])
        return extremes_of(sample_block, grid.site_at(fitted.lon, fitted.lat), fit, self.chronology)
