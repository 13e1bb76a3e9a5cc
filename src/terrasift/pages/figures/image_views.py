"""What a study's images show of the ground in a picture of relief, to be set beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup
from PIL import Image as Bitmap

from terrasift.pages.figures import svg
from terrasift.pages.maps.views import View

if TYPE_CHECKING:
    from terrasift.inputs.images import Image

FEWEST_PIXELS = 48
# A finer image is passed over for a coarser one if it shows less of the view than this.
LEAST_COVERED = 0.9


@dataclass(frozen=True)
class ImageView:
    """The ``picture`` that the image of this ``name`` gives."""

    name: str
    picture: Markup


def image_view(
    images: Sequence["Image"], view: View, radius_m: float, side: int
) -> ImageView | None:
    """From the finest image that covers a square view, or else the one that covers most of it."""
    width = view.bounds[1] - view.bounds[0]
    best, most = None, 0.0
    for image in sorted(images, key=lambda image: image.pixel_m):
        pixels = int(np.clip(2 * width * radius_m / image.pixel_m, FEWEST_PIXELS, 1.5 * side))
        lon, lat = replace(view, pixel=width / pixels).points()
        colours = image.colours_at(lon, lat, radius_m * width / pixels)
        is_clear = colours[..., 3] == 0
        if (covered := 1 - is_clear.mean()) > most:
            colours[is_clear] = 255
            best = ImageView(
                image.name, svg.picture(Bitmap.fromarray(colours[..., :3]), side, side)
            )
            most = covered
        if most >= LEAST_COVERED:
            break
    return best
