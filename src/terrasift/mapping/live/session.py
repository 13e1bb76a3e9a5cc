"""One run of the live page: the mapper's work, the draft that follows it, and what tabs are told.

Requests come on several threads, and take turns under one lock. One more thread hands the slow
jobs to the worker, and waits for them without it.
"""

from collections import OrderedDict
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from threading import Condition, Lock, Thread
from time import monotonic
from typing import Any

import numpy as np

from terrasift.errors import InputError
from terrasift.mapping.export import draft_file
from terrasift.mapping.live import jobs, units
from terrasift.mapping.live.actions import Actions
from terrasift.mapping.live.keeping import Keeper, stamp_on
from terrasift.mapping.live.marks import Marks
from terrasift.mapping.live.picture import FIRST_UNIT, WINDOWS_KEPT, Pane, Preview
from terrasift.mapping.live.planes import Window, planes_of
from terrasift.mapping.live.requests import Request
from terrasift.mapping.live.worker import Worker
from terrasift.mapping.work.answers import QUESTIONS
from terrasift.mapping.work.layers import LABELS, MERGED_INTO, UNITS
from terrasift.mapping.work.listed_units import labelled_units
from terrasift.mapping.work.rows import Row, Work
from terrasift.study.saved_study import SavedStudy

# A whole draft waits for a pause, so that it does not compete with the picture of the last stroke.
PAUSE_S = 0.2
# Undo finds these again at once.
DRAFTS_KEPT = 3


