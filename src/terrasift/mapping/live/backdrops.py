"""What the mapper looks at under the draft, drawn a tile at a time when the page asks."""

import io
from contextlib import suppress
from functools import cached_property
from threading import Lock

import numpy as np
from PIL import Image as Picture

from terrasift.errors import InputError
from terrasift.inputs.images import Image, open_images
from terrasift.inputs.rasters.overview import coarse_heights
from terrasift.mapping.live.planes import CYLINDER, Window
from terrasift.pages.figures.palette import HEIGHTS, channels
from terrasift.pages.figures.shading import typical_slope
from terrasift.pages.maps.backdrop import LEVEL, SHOWN_SLOPE, light_of
from terrasift.pages.maps.views import View
from terrasift.study.saved_ground import body_of_study, images_of, tiles_of
from terrasift.study.saved_study import SavedStudy

# Tiles overlap, or between zoom levels a hairline would show where they meet.
TILE, OVERLAP = 256, 1
RELIEF, HEIGHT, SLOPE = "relief", "height", "slope"
RAMPS = {HEIGHT: HEIGHTS, SLOPE: ("#fdfbf0", "#f6d36b", "#e0793a", "#a3254d", "#2c1247")}
FITTED = (RELIEF, *RAMPS)
UNITS = {HEIGHT: " m", SLOPE: "°"}
OFF_THE_GROUND = (34, 38, 46)
LEVEL_GREY = 172
SAMPLE_PIXELS = 160
MOST_EXAGGERATION = 1000
# Than the report's shading, as the draft's colours lie over it.
BOLDER, MOST_BOLDER = 1.6, 50
SHOWN_PERCENTILES = (1, 99)
NO_DEM = "The study's DEM has moved or changed, so there is no relief to show. Put it back."
NO_IMAGE = "An image of the study's has moved, or cannot be read. Give it in --image."


