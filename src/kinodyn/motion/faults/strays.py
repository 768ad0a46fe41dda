"""Markers that leave their segment for a while, found by their distance from the fitted person."""

from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.gaps import runs
from kinodyn.motion.kinematics import LocalPose, WorldPose, chain
from kinodyn.motion.markers.calibration import Calibration
from kinodyn.motion.markers.model import MarkerModel
from kinodyn.motion.spatial import add, norm, quaternion_at, rotate, subtract, vector_at

# Skin, and a model that has few joints, take a marker this far from its place, in m, beyond its usual misfit.
_FARTHEST_WHERE_FIRM = 0.06  # on the pelvis and the feet
_FARTHEST_ELSEWHERE = 0.10
_ON_ITS_WAY = 0.5  # of that; a marker strays from when it is this far
_BEYOND_ANY_POSTURE = 2.5  # times that
_COUNTS = 0.5  # of a marker's full weight

_IS_FIRM = np.array([name.endswith(("pelvis", "foot", "toe")) for name in SEGMENTS])


class Strays(NamedTuple):
    """Masks of shape (n, m) for m markers in n frames.

    Attributes:
        away: Where a marker is far from its place on the posed model.
        to_blame: Where that is surely its own fault. The only marker of a segment may instead show a
            posture that the model does not reach.
    """

    away: np.ndarray
    to_blame: np.ndarray


def leeway(segments: np.ndarray) -> np.ndarray:
    """Return how much further than usual a sound marker on each of these segments can be from its place, in m."""
    return np.where(_IS_FIRM[segments], _FARTHEST_WHERE_FIRM, _FARTHEST_ELSEWHERE)


def find_strays(person: Calibration, points: np.ndarray, weights: np.ndarray, poses: LocalPose) -> Strays:
    """Tell in which frames each marker is away from its place on the posed model.

    Args:
        person: The model, with its m markers.
        points: In m, NaN where unseen, shape (n, m, 3).
        weights: With which each counted in each frame, shape (n, m). One that hardly did is not judged.
        poses: Fitted to those points, NaN where there is none.
    """
    workspace = WorldPose(np.empty((len(SEGMENTS), 3)), np.empty((len(SEGMENTS), 4)))
    strain = _misfits(person.model, points, poses, workspace)
    strain -= person.misfits
    strain /= leeway(person.model.segments)
    away = (strain > 1.0) & (weights > _COUNTS * person.weights)
    to_blame = np.zeros_like(away)
    for marker in np.flatnonzero(away.any(axis=0)):
        has_company = np.count_nonzero(person.model.segments == person.model.segments[marker]) > 1
        for run in runs(strain[:, marker] > _ON_ITS_WAY):
            if away[run, marker].any():
                away[run, marker] = True
                to_blame[run, marker] = has_company or strain[run, marker].max() > _BEYOND_ANY_POSTURE
    return Strays(away, to_blame)


@kernel
def _misfits(model: MarkerModel, points: np.ndarray, poses: LocalPose, segments: WorldPose) -> np.ndarray:
    """Return each marker's distance from its place, in m, shape (n, m)."""
    misfits = np.empty(points.shape[:2], np.float32)
    for frame in range(len(points)):
        root = vector_at(poses.root_in_world, frame)
        chain(model.parents, model.offsets, root, poses.joint_to_parent[frame], segments)
        for marker, segment in enumerate(model.segments):
            lever = rotate(quaternion_at(segments.orientations, segment), vector_at(model.places, marker))
            place = add(vector_at(segments.positions, segment), lever)
            misfits[frame, marker] = norm(subtract(place, vector_at(points[frame], marker)))
    return misfits
