"""What an action changed, so that it can be taken back without harm to anyone else's edits."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from terrasift.mapping.live.requests import RefusedError
from terrasift.mapping.work.rows import Row, Work


class OvertakenError(RefusedError):
    """What an action did has been changed again, in another program."""


def snapshot(work: Work) -> Work:
    """A copy that later actions leave alone. Rows never change, and so are shared."""
    return replace(
        work,
        rows={name: list(rows) for name, rows in work.rows.items()},
        added_fields=deepcopy(work.added_fields),
        memory=work.memory | {"files": deepcopy(work.memory.get("files", {}))},
        given=set(work.given),
    )


@dataclass(frozen=True)
class Side:
    """What the work had only before a change, or only after it."""

    rows: dict[str, list[Row]]
    given: set[str]
    files: dict[str, Any]

    @classmethod
    def of(cls, work: Work, other: Work) -> "Side":
        """What ``work`` has and the ``other`` has not."""
        rows = {}
        for name, own in work.rows.items():
            shared = set(map(id, other.rows[name]))
            if only := [row for row in own if id(row) not in shared]:
                rows[name] = only
        return cls(rows, work.given - other.given, deepcopy(work.memory["files"]))


@dataclass(frozen=True)
class Change:
    """``title`` is what the page calls it, as in "Undo the stroke"."""

    title: str
    before: Side
    after: Side

    @classmethod
    def between(cls, title: str, before: Work, after: Work) -> "Change":
        """From a snapshot, and the work since."""
        return cls(title, Side.of(before, after), Side.of(after, before))

    def reversed(self) -> "Change":
        """The change that takes this one back."""
        return Change(self.title, self.after, self.before)

    def apply(self, work: Work) -> None:
        """Rows come back with their old rounds, so that they overrule just what they did."""
        for name in self.before.rows.keys() | self.after.rows.keys():
            going, coming = self.before.rows.get(name, []), self.after.rows.get(name, [])
            work.rows[name] = self._swapped(work.rows[name], going, coming)
        work.given -= self.before.given
        work.given |= self.after.given
        if self.before.files != self.after.files:
            work.memory["files"] = deepcopy(self.after.files)

    def _swapped(self, rows: list[Row], going: list[Row], coming: list[Row]) -> list[Row]:
        """A row that comes back has a new feature id, so rows are known by what they say."""
        present: dict[tuple, list[Row]] = {}
        for row in rows:
            present.setdefault((row.content_digest, row.drawn_round), []).append(row)
        gone, fids = set(), {}
        for row in going:
            if not (twins := present.get((row.content_digest, row.drawn_round))):
                raise OvertakenError(
                    f"What {self.title} changed has since been edited in another program, so it "
                    "was left as it is."
                )
            twin = twins.pop()
            gone.add(id(twin))
            if row.fid is not None:
                fids[row.fid] = twin.fid
        kept = [row for row in rows if id(row) not in gone]
        return kept + [replace(row, fid=fids.get(row.fid or 0)) for row in coming]
