"""Each way to lose the mapper's work, and that none does."""

import os
import resource
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import shapely
from gis import a_gis, command, dump_of, layer_of, polygon_at

from benchmarks.live_page import IS_SAVED, served
from terrasift.mapping.live import session
from terrasift.mapping.work import layers
from terrasift.mapping.work.file import MappingFile
from terrasift.pages.gis import database

NOT_SAVED = "document.querySelector('#saved').innerText === 'Not saved'"


def said_in(path):
    """All that the mapper has said, without the ids of its rows."""
    work = MappingFile(path).work
    return [sorted((r.content_digest, r.drawn_round) for r in work[each]) for each in layers.LAYERS]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_full_disk_a_dead_worker_and_a_kill(belts_run, tmp_path, tab):
    file, given = tmp_path / "mapping.gpkg", ("--labels", belts_run / "points.csv")
    with served(belts_run / "measured", "--out", tmp_path, *given) as (address, server):
        hand = tab(address)
        limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
        before = dump_of(file)
        hand.draw((10.5, 45))
        hand.draw((10.5, 46))
        hand.wait(NOT_SAVED)
        assert "last 2 actions are not saved. The disk is full." in hand.text("#trouble")
        assert dump_of(file) == before
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
        hand.wait()
        assert len(layer_of(file, "points")) == 14

        children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
        (worker,) = (n for n in children if "spawn_main" in Path(f"/proc/{n}/cmdline").read_text())
        os.kill(int(worker), signal.SIGKILL)
        hand.draw((10.5, 44))
        hand.wait("document.querySelector('#headline').innerText.includes('Your marks are saved')")

        hand.draw((10.5, 43.3))
        hand.wait(IS_SAVED)
        server.kill()
        server.wait()
        hand.draw((10.8, 43.3))
        hand.wait(NOT_SAVED)
        assert "terrasift does not answer" in hand.text("#trouble")
    assert dump_of(file) and len(layer_of(file, "points")) == 16


def test_a_lost_connection_and_a_lost_reply(site, tab):
    hand = tab(site.address)
    hand.page.context.set_offline(True)
    hand.draw((11, 44))
    hand.draw((11, 45), (12, 45))
    hand.wait(NOT_SAVED)
    assert len(site.rows("points")) == 0
    hand.page.context.set_offline(False)
    hand.wait(IS_SAVED)
    assert (len(site.rows("points")), len(site.rows("strokes"))) == (1, 1)

    hand.page.route("**/action", lambda route: (route.fetch(), route.abort()), times=1)
    hand.draw((12, 44))
    hand.wait(NOT_SAVED)
    hand.wait(IS_SAVED)
    assert len(site.rows("points")) == 2


def test_a_second_tab_is_picked_up_and_not_overwritten(site, tab):
    one, other = tab(site.address), tab(site.address)
    one.add_unit("Hr")
    other.wait("document.querySelectorAll('#units li').length === 2")
    for hand in (one, other):
        hand.click("#units .edit")
    for hand, name in ((one, "name"), (other, "age")):
        hand.fill(f"#unit-editor [name={name}]", name)
        hand.press("Enter")
        hand.wait(IS_SAVED)
    first = site.state()["units"][0]
    assert (first["name"], first["age"]) == ("name", "age")

    (mark,) = site.act("point", unit="Ap", places=[(11, 44)])["marks"]
    site.act("move", mark=mark, plane="region", places=[(11, 44), (12, 44)])
    assert "changed elsewhere" in site.act("erase", mark=mark)
    assert site.rows("points").geometry.x.tolist() == pytest.approx([12])


@pytest.mark.parametrize("stays_open", [False, True])
def test_edits_in_a_gis_are_picked_up_and_not_overwritten(site, stays_open):
    site.act("point", unit="Ap", places=[(11, 44)])
    with a_gis(stays_open) as gis:
        gis.add(site.file, "points", shapely.Point(12, 45), Unit="Ap", Notes="theirs")
        assert sum(map(bool, site.state()["marks"].values())) == 2
        gis.add(site.file, "points", shapely.Point(12, 46), Unit="Ap")
        site.act("point", unit="Ap", places=[(13, 44)])
        site.act("undo")
        gis.change(site.file, "points", 1, Notes="seen")
        assert "edited in another program" in site.act("undo")
        notes = gis.sql(site.file, "SELECT Notes FROM points ORDER BY fid")
    assert notes == [("seen",), ("theirs",), (None,)]


def test_a_locked_file_is_said_to_be_and_is_saved_later(site, monkeypatch):
    monkeypatch.setattr(database, "WAIT_S", 0.01)
    with closing(sqlite3.connect(site.file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "another program is writing" in site.act(
            "point", id="a", unit="Ap", places=[(11, 44)]
        )
    assert site.state()["marks"] == {}
    assert len(site.act("point", id="a", unit="Ap", places=[(11, 44)])["marks"]) == 1


def test_an_edit_of_the_exported_draft_is_picked_up(drafted, gis, tmp_path, monkeypatch):
    monkeypatch.setattr("terrasift.mapping.export.files.write_draft_page", lambda *given: None)
    monkeypatch.setattr(session, "PAUSE_S", 1e6)
    command(tmp_path, "draft", drafted.study.folder, "--out", drafted.out)
    path = drafted.out / "draft.gpkg"
    gis.change(path, "MapUnitPolys", polygon_at(path, 12, 45.5).name, MapUnit="Lava")
    drafted.state(lambda state: "Lava" in [unit["symbol"] for unit in state["units"]])


def test_a_label_file_that_changed_meanwhile_is_read_on_opening(serve, belts_study, tmp_path):
    (path := tmp_path / "points.csv").write_text("lon,lat,Unit\n11,44,Ap\n")
    serve(belts_study, labels=[path])
    path.write_text("lon,lat,Unit\n11,44,Ap\n12,44,Ap\n")
    assert len(serve(belts_study).state(lambda state: state["isSettled"])["marks"]) == 2


def test_any_actions_are_undone_and_redone_exactly(site, monkeypatch):
    monkeypatch.setattr(session, "PAUSE_S", 1e6)
    rng, history = np.random.default_rng(0), [said_in(site.file)]
    actions = "point stroke polygon line crater move erase add-unit edit-unit merge-unit shift-unit"
    done = set()
    rounds = [rng.permutation([*actions.split(), "add-unit", "delete-unit"]) for _ in range(3)]
    for step, action in enumerate(np.concatenate(rounds)):
        state = site.state()
        units = [unit["symbol"] for unit in state["units"]] or [""]
        marks = [key for key, mark in state["marks"].items() if mark] or [""]
        values = {"unit": rng.choice(units), "into": rng.choice(units), "mark": rng.choice(marks)}
        values |= {"symbol": f"u{step}", "place": 0, "diameter": 9, "plane": "region"}
        answer = site.act(action, places=rng.uniform((10, 43), (14, 47), (4, 2)).tolist(), **values)
        if isinstance(answer, dict):
            history.append(said_in(site.file))
            done.add(action)
    assert done >= set(actions.split())
    for said in history[-2::-1]:
        site.act("undo")
        assert said_in(site.file) == said
    for said in history[1:]:
        site.act("redo")
        assert said_in(site.file) == said
    assert "nothing to redo" in site.act("redo")
