"""What a run says of itself, in run.json and in its report."""

from pathlib import Path
from typing import Any

from terrasift.inputs.files import all_parts
from terrasift.inputs.sources import other_inputs
from terrasift.runtime.job import Job
from terrasift.runtime.options import with_paths
from terrasift.runtime.provenance import run_record


def record_of(job: Job, site_size_km: float) -> dict[str, Any]:
    """The content of run.json."""
    settings = {key: value for key, value in job.run["settings"].items() if key != "resolved"}
    files = all_parts([*map(Path, job.tiles), *other_inputs(job.located(settings))])
    record = run_record(settings, files, job.folder.checksums) | {"site_size_km": site_size_km}
    published = {working: path for path, working in job.run["unpublished"].items()}
    return with_paths(record, lambda path: published.get(path, path))
