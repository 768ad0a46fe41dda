"""Telling which entries of a batch an earlier run finished.

Each result has a record of what it was made from. It counts as finished only while the recording,
the options, the files that they name, the installed package and the result itself are unchanged.
"""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import file_digest, sha256
from os import PathLike
from pathlib import Path

import kinodyn
from kinodyn.api.batch.summary import TrialSummary
from kinodyn.contact.scene import Scene, parse_scene
from kinodyn.errors import KinodynError
from kinodyn.formats.atomic import atomic_path
from kinodyn.settings import read_settings

RECORDS = ".kinodyn"
"""The subfolder of a batch's output that holds the records."""

_VERSION = 1
_CODE_AND_WEIGHTS = ("*.py", "*.csv", "*.safetensors")


def record_path(output: Path, result_name: str) -> Path:
    """Return where the record of `output / result_name` is kept."""
    return output / RECORDS / f"{result_name}.json"


def recorded_results(output: Path) -> set[Path]:
    """Return the files that batches wrote into a folder."""
    records = output / RECORDS
    return {output / record.relative_to(records).with_suffix("") for record in records.rglob("*.json")}


def fingerprint(*inputs: object) -> str:
    """Digest plain values. A path stands for the size and date of its file, or of its folder's files."""
    text = json.dumps(inputs, default=_stamp, sort_keys=True)
    return sha256(text.encode()).hexdigest()


def mesh_files(scene: object) -> list[Path]:
    """List the files that a scene or a scene file names. A faulty one has none, and is refused with its entry."""
    if isinstance(scene, str | PathLike):
        path = Path(scene)
        with suppress(KinodynError):
            scene = parse_scene(read_settings(path)).with_files_in(path.parent)
    return [mesh.file for mesh in scene.meshes] if isinstance(scene, Scene) else []


def package_fingerprint() -> str:
    """Digest the installed code and weights."""
    package = Path(kinodyn.__file__).parent
    files = [file for pattern in _CODE_AND_WEIGHTS for file in package.rglob(pattern)]
    digest = sha256()
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def claim(record: Path) -> None:
    """Mark a result as this batch's before it is written, so that a run that is killed can replace it later."""
    if not record.exists():
        with atomic_path(record) as scratch:
            scratch.touch()


def write_record(record: Path, inputs: str, result: Path, summary: TrialSummary) -> None:
    """Note that `result` was made from the inputs with this fingerprint."""
    content = {**_identity(inputs, result), "summary": asdict(summary)}
    with atomic_path(record) as scratch:
        scratch.write_text(json.dumps(content), encoding="utf-8")


def finished_summary(record: Path, inputs: str, result: Path) -> TrialSummary | None:
    """Return the summary of a result that need not be made again; None if its record is absent, damaged or stale."""
    try:
        content = json.loads(record.read_bytes())
        if any(content[key] != value for key, value in _identity(inputs, result).items()):
            return None
        return replace(TrialSummary(**content["summary"]), skipped=True)
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _identity(inputs: str, result: Path) -> dict[str, object]:
    with result.open("rb") as file:
        result_digest = file_digest(file, "sha256").hexdigest()
    return {"version": _VERSION, "inputs": inputs, "result": result_digest}


def _stamp(value: object) -> object:
    """Stand in for a value that JSON cannot hold."""
    if not isinstance(value, PathLike):
        return repr(value)
    try:
        path = Path(value)
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    except (OSError, ValueError):
        return None
