"""The expected results on the compact cases, as the repository keeps them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tests.release.runs import Run, read_arrays

FILE = Path(__file__).with_name("forces.npz")

# The fields that are kept, and the step to which each is rounded. Powers of two leave bits that compress well.
_RESOLUTIONS = {
    "force": 2.0**-4,  # N
    "moment": 2.0**-6,  # N m
    "cop": 2.0**-12,  # m
    "in_contact": 1.0,
    "flags": 1.0,
}


def write(runs: Mapping[str, Run]) -> None:
    """Replace the stored results. The frames of all cases are joined, since many small arrays compress badly."""
    arrays = {"cases": np.array(list(runs)), "frame_counts": np.array([len(run["time"]) for run in runs.values()])}
    for name, resolution in _RESOLUTIONS.items():
        joined = np.concatenate([run[name] for run in runs.values()])
        rounded = resolution * np.round(joined / resolution)
        arrays[name] = np.asfortranarray(rounded, dtype=np.float32)
    np.savez_compressed(FILE, **arrays)


def read() -> dict[str, Run]:
    """Return the stored fields of each case."""
    arrays = read_arrays(FILE)
    ends = np.cumsum(arrays["frame_counts"])
    starts = ends - arrays["frame_counts"]
    return {
        str(case): {name: arrays[name][start:end] for name in _RESOLUTIONS}
        for case, start, end in zip(arrays["cases"], starts, ends, strict=True)
    }
