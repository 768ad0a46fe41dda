"""A motion as a BVH file on the Xsens skeleton."""

import warnings
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, MIRROR, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.axes import FORWARD, LEFT, TO_Z_UP, UP
from kinodyn.motion.motion import Motion
from kinodyn.result import Result

# What Xsens calls the joint at which each segment starts.
_JOINT_NAMES = {
    "pelvis": "Hips",
    "l5": "Chest",
    "l3": "Chest2",
    "t12": "Chest3",
    "t8": "Chest4",
    "neck": "Neck",
    "head": "Head",
    "right_shoulder": "RightCollar",
    "right_upper_arm": "RightShoulder",
    "right_forearm": "RightElbow",
    "right_hand": "RightWrist",
    "left_shoulder": "LeftCollar",
    "left_upper_arm": "LeftShoulder",
    "left_forearm": "LeftElbow",
    "left_hand": "LeftWrist",
    "right_upper_leg": "RightHip",
    "right_lower_leg": "RightKnee",
    "right_foot": "RightAnkle",
    "right_toe": "RightToe",
    "left_upper_leg": "LeftHip",
    "left_lower_leg": "LeftKnee",
    "left_foot": "LeftAnkle",
    "left_toe": "LeftToe",
}
_PELVIS = INDEX["pelvis"]

_WORLD_TO_FILE = TO_Z_UP["y"].T
_SEGMENT_TO_JOINT = np.array([LEFT, UP, FORWARD])  # at rest, a BVH figure faces +Z
_CENTIMETRES_PER_METRE = 100.0

_EULER_ORDER = "YXZ"
_ROTATION_CHANNELS = [f"{axis}rotation" for axis in _EULER_ORDER]
_POSITION_CHANNELS = [f"{axis}position" for axis in "XYZ"]

_UNEVEN_STEPS = 0.5  # their range over their mean; one dropped frame gives about 1


def write_bvh(result: Result, path: Path) -> None:
    """Write the motion in cm with Y up and the T-pose at rest, so that reading it gives the same axes.

    BVH cannot mark a frame as missing. Those at either end are left out, with a warning.

    Raises:
        InvalidInput: The motion has a gap, uneven steps, or fewer than two poses.
    """
    motion = _unbroken(result.motion, path)
    frame_time = np.ptp(motion.time) / (len(motion) - 1)
    table = pl.DataFrame(_channels(motion), orient="row")
    lines = [
        "HIERARCHY",
        *_joint_lines(motion.skeleton, _PELVIS),
        "MOTION",
        f"Frames: {len(motion)}",
        f"Frame Time: {frame_time:.9f}",
        table.write_csv(separator=" ", include_header=False, float_precision=6),
    ]
    with atomic_path(path) as scratch:
        scratch.write_bytes("\n".join(lines).encode())


def _unbroken(motion: Motion, path: Path) -> Motion:
    """Return the frames that have a pose, if they follow one another evenly."""
    posed = np.flatnonzero(motion.valid)
    steps = np.diff(motion.time[posed])
    if not len(steps) or np.ptp(steps) > _UNEVEN_STEPS * steps.mean():
        raise InvalidInput(
            f"cannot write {path}: BVH needs two or more evenly spaced frames without a gap; "
            "write a .trc file, which can hold gaps"
        )
    left_out = len(motion) - len(posed)
    if left_out:
        note = f"{path.name} lacks the {left_out} missing frame(s) at the ends of the recording"
        warnings.warn(note, KinodynWarning, stacklevel=4)
    return motion[posed]


def _channels(motion: Motion) -> np.ndarray:
    """Return each frame's pelvis position in cm, then every joint's angles in degrees, shape (n, 72)."""
    joint_to_file = _WORLD_TO_FILE @ motion.rotations() @ _SEGMENT_TO_JOINT.T
    joint_to_parent = joint_to_file[:, PARENTS].mT @ joint_to_file
    joint_to_parent[:, _PELVIS] = joint_to_file[:, _PELVIS]
    rotations = Rotation.from_matrix(joint_to_parent.reshape(-1, 3, 3))
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock, any of the equal solutions will do
        angles = rotations.as_euler(_EULER_ORDER, degrees=True)

    # Animation tools interpolate the angles, so they must not jump by a whole turn.
    angles = np.unwrap(angles.reshape(len(motion), -1), period=360.0, axis=0)
    pelvis_in_file = _CENTIMETRES_PER_METRE * motion.positions[:, _PELVIS] @ _WORLD_TO_FILE.T
    return np.hstack([pelvis_in_file, angles])


def _joint_lines(skeleton: Skeleton, segment: int) -> list[str]:
    """Describe the joint at which a segment starts, with all the joints beyond it."""
    keyword = "JOINT"
    channels = _ROTATION_CHANNELS
    if segment == _PELVIS:
        keyword = "ROOT"
        channels = _POSITION_CHANNELS + _ROTATION_CHANNELS

    content = [_offset_line(skeleton.offsets[segment]), f"CHANNELS {len(channels)} {' '.join(channels)}"]
    for child in np.flatnonzero(segment == PARENTS).tolist():
        content += _joint_lines(skeleton, child)
    end = _extremities(skeleton).get(SEGMENTS[segment])
    if end is not None:
        content += _block("End Site", [_offset_line(end)])
    return _block(f"{keyword} {_JOINT_NAMES[SEGMENTS[segment]]}", content)


def _extremities(skeleton: Skeleton) -> dict[str, np.ndarray]:
    """Return where each segment without a child ends, in its own frame."""
    return {
        "head": skeleton.head_top,
        "right_hand": skeleton.fingertip,
        "left_hand": MIRROR * skeleton.fingertip,
        "right_toe": skeleton.toe_tip,
        "left_toe": MIRROR * skeleton.toe_tip,
    }


def _block(title: str, content: list[str]) -> list[str]:
    indented = [f"  {line}" for line in content]
    return [title, "{", *indented, "}"]


def _offset_line(offset_in_segment: np.ndarray) -> str:
    x, y, z = _CENTIMETRES_PER_METRE * _SEGMENT_TO_JOINT @ offset_in_segment + 0.0  # adding zero turns -0 into 0
    return f"OFFSET {x:.6f} {y:.6f} {z:.6f}"
