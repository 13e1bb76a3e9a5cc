"""Numbers, places and lists as a reader expects them."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

MISSING = "\N{EN DASH}"


def figures(value: float, digits: int = 3) -> str:
    """To so many significant figures, with an exponent only for extreme values."""
    if not math.isfinite(value):
        return MISSING
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:,.10g}" if 1e-4 <= abs(rounded) < 1e10 else f"{rounded:g}"
    return text.replace("-", "\N{MINUS SIGN}")


def fixed(value: float, decimals: int = 2) -> str:
    """To so many decimals."""
    return f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}") if value == value else MISSING


def beside(value: float, limit: float, decimals: int = 2) -> str:
    """To so many decimals, or as many more as keep it on its own side of a threshold."""
    side = np.sign(round(value - limit, 9))
    while decimals < 9 and side == side != np.sign(round(round(value, decimals) - limit, 9)):
        decimals += 1
    return fixed(value, decimals)


def percent(share: float, *limits: float) -> str:
    """A share that is never rounded to none or all, nor up to one of these thresholds."""
    if crossed := [limit for limit in limits if share < limit <= round(share, 2)]:
        return f"{beside(100 * share, round(100 * crossed[0], 9), 0)}%"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def area(km2: float) -> str:
    """An area to three figures."""
    return f"{figures(km2 / 1e6)} million km²" if km2 >= 1e6 else f"{figures(km2)} km²"


def span(km: float) -> str:
    """A length in metres or kilometres."""
    return f"{figures(km)} km" if km >= 1 else f"{figures(1000 * km)} m"


def position(lon: float, lat: float, size_deg: float) -> str:
    """Latitude and east longitude, with enough decimals to find a site of that size."""
    decimals = decimals_for(size_deg)
    side = "S" if round(lat, decimals) < 0 else "N"
    return f"{abs(lat):.{decimals}f}°{side} {lon % 360:.{decimals}f}°E"


@cache
def decimals_for(size_deg: float) -> int:
    """The decimals of a degree that resolve about a tenth of a site."""
    return int(np.clip(np.rint(1.2 - np.log10(size_deg)), 1, 7))


def counted(count: int, plural: str) -> str:
    """Such as "1 site" or "1,200 classes"."""
    singular = plural.removesuffix("es" if plural.endswith("sses") else "s")
    return f"{count:,} {singular if count == 1 else plural}"


def listing(items: Iterable[object]) -> str:
    """Such as "1, 2 and 5"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def round_below(limit: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that does not exceed ``limit``."""
    power = 10.0 ** np.floor(np.log10(limit))
    return float(power * max(step for step in (1, 2, 5) if step == 1 or step * power <= limit))


def sentence(words: str) -> str:
    """With a capital first letter, and the rest as it is."""
    return words[:1].upper() + words[1:]
