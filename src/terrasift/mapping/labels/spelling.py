"""Unit names that look like slips of the keyboard."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

# Symbols such as eHv and lHv differ by one letter on purpose, so only names are matched loosely.
LEAST_NAME_LETTERS, NAME_LIKENESS, SYMBOL_LIKENESS = 5, 0.8, 0.6
RARE_LABELS = 2


def likely_slips(labels: Mapping[str, int], legend: Collection[str]) -> dict[str, str]:
    """Each doubtful name, and the one that was probably meant, or "" if none is close.

    ``labels`` counts the labels of each name. If most names are in the ``legend``, all that are not
    are doubtful. Otherwise a name is doubtful if it is nearly the same as a commoner one.
    """
    is_in_legend = 2 * sum(name in legend for name in labels) >= len(labels)
    commonest = sorted(labels, key=lambda name: (-labels[name], name))
    slips = {}
    for place, name in enumerate(commonest):
        if name in legend:
            continue
        others = [*legend] if is_in_legend else commonest[:place]
        meant = [other for other in others if _plain(other) == _plain(name)]
        if is_in_legend:
            slips[name] = [*meant, *get_close_matches(name, others, 1, SYMBOL_LIKENESS), ""][0]
            continue
        if labels[name] <= RARE_LABELS:
            others = [o for o in others if labels[o] > labels[name] and not _is_series(name, o)]
            meant += [other for other in others if _is_mistyped(name, other)]
        if meant:
            slips[name] = meant[0]
    return slips


def _plain(name: str) -> str:
    """Without case, spaces or punctuation, and with the letters that look like l as l."""
    return re.sub(r"[\s_.-]", "", re.sub("[I1]", "l", name).casefold().replace("i", "l"))


def _is_series(name: str, other: str) -> bool:
    return re.sub(r"\d", "", name) == re.sub(r"\d", "", other)


def _is_mistyped(name: str, other: str) -> bool:
    if len(other) >= LEAST_NAME_LETTERS:
        return bool(get_close_matches(name.casefold(), [other.casefold()], 1, NAME_LIKENESS))
    undoubled = (re.sub(r"(.)\1+", r"\1", each) for each in (name, other))
    return sorted(name) == sorted(other) or len(set(undoubled)) == 1
