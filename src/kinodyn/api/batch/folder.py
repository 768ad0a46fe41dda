"""Keeping an output folder to one batch, so that none replaces another's results or summary unnoticed."""

import fcntl
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kinodyn.api.batch.entries import BatchEntry
from kinodyn.api.batch.records import RECORDS, Origin, recorded_origins
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats.atomic import writing

SUMMARY = "summary.csv"

_LOCK = "lock"


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Keep other batches out of a folder. The lock ends with its process, however that ends."""
    lock = output / RECORDS / _LOCK
    with writing(output):
        lock.parent.mkdir(parents=True, exist_ok=True)
        file = lock.open("ab", buffering=0)
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InvalidInput(f"another batch is writing into {output}; wait, or choose another folder") from None
        except OSError as error:  # some clusters' file systems have no locks
            message = f"cannot lock {output} ({error.strerror}), so run no other batch into it meanwhile"
            warnings.warn(message, KinodynWarning, stacklevel=4)
        with writing(output):  # so that a full disk shows before any trial is estimated
            file.truncate(0)
            file.write(f"process {os.getpid()}\n".encode())
        yield


def summary_record(output: Path) -> Path:
    """Return the file whose presence says that a batch wrote the folder's summary."""
    return output / RECORDS / SUMMARY


def results_of_others(output: Path, entries: Sequence[BatchEntry], *, overwrite: bool) -> dict[Path, Origin]:
    """Find the results that earlier batches made of other trials than these, and warn that the summary lacks them.

    A batch that shares a trial with an earlier one is taken to be that batch, with trials added or removed.

    Raises:
        InvalidInput: Without `overwrite`, the folder has a summary that no batch wrote, or only others' results.
    """
    remedy = "choose another folder, or give --overwrite"
    if (output / SUMMARY).exists() and not (overwrite or summary_record(output).exists()):
        raise InvalidInput(f"{output / SUMMARY} is not a batch's; {remedy}")

    recordings = {entry.name: entry.motion for entry in reversed(entries)}  # of two namesakes, the first one runs
    earlier = recorded_origins(output)
    others = {result: origin for result, origin in earlier.items() if not origin.is_of(recordings.get(origin.name))}
    if others and len(others) == len(earlier) and not overwrite:
        result, origin = min(others.items())
        raise InvalidInput(
            f"{output} holds the results of another batch, such as {result.name} from {origin.recording}; {remedy}"
        )
    if unlisted := sorted({origin.name for origin in others.values()} - recordings.keys()):
        warnings.warn(
            f"{output} also holds the results of {len(unlisted)} trial(s) of another batch, such as {unlisted[0]}; "
            f"they stay, but {SUMMARY} does not list them",
            KinodynWarning,
            stacklevel=3,
        )
    return others
