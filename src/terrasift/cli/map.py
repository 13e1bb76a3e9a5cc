"""``terrasift map``: find or measure the ground, and serve the live page until Ctrl-C."""

import os
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Thread

from threadpoolctl import threadpool_limits

from terrasift.errors import InputError
from terrasift.inputs.files import find_tiles
from terrasift.inputs.images import open_images
from terrasift.mapping.draft.draft_map import check_mappable
from terrasift.mapping.live.backdrops import Backdrops
from terrasift.mapping.live.server import LOOPBACK, listening, make_app, new_token
from terrasift.mapping.live.session import Session
from terrasift.mapping.live.worker import Worker
from terrasift.mapping.work.given_files import Named
from terrasift.mapping.work.rows import FILE
from terrasift.study.saved_ground import body_of_study, tiles_of
from terrasift.study.saved_study import SavedStudy

# A thread that draws a tile gives way to a stroke's after so long.
SWITCH_S = 0.001


def measured(dem: list[str], folder: Path) -> Path:
    """The folder, once it holds a study of this DEM, or of the demo if there is none."""
    from terrasift.cli.run import update_study
    from terrasift.settings import load

    settings = load(None, [("out", folder), *([("dem", dem)] if dem else [])])
    if not (folder / "features.nc").is_file():
        update_study(settings, "features", None, False, [])
        return folder
    study = SavedStudy(folder)
    if dem:
        paths = {Path(tile.path).resolve() for tile in tiles_of(study)}
        is_same = paths == {path.resolve() for path in find_tiles(settings["dem"])}
    else:
        is_same = study.features.synthetic
    if not is_same:
        # Measuring would replace its findings, and leave its mapper's work on other ground.
        raise InputError(
            f"{folder}: holds a study of other ground. Open that with terrasift map {folder}, or "
            "give another folder with --out."
        )
    return folder


def serve(
    study: SavedStudy,
    named: Named,
    images: list[Path],
    out: Path,
    worker: Worker,
    port: int | None,
    in_browser: bool,
) -> None:
    """Every action is saved as it is made, so it may be stopped in any way."""
    opened = open_images(images, body_of_study(study))
    check_mappable(study)
    # With no file to refuse, the page need not wait for the others to be looked at.
    notes = None
    if named.files:
        from terrasift.mapping.redraft import gather

        notes = gather(study, named, out)
    out.mkdir(parents=True, exist_ok=True)
    sys.setswitchinterval(SWITCH_S)
    with closing(Session(study, out, worker, notes)) as session, threadpool_limits(1):
        backdrops, token = Backdrops(study, session.planes, opened), new_token()
        server = listening(make_app(session, backdrops, token), port)
        address = f"http://{LOOPBACK}:{server.effective_port}/{token}/"
        for note in (*(notes or []), *backdrops.notes):
            print(f"Note: {note}")
        print(f"Your work is saved in {out / FILE} as you draw. Stop with Ctrl-C.")
        print(f"Map: {address}", flush=True)
        with _shown(address, out) if in_browser and _has_screen() else nullcontext():
            server.run()


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


@contextmanager
def _shown(address: str, out: Path) -> Iterator[None]:
    """Through a file that only this user can read, as anyone can read a browser's arguments."""
    with NamedTemporaryFile("w", dir=out, prefix="open-map-", suffix=".html") as file:
        print(f'<meta http-equiv="refresh" content="0;url={address}">', file=file, flush=True)
        link = Path(file.name).resolve().as_uri()
        Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        yield
