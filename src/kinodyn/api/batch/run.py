"""Contact forces from many recordings."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from pathlib import Path
from threading import Lock
from typing import Any

from kinodyn.api.batch.entries import BatchEntry, entries_in_folder, entries_in_table
from kinodyn.api.batch.records import (
    RECORDS,
    claim,
    fingerprint,
    finished_summary,
    mesh_files,
    package_fingerprint,
    record_path,
    write_record,
)
from kinodyn.api.batch.summary import TrialSummary, with_figures, write_summary
from kinodyn.api.estimate import estimate
from kinodyn.api.save import find_writer
from kinodyn.body.body import check_mass
from kinodyn.errors import InvalidInput, KinodynError, KinodynWarning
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
    """Estimate every recording into `output/<name>.<format>`, and list them all in `output/summary.csv`.

    A recording that fails has its reason in the summary, and the others go on.

    Args:
        source: A folder tree of recordings, or a table with the columns name, motion and mass_kg,
            and optionally height_m, sex and scene.
        output: A folder.
        format: The results' ending.
        jobs: How many processes to use; all cores by default.
        scheduler: A Dask scheduler's address. Its workers must see the same files at the same paths.
        overwrite: Also redo the results that an earlier run finished from the same inputs, and
            replace files that no batch wrote.
        progress: Show a bar on standard error.
        saving: Keywords of `Result.save`.
        options: Keywords of `estimate`, for every recording whose row does not say otherwise.

    Returns:
        The rows of the summary, in the order of the table or of the paths.
    """
    source = Path(source).resolve()
    output = Path(output).resolve()
    batch = _Batch(
        output=output,
        ending=format.lower().lstrip("."),
        options={name: _absolute(value) for name, value in options.items() if value is not None},
        saving=dict(saving or {}),
        package=package_fingerprint(),
    )
    batch.check_settings()
    entries = _find_entries(source, output, has_mass="mass" in batch.options)
    summary_is_ours = (output / RECORDS).is_dir()
    if (output / SUMMARY).exists() and not (overwrite or summary_is_ours):
        raise InvalidInput(f"{output / SUMMARY} is not a batch's; choose another folder, or give --overwrite")

    protected = _protected_files(source, output, entries)
    work = [batch.plan(entry) for entry in entries]
    for item in work:
        item.settle_without_running(protected, overwrite=overwrite)

    waiting = [item for item in work if not (item.summary.error or item.summary.skipped)]
    title = "Estimating" if progress else None
    for index, summary in parallel_map(_WorkItem.run, waiting, jobs=jobs, scheduler=scheduler, description=title):
        waiting[index].summary = summary
    remove_scratch(path for item in waiting for path in (item.result, item.record))

    summaries = [item.summary for item in work]
    claim(output / RECORDS / SUMMARY)
    write_summary(output / SUMMARY, summaries)
    return summaries


def _absolute(value: Any) -> Any:
    """Make a path absolute, since workers have other working folders."""
    return Path(value).absolute() if isinstance(value, os.PathLike) else value


def _find_entries(source: Path, output: Path, *, has_mass: bool) -> list[BatchEntry]:
    if source == output / SUMMARY:
        raise InvalidInput(f"the summary would replace {source}; rename it, or choose another output folder")
    if output.exists() and not output.is_dir():
        raise InvalidInput(f"{output} is a file; a batch writes into a folder")
    if source.is_dir():
        return entries_in_folder(source, output)
    return entries_in_table(source, has_mass=has_mass)


def _protected_files(source: Path, output: Path, entries: Sequence[BatchEntry]) -> set[str]:
    """Return the real paths that no result may replace, even with `overwrite`."""
    paths = [source, output / SUMMARY]
    paths += [entry.motion for entry in entries]
    paths += [entry.forces for entry in entries if entry.forces]
    return {os.path.realpath(path) for path in paths}


@dataclass
class _WorkItem:
    """All that a worker needs for one entry.

    Attributes:
        inputs: The fingerprint of all that the result depends on.
        summary: What is known so far of the entry's row in the summary.
    """

    motion: Path
    options: dict[str, Any]
    saving: dict[str, Any]
    inputs: str
    result: Path
    record: Path
    summary: TrialSummary

    def settle_without_running(self, protected: set[str], *, overwrite: bool) -> None:
        """Put in the summary that the result may not be written, or that an earlier run finished it."""
        if self.summary.error:
            return
        if os.path.realpath(self.result) in protected:
            self.summary = replace(self.summary, error=f"its result would replace {self.result}")
        elif overwrite:
            return
        elif self.result.exists() and not self.record.exists():
            self.summary = replace(self.summary, error=f"no batch wrote {self.result}; give --overwrite to replace it")
        else:
            self.summary = finished_summary(self.record, self.inputs, self.result) or self.summary

    def run(self) -> TrialSummary:
        """Write the result and its record. A failure is returned in the summary."""
        try:
            return self._estimate_and_save()
        except KinodynError as error:
            return replace(self.summary, error=str(error))
        except Exception as error:  # a fault of ours must not cost the user the rest of a cohort
            return replace(self.summary, error=f"unexpected {type(error).__name__}: {error}")

    def _estimate_and_save(self) -> TrialSummary:
        with _WARNINGS, warnings.catch_warnings(record=True, action="always", category=KinodynWarning) as caught:
            result = estimate(self.motion, **self.options)
            claim(self.record)
            result.save(self.result, **self.saving)
        messages = [str(warning.message) for warning in caught or () if warning.category is KinodynWarning]
        summary = replace(
            with_figures(self.summary, result),
            result=self.summary.name + self.result.suffix,
            warnings="; ".join(dict.fromkeys(messages)),
        )
        write_record(self.record, self.inputs, self.result, summary)
        return summary


@dataclass(frozen=True)
class _Batch:
    """What all entries have in common.

    Attributes:
        options: Keywords of `estimate`.
        saving: Keywords of `Result.save`.
        package: The fingerprint of the installed code and weights.
    """

    output: Path
    ending: str
    options: dict[str, Any]
    saving: dict[str, Any]
    package: str

    def check_settings(self) -> None:
        """Refuse at once what would make every entry fail."""
        signature(estimate).bind_partial(**self.options)
        find_writer(f"a result as *.{self.ending}", **self.saving)
        if "mass" in self.options:
            check_mass(self.options["mass"])

    def plan(self, entry: BatchEntry) -> _WorkItem:
        options = {"mass": None, **self.options, **entry.options}
        result_name = f"{entry.name}.{self.ending}"
        motion_from_output = os.path.relpath(entry.motion, self.output)
        return _WorkItem(
            motion=entry.motion,
            options=options,
            saving=self.saving,
            inputs=fingerprint(self.package, entry.motion, options, self.saving, mesh_files(options.get("scene"))),
            result=self.output / result_name,
            record=record_path(self.output, result_name),
            summary=TrialSummary(entry.name, motion_from_output, options["mass"], error=entry.error),
        )
