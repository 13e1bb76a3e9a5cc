"""On a real single-node SLURM, which the script beside the real data starts."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from shapely import box
from support import terrasift, uniform_planet, write_map, write_raster

# The machine has room for one cluster at a time.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slurm")]
STUDY = """
dem: dem.tif
geology: map.gpkg
sites: {size_km: 900}
clustering: {k: [2, 3], methods: [gmm]}
novelty: {replicates: 3, power: false}
slurm: {partition: test, account: 012345}
"""


@pytest.fixture
def cluster(data, tmp_path_factory):
    """The prefix of a command that sees the cluster."""
    script = ["bash", str(data.parent / "slurm.sh")]
    if os.geteuid() or not shutil.which("apt-get"):
        pytest.skip("the test cluster needs root on Debian")
    if not shutil.which("slurmctld"):
        if not os.environ.get("CI"):
            pytest.skip(f"SLURM is not installed; run: {script[1]} install")
        subprocess.run([*script, "install"], check=True, capture_output=True)
    # The node gets as many cores as nproc reports, which follows this variable.
    subprocess.run([*script, "start"], check=True, env=os.environ | {"OMP_NUM_THREADS": "2"})
    yield [*script, "run"]
    subprocess.run([*script, "stop"], check=True)


def test_results_equal_a_local_runs(cluster, tmp_path):
    # On a busy machine, SLURM would forget the first jobs before they are counted.
    remember = "echo MinJobAge=3600 >> $SLURM_CONF && scontrol reconfigure"
    subprocess.run([*cluster, "sh", "-c", remember], check=True)
    heights = uniform_planet(240).astype(np.float32)
    heights[120:] *= 5
    write_raster(tmp_path / "dem.tif", heights)
    write_map(tmp_path / "map.gpkg", [("N", box(-180, 0, 180, 90)), ("S", box(-180, -90, 180, 0))])
    (tmp_path / "study.yaml").write_text(STUDY)
    command = [*cluster, sys.executable, "-m", "terrasift", "run", "study.yaml", "--slurm"]
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 900}
    refused = subprocess.run([*command, "--set", "slurm.partition=gpu"], **options)
    assert refused.returncode and "no partition gpu. Set it to one of: test." in refused.stderr
    # More cores than the node has must not leave a job in the queue.
    command += ["--cores", "64", "--set", "slurm.null_jobs=2"]
    done = subprocess.run([*command, "--", "--seconds-between-status-checks=1"], **options)
    assert done.returncode == 0, done.stderr
    jobs = subprocess.run(
        [*cluster, "scontrol", "-o", "show", "job"], capture_output=True, text=True
    )
    jobs = jobs.stdout.splitlines()
    assert all("Account=012345" in job and "JobState=COMPLETED" in job for job in jobs)
    for rule, is_submitted in (("compute_features", 1), ("judge_clusters", 1), ("plan_sites", 0)):
        assert any(rule in job for job in jobs) == is_submitted
    assert any("cut_parcels" in job for job in jobs)
    assert sum("draw_nulls" in job for job in jobs) == 6
    assert not list(tmp_path.glob("results/.snakemake/slurm_logs/**/*.log"))
    terrasift(tmp_path, "run", "study.yaml", "--out", "local")
    tables = list((tmp_path / "local").glob("*.csv"))
    assert len(tables) == 17
    for table in tables:
        assert table.read_bytes() == (tmp_path / "results" / table.name).read_bytes(), table.name


def test_forgotten_jobs_in_a_hidden_partition_end_and_a_refusal_is_told(cluster, tmp_path):
    def control(*words):
        subprocess.run([*cluster, *words], check=True, capture_output=True)

    control("sh", "-c", "echo MinJobAge=2 >> $SLURM_CONF && scontrol reconfigure")
    control("scontrol", "update", "PartitionName=test", "Hidden=YES", "State=DRAIN")
    write_raster(tmp_path / "dem.tif", uniform_planet(120).astype(np.float32))
    command = [*cluster, sys.executable, "-m", "terrasift", "run", "--dem", "dem.tif", "--slurm"]
    command += ["--until", "features", "--set", "slurm.partition=test"]
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 400}
    refused = subprocess.run(command, **options)
    assert refused.returncode and "partition not available" in refused.stderr
    assert "lack of memory" not in refused.stderr
    control("scontrol", "update", "PartitionName=test", "State=UP")
    done = subprocess.run(command, **options)
    assert done.returncode == 0 and (tmp_path / "results/features.csv").exists(), done.stderr
