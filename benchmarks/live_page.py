"""Start ``terrasift map``, and use its page as a mapper does: with a mouse and keys alone."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright
from pyproj import Proj

LAPTOP = {"width": 1440, "height": 810}
PATIENCE_S = 300
Place = Sequence[float]
IS_SAVED = "document.querySelector('#saved').dataset.is === 'saved'"
IS_PAINTED = """document.querySelector('#draft')?.dataset.version === document.body.dataset.version
    && 'version' in document.body.dataset"""
IS_SHOWN = f"{IS_SAVED} && {IS_PAINTED}"
IS_SETTLED = f"{IS_SHOWN} && 'settled' in document.body.dataset"
HAS_GROUND = "'ground' in document.querySelector('#map').dataset"
VIEW = """[document.querySelector('#map').dataset.frame, document.querySelector('#about').text,
    ...['x', 'y'].map((side) => document.querySelector('#map').getBoundingClientRect()[side])]"""


@contextmanager
def served(*arguments: object, cwd: Path | None = None) -> Iterator[tuple[str, subprocess.Popen]]:
    """The address that the command prints, and its process."""
    command = [sys.executable, "-m", "terrasift", "map", "--port=0", "--no-browser"]
    words = [*command, *map(str, arguments)]
    with subprocess.Popen(words, cwd=cwd, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stdout if line.startswith("Map: "))
            yield said.split()[1], server
        finally:
            server.terminate()


@contextmanager
def chromium() -> Iterator[Page]:
    """A tab the size of a laptop's."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport=LAPTOP)


class Hand:
    """In Chromium. Another browser needs only the first six methods anew."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def go(self, address: str) -> None:
        self.page.goto(address)

    def value(self, expression: str) -> Any:
        return self.page.evaluate(f"() => ({expression})")

    def trace(self, pixels: np.ndarray, button: str | None = "left") -> None:
        """Press at the first and let go at the last. With no ``button``, only pass over them."""
        self.page.mouse.move(*map(float, pixels[0]))
        if button:
            self.page.mouse.down(button=button)
        for x, y in pixels[1:]:
            self.page.mouse.move(float(x), float(y))
        if button:
            self.page.mouse.up(button=button)

    def press(self, *keys: str) -> None:
        """In turn. Each is a letter, or such as Enter or Control+z."""
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, selector: str) -> None:
        self.page.locator(selector).first.click()

    def select(self, selector: str, value: str) -> None:
        self.page.select_option(selector, value)

    def fill(self, selector: str, text: str) -> None:
        self.click(selector)
        self.press("Control+a", *text)

    def text(self, selector: str) -> str:
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def wait(self, condition: str = IS_SETTLED) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not self.value(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"{condition}\n{self.text('body')}"
            time.sleep(0.08)

    def pixels(self, places: Sequence[Place]) -> np.ndarray:
        """Where PROJ puts longitudes and latitudes on the screen."""
        frame, about, *corner = self.value(VIEW)
        frame, (lon, lat) = json.loads(frame), np.array(places, float).T
        plane = next(p for p in json.loads(about)["planes"] if p["name"] == frame["plane"])
        if plane["kind"] == "eqc":
            middle = np.degrees(frame["left"] + frame["width"] * frame["pixel"] / 2)
            x, y = np.radians([(lon - middle + 180) % 360 - 180 + middle, lat])
        else:
            x, y = Proj(proj=plane["kind"], lon_0=plane["lon"], lat_0=plane["lat"], R=1)(lon, lat)
        return corner + np.column_stack([x - frame["left"], frame["top"] - y]) / frame["pixel"]

    def draw(self, *places: Place) -> None:
        """A click at one place, or a drag through several."""
        self.trace(self.pixels(places))

    def add_unit(self, symbol: str) -> None:
        self.fill("#new-unit input", symbol)
        self.press("Enter", "Escape")
        chosen = "document.querySelector('#units [aria-pressed=true] b')?.textContent"
        self.wait(f"{chosen} === {json.dumps(symbol)}")
