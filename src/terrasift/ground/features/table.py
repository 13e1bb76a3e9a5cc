"""features.csv, apart from the later steps' tables so that it does not depend on their code."""

import numpy as np
import pandas as pd

from terrasift.ground.features.record import Features


def features_table(features: Features) -> pd.DataFrame:
    """Each site's name, position and features."""
    return pd.concat([positions_table(features), pd.DataFrame(features.values)], axis=1)


def positions_table(features: Features) -> pd.DataFrame:
    """Each site's name and position, which is empty if it has none."""
    lon, lat = (np.nan if each is None else each for each in (features.lon, features.lat))
    return pd.DataFrame({"site": features.site, "lon": lon, "lat": lat})
