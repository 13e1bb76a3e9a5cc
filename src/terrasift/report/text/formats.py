"""Numbers, places and lists as a reader expects them."""

from collections.abc import Iterable

import numpy as np

MISSING = "\N{EN DASH}"


def figures(value: float, digits: int = 3) -> str:
    """To so many significant figures, with an exponent only for extreme values."""
    if not np.isfinite(value):
        return MISSING
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:,.10g}" if 1e-4 <= abs(rounded) < 1e10 else f"{rounded:g}"
    return text.replace("-", "\N{MINUS SIGN}")


def fixed(value: float, decimals: int = 2) -> str:
    """To so many decimals."""
    return f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}") if value == value else MISSING


def percent(share: float) -> str:
    """A share that is never rounded to none or all."""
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
    return f"{abs(lat):.{decimals}f}°{'S' if lat < 0 else 'N'} {lon % 360:.{decimals}f}°E"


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
