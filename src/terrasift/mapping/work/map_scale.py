"""The scale at which a map is meant to be seen."""

import re

from terrasift.errors import InputError

# No geologic map is drawn larger, so a smaller number is a slip, such as 250 for 250,000.
LEAST_SCALE = 500
MULTIPLES = {"": 1, "k": 10**3, "m": 10**6}


def read_scale(stated: str | float) -> int:
    """250000 from that number, "1:250,000" or "250k". 0 is no scale."""
    text = f"{stated:.0f}" if isinstance(stated, float) else str(stated)
    text = re.sub(r"(?<=\d)[,._ ](?=\d{3}(?!\d))", "", text.strip().casefold())
    found = re.fullmatch(r"(?:1\s*[:/]\s*)?(\d+(?:\.\d+)?)\s*([km]?)", text)
    scale = round(float(found[1]) * MULTIPLES[found[2]]) if found else None
    if scale is None or 0 < scale < LEAST_SCALE:
        raise InputError(
            f"--scale: '{stated}' is not a map's scale. Give one such as 1:250,000, or 0 for none."
        )
    return scale