class Backdrops:
    """Relief, heights and slopes while the DEM is there, and then the images and layers."""

    def __init__(self, study: SavedStudy, planes: dict[str, View], images: list[Image]) -> None:
        self._tiles = tiles_of(study)
        self.notes = [] if self._tiles else [NO_DEM]
        self._plane = next(iter(planes.values()))
        own = images_of(study)
        if len(own) < len(study.record["settings"].get("images", [])):
            self.notes.append(NO_IMAGE)
        self._radius_m = study.parcels.radius_m
        titled = [(image.name, image) for image in images + own] + _raster_layers(study)
        self._images = {f"image-{number}": pair for number, pair in enumerate(titled)}
        usual_m = 1000 * study.parcels.size_km / 12
        self.pixel = min((tile.pixel_m for tile in self._tiles), default=usual_m) / self._radius_m
        # Tiles are drawn in turn, or they would crowd out the mapper's strokes.
        self._turn = Lock()

    def listed(self) -> list[dict]:
        """For the page, each with the size of its own pixels."""
        titles = {RELIEF: "Relief", HEIGHT: "Heights", SLOPE: "Slope"} if self._tiles else {}
        ground = [
            {"id": id_, "title": title, "pixel": self.pixel, "isFitted": True}
            | ({"ramp": RAMPS[id_], "units": UNITS[id_]} if id_ in RAMPS else {})
            for id_, title in titles.items()
        ]
        return ground + [
            {"id": id_, "title": title, "pixel": image.pixel_m / self._radius_m}
            for id_, (title, image) in self._images.items()
        ]

    def range_in(self, name: str, window: Window) -> list[float]:
        """The heights or the slopes between which most of a window lies.

        For relief, the second is how much more than usual its shading is to be exaggerated.
        """
        sample = window.coarser(-(-max(window.width, window.height) // SAMPLE_PIXELS)).widened(1)
        with self._turn:
            heights = self._heights(sample)
        values = heights if name == HEIGHT else self._slopes(heights, sample)
        if np.isnan(values).all():
            return [0, 1]
        if name == RELIEF:
            slope = typical_slope(heights, sample.pixel * self._radius_m)
            return [0, min(BOLDER * SHOWN_SLOPE / slope / self._stretch(sample.pixel), MOST_BOLDER)]
        low, high = np.nanpercentile(values, SHOWN_PERCENTILES).tolist()
        if name == SLOPE:
            return [0, high * self._steepening(sample.pixel, window.pixel) or 1]
        return [low, max(high, low + 1)]

    def tile(self, name: str, window: Window, low: float, high: float) -> bytes:
        """As a JPEG. A ramp runs from ``low`` to ``high``."""
        with self._turn:
            if name in self._images:
                colours = self._over_relief(self._images[name][1], window)
            else:
                colours = self._ground(name, window, low, high)
        file = io.BytesIO()
        Picture.fromarray(colours).save(file, "JPEG", quality=92)
        return file.getvalue()

    def _ground(self, name: str, window: Window, low: float, high: float) -> np.ndarray:
        wide, inner = window.widened(1), np.s_[1:-1, 1:-1]
        heights = self._heights(wide)
        if name == SLOPE:
            colours = _along(RAMPS[name], self._slopes(heights, wide)[inner], low, high)
        else:
            stretch = self._stretch(window.pixel) * (high if name == RELIEF else BOLDER)
            light = light_of(heights, window.pixel * self._radius_m, stretch)
            tint = np.full(3, LEVEL_GREY, np.float32)
            if name == HEIGHT:
                tint = _along(RAMPS[name], heights[inner], low, high)
            colours = tint * (light[inner][..., None] / np.float32(LEVEL))
        colours[np.isnan(heights[inner])] = OFF_THE_GROUND
        return colours.clip(0, 255).astype(np.uint8)

    def _over_relief(self, image: Image, window: Window) -> np.ndarray:
        colours = image.colours_at(*window.points(), window.pixel * self._radius_m)
        is_clear = colours[..., 3:] == 0
        if not is_clear.any():
            return colours[..., :3]
        return np.where(is_clear, self._ground(RELIEF, window, 0, BOLDER), colours[..., :3])

    def _heights(self, window: Window) -> np.ndarray:
        return coarse_heights(self._tiles, *window.points(), window.pixel * self._radius_m)

    def _slopes(self, heights: np.ndarray, window: Window) -> np.ndarray:
        down, across = np.gradient(heights, window.pixel * self._radius_m)
        if window.plane.kind == CYLINDER:
            across /= np.cos(np.radians(window.points()[1]))
        return np.degrees(np.arctan(np.hypot(down, across)))

    def _steepening(self, coarse: float, fine: float) -> float:
        """Slopes grow as their baseline shrinks, about as its fourth root on most ground."""
        return (max(coarse, self.pixel) / max(fine, self.pixel)) ** 0.25

    def _stretch(self, pixel: float) -> float:
        sampled, slope = self._usual_slope
        return min(SHOWN_SLOPE / (slope * self._steepening(sampled, pixel)), MOST_EXAGGERATION)

    @cached_property
    def _usual_slope(self) -> tuple[float, float]:
        """A baseline, and the slope over it."""
        whole = Window.whole(self._plane, SAMPLE_PIXELS)
        return whole.pixel, typical_slope(self._heights(whole), whole.pixel * self._radius_m)


def _along(ramp: tuple[str, ...], values: np.ndarray, low: float, high: float) -> np.ndarray:
    steps = np.linspace(0, len(ramp) - 1, 256)
    bands = np.transpose([channels(colour) for colour in ramp])
    table = np.column_stack([np.interp(steps, range(len(ramp)), band) for band in bands])
    shares = np.nan_to_num((values - low) / (high - low or 1)).clip(0, 1)
    return table.astype(np.float32)[np.rint(255 * shares).astype(np.uint8)]


def _raster_layers(study: SavedStudy) -> list[tuple[str, Image]]:
    """Those of the study's layers that are still there, and can be shown as a picture."""
    found = []
    for layer in study.record["settings"].get("layers") or []:
        if path := study.input_file(layer["path"]):
            with suppress(InputError):
                found.append((layer["name"], open_images([path], body_of_study(study))[0]))
    return found
