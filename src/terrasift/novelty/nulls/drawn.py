"""Null planets that other jobs drew for a step."""

from dataclasses import dataclass

import numpy as np

from terrasift.runtime.job import Job
from terrasift.runtime.replicates import SHARE_FILE, Drawn, share_name
from terrasift.runtime.working import read_store


@dataclass(frozen=True)
class NullShare:
    """What each null planet gave, by its number."""

    numbers: tuple[int, ...]
    results: tuple[np.ndarray, ...]


def drawn_for(job: Job) -> Drawn:
    """All that were drawn for the job's own step."""
    pattern = SHARE_FILE.format(batch=share_name(job.about(job.step)["folder"], "*", "*"))
    shares = [read_store(NullShare, path) for path in job.folder.path.glob(pattern)]
    return {n: result for s in shares for n, result in zip(s.numbers, s.results, strict=True)}
