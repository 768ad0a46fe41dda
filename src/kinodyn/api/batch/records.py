"""Telling which trials an earlier run finished.

Each result has a record of what it was made from. It counts as finished only while the recording,
the options, the files that they name, the installed package and the result itself are unchanged.
"""

import json
from dataclasses import asdict
from hashlib import file_digest, sha256
from os import PathLike
from pathlib import Path

import kinodyn
from kinodyn.api.batch.summary import TrialSummary
from kinodyn.formats.atomic import atomic_path

_VERSION = 1


def fingerprint(*inputs: object) -> str:
    """Digest plain values. A path stands for the size and date of its file, or of its folder's files."""

    def stamp(value: object) -> object:
        if not isinstance(value, PathLike):
            return repr(value)
        try:
            path = Path(value)
            files = sorted(path.iterdir()) if path.is_dir() else [path]
            return [(str(file), (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
        except (OSError, ValueError):
            return None

    return sha256(json.dumps(inputs, default=stamp, sort_keys=True).encode()).hexdigest()


def package_fingerprint() -> str:
    """Digest the installed code and weights."""
    package = Path(kinodyn.__file__).parent
    files = sorted(file for pattern in ("*.py", "*.csv", "*.safetensors") for file in package.rglob(pattern))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def write_record(record: Path, inputs: str, result: Path, summary: TrialSummary) -> None:
    """Note that `result` was made from the inputs with this fingerprint."""
    content = {"version": _VERSION, "inputs": inputs, "result": _digest(result), "summary": asdict(summary)}
    with atomic_path(record) as scratch:
        scratch.write_text(json.dumps(content), encoding="utf-8")


def finished(record: Path, inputs: str, result: Path) -> TrialSummary | None:
    """Return the summary of a result that need not be made again."""
    try:
        content = json.loads(record.read_bytes())
        if (content["version"], content["inputs"], content["result"]) == (_VERSION, inputs, _digest(result)):
            return TrialSummary(**content["summary"] | {"skipped": True})
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def _digest(result: Path) -> str:
    with result.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def claim(record: Path) -> None:
    """Mark a result as this batch's before it is written, so that a run that is killed can replace it later."""
    if not record.exists():
        with atomic_path(record) as scratch:
            scratch.touch()
