"""Finding a column or field by its name, however that is spelled."""

import re

# A unit in brackets, or the type that JMARS adds.
SUFFIX = r"\s*[(\[].*[)\]]$|:(?i:string|integer|double|boolean|color)$"


def find_name(available: list[str], *wanted: str) -> str | None:
    """The first wanted name that is available, whatever its case, spacing, or bracketed unit."""
    for name in wanted:
        if name in available:
            return name
        for candidate in available:
            if _plain(candidate) == _plain(name):
                return candidate
    bare = {re.sub(SUFFIX, "", each): each for each in reversed(available)}
    found = find_name(list(bare), *wanted) if set(bare) != set(available) else None
    return bare[found] if found else None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()
