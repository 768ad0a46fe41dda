"""An OpenSim model's coordinates and bodies, and their poses as OpenSim computes them."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

import numpy as np

from kinodyn.errors import InvalidInput, UnreadableFile
from kinodyn.formats import limits

MAX_BYTES = 100 * 10**6

_WORKER = Path(__file__).with_name("worker.py")
_OPENING = 4096  # characters
_QUOTED_CHARACTERS = 400


class Coordinate(NamedTuple):
    """One degree of freedom of a joint.

    Attributes:
        name: Such as "knee_angle_r".
        body: The name of the body that it moves.
        default: In rad or m.
        is_angle: Whether it only turns that body.
        is_length: Whether it only shifts it.
        is_free: Whether it is neither locked nor a function of others.
    """

    name: str
    body: str
    default: float
    is_angle: bool
    is_length: bool
    is_free: bool


class Bone(NamedTuple):
    """One of a model's bodies. Points are in the ground's frame in the neutral pose, in m.

    Attributes:
        name: Such as "femur_r".
        parent: The name of the body that it is joined to, or of the ground.
        mass: In kg.
        pose: Its origin, followed by its xyzw quaternion.
        joint_centre: Where it is joined.
        mass_centre: Its own.
    """

    name: str
    parent: str
    mass: float
    pose: list[float]
    joint_centre: list[float]
    mass_centre: list[float]


@dataclass(frozen=True)
class Model:
    """What kinodyn needs of an .osim file. Muscles, markers and geometry play no part."""

    path: Path
    coordinates: list[Coordinate]
    bones: dict[str, Bone]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Load a model.

        Raises:
            InvalidInput: OpenSim is not installed.
            UnreadableFile: The file is absent, too large or not a model that OpenSim loads.
        """
        if find_spec("opensim") is None:
            raise InvalidInput('joint angles need OpenSim: install kinodyn with its "opensim" extra')
        with limits.reading(path, max_bytes=MAX_BYTES), limits.open_text(path) as file:
            if "<OpenSimDocument" not in file.read(_OPENING):
                raise limits.not_this_format(path, "model", "--osim takes an .osim file of OpenSim 2 or later")
        with TemporaryDirectory() as folder:
            _run_worker(path, folder)
            description = json.loads(Path(folder, "model.json").read_text(encoding="utf-8"))
        coordinates = [Coordinate(**fields) for fields in description["coordinates"]]
        bones = {fields["name"]: Bone(**fields) for fields in description["bodies"]}
        return cls(path, coordinates, bones)

    def lineage(self, name: str) -> list[str]:
        """Return the names of the bodies from this one down to the one that is joined to the ground."""
        names = []
        while name in self.bones and name not in names:
            names.append(name)
            name = self.bones[name].parent
        return names

    def poses(self, values: np.ndarray, bodies: Sequence[str]) -> np.ndarray:
        """Pose the model.

        Args:
            values: Of all c coordinates, finite, in rad and m, shape (n, c). Those that follow others are ignored.
            bodies: The names of b bodies.

        Returns:
            Their origins in the ground in m, each followed by its xyzw quaternion, shape (n, b, 7).
        """
        with TemporaryDirectory() as folder:
            np.save(Path(folder, "values.npy"), values)
            _run_worker(self.path, folder, *bodies)
            return np.load(Path(folder, "poses.npy"))


def _run_worker(model: Path, folder: str, *bodies: str) -> None:
    command = [sys.executable, "-P", str(_WORKER), str(model.resolve()), *bodies]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reason = " ".join(done.stderr.split())[-_QUOTED_CHARACTERS:] or "it stopped without a message"
        raise UnreadableFile(f"OpenSim cannot load the model {model}: {reason}")
