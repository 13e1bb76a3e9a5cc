"""One colour a cluster, the same everywhere."""

COLOURS = (
    "#e6b422",
    "#2f6fd0",
    "#b3202c",
    "#8fd8f0",
    "#0b6b5c",
    "#f08a9c",
    "#4b1d80",
    "#f6f0a0",
    "#8a6d1a",
    "#a48ff5",
    "#48b89a",
    "#4a2c14",
)


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster, counted from 1."""
    return COLOURS[(cluster - 1) % len(COLOURS)]
