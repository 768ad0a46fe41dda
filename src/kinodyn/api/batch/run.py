"""Contact forces from many recordings."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from inspect import signature
from pathlib import Path
from threading import Lock
from typing import Any

from kinodyn.api.batch.entries import HIDDEN, Trial, trials_in_folder, trials_in_table
from kinodyn.api.batch.records import claim, fingerprint, finished, package_fingerprint, write_record
from kinodyn.api.batch.summary import TrialSummary, figures, write_summary
from kinodyn.api.estimate import estimate
from kinodyn.body.body import check_mass
from kinodyn.errors import InvalidInput, KinodynError, KinodynWarning
from kinodyn.formats import find_writer
from kinodyn.formats.atomic import remove_scratch
from kinodyn.parallel import parallel_map

SUMMARY = "summary.csv"

_WARNINGS = Lock()  # they are caught process-wide, and a Dask worker may have several threads


def estimate_batch(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    format: str = "csv",
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
    saving: Mapping[str, Any] | None = None,
    **options: Any,
) -> list[TrialSummary]:
    """Estimate every trial into `output/<name>.<format>`, and list them all in `output/summary.csv`.

    A trial that fails has its reason in the summary, and the others go on.

    Args:
        source: A folder tree of recordings, or a table with the columns name, motion and mass_kg,
            and optionally height_m, sex and scene.
        output: A folder.
        format: The results' ending.
        jobs: How many processes to use; all cores by default.
        scheduler: A Dask scheduler's address. Its workers must see the same files at the same paths.
        overwrite: Also redo the trials that an earlier run finished from the same inputs, and
            replace files that no batch wrote.
        progress: Show a bar on standard error.
        saving: Keywords of `Result.save`.
        options: Keywords of `estimate`, for every trial whose row does not say otherwise.
    """
    source, output, ending = Path(source).resolve(), Path(output).resolve(), format.lower().lstrip(".")
    options = {name: _absolute(value) for name, value in options.items() if value is not None}
    signature(estimate).bind_partial(**options)
    find_writer(f"a result as *.{ending}", **(saving := dict(saving or {})))
    if "mass" in options:
        check_mass(options["mass"])
    trials = _find_trials(source, output, has_mass="mass" in options)
    package, inputs = package_fingerprint(), {source, output / SUMMARY, *(trial.motion for trial in trials)}
    protected = {os.path.realpath(path) for path in (*inputs, *(trial.forces for trial in trials)) if path}
    if (output / SUMMARY).exists() and not (overwrite or (output / HIDDEN).is_dir()):
        raise InvalidInput(f"{output / SUMMARY} is not a batch's; choose another folder, or give --overwrite")
    tasks = [_Task.plan(trial, output, ending, options, saving, package) for trial in trials]
    for task in tasks:
        if not task.summary.error and os.path.realpath(task.result) in protected:
            task.summary = replace(task.summary, error=f"its result would replace {task.result}")
        elif task.result.exists() and not (task.record.exists() or task.summary.error or overwrite):
            task.summary = replace(task.summary, error=f"no batch wrote {task.result}; give --overwrite to replace it")
        elif not (task.summary.error or overwrite):
            task.summary = finished(task.record, task.inputs, task.result) or task.summary
    waiting = [task for task in tasks if not (task.summary.error or task.summary.skipped)]
    title = "Estimating" if progress else None
    for at, summary in parallel_map(_Task.run, waiting, jobs=jobs, scheduler=scheduler, description=title):
        waiting[at].summary = summary
    remove_scratch(path for task in waiting for path in (task.result, task.record))
    summaries = [task.summary for task in tasks]
    claim(output / HIDDEN / SUMMARY)
    write_summary(output / SUMMARY, summaries)
    return summaries


def _absolute(value: Any) -> Any:
    """Workers have other working folders."""
    return Path(value).absolute() if isinstance(value, os.PathLike) else value


def _find_trials(source: Path, output: Path, *, has_mass: bool) -> list[Trial]:
    if source == output / SUMMARY:
        raise InvalidInput(f"the summary would replace {source}; rename it, or choose another output folder")
    if output.exists() and not output.is_dir():
        raise InvalidInput(f"{output} is a file; a batch writes into a folder")
    if source.is_dir():
        return trials_in_folder(source, output)
    return trials_in_table(source, has_mass=has_mass)


@dataclass
class _Task:
    """All that a worker needs for one trial."""

    motion: Path
    options: dict[str, Any]
    saving: dict[str, Any]
    inputs: str
    result: Path
    record: Path
    summary: TrialSummary

    @classmethod
    def plan(cls, trial: Trial, output: Path, ending: str, options: dict, saving: dict, package: str) -> "_Task":
        options, name = {"mass": None, **options, **trial.options}, f"{trial.name}.{ending}"
        inputs = fingerprint(package, trial.motion, options, saving)
        summary = TrialSummary(trial.name, os.path.relpath(trial.motion, output), options["mass"], error=trial.error)
        return cls(trial.motion, options, saving, inputs, output / name, output / HIDDEN / f"{name}.json", summary)

    def run(self) -> TrialSummary:
        try:
            with _WARNINGS, warnings.catch_warnings(record=True, action="always", category=KinodynWarning) as caught:
                result = estimate(self.motion, **self.options)
                claim(self.record)
                result.save(self.result, **self.saving)
            notes = dict.fromkeys(str(w.message) for w in caught or () if w.category is KinodynWarning)
            written = self.summary.name + self.result.suffix
            measured: dict[str, Any] = figures(result)
            summary = replace(self.summary, result=written, warnings="; ".join(notes), **measured)
            write_record(self.record, self.inputs, self.result, summary)
        except KinodynError as error:
            return replace(self.summary, error=str(error))
        except Exception as error:  # a fault of ours must not cost the user the rest of a cohort
            return replace(self.summary, error=f"unexpected {type(error).__name__}: {error}")
        return summary
