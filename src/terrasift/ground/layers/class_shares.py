"""The features of a layer of classes: the share of a site that each covers."""

import re
from collections.abc import Mapping
from unicodedata import normalize

import numpy as np

from terrasift.ground.layers.raster_values import LEAST_VALID_SHARE
from terrasift.ground.terrain.feature import Feature


def share_features(name: str, classes: Mapping[int, str]) -> list[Feature]:
    """One for each value. A class is known by its number if its name gives no column's."""
    plain = (
        normalize("NFKD", text).encode("ascii", "ignore").decode() for text in classes.values()
    )
    words = [re.sub(r"\W+", "_", text).strip("_")[:40] for text in plain]
    # A GeoPackage's columns ignore letter case, and units such as Hp and hp do not.
    folded = [word.lower() for word in words]
    keys = [
        word if word and folded.count(word.lower()) == 1 else f"{word}{value}"
        for value, word in zip(classes, words, strict=True)
    ]
    return [
        Feature(
            name=f"{name}_{key}_share".replace("-", "m"),
            units="1",
            description=f"Share of {text or f'class {value}'} in {name}",
            transform="share",
            core=True,
            layer=name,
        )
        for (value, text), key in zip(classes.items(), keys, strict=True)
    ]


def shares(samples: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of each row's known samples, as (values, rows). NaN if half is missing."""
    known = (~np.isnan(samples)).sum(axis=1)
    known = np.where(known >= LEAST_VALID_SHARE * samples.shape[1], known, np.nan)
    return np.array([(samples == value).sum(axis=1) / known for value in values]).reshape(
        -1, len(known)
    )
