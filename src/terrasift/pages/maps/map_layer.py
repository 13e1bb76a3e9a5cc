"""What the interactive map can show: classes, quantities and lines, each with its key."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from terrasift.pages.figures.palette import INK, RAMP, ink_on

# Groups of the menu that several subjects add to.
FINDINGS, UNITS = "Findings", "Geologic map"
STOP_SHARES = (0.02, 0.25, 0.5, 0.75, 0.98)


@dataclass(frozen=True)
class Entry:
    """One class of a key. It is drawn as a line, or a ``dot``, if it has a ``width``."""

    value: int
    colour: str
    label: str
    symbol: str = ""
    page: str = ""
    width: float = 0
    dashed: bool = False
    dot: bool = False


@dataclass(frozen=True)
class Pin:
    """A place marked with a few letters. ``value`` is the class that it belongs to.

    The key explains one that has a ``meaning``, and a click opens its ``page``.
    """

    lon: float
    lat: float
    text: str
    colour: str = "#ffffff"
    value: int = -1
    meaning: str = ""
    page: str = ""

    @property
    def described(self) -> dict[str, Any]:
        """For the page's script."""
        return vars(self) | {"ink": ink_on(self.colour)}


@dataclass(frozen=True)
class MapLayer:
    """``data`` names its values: by site or, for a ``raster``, by pixel or polygon of each view.

    It has a ``key`` of classes, or a ``ramp`` of colours at ``stops``. With a ``group`` it is in
    the menu. ``told`` titles its line in a chosen site's details. ``outline`` is the colour and
    width of its edges over other layers, and ``outlined`` the noun for one class.
    A raster's quantity is ``span[0] + span[1] * code``. Outlines part from the squares of sites, so
    ``by_site`` names each site's own class. An image has ``tiles``: each view's levels.
    """

    id: str
    title: str
    group: str = ""
    note: str = ""
    data: str = ""
    raster: bool = False
    key: tuple[Entry, ...] | None = None
    has_symbols: bool = False
    patches: dict[str, list[list[float]]] = field(default_factory=dict)
    ramp: tuple[str, ...] | None = None
    stops: tuple[float, ...] = ()
    is_clipped: bool = False
    span: tuple[float, float] | None = None
    units: str = ""
    lines: str = ""
    told: str = ""
    outline: tuple[str, int] | None = None
    outlined: str = ""
    pins: tuple[Pin, ...] = ()
    pins_on_outline: bool = False
    relief: float = 1
    bare: str = ""
    by_site: str = ""
    tiles: dict[str, list[dict[str, object]]] = field(default_factory=dict)

    @property
    def described(self) -> dict[str, Any]:
        """For the page's script, which spells its names in camel case."""
        stated = {_camel(f.name): value for f in fields(self) if (value := getattr(self, f.name))}
        key = {} if self.key is None else {"key": [vars(entry) for entry in self.key]}
        return stated | key | {"pins": [pin.described for pin in self.pins]}


RELIEF = MapLayer("relief", "Shaded relief", "Ground", key=(), bare="#a8a8a8")
THIN_OUTLINE = (INK, 1)


def quantity_layer(name: str, title: str, values: np.ndarray, **more: Any) -> MapLayer:
    """Coloured by rank, so that a long tail does not wash out the rest."""
    known = values[np.isfinite(values)]
    stops = np.quantile(known, STOP_SHARES) if known.size else np.zeros(len(STOP_SHARES))
    if known.size and len(np.unique(stops)) < len(stops):
        stops = np.linspace(stops[0], stops[-1] if np.ptp(stops) else known.max(), len(stops))
    stated: dict[str, Any] = {
        "data": name,
        "ramp": RAMP,
        "stops": tuple(stops.tolist()),
        "is_clipped": True,
        "relief": 0.6,
    }
    return MapLayer(name, title, **stated | more)


def _camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))
