"""A value for each site as a matplotlib map, for those who work in Python."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from terrasift.ground.features.record import Features
from terrasift.pages.figures.palette import BARE, INK, RAMP, cluster_colour, unit_colours
from terrasift.pages.folder import SYNTHETIC
from terrasift.pages.maps.graticule import graticule_of
from terrasift.pages.maps.ground_map import site_rows
from terrasift.pages.maps.views import views_of

NUMBERED, MOST_KEYED = ("cluster", "anomaly", "kind", "region"), 60


def plot_sites(features: Features, values: pd.Series) -> Figure:
    """Text, truth values and numbered groups get a key, and quantities a colour bar."""
    ground = features.footprints()
    assert ground is not None
    view = views_of(ground.lon, ground.lat, ground.size_deg)[0]
    rows = site_rows(view, ground, view)
    is_off_map = np.isnan(view.points()[0])
    title = str(values.name or "")
    figure, axes = plt.subplots(figsize=(9, 5.5), layout="constrained")
    style: dict[str, Any] = {
        "extent": (0, 1, 1, 0),
        "aspect": view.shape[0] / view.shape[1],
        "interpolation": "nearest",
    }
    axes.imshow(np.where(is_off_map, np.nan, 0), ListedColormap([BARE]), **style)
    if title in NUMBERED or values.dtype.kind not in "iuf":
        codes, names = pd.factorize(
            values.mask(values == 0) if title in NUMBERED else values, sort=True
        )
        labels = [str(int(name) if title in NUMBERED else name) for name in names]
        colours = (
            [cluster_colour(int(n)) for n in names]
            if title == "cluster"
            else unit_colours([""] * len(labels))
        )
        classes = np.ma.masked_less(np.append(codes, -1)[rows], 0)
        axes.imshow(
            classes,
            ListedColormap(colours or [BARE]),
            vmin=-0.5,
            vmax=max(len(names), 1) - 0.5,
            **style,
        )
        patches = [Patch(color=colour) for colour in colours[:MOST_KEYED]]
        key = figure.legend(
            patches, labels, loc="outside right center", ncols=len(patches) // 21 + 1
        )
        for text in key.get_texts():
            text.set(parse_math=False, family="monospace")
    else:
        known, ramp = values.astype(float), LinearSegmentedColormap.from_list("terrasift", RAMP)
        low, high = known.quantile([0.02, 0.98])
        image = axes.imshow(np.append(known, np.nan)[rows], ramp, vmin=low, vmax=high, **style)
        figure.colorbar(image, shrink=0.7, extend="both")
    graticule = graticule_of(view)
    for x, y in graticule.lines:
        axes.plot(x, y, color=INK, linewidth=0.4, alpha=0.5, scalex=False, scaley=False)
    for across, down, words in graticule.labels:
        axes.text(
            across,
            down,
            words,
            size=7,
            ha="center",
            va="center",
            bbox={"fc": "w", "lw": 0, "pad": 1, "alpha": 0.7},
        )
    axes.set_axis_off()
    axes.set_title(
        f"{features.name}: {title}" + f"\n{SYNTHETIC}" * features.synthetic, parse_math=False
    )
    return figure
