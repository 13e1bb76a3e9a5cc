"""Clusters and units on the map, coloured by age."""

from dataclasses import replace

from terrasift.ages.pages.colours import coloured
from terrasift.ages.record import Ages
from terrasift.ages.words import brief_age
from terrasift.pages.maps.ground_map import GroundMap
from terrasift.pages.maps.map_layer import Entry, MapLayer, Pin
from terrasift.pages.study import ShownStudy

GROUP = "Crater ages"
NOTE = "The age of each surface's craters, youngest first. The rock may be older."


def age_layers(study: ShownStudy, ages: Ages, ground_map: GroundMap) -> list[MapLayer]:
    """They recolour the data of the layers of clusters and of units."""
    clusters = MapLayer(
        id="age",
        title="Age of each cluster",
        group=GROUP,
        note=NOTE if ages.body else f"{NOTE} More craters mean a greater age.",
        data="clusters",
        raster=study.cluster_groups.outlined is not None,
        key=tuple(
            Entry(each.number, colour, brief_age(each.fit, ages), each.name)
            for each, colour in coloured(ages.of_kind("cluster"), ages)
        ),
        told="Cluster's age",
    )
    if not (units := ages.of_kind("unit")):
        return [clusters]
    key = tuple(
        Entry(each.number, colour, brief_age(each.fit, ages), study.units[each.number].symbol)
        for each, colour in coloured(units, ages)
    )
    pins = tuple(
        Pin(each.lon, each.lat, str(n), meaning="Outcrop of another age than its unit")
        for n, each in enumerate(ages.outcrops, 1)
    )
    by_unit = replace(clusters, data="units", raster=True, key=key, has_symbols=True)
    by_unit = replace(by_unit, id="unit-age", title="Age of each unit", told="Unit's age")
    outcrops = replace(by_unit, id="outcrops", title="Outcrops of another age", told="", pins=pins)
    return [clusters, by_unit, *[outcrops] * bool(pins)]
