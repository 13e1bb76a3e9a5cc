"""What a study has found or was given, as something to begin a map with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from terrasift.inputs.coordinates import directions
from terrasift.inputs.layers.craters import Craters
from terrasift.mapping.live.marks import paths_of
from terrasift.mapping.live.requests import RefusedError
from terrasift.pages.gis.database import Feature, reading
from terrasift.pages.text.formats import area, sentence
from terrasift.study.saved_ground import crater_source_of, craters_of
from terrasift.study.saved_study import SavedStudy

RESULTS = "clusters.gpkg"
SEEDS, LEAST_SEEDS = 240, 6


@dataclass(frozen=True)
class Finding:
    """A cluster or an anomaly. ``colour`` is empty if the report gives it none."""

    title: str
    words: str
    colour: str
    shape: shapely.Geometry
    cluster: int | None = None

    @property
    def name(self) -> str:
        """That of a unit made of it. An anomaly's words tell of a test, and name no ground."""
        return self.words if self.cluster else ""


class Findings:
    """Each part is read when it is first asked for."""

    def __init__(self, study: SavedStudy) -> None:
        self._study = study
        self.has_clusters = (study.folder / RESULTS).is_file()
        self.has_catalogue = crater_source_of(study) is not None

    @cached_property
    def by_title(self) -> dict[str, Finding]:
        """The clusters, and then the anomalies."""
        if not self.has_clusters:
            return {}
        with reading(self._study.folder / RESULTS) as database:
            clusters, anomalies = database.read("clusters"), database.read("anomalies")
        found = [_cluster(each) for each in clusters if each.fields.get("cluster")]
        found += map(_anomaly, anomalies)
        return {each.title: each for each in found if each.shape is not None}

    def listed(self) -> list[dict]:
        """For the page."""
        return [
            {"title": each.title, "words": each.words, "paths": paths_of(each.shape)}
            for each in self.by_title.values()
        ]

    def seeds_of(self, cluster: int) -> np.ndarray:
        """Places spread over a cluster, among the sites that belong to it most surely."""
        sites, clusters = self._study.features.footprints(), self._study.by_site("cluster")
        if sites is None or clusters is None:
            raise RefusedError("This study has no clusters. Run it to its end first.")
        rows = np.flatnonzero(clusters == cluster)
        count = max(round(SEEDS * len(rows) / len(clusters)), LEAST_SEEDS)
        if (membership := self._study.by_site("membership")) is not None:
            rows = rows[~(membership[rows] < np.quantile(membership[rows], 0.25))]
        points, gaps = directions(sites.lon[rows], sites.lat[rows]), np.full(len(rows), np.inf)
        chosen = []
        for _ in range(min(count, len(rows))):
            farthest = int(gaps.argmax())
            chosen.append(rows[farthest])
            gaps = np.minimum(gaps, np.linalg.norm(points - points[farthest], axis=1))
        return np.column_stack([sites.lon[chosen], sites.lat[chosen]])

    @cached_property
    def catalogue(self) -> Craters:
        """The craters that are centred on the study's ground."""
        if (craters := craters_of(self._study)) is None:
            raise RefusedError(
                "Drag from the crater's centre to its rim. This study has no crater catalogue to "
                "take its size from."
            )
        return craters[self._study.parcels.rows_at(craters.lon, craters.lat) >= 0]

    def crater_round(self, place: np.ndarray, least_km: float) -> Craters:
        """The smallest in the catalogue that holds a place, and is large enough to be seen."""
        craters = self.catalogue[self.catalogue.diameter_km >= least_km]
        cosines = directions(craters.lon, craters.lat) @ directions(place[:1], place[1:])[0]
        away_km = np.arccos(cosines.clip(-1, 1)) * self._study.parcels.radius_m / 1000
        craters = craters[away_km <= craters.diameter_km / 2]
        if not len(craters):
            raise RefusedError(
                "The catalogue has no crater there. Drag from its centre to its rim."
            )
        return craters[np.argsort(craters.diameter_km)[:1]]


def _cluster(feature: Feature) -> Finding:
    number, words = int(feature.fields["cluster"]), str(feature.fields.get("description", ""))
    colour = str(feature.fields.get("colour", ""))
    return Finding(f"Cluster {number}", words and sentence(words), colour, feature.shape, number)


def _anomaly(feature: Feature) -> Finding:
    fields = feature.fields
    size = area(fields["area_km2"]) if "area_km2" in fields else ""
    where = " ".join(filter(None, [size, fields.get("place")]))
    is_significant = fields.get("significant") in (1, "True")
    chance = "Unlikely to be chance" if is_significant else "Chance could give it"
    words = ". ".join(filter(None, [where, chance]))
    return Finding(f"Anomaly {fields['anomaly']}", words, "", feature.shape)
