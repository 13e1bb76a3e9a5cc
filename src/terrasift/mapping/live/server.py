"""The page's server. It listens on the loopback, and answers only to the holder of its token.

The token is the first part of every path. A cookie would go to every other port of the machine.
"""

import errno
import logging
import re
import secrets
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, jsonify, request, send_file
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from terrasift.errors import NO_SPACE, InputError, explain
from terrasift.mapping.live.backdrops import FITTED, OVERLAP, TILE, Backdrops
from terrasift.mapping.live.planes import Window
from terrasift.mapping.live.requests import MOST_BYTES, RefusedError, Request
from terrasift.mapping.live.session import Session
from terrasift.mapping.work.rows import FILE
from terrasift.pages.folder import STATIC, SYNTHETIC, TEMPLATES
from terrasift.study.saved_ground import body_of_study, names_of

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642
# Any port, as a tunnel may end at another.
OWN_HOST = r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?"
MOST_SIDE_PIXELS = 2560
MOST_NAMES = 20_000
# Waitress reads a body whole before it is refused in words, so it cuts off a far larger one.
MOST_READ_BYTES = 4 * MOST_BYTES
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
TYPES = {".js": "text/javascript", ".css": "text/css", ".txt": "text/plain"}


def new_token() -> str:
    """One for each run."""
    return secrets.token_hex(16)


def listening(app: Flask, port: int | None) -> Any:
    """A server to ``run``. With no ``port`` it has the usual one, or any if that is taken."""
    # A queue of tiles is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        return create_server(
            app,
            host=LOOPBACK,
            port=USUAL_PORT if port is None else port,
            threads=8,
            max_request_body_size=MOST_READ_BYTES,
            # A picture would otherwise wait in a temporary file, on a disk that may be full.
            outbuf_overflow=4 * MOST_SIDE_PIXELS**2,
            inbuf_overflow=MOST_READ_BYTES,
        )
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listening(app, 0)
        raise InputError(
            f"--port {port}: cannot be used ({error.strerror}). Give another, or 0 for any."
        ) from error


