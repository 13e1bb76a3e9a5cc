"""Which steps a change makes stale, judged without running any."""

import ast
import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from shapely import box
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, ResourceSettings
from support import open_in_a_gis, uniform_planet, write_map, write_raster

from terrasift.inputs.files import parts_of
from terrasift.runtime import code, digests
from terrasift.runtime.install import PACKAGE, PIPELINE

HEIGHTS = uniform_planet(90).astype(np.float32)
HALVES = [("N", box(-180, 0, 180, 90)), ("S", box(-180, -90, 180, 0))]


def made_from(folder, **given):
    """The name of each step's working folder, as the workflow's rules give it."""
    config = {key.replace("__", "."): str(value) for key, value in given.items()}
    with SnakemakeApi() as api:
        stated = ConfigSettings(config=config | {"out": str(folder / "out")})
        workflow = api.workflow(ResourceSettings(), stated, snakefile=PIPELINE / "Snakefile")
        steps = workflow._workflow.globals["study"].steps
    return {name: step.folder for name, step in steps.items() if step.stage}


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


def rewrite_unseen(path, old, new):
    """Other content of the same size and modification time."""
    status, content = path.stat(), path.read_bytes()
    assert old in content and len(old) == len(new)
    path.write_bytes(content.replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    ("name", "driver", "sidecar"),
    [
        ("dem.dat", "ENVI", "dem.hdr"),
        ("dem.flt", "EHdr", "dem.hdr"),
        ("dem.asc", "AAIGrid", "dem.prj"),
        ("dem.sdat", "SAGA", "dem.sgrd"),
        ("dem.rst", "RST", "dem.rdc"),
        ("dem.tif", "GTiff", "dem.tif.aux.xml"),
    ],
)
def test_a_dems_sidecar_is_part_of_it(tmp_path, name, driver, sidecar):
    dem = write_raster(tmp_path / name, HEIGHTS, driver=driver)
    if driver == "GTiff":
        (tmp_path / sidecar).write_text("<PAMDataset/>")
    before = made_from(tmp_path, dem=dem, sites__size_km=2000)
    with (tmp_path / sidecar).open("a") as stream:
        stream.write("\n")
    after = made_from(tmp_path, dem=dem, sites__size_km=2000)
    assert changed(before, after) == set(before)


@pytest.mark.parametrize(
    ("name", "sidecar"), [("m.shp", "m.dbf"), ("m.tab", "m.dat"), ("m.gml", "m.xsd"), ("m.gdb", "")]
)
def test_a_maps_sidecar_is_part_of_it(tmp_path, name, sidecar):
    driver = {"driver": "OpenFileGDB"} if name == "m.gdb" else {}
    path = write_map(tmp_path / name, HALVES, crs="EPSG:4326", **driver)
    assert (tmp_path / sidecar if sidecar else next(path.glob("*.gdbtable"))) in parts_of(path)


