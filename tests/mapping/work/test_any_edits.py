"""Random edits of both files, with kills among them, against a ledger that is kept apart."""

import os
import signal
import warnings
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from gems_rules import broken_rules
from gis import a_gis, command, dump_of, layer_of, polygon_at

from terrasift.pages.gis.database import Database
from terrasift.study.saved_study import SavedStudy

UNITS = ("Ap", "Hr", "Nc", "knobs")
MAPPERS_LAYERS = ("points", "strokes", "polygons", "lines", "polygon_notes", "units")


@dataclass
class Edit:
    """``subject`` is what it says something about, and the higher ``rank`` has the last word."""

    subject: object
    value: object
    rank: tuple
    layer: str
    shape: object = None
    fid: int = None


class Mapper:
    """Each method makes one edit, in a way that leaves one new row in mapping.gpkg."""

    def __init__(self, folder, gis, rng):
        self.gis, self.rng, self.round, self.ledger = gis, rng, 0, []
        self.draft, self.own = folder / "draft.gpkg", folder / "mapping.gpkg"
        self.questions, self.tags = folder / "label_next.csv", count()
        parcels = SavedStudy(folder).parcels
        lon, lat = np.meshgrid([10.35, 11.1, 11.7, 12.4, 13.0], [43.25, 44, 45, 45.9])
        rows = parcels.rows_at(lon.ravel(), lat.ravel())
        self.spots = shapely.points(parcels.lon[rows].round(4), parcels.lat[rows].round(4))

    def begin(self):
        self.round += 1
        self.free, self.touched = list(self.rng.permutation(self.spots)), set()
        self.polygons = layer_of(self.draft, "MapUnitPolys")
        self.lines = layer_of(self.draft, "ContactsAndFaults")

    def claim(self, shape, unit, layer, in_own_file):
        rank = self.round, in_own_file, 2 - shapely.get_dimensions(shape), -shape.area
        self.ledger.append(Edit("ground", unit, rank, layer, shape))

    def say(self, subject, value, layer, in_own_file, shape=None):
        self.ledger.append(Edit(subject, value, (self.round, in_own_file), layer, shape))

    def unit(self, other_than=None):
        return str(self.rng.choice([unit for unit in UNITS if unit != other_than]))

    def untouched(self, layer, rows):
        """A row that no other edit of this round has taken."""
        free = [fid for fid in rows.index if (layer, fid) not in self.touched]
        if free:
            self.touched.add((layer, fid := int(self.rng.choice(free))))
            return rows.loc[fid]

    def box(self):
        return self.free.pop().buffer(self.rng.uniform(0.1, 0.2), cap_style="square")

    def point(self):
        self.gis.add(self.own, "points", spot := self.free.pop(), Unit=(unit := self.unit()))
        self.claim(spot, unit, "points", True)

    def stroke(self):
        x, y = (spot := self.free.pop()).x, spot.y
        line = shapely.LineString([(x - 0.2, y), (x, y), (x + 0.2, y)])
        self.gis.add(self.own, "strokes", line, Unit=(unit := self.unit()))
        self.claim(line, unit, "strokes", True)

    def polygon(self):
        self.gis.add(self.own, "polygons", box := self.box(), Unit=(unit := self.unit()))
        self.claim(box, unit, "polygons", True)

    def answer(self):
        table = pd.read_csv(self.questions, dtype=str)
        spot, unit = self.free.pop(), self.unit()
        if not (table["lon"].astype(float) == spot.x).any():
            table.loc[len(table), ["lon", "lat", "Unit"]] = str(spot.x), str(spot.y), unit
            table.to_csv(self.questions, index=False)
            self.claim(spot, unit, "points", True)

    def answer_in_draft(self):
        self.gis.add(self.draft, "label_next", spot := self.free.pop(), Unit=(unit := self.unit()))
        self.claim(spot, unit, "points", False)

    def polygon_in_draft(self):
        self.gis.add(self.draft, "MapUnitPolys", box := self.box(), MapUnit=(unit := self.unit()))
        self.claim(box, unit, "polygons", False)

    def new_unit(self):
        rows = self.polygons[self.polygons["MapUnit"] != "unmapped"]
        if (row := self.untouched("polygons", rows[rows["area_km2"] < 6000])) is not None:
            unit = self.unit(row["MapUnit"])
            self.gis.change(self.draft, "MapUnitPolys", row.name, MapUnit=unit)
            self.claim(row.geometry, unit, "polygons", False)

    def reshape(self):
        box = self.box().buffer(0.15, join_style="mitre")
        rows = self.polygons[self.polygons.overlaps(box) & self.polygons["MapUnit"].isin(UNITS)]
        if (row := self.untouched("polygons", rows)) is not None:
            gained = box - self.polygons[self.polygons["MapUnit"] == row["MapUnit"]].union_all()
            if gained.geom_type == "Polygon" and gained.area > 1e-3:
                self.gis.change(self.draft, "MapUnitPolys", row.name, row.geometry | box)
                self.claim(gained, row["MapUnit"], "polygons", False)

    def delete_polygon(self):
        rows = self.polygons[self.polygons["drafted_as"].isna()]
        if (row := self.untouched("polygons", rows)) is not None:
            self.gis.delete(self.draft, "MapUnitPolys", row.name)
            others = layer_of(self.draft, "MapUnitPolys")
            # Ground that another edit of this round covers is not given back.
            if others.relate_pattern(row.geometry, "T********").any():
                self.gis.add(self.draft, "MapUnitPolys", row.geometry, **_fields(row))
            else:
                self.claim(row.geometry, None, "polygons", False)

    def note(self):
        rows = self.polygons[self.polygons["Notes"].isna()]
        if (row := self.untouched("polygons", rows)) is not None:
            text = f"note {next(self.tags)}."
            self.gis.change(self.draft, "MapUnitPolys", row.name, Notes=text)
            self.say(text, text, "polygon_notes", False, row.geometry.point_on_surface())

    def line(self):
        return shapely.LineString(self.rng.uniform((10.1, 43.1), (13.9, 46.9), (2, 2)))

    def fault(self):
        in_own_file, tag, line = self.rng.random() < 0.5, f"line {next(self.tags)}", self.line()
        where = (self.own, "lines") if in_own_file else (self.draft, "ContactsAndFaults")
        self.gis.add(*where, line, Type="fault", Notes=tag, DataSourceID="field")
        self.say(tag, line, "lines", in_own_file, line)

    def change_line(self):
        """Moves or deletes one of the mapper's, or moves and queries one of the model's."""
        if (row := self.untouched("lines", self.lines[self.lines["Notes"].notna()])) is None:
            return
        if self.rng.random() < 0.5:
            self.gis.delete(self.draft, "ContactsAndFaults", row.name)
            self.say(row["Notes"], None, "lines", False, row.geometry)
        else:
            self.gis.change(self.draft, "ContactsAndFaults", row.name, line := self.line())
            self.say(row["Notes"], line, "lines", False, line)

    def move_contact(self):
        rows = self.lines[(self.lines["Type"] == "contact") & self.lines["Notes"].isna()]
        if (row := self.untouched("lines", rows)) is not None:
            tag, line = f"line {next(self.tags)}", self.line()
            fields = {"Notes": tag, "IdentityConfidence": "questionable"}
            self.gis.change(self.draft, "ContactsAndFaults", row.name, line, **fields)
            self.say(tag, line, "lines", False, line)

    def age(self):
        in_own_file, age = self.rng.random() < 0.5, f"age {next(self.tags)}"
        units = layer_of(self.draft, "DescriptionOfMapUnits")
        if (row := self.untouched("units", units[units["MapUnit"].isin(UNITS)])) is None:
            return
        if in_own_file:
            self.gis.add(self.own, "units", Unit=row["MapUnit"], Age=age)
        else:
            self.gis.change(self.draft, "DescriptionOfMapUnits", row.name, Age=age)
        self.say(("Age", row["MapUnit"]), age, "units", in_own_file)

    def take_back(self):
        """A line's row stays while a later row stands in for it, so only the last is taken."""
        saved = [edit for edit in self.ledger if edit.fid and edit.rank[0] < self.round]
        saved = [e for e in saved if e.layer != "lines" or e is self.last_word(e.subject)]
        saved = [e for e in saved if e.layer != "lines" or not self.touched]
        if saved:
            edit = saved[self.rng.integers(len(saved))]
            self.gis.delete(self.own, edit.layer, edit.fid)
            self.ledger = [each for each in self.ledger if each is not edit]
            self.touched |= {("lines", fid) for fid in self.lines.index if edit.layer == "lines"}

    def last_word(self, subject, spot=None):
        said = [e for e in self.ledger if e.subject == subject]
        said = [e for e in said if spot is None or e.shape.intersects(spot)]
        return max(said, key=lambda edit: edit.rank, default=None)

    def find_rows(self):
        """Each new edit must be one new row."""
        for name in MAPPERS_LAYERS:
            rows = layer_of(self.own, name)
            rows = rows[rows["came_from"].isin(["hand", "draft", "answer"])]
            known = [edit.fid for edit in self.ledger if edit.layer == name]
            rows = rows[~rows.index.isin(known)]
            new = [edit for edit in self.ledger if edit.layer == name and not edit.fid]
            assert len(rows) == len(new), (name, self.round)
            for edit in new:
                if name == "units":
                    (edit.fid,) = rows.index[rows["Age"] == edit.value]
                else:
                    shapes = rows.geometry.to_numpy()
                    gaps = shapely.hausdorff_distance(shapes, edit.shape)
                    if name == "polygons":
                        gaps = shapely.area(shapely.symmetric_difference(shapes, edit.shape))
                    assert (gaps < 1e-6).sum() == 1, (edit, gaps)
                    edit.fid = rows.index[gaps.argmin()]

    def check(self):
        lines = layer_of(self.draft, "ContactsAndFaults")
        units = layer_of(self.draft, "DescriptionOfMapUnits").set_index("MapUnit")
        for spot in self.spots:
            if (edit := self.last_word("ground", spot)) and edit.value:
                assert polygon_at(self.draft, spot.x, spot.y)["MapUnit"] == edit.value, edit
        subjects = {edit.subject for edit in self.ledger} - {"ground"}
        for edit in map(self.last_word, subjects):
            if edit.layer == "units" and edit.subject[1] in units.index:
                assert units.loc[edit.subject[1], "Age"] == edit.value
            elif edit.layer == "polygon_notes":
                assert edit.value in polygon_at(self.draft, edit.shape.x, edit.shape.y)["Notes"]
        standing = {s: e.value for s in subjects if (e := self.last_word(s)).layer == "lines"}
        drawn = lines[lines["Notes"].notna()]
        assert dict(zip(drawn["Notes"], drawn.geometry, strict=True)) == {
            tag: line for tag, line in standing.items() if line
        }
        assert set(units["Age"].dropna()) <= {edit.value for edit in self.ledger}


