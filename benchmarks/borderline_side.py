"""One side of benchmarks.borderline, run with that checkout on the path.

Modules move between releases, so it takes every name from the checkout's own benchmarks.
"""

import inspect
import json
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.audit_rates import Features, Unit, Units
from benchmarks.gridded_rates import AnomalyOptions, find_anomalies, fit_nulls, options, space_for


def main(folder: Path) -> None:
    """Print the seconds by the clock and of CPU, and the strongest anomalies, as JSON."""
    features = inspect.getmodule(Features).read_features(folder / "features.nc")
    codes = np.load(folder / "codes.npy")
    units = Units.whole([Unit(f"U{code}") for code in range(codes.max() + 1)], codes)
    ground = features, space_for(features), units
    field = fit_nulls(*ground)
    # Compiling is not timed.
    briefly = options(AnomalyOptions, novelty__replicates=1, novelty__power=False)
    find_anomalies(*ground, briefly, 1, field)
    start = np.array([time.perf_counter(), time.process_time()])
    found = find_anomalies(*ground, options(AnomalyOptions), 1, field)
    clock, cpu = [time.perf_counter(), time.process_time()] - start
    anomalies = [
        f"{each.sites} sites, p {each.p_value:.3f} ({each.p_low:.3f} to {each.p_high:.3f}) from "
        f"{each.null_planets} planets {each.warnings}"
        for each in found.regions[:3]
    ]
    print(json.dumps({"clock": clock, "cpu": cpu, "anomalies": anomalies}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
