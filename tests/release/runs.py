"""Running a case, keeping it on disk, and measuring how far two runs of it are apart.

Only kinodyn's public names are used here, so that any version of it can run the same stored cases.
"""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

import kinodyn

FORCE_TOLERANCE = 1.0  # N
MASS = 70.0  # kg

_MOTION_ARRAYS = ("time", "positions", "orientations", "filled")
_SKELETON_ARRAYS = ("offsets", "head_top", "fingertip", "heel", "toe_tip")

Run = Mapping[str, np.ndarray]
"""The fields of a `ContactForces`, by name."""


@dataclass(frozen=True)
class Case:
    """The arguments of one call of `kinodyn.estimate`, for a person of `MASS`.

    Attributes:
        recording: A motion, or a file that the version under test reads for itself.
        contacts: Which contacts touch, shape (n, 5), if that is given.
        options: Further keywords, such as `method` and `live`.
    """

    recording: kinodyn.Motion | Path
    scene: kinodyn.Scene | None = None
    contacts: np.ndarray | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def run(self) -> Run:
        """Estimate the forces with whichever kinodyn is imported."""
        with warnings.catch_warnings(action="ignore", category=kinodyn.KinodynWarning):
            result = kinodyn.estimate(self.recording, MASS, scene=self.scene, contacts=self.contacts, **self.options)
        return {each.name: np.asarray(getattr(result.forces, each.name)) for each in fields(result.forces)}

    def save(self, path: Path) -> None:
        """Write the case to an .npz file of plain arrays and text."""
        arrays: dict[str, Any] = {"options": json.dumps(self.options)}
        if isinstance(self.recording, Path):
            arrays["path"] = str(self.recording.resolve())
        else:
            arrays |= {name: getattr(self.recording, name) for name in _MOTION_ARRAYS}
            arrays |= {name: getattr(self.recording.skeleton, name) for name in _SKELETON_ARRAYS}
        if self.scene is not None:
            arrays["scene"] = self.scene.model_dump_json(by_alias=True, exclude_none=True)
        if self.contacts is not None:
            arrays["contacts"] = self.contacts
        np.savez(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        arrays = read_arrays(path)
        if "path" in arrays:
            recording = Path(str(arrays["path"]))
        else:
            skeleton = kinodyn.Skeleton(**{name: arrays[name] for name in _SKELETON_ARRAYS})
            recording = kinodyn.Motion(skeleton=skeleton, **{name: arrays[name] for name in _MOTION_ARRAYS})
        scene = kinodyn.Scene.model_validate(json.loads(str(arrays["scene"]))) if "scene" in arrays else None
        return cls(recording, scene, arrays.get("contacts"), json.loads(str(arrays["options"])))


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Return every array of an .npz file."""
    with np.load(path) as file:
        return dict(file)


def largest_difference(first: np.ndarray, second: np.ndarray) -> float:
    """Return the largest absolute difference among the entries that are finite in both."""
    finite = np.isfinite(first) & np.isfinite(second)
    return float(np.abs(first[finite] - second[finite]).max(initial=0.0))


def count_differing(first: np.ndarray, second: np.ndarray) -> int:
    """Count the entries that differ. NaN equals NaN."""
    both_unknown = np.isnan(first) & np.isnan(second)
    return int(np.count_nonzero((first != second) & ~both_unknown))
