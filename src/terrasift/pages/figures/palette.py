"""One colour a cluster, the same everywhere, and the report's other colours."""

from collections.abc import Sequence

import numpy as np

INK, MUTED, RULE = "#1b1f27", "#565d6b", "#d9dce1"
BARE, UNASSIGNED = "#dcdcdc", "#808080"
OUTLINE = "#b3123c"
ANOMALY_KEY = ((OUTLINE, "significant"), ("#f0a030", "chance could give it"))
STREAM, PONDED = "#0b57d0", "#a8d4ff"
RAMP = ("#3b2f7f", "#31788e", "#35b779", "#b5de2b", "#fff3a0")
HEIGHTS = ("#3a4fa8", "#4fb3b0", "#d9d56a", "#cf7a44", "#f4e9e4")
KINDS = ("#2f6fd0", "#d3bd36", "#a2113f", "#25ba87")
HEAT = ("#ffffff", "#e3ebf4", "#aec5de", "#5d89b9", "#1c4272")

# The first twelve stay apart under each kind of dichromacy. No palette of fifty can, so each later
# colour is merely the farthest from all before it, and pages with more clusters say so.
SAFE_COLOURS = 12
_COLOURS = """
#d3bd36 #2f6fd0 #a2113f #acddfd #00626f #e975b3 #4b1d80 #d5ffa1 #bf6700 #a0a3ff #25ba87 #4a2c14
#0a0ae7 #2c925f #700a3d #c51b92 #a3a34e #814e0a #5fe7b4 #e7e70a #a3d681 #8181f8 #f8a3d6 #e70a4e
#70a392 #d64ea3 #f8700a #921b5f #70703d #81c5b4 #3d3df8 #5f0ab4 #c51bc5 #c570c5 #3d4e2c #c5e770
#f83d70 #d692d6 #a34e5f #c5b4f8 #d69281 #c53d2c #5f3d0a #0a4e5f #702c92 #3d81a3 #b4c592 #5f5f92
#b4b470 #b4813d
"""
COLOURS = _COLOURS.split()


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster, counted from 1. Sites in no cluster (0) are grey."""
    return COLOURS[(cluster - 1) % len(COLOURS)] if cluster else UNASSIGNED


def unit_colours(legend: list[str]) -> list[str]:
    """The legend's colours. A unit with none gets the light colour farthest from all so far."""
    levels = np.linspace(0.25, 1, 12)
    choices = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(-1, 3)
    choices = choices[(_oklab(choices)[:, 0] > 0.55) & (np.ptp(choices, axis=1) > 0.1)]
    seen = np.array([channels(colour) for colour in [BARE, "#ffffff", *legend] if colour]) / 255
    places, found = _oklab(choices), []
    room = np.linalg.norm(places[:, None] - _oklab(seen), axis=-1).min(axis=1)
    for colour in legend:
        found.append(colour or _hex(choices[room.argmax()]))
        if not colour:
            room = np.minimum(room, np.linalg.norm(places - places[room.argmax()], axis=1))
    return found


def heat_colour(share: float, ramp: Sequence[str] = HEAT) -> str:
    """A colour along a ramp, by default from white at 0 to dark blue at 1."""
    place = min(max(share, 0), 1) * (len(ramp) - 1)
    first = min(int(place), len(ramp) - 2)
    ends = zip(channels(ramp[first]), channels(ramp[first + 1]), strict=True)
    return _hex([(low + (high - low) * (place - first)) / 255 for low, high in ends])


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on a colour."""
    red, green, blue = (((level / 255 + 0.055) / 1.055) ** 2.4 for level in channels(colour))
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#000000" if luminance > 0.179 else "#ffffff"


def channels(colour: str) -> tuple[int, ...]:
    """Red, green and blue from 0 to 255."""
    return tuple(bytes.fromhex(colour[1:]))


def _hex(shares: Sequence[float]) -> str:
    return "#" + bytes(round(255 * share) for share in shares).hex()


def _oklab(rgb: np.ndarray) -> np.ndarray:
    """Coordinates in which equal steps look about equal."""
    cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
    axes = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    return np.cbrt(rgb**2.2 @ np.transpose(cones)) @ np.transpose(axes)
