"""The files that a command reads, which nothing that it writes may harm."""

import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kinodyn.errors import InvalidInput, KinodynError
from kinodyn.formats import BAG_METADATA

if TYPE_CHECKING:
    from kinodyn.measurement.trials import Trial


class Inputs:
    """Files and folders, known by what they are and not by their names, so that no link hides one.

    Args:
        values: Any arguments of a command. Those that are no paths are passed over.
    """

    def __init__(self, *values: object) -> None:
        self._inputs: dict[Hashable, Path] = {}
        self._held_by: dict[Hashable, Path] = {}
        for path in paths_among(*values):
            for part in _parts(path):
                real = _real(part)
                self._inputs.setdefault(_identity(real), part)
                for folder in real.parents:
                    self._held_by.setdefault(_identity(folder), part)

    def check(self, output: Path) -> None:
        """Refuse a file or a folder that is an input, lies within one, or holds one."""
        identity = _identity(_real(output))
        if harmed := self._inputs.get(identity) or self._held_by.get(identity):
            raise InvalidInput(f"cannot write {output}: that would replace an input, {harmed}; choose another name")
        where_it_stands = _real(output.parent) / output.name
        for folder in (*where_it_stands.parents, *_real(output).parents):
            if around := self._inputs.get(_identity(folder)):
                raise InvalidInput(f"cannot write {output}: it lies within an input, {around}; choose another folder")


def paths_among(*values: object) -> tuple[Path, ...]:
    """Return those of some arguments that are paths or text, as absolute paths."""
    return tuple(Path(value).absolute() for value in values if isinstance(value, str | os.PathLike) and value)


def mesh_files(scene: object) -> list[Path]:
    """List the files that a scene or a scene file names. A faulty one has none, and is refused when it is used."""
    if scene is None:
        return []
    from kinodyn.contact.scene import Scene, parse_scene
    from kinodyn.settings import read_settings

    if isinstance(scene, str | os.PathLike):
        path = Path(scene)
        with suppress(KinodynError):
            scene = parse_scene(read_settings(path)).with_files_in(path.parent)
    return [mesh.file for mesh in scene.meshes] if isinstance(scene, Scene) else []


def trial_files(trials: Iterable["Trial"]) -> Iterator[Path]:
    """Yield the files that the rows of a trial table name, and the meshes of their scenes."""
    for trial in trials:
        yield from (value for value in dict(trial).values() if isinstance(value, Path))
        yield from mesh_files(trial.scene)


def _parts(path: Path) -> Iterator[Path]:
    """Yield an input, and if it is a folder its entries, which may be links to other places."""
    if path.name == BAG_METADATA:
        path = path.parent
    yield path
    with suppress(OSError, ValueError):
        yield from path.iterdir()


def _real(path: Path) -> Path:
    """Follow all links. Unlike `Path.resolve`, this bears a loop of them, and a name that no file can have."""
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        return path


def _identity(real: Path) -> Hashable:
    """Return what all names of one file have in common, also where letter case does not count."""
    try:
        status = real.stat()
    except (OSError, ValueError):
        return real
    return (status.st_dev, status.st_ino) if status.st_ino else real  # some file systems number no file
