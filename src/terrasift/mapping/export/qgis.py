"""The draft and the mapper's file in QGIS: their styles, and the project that opens them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pyproj import CRS, Transformer
from pyproj.crs import ProjectedCRS
from pyproj.crs import coordinate_operation as projections

from terrasift.inputs.maps.drafted import NO_UNITS
from terrasift.inputs.maps.unit import Unit
from terrasift.mapping.draft.record import UNLIKE_GROUND, UNMAPPED_GROUND, Draft
from terrasift.mapping.export import draft_file
from terrasift.mapping.export import gems_schema as gems
from terrasift.mapping.export.gems_tables import Tables
from terrasift.mapping.work import layers
from terrasift.mapping.work.file import BOOKKEEPING
from terrasift.mapping.work.rows import FILE
from terrasift.pages.figures.svg import xml_safe
from terrasift.pages.folder import SYNTHETIC, TEMPLATES
from terrasift.pages.gis.database import Layout, without_authority
from terrasift.pages.gis.styles import Style, Symbol
from terrasift.study.saved_ground import body_of_study

PROJECT, RELIEF = "draft.qgs", "draft-relief.tif"
SEE_THROUGH, OWN_INK, RED = 0.5, "#1446c8", "#b3123c"
CONFIDENCE = (gems.CERTAIN, gems.QUESTIONABLE)
LINE_CHOICES = {
    "IsConcealed": ("N", "Y"),
    "ExistenceConfidence": CONFIDENCE,
    "IdentityConfidence": CONFIDENCE,
}
QUERIED = f"""concat("ExistenceConfidence", "IdentityConfidence") LIKE '%{gems.QUESTIONABLE}%'"""
IS_FAULT = """coalesce("Type", '') ILIKE '%fault%'"""
# Each FGDC symbol is drawn as the one before it, if it differs only in being queried.
LINE_SYMBOL = (
    f"""CASE WHEN "Symbol" IS NULL AND {IS_FAULT} THEN '02.01.01' """
    """WHEN "Symbol" LIKE '0_.01.0_' THEN left("Symbol", 7) || """
    """(to_int(right("Symbol", 1)) - 1 + to_int(right("Symbol", 1)) % 2) ELSE "Symbol" END"""
)
LINES = (
    Symbol("01.01.01", "Contact", width=0.26),
    Symbol("01.01.03", "Contact, approximate", dash="dash", width=0.2),
    Symbol("01.01.07", "Contact, concealed", dash="dot", width=0.26),
    Symbol("02.01.01", "Fault", width=0.6),
    Symbol("02.01.03", "Fault, approximate", dash="dash", width=0.6),
    Symbol("02.01.07", "Fault, concealed", dash="dot", width=0.6),
    Symbol("31.08", "Edge of the map, or of its data", width=0.4),
    Symbol("dotted", "Edge of a polygon, within one unit", "#606060", "dot", 0.14),
)
POLAR_DEG = 50


@dataclass(frozen=True)
class ProjectLayer:
    """A layer of a GeoPackage beside the project."""

    file: str
    layout: Layout
    style: Style

    @property
    def id(self) -> str:
        """QGIS replaces one that is short."""
        return f"terrasift_{self.layout.name}"


def draft_styles(draft: Draft, tables: Tables) -> dict[str, Style]:
    """By the layer of draft.gpkg."""
    locked = [*gems.COMPUTED, *map(gems.id_field, gems.LAYERS)]
    materials = [each.fields["GeoMaterial"] for each in tables[gems.MATERIALS.name]]
    unit_text = (
        f"""if("MapUnit" IN {NO_UNITS}, '', "MapUnit" """
        f"""|| if("IdentityConfidence" = '{gems.QUESTIONABLE}', '?', ''))"""
    )
    lines = Style("line", queried=QUERIED, choices=LINE_CHOICES, locked=locked)
    return {
        gems.POLYGONS.name: replace(
            _by_unit(draft.labels.units, "fill", gems.MAP_UNIT, 0),
            opacity=SEE_THROUGH,
            text=unit_text,
            choices={"IdentityConfidence": CONFIDENCE},
            locked=locked,
        ),
        gems.CONTACTS.name: replace(
            lines, by=LINE_SYMBOL, symbols=LINES, other=Symbol(label="Other", width=0.26)
        ),
        gems.OTHER_LINES.name: replace(lines, other=Symbol(colour=RED, width=0.4)),
        gems.ASKED.name: Style(
            "marker",
            other=Symbol(colour="#ffffff", width=2.6),
            text='"rank"',
            unit_field=layers.UNIT,
            locked=locked,
        ),
        gems.UNITS.name: Style(
            "",
            choices={"GeoMaterial": materials, "GeoMaterialConfidence": ("High", "Medium", "Low")},
            locked=locked,
        ),
    }


def mapping_styles(units: Sequence[Unit]) -> dict[str, Style]:
    """By the layer of mapping.gpkg."""
    lines = (
        Symbol("contact", "Contact", OWN_INK, width=0.3),
        Symbol("fault", "Fault", OWN_INK, width=0.7),
        Symbol(layers.ERASED, "Erased", "#808080", "dot", 0.2),
    )
    styles = {
        layers.POINTS.name: _by_unit(units, "marker", layers.UNIT, 2),
        layers.STROKES.name: _by_unit(units, "line", layers.UNIT, 1.2),
        layers.POLYGONS.name: replace(
            _by_unit(units, "fill", layers.UNIT, 0.2),
            opacity=0.15,
            choices={"IdentityConfidence": CONFIDENCE},
        ),
        layers.LINES.name: Style(
            "line",
            by=f"""if({IS_FAULT}, 'fault', coalesce(lower("Type"), 'contact'))""",
            symbols=lines,
            other=Symbol(label="Other", colour=RED, width=0.4),
            queried=QUERIED,
            choices=LINE_CHOICES,
        ),
        layers.CRATERS.name: _by_unit(units, "marker", layers.UNIT, 3),
        layers.NOTES.name: Style("marker", other=Symbol(colour="#ffe100", width=1.6)),
        layers.BOUNDARY.name: Style("fill", other=Symbol(colour=OWN_INK, width=0.6), opacity=0),
        layers.UNITS.name: Style(""),
    }
    return {name: replace(style, locked=list(BOOKKEEPING)) for name, style in styles.items()}


def write_project(draft: Draft, tables: Tables, has_relief: bool, path: Path) -> None:
    """The mapper's layers lie over the draft, and that over the relief."""
    styles = draft_styles(draft, tables) | mapping_styles(draft.labels.units)

    def listed(file: str, *layouts: Layout) -> list[ProjectLayer]:
        return [ProjectLayer(file, each, styles.get(each.name, Style(""))) for each in layouts]

    marks = layers.POINTS, layers.CRATERS, layers.NOTES, layers.STROKES, layers.LINES
    lines = [gems.OTHER_LINES] if tables[gems.OTHER_LINES.name] else []
    drawn = gems.ASKED, *lines, gems.CONTACTS, gems.POLYGONS
    groups = {
        "Your work": listed(FILE, *marks, layers.POLYGONS, layers.BOUNDARY, layers.UNITS),
        "The draft": listed(draft_file.FILE, *drawn, gems.UNITS, gems.SOURCES, gems.GLOSSARY),
    }
    crs = without_authority(body_of_study(draft.study).crs())
    bounds = draft.frame.outline.bounds
    shown_in = _shown_in(crs, *bounds)
    extent = Transformer.from_crs(crs, shown_in, always_xy=True).transform_bounds(*bounds)
    features = draft.study.features
    project = TEMPLATES.get_template("draft.qgs").render(
        title=f"A draft geologic map of {features.name}. {SYNTHETIC * features.synthetic}".strip(),
        groups=groups,
        units=f"terrasift_{layers.UNITS.name}",
        relief=RELIEF if has_relief else "",
        crs=crs,
        shown_in=shown_in,
        extent=extent,
    )
    path.write_text(xml_safe(project), encoding="utf-8")


def _by_unit(units: Sequence[Unit], kind: str, field: str, width: float) -> Style:
    """A unit that is new since the style was made is magenta."""
    symbols = [
        Symbol(unit.symbol, f"{unit.symbol} {unit.description}".strip(), unit.colour, width=width)
        for unit in (*units, UNLIKE_GROUND, UNMAPPED_GROUND)
    ]
    return Style(
        kind,
        by=field,
        symbols=symbols,
        other=Symbol(label="A new unit", colour="#ff00ff", width=width or 0.2),
        unit_field=field,
    )


def _shown_in(crs: CRS, west: float, south: float, east: float, north: float) -> CRS:
    """A projection in which a region keeps its shape. A planet stays in degrees."""
    if east - west < 180:
        middle = ((west + east) / 2 + 180) % 360 - 180
        conversion = projections.LambertAzimuthalEqualAreaConversion((south + north) / 2, middle)
    elif south > POLAR_DEG or north < -POLAR_DEG:
        conversion = projections.LambertAzimuthalEqualAreaConversion(float(np.sign(north) * 90), 0)
    else:
        return crs
    return ProjectedCRS(conversion, f"{crs.name}, equal-area about the map", geodetic_crs=crs)
