"""A skeleton with markers on it, and the ways in which people's sizes differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.motion.kinematics import LocalPose, forward_kinematics
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.posture import RELAXED, RELAXED_ANGLES

_AVERAGE = Skeleton.from_height(TABLE_HEIGHT)


class MarkerModel(NamedTuple):
    """The 23 rigid segments with m markers fixed to them. Lengths are in m.

    Attributes:
        parents: Each segment's parent, shape (23,).
        offsets: Each segment's origin in its parent's frame, shape (23, 3).
        segments: The segment that carries each marker, shape (m,).
        places: Each marker's position in its segment's frame, shape (m, 3).
        slack_angles: Each joint's rotation vector at which its posture spring does not pull, shape (23, 3).
    """

    parents: np.ndarray
    offsets: np.ndarray
    segments: np.ndarray
    places: np.ndarray
    slack_angles: np.ndarray


class Size(NamedTuple):
    """One way in which people differ. Its value adds to the factor by which some segments are stretched.

    Attributes:
        parts: The endings of those segments' names, so that both sides stretch alike.
        axes: The segments' axes along which they stretch.
        spread: The value's standard deviation among people, as a share of their overall scale.
    """

    parts: tuple[str, ...]
    axes: str
    spread: float


_VERTEBRAE = ("l5", "l3", "t12", "t8")

SIZES = (
    Size(SEGMENTS, axes="xyz", spread=0.3),
    Size(("pelvis",), axes="y", spread=0.08),
    Size(("pelvis", *_VERTEBRAE), axes="x", spread=0.10),
    Size(_VERTEBRAE, axes="z", spread=0.07),
    Size(("neck", "head"), axes="xyz", spread=0.07),
    Size(("shoulder",), axes="y", spread=0.08),
    Size(("upper_arm",), axes="y", spread=0.05),
    Size(("forearm", "hand"), axes="y", spread=0.05),
    Size(("upper_leg",), axes="z", spread=0.04),
    Size(("lower_leg",), axes="z", spread=0.04),
    Size(("foot", "toe"), axes="xyz", spread=0.05),
)
OVERALL_SCALE = 0
"""The index of the size that stretches everything. The average person has 1 there, and 0 elsewhere."""


def _stretch_per_size() -> np.ndarray:
    stretches = np.zeros((len(SEGMENTS), 3, len(SIZES)))
    for index, size in enumerate(SIZES):
        segments = [name.endswith(size.parts) for name in SEGMENTS]
        axes = [axis in size.axes for axis in "xyz"]
        stretches[..., index] = np.outer(segments, axes)
    return stretches


STRETCH_PER_SIZE = _stretch_per_size()
"""Times the values of `SIZES`, it gives each segment's factor along each axis. Shape (23, 3, sizes)."""


def average_model(landmarks: Sequence[Landmark]) -> MarkerModel:
    """Return an average person of `TABLE_HEIGHT`, with a marker exactly on each landmark."""
    return MarkerModel(
        parents=PARENTS,
        offsets=_AVERAGE.offsets,
        segments=np.array([landmark.segment for landmark in landmarks]),
        places=np.array([landmark.position for landmark in landmarks]),
        slack_angles=RELAXED_ANGLES,
    )


def sized_model(average: MarkerModel, sizes: np.ndarray, shifts: np.ndarray) -> MarkerModel:
    """Stretch the average model, and move its markers.

    Args:
        average: From `average_model`.
        sizes: A value for each of `SIZES`.
        shifts: From each stretched landmark to its marker, in m in the segment's frame, shape (m, 3).
    """
    stretch = STRETCH_PER_SIZE @ sizes
    return average._replace(
        offsets=stretch[PARENTS] * average.offsets,
        places=stretch[average.segments] * average.places + shifts,
    )


def sized_skeleton(sizes: np.ndarray) -> Skeleton:
    """Stretch the average skeleton by a value for each of `SIZES`."""
    stretch = STRETCH_PER_SIZE @ sizes
    return Skeleton(
        offsets=stretch[PARENTS] * _AVERAGE.offsets,
        head_top=stretch[INDEX["head"]] * _AVERAGE.head_top,
        fingertip=stretch[INDEX["right_hand"]] * _AVERAGE.fingertip,
        heel=stretch[INDEX["right_foot"]] * _AVERAGE.heel,
        toe_tip=stretch[INDEX["right_toe"]] * _AVERAGE.toe_tip,
    )


def relaxed_markers(model: MarkerModel) -> np.ndarray:
    """Return the markers in the relaxed posture, in m in the pelvis's frame, shape (m, 3)."""
    one_frame = LocalPose(root_in_world=np.zeros((1, 3)), joint_to_parent=RELAXED.as_quat()[None])
    relaxed = forward_kinematics(model.parents, model.offsets, one_frame)
    origins = relaxed.positions[0, model.segments]
    segment_to_pelvis = Rotation.from_quat(relaxed.orientations[0, model.segments])
    return origins + segment_to_pelvis.apply(model.places)
