"""A layer of the map for each feature."""

from terrasift.ground.features.record import Features
from terrasift.ground.terrain.families import FAMILIES, features_of
from terrasift.pages.maps.map_files import MapFiles
from terrasift.pages.maps.map_layer import MapLayer, quantity_layer
from terrasift.pages.text.measures import called, is_share, units_of

TOLD_FEATURES = {"elevation_m": "Elevation", "relief_m": "Relief", "slope_deg": "Slope"}
# Of all layers together, which then come to 8 MB. Fewer than 60,000 sites keep 50 features.
MOST_VALUES = 3_000_000
FAMILY_GROUPS = {
    "relief": "More on relief",
    "roughness": "Roughness",
    "depressions": "Basins and drainage",
    "drainage": "Basins and drainage",
    "landforms": "Landforms",
    "texture": "Texture",
}
FEATURE_GROUPS = ("Your layers", "Measured at each site", *FAMILY_GROUPS.values(), "Features")


def feature_layers(features: Features, files: MapFiles) -> list[MapLayer]:
    """In groups, with the most useful first. A very large study has only those."""
    groups = _groups(features)
    places = {name: place for place, name in enumerate(features.about)}
    names = sorted(features.about, key=lambda name: FEATURE_GROUPS.index(groups[name]))
    most = MOST_VALUES // len(features)
    found = []
    for name in names[:most] + [name for name in names[most:] if name in TOLD_FEATURES]:
        about, data = features.about[name], f"feature-{places[name]}"
        values = 100 * features.values[name] if is_share(about) else features.values[name]
        files.add_quantity(data, values)
        is_explained = about.description not in ("", called(about))
        layer = quantity_layer(
            data,
            called(about),
            values,
            group=groups[name],
            units="%" if is_share(about) else units_of(about),
            note=f"{about.description}." if is_explained else "",
            told=TOLD_FEATURES.get(name, "") if features.source == "dem" else "",
        )
        found.append(layer)
    return found


def _groups(features: Features) -> dict[str, str]:
    """Where each feature goes in the menu."""
    known: dict[str, str] = {}
    if features.source == "dem":
        for family in FAMILIES:
            group = FAMILY_GROUPS.get(family, "Features")
            known |= {each.name: group for each in features_of([family])}
        known |= dict.fromkeys(TOLD_FEATURES, "Measured at each site")
    return {
        name: "Your layers" if about.layer else known.get(name, "Features")
        for name, about in features.about.items()
    }
