"""What every layer that is written of a study carries."""

from pyproj import CRS

from terrasift.pages.folder import SYNTHETIC
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy


def stamp_of(study: SavedStudy) -> tuple[CRS, str]:
    """The coordinate system and the description of the layers that are written of a study."""
    return body_of_study(study).crs(), SYNTHETIC if study.features.synthetic else ""
