"""How QGIS draws a layer, and the form in which it is edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from terrasift.pages.figures.svg import xml_safe
from terrasift.pages.folder import TEMPLATES
from terrasift.pages.gis.database import Database, Feature, Layout

NAME = "terrasift"
LAYER_STYLES = Layout(
    "layer_styles",
    "",
    {
        **dict.fromkeys(["f_table_catalog", "f_table_schema", "f_table_name"], "TEXT"),
        **dict.fromkeys(["f_geometry_column", "styleName", "styleQML", "styleSLD"], "TEXT"),
        "useAsDefault": "BOOLEAN",
        **dict.fromkeys(["description", "owner", "ui"], "TEXT"),
        "update_time": "DATETIME",
    },
)


@dataclass(frozen=True)
class Symbol:
    """For the features with this ``value``. ``width`` is of a line, an outline or a dot, in mm."""

    value: object = ""
    label: str = ""
    colour: str = "#000000"
    dash: str = "solid"
    width: float = 0


@dataclass(frozen=True)
class Style:
    """``kind`` is fill, line, marker, or empty for a table.

    ``by``, ``text`` and ``queried`` are QGIS expressions. A feature that has
    none of the ``symbols`` is drawn as ``other``, so that nothing a mapper adds is invisible.
    ``choices`` and ``locked`` are of fields, and ``unit_field`` offers the map's units.
    """

    kind: str
    other: Symbol = Symbol(label="Other", colour="#808080", width=0.3)
    by: str = ""
    symbols: Sequence[Symbol] = ()
    opacity: float = 1
    text: str = ""
    queried: str = ""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    locked: Sequence[str] = ()
    unit_field: str = ""

    def qml(self) -> str:
        """As a style on its own."""
        return xml_safe(TEMPLATES.get_template("layer.qml").render(style=self))


def raster_style(symbols: Sequence[Symbol]) -> str:
    """The QML of a raster of classes."""
    return xml_safe(TEMPLATES.get_template("raster.qml").render(classes=symbols))


def keep_styles(database: Database, styles: Mapping[str, Style]) -> None:
    """Those with which QGIS opens these layers, unless the user has saved their own."""
    database.declare(LAYER_STYLES)
    stored = database.read(LAYER_STYLES.name)
    for layer, style in styles.items():
        of_layer = [each for each in stored if each.fields.get("f_table_name") == layer]
        ours = next((each for each in of_layer if each.fields.get("styleName") == NAME), None)
        new = {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": layer,
            "f_geometry_column": "geom" if style.kind else "",
            "styleName": NAME,
            "useAsDefault": not of_layer,
        }
        fields = {**(ours.fields if ours else new), "styleQML": style.qml()}
        if not ours or ours.fields != fields:
            database.write(LAYER_STYLES.name, [Feature(fields, fid=ours.fid if ours else None)])