def _fields(row):
    return {name: value for name, value in row.drop("geometry").items() if pd.notna(value)}


def draft_until_killed(folder, rng):
    """A child is killed outright at one of its steps that write, or else finishes."""
    steps = iter(range(rng.integers(1, 30), -1, -1))

    def fatal(step):
        def counted(*given, **named):
            if next(steps, 1) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return step(*given, **named)

        return counted

    with warnings.catch_warnings(action="ignore"):
        child = os.fork()
    if not child:
        try:
            Database.remember, Database.copy_to = fatal(Database.remember), fatal(Database.copy_to)
            Path.replace, Path.rename = fatal(Path.replace), fatal(Path.rename)
            command(folder, "draft", "study", "--ask", 3)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("stays_open", [False, True], ids=["closed", "open in WAL mode"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("TERRASIFT_EDIT_SEEDS", 1))))
def test_no_edit_is_lost_and_each_can_be_taken_back(belts, seed, stays_open):
    rng, kills = np.random.default_rng([seed, stays_open]), 0
    with a_gis(stays_open) as gis:
        mapper = Mapper(belts / "study", gis, rng)
        kinds = [
            *(mapper.point, mapper.stroke, mapper.polygon, mapper.answer, mapper.answer_in_draft),
            *(mapper.polygon_in_draft, mapper.new_unit, mapper.reshape, mapper.note, mapper.fault),
            *(mapper.change_line, mapper.move_contact, mapper.age),
        ]
        for _ in range(5):
            mapper.begin()
            for edit in (mapper.take_back, mapper.take_back, *rng.permutation(kinds)):
                edit()
            mapper.delete_polygon()
            kills += draft_until_killed(belts, rng)
            command(belts, "draft", "study", "--ask", 3)
            mapper.find_rows()
            mapper.check()
        assert kills and len(mapper.ledger) > 30
        assert broken_rules(mapper.draft) == []
        files = mapper.own, mapper.draft
        before = [*map(dump_of, files), mapper.questions.read_bytes()]
        assert "Kept" not in command(belts, "draft", "study", "--ask", 3)
        assert [*map(dump_of, files), mapper.questions.read_bytes()] == before
        assert all(Path(f"{file}-wal").exists() == stays_open for file in files)
