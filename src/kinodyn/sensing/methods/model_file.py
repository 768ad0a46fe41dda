"""Model files: safetensors, with a JSON description under the key `kinodyn`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from kinodyn.contact.forces import SITES
from kinodyn.errors import InvalidInput, UnreadableFile
from kinodyn.formats.atomic import atomic_path

FORMAT = "kinodyn-model"
VERSION = 1
SHIPPED = Path(__file__).parents[1] / "models"

Tensors = dict[str, np.ndarray]
About = dict[str, Any]


def write_model_file(path: Path, tensors: Tensors, about: Mapping[str, Any]) -> None:
    """Write a model file, whole or not at all. `about` describes it, in values that JSON can hold."""
    description = json.dumps({**about, "format": FORMAT, "version": VERSION})
    with atomic_path(path, SafetensorError) as scratch:
        save_file(tensors, scratch, {"kinodyn": description})
        scratch.chmod(0o644)


def read_model_file(path: Path, expected: Mapping[str, Any]) -> tuple[Tensors, About]:
    """Return the tensors and the description, which must agree with `expected`.

    The description's `name` becomes the file's stem with a checksum, by which a result names its model.
    """
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            about = dict(json.loads(metadata.get("kinodyn", "{}")))
            if about.get("format") != FORMAT:
                raise UnreadableFile(f"{path} is not a model that kinodyn trained")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        about["name"] = f"{path.stem}-{crc32(path.read_bytes()):08x}"
    except (OSError, SafetensorError, TypeError, ValueError) as error:
        raise UnreadableFile(f"cannot read the model {path}: {error}") from error
    if about.get("version") != VERSION:
        raise UnreadableFile(f"{path} has format version {about.get('version')}; upgrade kinodyn to read it")
    for key, value in expected.items():
        if about.get(key) != value:
            raise InvalidInput(f"{path} was trained for the {key} {about.get(key)}, but this needs {value}")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise UnreadableFile(f"{path} is damaged: some of its weights are not numbers; train it again")
    return tensors, about


def trained_sites(path: Path, about: About) -> tuple[str, ...]:
    """Return the names of the sites that a model was trained for, in its own order.

    They are matched to `SITES` by name, so a model stays valid when sites are added.
    """
    names = about.get("contacts")
    if not (isinstance(names, list) and names and all(name in SITES for name in names)):
        raise InvalidInput(f"{path} was trained for the contacts {names}, but only {', '.join(SITES)} can touch")
    return tuple(names)