def make_app(session: Session, backdrops: Backdrops, token: str) -> Flask:
    """With its guards."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
    app.register_blueprint(_routes(session, backdrops), url_prefix=f"/{token}")

    @app.before_request
    def guard() -> None:
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        is_own_origin = origin is None or re.fullmatch(f"https?://{OWN_HOST}", origin)
        if not (re.fullmatch(OWN_HOST, host, re.IGNORECASE) and is_own_origin):
            abort(403, "This page is served only to localhost. From elsewhere, use an SSH tunnel.")
        given = request.path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the whole address that terrasift map printed. It is new at each run.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    app.register_error_handler(HTTPException, _in_words)
    app.register_error_handler(InputError, _in_words)
    app.register_error_handler(OSError, _in_words)
    return app


def _in_words(error: Exception) -> Response:
    """The page sends an action again after a status of 503 or more, and gives up on the others."""
    status, words = 503, explain(error)
    if isinstance(error, RefusedError):
        status = 400
    elif isinstance(error, HTTPException):
        status = error.code or 500
        too_large = f"A request may have at most {MOST_BYTES:,} bytes."
        words = too_large if status == 413 else str(error.description)
    elif isinstance(error, OSError) and error.errno in NO_SPACE:
        status, words = 507, "The disk is full. Make room on it."
    return Response(words, status, mimetype="text/plain")


def _routes(session: Session, backdrops: Backdrops) -> Blueprint:
    routes, served = Blueprint("live", __name__), _served_files()
    kinds = [each["id"] for each in backdrops.listed()]

    def window_of(asked: Request, side: int | None = None) -> Window:
        return Window(
            plane=session.planes[asked.choice("plane", session.planes)],
            left=asked.number("left", -1000, 1000),
            top=asked.number("top", -1000, 1000),
            pixel=asked.number("pixel", 1e-12, 0.1),
            width=side or int(asked.number("width", 1, MOST_SIDE_PIXELS)),
            height=side or int(asked.number("height", 1, MOST_SIDE_PIXELS)),
        )

    @routes.get("/")
    def page() -> str:
        about = _about(session, backdrops)
        return TEMPLATES.get_template("live.html").render(about=about)

    @routes.get("/static/<name>")
    def static(name: str) -> Response:
        if name not in served:
            abort(404)
        return send_file(served[name], TYPES[served[name].suffix])

    @routes.get("/state")
    def state() -> Response:
        session.look_at_files()
        return jsonify(session.state(int(Request(request.args).number("since", 0, 1e15))))

    @routes.post("/action")
    def action() -> Response:
        try:
            asked = Request(request.get_json())
        except RecursionError:
            abort(400)
        since = int(asked.number("since", 0, 1e15)) if "since" in asked else 0
        session.act(asked)
        return jsonify(session.state(since))

    @routes.get("/picture")
    def picture() -> Response:
        asked = Request(request.args)
        version, planes = session.picture(window_of(asked), "doubt" in asked)
        # Through a tunnel, a megabyte for each stroke would be felt.
        headers = {"Content-Encoding": "deflate", "Version": str(version)}
        body = zlib.compress(planes.tobytes(), 1)
        return Response(body, headers=headers, mimetype="application/octet-stream")

    @routes.get("/tile")
    def tile() -> Response:
        asked = Request(request.args)
        kind, low, high = asked.choice("backdrop", kinds), 0.0, 1.0
        if kind in FITTED:
            low, high = asked.number("low", -1e9, 1e9), asked.number("high", -1e9, 1e9)
        jpeg = backdrops.tile(kind, window_of(asked, TILE + OVERLAP), low, high)
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(jpeg, headers=headers, mimetype="image/jpeg")

    @routes.get("/range")
    def range_in_view() -> Response:
        asked = Request(request.args)
        return jsonify(backdrops.range_in(asked.choice("backdrop", FITTED), window_of(asked)))

    @routes.get("/findings")
    def findings() -> Response:
        return jsonify(session.actions.findings.listed())

    @routes.get("/names")
    def names() -> Response:
        if (found := names_of(session.study)) is None:
            return jsonify([])
        shown = (-found.prominence).argsort(kind="stable")[:MOST_NAMES]
        columns = found.name, found.lon, found.lat, found.diameter_km
        return jsonify(list(zip(*(column[shown].tolist() for column in columns), strict=True)))

    return routes


def _served_files() -> dict[str, Path]:
    """No other file is ever sent."""
    leaflet = Path(str(files("xstatic.pkg.leaflet"))) / "data"
    own = (Path(__file__).parent / "static").iterdir()
    shared = STATIC / "map-projection.js", STATIC / "leaflet-licence.txt"
    paths = [*own, *shared, leaflet / "leaflet.js", leaflet / "leaflet.css"]
    return {path.name: path for path in paths if path.suffix in TYPES}


def _about(session: Session, backdrops: Backdrops) -> dict[str, Any]:
    study, actions = session.study, session.actions
    return {
        "study": study.name,
        "body": body_of_study(study).name,
        "synthetic": SYNTHETIC if study.features.synthetic else "",
        "file": str((session.out / FILE).resolve()),
        "radiusKm": study.parcels.radius_m / 1000,
        "parcelKm": study.parcels.size_km,
        "pixel": backdrops.pixel,
        "tile": TILE,
        "mostSide": MOST_SIDE_PIXELS,
        "planes": [
            {
                "name": plane.name,
                "title": plane.title,
                "kind": plane.kind,
                "lon": float(plane.lon),
                "lat": float(plane.lat),
                "bounds": list(map(float, plane.bounds)),
            }
            for plane in session.planes.values()
        ],
        "backdrops": backdrops.listed(),
        "notes": backdrops.notes,
        "hasMap": actions.published_map is not None,
        "hasClusters": actions.findings.has_clusters,
        "hasCatalogue": actions.findings.has_catalogue,
    }
