"""One row for each trial of a batch."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from kinodyn.contact.forces import Flag
from kinodyn.formats.table import write_table
from kinodyn.result import Result


@dataclass(frozen=True)
class TrialSummary:
    """What became of one trial. A figure that is unknown is None.

    Attributes:
        motion: The recording's path, relative to the output folder.
        result: Likewise the file that was written; empty if the trial failed.
        error: Why it failed; empty if it did not.
        mean_vertical_bw: Of the contacts' total force, in body weights. It should be near 1.
        peak_vertical_bw: Of the same.
        residual_bw: Root mean square of the force that the contacts leave unexplained.
        plausibility: From 0 to 1; see `Result.plausibility`.
        skipped: Whether an earlier run had finished it. The table leaves this out.
    """

    name: str
    motion: str
    mass_kg: float | None = None
    result: str = ""
    error: str = ""
    warnings: str = ""
    frames: int | None = None
    missing_frames: int | None = None
    filled_frames: int | None = None
    duration_s: float | None = None
    mean_vertical_bw: float | None = None
    peak_vertical_bw: float | None = None
    residual_bw: float | None = None
    plausibility: float | None = None
    skipped: bool = False


def figures(result: Result) -> dict[str, float]:
    """Return the numbers of a `TrialSummary` that are known."""
    forces, weight = result.forces, result.body.weight
    vertical = forces.force[..., 2].sum(axis=1) / weight
    known = np.isfinite(vertical)
    measures = {"duration_s": np.ptp(forces.time), "plausibility": result.plausibility()}
    if known.any():
        measures |= {
            "mean_vertical_bw": vertical[known].mean(),
            "peak_vertical_bw": vertical[known].max(),
            "residual_bw": np.sqrt((forces.residual[known, :3] ** 2).sum(axis=1).mean()) / weight,
        }
    return {
        "frames": len(forces),
        "missing_frames": int(np.sum(~known)),
        "filled_frames": int(np.count_nonzero(forces.flags & Flag.FILLED)),
        **{name: round(float(value), 4) for name, value in measures.items() if np.isfinite(value)},
    }


def write_summary(path: Path, trials: Iterable[TrialSummary]) -> None:
    """Write the trials as a table."""
    columns = [field.name for field in fields(TrialSummary) if field.name != "skipped"]
    write_table(path, columns, map(asdict, trials))
