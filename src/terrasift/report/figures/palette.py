"""One colour a cluster, the same everywhere, and the report's other colours."""

import colorsys
from collections.abc import Sequence

import numpy as np

INK, MUTED, RULE = "#1b1f27", "#565d6b", "#d9dce1"
BARE, UNASSIGNED = "#dcdcdc", "#808080"
OUTLINE = "#b3123c"
ANOMALY_KEY = ((OUTLINE, "Significant anomaly"), ("#f0a030", "Anomaly that chance could give"))
STREAM, PONDED = "#0b57d0", "#a8d4ff"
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
    """The legend's colours. Units with none get pale hues, a golden angle apart."""
    return [
        colour or _hex(colorsys.hls_to_rgb((0.07 + 0.382 * i) % 1, (0.7, 0.55, 0.8)[i % 3], 0.5))
        for i, colour in enumerate(legend)
    ]


def heat_colour(share: float, ramp: Sequence[str] = HEAT) -> str:
    """A colour along a ramp, by default from white at 0 to dark blue at 1."""
    stops = np.array([channels(colour) for colour in ramp]) / 255
    return _hex([np.interp(share, np.linspace(0, 1, len(ramp)), levels) for levels in stops.T])


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on a colour."""
    luminance = (np.array(channels(colour)) / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    return "#000000" if luminance > 0.18 else "#ffffff"


def channels(colour: str) -> tuple[int, ...]:
    """Red, green and blue from 0 to 255."""
    return tuple(bytes.fromhex(colour[1:]))


def _hex(shares: Sequence[float]) -> str:
    return "#" + bytes(round(255 * share) for share in shares).hex()