class Session:
    """``notes`` are what the mapper is to be told of the files that were read.

    If it is None they have not been, and the worker reads them first.
    """

    def __init__(
        self, study: SavedStudy, out: Path, worker: Worker, notes: list[str] | None
    ) -> None:
        self.study, self.out = study, out
        self.planes = planes_of(study.parcels, study.features.dem.west)
        self.actions = Actions(study, out, self.planes)
        self._worker, self._notes = worker, notes or []
        self._keeper, self._marks = Keeper(study, out), Marks()
        self._turn, self._painting = Condition(), Lock()
        self._pane = lru_cache(WINDOWS_KEPT)(Pane)
        self._version = 0
        self._acted_at = 0.0
        self._action_ids: set[str] = set()
        self._units: list[dict[str, str]] = []
        self._listed_from: tuple[list[Row], set[str]] = [], set()
        self._wanted = 0
        self._settled: int | None = None
        self._drafts: OrderedDict[int, Preview] = OrderedDict()
        self._preview: Preview | None = None
        self._undrafted = ""
        self._export: dict[str, Any] = {}
        self._others = None if notes is None else self._stamp_on_others()
        self._is_closed = False
        with self._turn:
            self._follow()
        Thread(target=self._keep_up, daemon=True).start()

    def act(self, request: Request) -> None:
        """Save an action. One that is sent again, as after a lost reply, is done only once."""
        name, id_ = request.text("action"), request.text("id")
        with self._turn:
            if id_ in self._action_ids:
                return
            try:
                if name == "undo":
                    self._keeper.undo()
                elif name == "redo":
                    self._keeper.redo()
                elif name == "export":
                    self._export = {"stage": "Waiting for the draft", "share": 0}
                else:
                    self._keeper.do(partial(self.actions.do, request=request))
            finally:
                self._acted_at = monotonic()
                self._follow()
                self._tell()
            if id_:
                self._action_ids.add(id_)

    def look_at_files(self) -> None:
        """Pick up what QGIS, or another run, has saved."""
        with self._turn:
            if self._keeper.look_again():
                self._follow()
            if self._others != self._stamp_on_others():
                self._turn.notify_all()

    def state(self, since: int) -> dict[str, Any]:
        """All that a tab needs, if it has the marks of the version ``since``."""
        with self._turn:
            if since == self._version:
                return {"version": since}
            done, undone = self._keeper.done, self._keeper.undone
            return {
                "version": self._version,
                "units": self._units,
                "marks": self._marks.since(since),
                "undo": done[-1].title if done else "",
                "redo": undone[-1].title if undone else "",
                "isSettled": self._settled == self._wanted and self._others is not None,
                "draft": self._preview and self._preview.settled.told,
                "undrafted": self._undrafted,
                "notes": self._notes,
                "export": self._export,
            }

    def picture(self, window: Window, with_doubt: bool) -> tuple[int, np.ndarray]:
        """The version that it shows; and the units, with the doubt after them if it is wanted."""
        with self._painting:
            with self._turn:
                version, work, earlier = self._version, self._keeper.work, self._preview
                codes = _codes_of(self._units, work)
            if earlier is None:
                return version, np.zeros((1 + with_doubt, window.height, window.width), np.uint8)
            preview = earlier.following(work, self.study.parcels.radius_m)
            with self._turn:
                if self._preview is earlier:
                    self._preview = preview
            pane = self._pane(window)
            # Looked up now, so that the first stroke in this view need not wait for them.
            pane.cells(preview.sketch)
            doubt = [pane.doubt(preview)] if with_doubt else []
            return version, np.stack([pane.units(preview, codes), *doubt])

    def close(self) -> None:
        """Nothing is left to save."""
        with self._turn:
            self._is_closed = True
            self._turn.notify_all()

    def _tell(self) -> None:
        self._version += 1
        self._turn.notify_all()

    def _follow(self) -> None:
        """Bring all else into line with the work, if that has changed."""
        work = self._keeper.work
        if (wanted := _fingerprint(work)) == self._wanted:
            return
        self._wanted = wanted
        self._tell()
        self._marks.follow(work, self._version)
        labelled = labelled_units(work)
        if self._listed_from != (work[UNITS], labelled):
            self._units, self._listed_from = units.listed(work), (work[UNITS], labelled)
        if len(labelled) < 2 or not any(work[layer] for layer in LABELS):
            self._show(wanted, None)
        elif wanted in self._drafts:
            self._show(wanted, self._drafts[wanted])

    def _show(self, fingerprint: int, preview: Preview | None, undrafted: str = "") -> None:
        self._settled, self._preview, self._undrafted = fingerprint, preview, undrafted

    def _stamp_on_others(self) -> list[tuple]:
        return stamp_on(self.out / draft_file.FILE, self.out / QUESTIONS)

    def _keep_up(self) -> None:
        if self._others is None:
            self._gather()
        # Whatever is wrong will be wrong for the first draft too, which says so.
        with suppress(InputError):
            self._worker.do(jobs.prepare, self._begins, self.study.folder, self._keeper.work)
        while True:
            with self._turn:
                while not (job := self._next_job()):
                    if self._is_closed:
                        return
                    self._turn.wait(PAUSE_S / 4 if self._settled != self._wanted else None)
            job()

    def _next_job(self) -> Any:
        if self._is_closed:
            return None
        if "stage" in self._export:
            return self._write_files
        if self._others != self._stamp_on_others():
            return self._gather
        is_paused = monotonic() - self._acted_at >= PAUSE_S
        if self._settled != self._wanted and is_paused:
            return partial(self._settle, self._wanted, self._keeper.work)
        return None

    def _settle(self, fingerprint: int, work: Work) -> None:
        drafted, preview, undrafted = None, None, ""
        try:
            settled = self._worker.do(jobs.settle, self._begins, self.study.folder, work)
        except InputError as error:
            undrafted = str(error)
        else:
            drafted = Preview.of(settled, work)
            # Strokes that came meanwhile are sketched before it is shown, and not while one waits.
            preview = drafted.following(self._keeper.work, self.study.parcels.radius_m)
        with self._turn:
            if drafted:
                self._drafts[fingerprint] = drafted
                while len(self._drafts) > DRAFTS_KEPT:
                    self._drafts.popitem(last=False)
            # An undo may have settled the page already.
            if self._settled != self._wanted:
                self._show(fingerprint, preview, undrafted)
                self._tell()

    def _gather(self) -> None:
        others = self._stamp_on_others()
        try:
            notes = self._worker.do(jobs.gather, self._begins, self.study.folder, self.out)
        except InputError as error:
            notes = [str(error)]
        with self._turn:
            self._others, self._notes = others, notes
            self._tell()
        # The page's next look says what is wrong with a file that cannot be read.
        with suppress(InputError):
            self.look_at_files()

    def _write_files(self) -> None:
        try:
            outcome = self._worker.do(jobs.export, self._begins, self.study.folder, self.out)
        except InputError as error:
            outcome = {"failure": str(error)}
        with self._turn:
            self._export = outcome
            self._tell()

    def _begins(self, stage: str, share: float) -> None:
        with self._turn:
            self._export = {"stage": stage, "share": share}
            self._tell()


def _fingerprint(work: Work) -> int:
    """Of all that a draft depends on. It comes back when an action is undone."""
    rows = [
        frozenset((row.content_digest, row.round, row.drawn_round) for row in layer)
        for layer in work.rows.values()
    ]
    counts = map(len, work.rows.values())
    return hash((*rows, *counts, work.memory.get("least_km2"), work.memory.get("scale")))


def _codes_of(listed: list[dict[str, str]], work: Work) -> dict[str, int]:
    """A unit that has been renamed since the last draft has the code of its new name."""
    codes = {unit["symbol"]: FIRST_UNIT + place for place, unit in enumerate(listed[:254])}
    for row in sorted(work[UNITS], key=lambda row: -row.round):
        if row.text(MERGED_INTO) in codes:
            codes.setdefault(row.unit, codes[row.text(MERGED_INTO)])
    return codes