def test_a_virtual_layer_is_made_of_its_sources_sidecars(tmp_path):
    write_map(tmp_path / "m.shp", HALVES)
    (tmp_path / "m.vrt").write_text(
        '<OGRVRTDataSource><OGRVRTLayer name="m"><SrcDataSource relativeToVRT="1">m.shp'
        "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    assert tmp_path / "m.dbf" in parts_of(tmp_path / "m.vrt")


def test_an_edit_that_is_still_in_a_geopackages_log_changes_the_units_and_no_cluster(tmp_path):
    given = {"dem": write_raster(tmp_path / "dem.tif", HEIGHTS)}
    given["geology"] = write_map(tmp_path / "map.gpkg", HALVES, SPATIAL_INDEX="NO")
    with open_in_a_gis(given["geology"]) as edit:
        before, content = made_from(tmp_path, **given), given["geology"].read_bytes()
        edit("UPDATE map SET Unit = 'X' WHERE Unit = 'N'")
        redone = changed(before, made_from(tmp_path, **given))
        assert given["geology"].read_bytes() == content
    assert {"assign_units", "judge_clusters", "write_report"} <= redone
    assert "draw_relief" not in redone
    assert not {"plan_sites", "merge_features", "cluster_sites"} & redone


def test_other_images_redo_only_the_report_and_no_images_add_no_step(tmp_path):
    dem = write_raster(tmp_path / "dem.tif", HEIGHTS)
    write_raster(tmp_path / "ir_1.tif", HEIGHTS)
    plain, before = (
        made_from(tmp_path, dem=dem),
        made_from(tmp_path, dem=dem, images=tmp_path / "ir_*"),
    )
    assert set(before) - set(plain) == {"draw_images"}
    assert changed(plain, before) == {"write_report", "export_gis"}
    write_raster(tmp_path / "ir_1.tif", -HEIGHTS)
    after = made_from(tmp_path, dem=dem, images=tmp_path / "ir_*")
    assert changed(before, after) == {"draw_images", "write_report", "export_gis"}


def test_content_counts_and_not_dates_and_an_untouched_file_is_not_read(tmp_path, monkeypatch):
    dem = write_raster(tmp_path / "dem.tif", HEIGHTS)
    time.sleep(0.1)
    before = made_from(tmp_path, dem=dem)
    with monkeypatch.context() as patch:
        patch.setattr(digests, "sha256", lambda path: pytest.fail(f"{path} was read"))
        assert made_from(tmp_path, dem=dem) == before
    os.utime(dem, (0, 0))
    assert made_from(tmp_path, dem=dem) == before
    rewrite_unseen(dem, HEIGHTS[40, 40].tobytes(), np.float32(1).tobytes())
    assert "merge_features" in changed(before, made_from(tmp_path, dem=dem))


@pytest.mark.parametrize(
    ("file", "redone", "kept"),
    [
        ("inputs/tables/delimited.py", "assign_units", "compute_features"),
        ("inputs/shapes/reading.py", "plan_sites", "compute_features"),
        ("inputs/vector_files.py", "plan_sites", "compute_features"),
        ("inputs/maps/legend.py", "assign_units", "compute_features"),
        ("inputs/coordinates.py", "judge_clusters", None),
        ("ground/terrain/routing.py", "compute_features", None),
        ("novelty/fisher.py", "judge_clusters", "cluster_sites"),
        ("runtime/workers.py", "judge_clusters", None),
        ("runtime/replicates.py", "find_anomalies", "compute_features"),
        ("runtime/job.py", "compute_features", None),
        ("cli/summary.py", "publish", "write_report"),
        ("audit/pages/templates/audit.html", "write_report", "audit_map"),
        ("clusters/kmeans.py", "cluster_sites", "compute_features"),
        ("report/templates/index.html", "write_report", "judge_clusters"),
        ("audit/pages/templates/unit.html", "write_report", "draw_relief"),
    ],
)
def test_an_edit_reaches_the_steps_that_import_it(tmp_path, monkeypatch, file, redone, kept):
    shutil.copytree(PACKAGE, tmp_path / "package", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(PIPELINE / "scripts", tmp_path / "scripts")
    monkeypatch.setattr(code, "PACKAGE", tmp_path / "package")
    monkeypatch.setattr(code, "PIPELINE", tmp_path)
    before = {name: code.code_digest(name) for name in filter(None, (redone, kept))}
    with (tmp_path / "package" / file).open("a") as stream:
        stream.write("\n")
    code._checksum.cache_clear()
    stale = changed(before, {name: code.code_digest(name) for name in before})
    assert redone in stale and kept not in stale


@pytest.mark.parametrize(
    ("library", "step", "is_redone"),
    [
        ("rich", "compute_features", False),
        ("jinja2", "compute_features", False),
        ("numpy", "compute_features", True),
        ("xstatic-leaflet", "write_report", True),
        ("h5py", "merge_features", True),
        ("pyogrio", "assign_units", True),
    ],
)
def test_an_upgrade_reaches_the_steps_that_use_the_library(monkeypatch, library, step, is_redone):
    before = code.code_digest(step)
    upgraded = code.versions() | {library: "99"}
    monkeypatch.setattr(code, "versions", lambda: upgraded)
    assert (code.code_digest(step) != before) == is_redone


def test_the_imports_found_are_those_of_a_full_parse():
    for path in [*PACKAGE.rglob("*.py"), *(PIPELINE / "scripts").glob("*.py")]:
        names = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, path
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        files = {PACKAGE.parent / f"{name.replace('.', '/')}.py" for name in names}
        assert code.own_imports(path) == set(filter(Path.is_file, files)), path


def test_every_library_that_can_change_a_result_is_in_some_steps_digest():
    scripts = (PIPELINE / "scripts").glob("*.py")
    counted = set().union(*(code.libraries_of(code.code_files(script)) for script in scripts))
    of_the_command = {"terrasift", "filelock", "matplotlib", "rich", "tqdm", "typer"}
    of_the_command |= {"flask", "waitress", "werkzeug"}
    left_out = code.versions().keys() - counted - of_the_command
    assert {name for name in left_out if not name.startswith("snakemake")} == set()
