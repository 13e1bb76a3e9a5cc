"""Servers on the loopback, and hands that use their pages."""

import json
import shutil
import time
import urllib.request
from contextlib import ExitStack, closing, suppress
from threading import Thread
from urllib.parse import urlencode

import numpy as np
import pytest
from gis import layer_of
from waitress import wasyncore

from benchmarks.live_page import IS_SHOWN, Hand
from terrasift.inputs.images import open_images
from terrasift.mapping.live.backdrops import Backdrops
from terrasift.mapping.live.server import listening, make_app, new_token
from terrasift.mapping.live.session import Session
from terrasift.mapping.redraft import gather
from terrasift.mapping.work.given_files import Named
from terrasift.study.saved_ground import body_of_study
from terrasift.study.saved_study import SavedStudy

SCREEN = {"width": 1000, "height": 600}


class InThisProcess:
    """Stands in for the worker, whose imports would take longer than a test."""

    def do(self, job, begins, *arguments):
        return job(begins, *arguments)


class Site:
    """What ``terrasift map`` serves, and what a tab may send to it."""

    def __init__(self, stack, study, out, images=(), **named):
        self.study, self.out, self.file = study, out, out / "mapping.gpkg"
        out.mkdir(exist_ok=True)
        notes = gather(study, Named(**named), out) if named else None
        self.session = stack.enter_context(closing(Session(study, out, InThisProcess(), notes)))
        opened = open_images(images, body_of_study(study))
        backdrops, self.token = Backdrops(study, self.session.planes, opened), new_token()
        self.server = listening(make_app(self.session, backdrops, self.token), 0)
        self.address = f"http://127.0.0.1:{self.server.effective_port}/{self.token}/"
        Thread(target=self.server.run, daemon=True).start()
        stack.callback(self._stop)

    def _stop(self):
        self.server.task_dispatcher.set_thread_count(0)
        # The server's thread may close the trigger before it has been pulled.
        with suppress(OSError):
            self.server.trigger.pull_trigger(lambda: wasyncore.close_all(self.server._map))

    def get(self, route, **values):
        with urllib.request.urlopen(f"{self.address}{route}?{urlencode(values)}") as reply:
            return reply.read()

    def act(self, action, **values):
        """The state after it, or the words that refuse it."""
        body = json.dumps({"action": action, **values}).encode()
        headers = {"Content-Type": "application/json"}
        try:
            request = urllib.request.Request(f"{self.address}action", body, headers)
            with urllib.request.urlopen(request) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            with error:
                assert error.code != 500
                return error.read().decode()

    def state(self, until=lambda state: True):
        deadline = time.monotonic() + 120
        while not until(state := json.loads(self.get("state", since=0))):
            assert time.monotonic() < deadline, state
            time.sleep(0.05)
        return state

    def rows(self, layer):
        """As GDAL reads them."""
        return layer_of(self.file, layer)


@pytest.fixture
def serve(tmp_path):
    """Opens a study, with the mapper's files in a new folder."""
    with ExitStack() as stack:
        yield lambda study, **given: Site(stack, study, tmp_path / "map", **given)


@pytest.fixture
def belts_study(belts_run):
    return SavedStudy(belts_run / "measured")


@pytest.fixture
def site(serve, belts_study):
    """The belts, with one unit and no labels, so that nothing is drafted."""
    site = serve(belts_study)
    site.act("add-unit", symbol="Ap")
    return site


@pytest.fixture
def drafted(serve, belts_study, belts_run):
    """The belts with their three units, in cells that are quick to draft."""
    return serve(belts_study, labels=[belts_run / "points.csv"], scale="1:8,000,000")


@pytest.fixture
def tab(browser):
    """Opens Chromium at an address. A script's error, or a request for another, fails the test."""
    troubles, contexts = [], []

    def open_tab(address, **options):
        contexts.append(browser.new_context(viewport=SCREEN, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("request", lambda r: r.url.startswith(address) or troubles.append(r.url))
        page.on("pageerror", lambda error: troubles.append(error.stack))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        hand = Hand(page)
        hand.go(address)
        hand.wait(IS_SHOWN)
        return hand

    yield open_tab
    for context in contexts:
        context.close()
    assert troubles == []


class FirefoxHand(Hand):
    def __init__(self, firefox, keys):
        self._firefox, self._keys = firefox, keys

    def go(self, address):
        self._firefox.navigate(address)

    def value(self, expression):
        return self._firefox.execute_script(f"return ({expression})")

    def trace(self, pixels, button="left"):
        mouse = self._firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        first, *others = np.rint(pixels).astype(int).tolist()
        number = 2 if button == "right" else 0
        mouse.pointer_move(*first)
        if button:
            mouse.pointer_down(number)
        for pixel in others:
            mouse.pointer_move(*pixel)
        if button:
            mouse.pointer_up(number)
        mouse.perform()

    def press(self, *keys):
        board = self._firefox.actions.sequence("key", "keyboard")
        for key in keys:
            names = key.replace("Backspace", "back_space").split("+")
            held = [getattr(self._keys, name.upper()) if name[1:] else name for name in names]
            for each in held:
                board.key_down(each)
            for each in reversed(held):
                board.key_up(each)
        board.perform()

    def click(self, selector):
        self._firefox.find_element("css selector", selector).click()

    def select(self, selector, value):
        self.click(f"{selector} option[value='{value}']")


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not (binary := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    driver = pytest.importorskip("marionette_driver")
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    prefs = {"ui.prefersReducedMotion": 1}
    firefox = driver.marionette.Marionette(
        bin=binary, headless=True, port=0, gecko_log=log, prefs=prefs
    )
    firefox.start_session()
    firefox.set_window_rect(width=SCREEN["width"], height=SCREEN["height"] + 90)
    yield FirefoxHand(firefox, driver.keys.Keys)
    with suppress(OSError):
        firefox.quit(in_app=False)
    firefox.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def either(request):
    """As ``tab``, in each browser."""
    if request.param == "chromium":
        yield request.getfixturevalue("tab")
        return
    hand = request.getfixturevalue("firefox")

    def open_tab(address):
        hand.go(address)
        hand.wait(IS_SHOWN)
        return hand

    yield open_tab
    hand.go("about:blank")
