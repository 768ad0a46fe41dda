"""A motion as a BVH file on the Xsens skeleton."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, MIRROR, PARENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput, KinodynWarning
from kinodyn.formats.atomic import atomic_path
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.motion import Motion
from kinodyn.result import Result

_NAMES = (
    *("Hips", "Chest", "Chest2", "Chest3", "Chest4", "Neck", "Head"),
    *(
        side + joint
        for limb in (("Collar", "Shoulder", "Elbow", "Wrist"), ("Hip", "Knee", "Ankle", "Toe"))
        for side in ("Right", "Left")
        for joint in limb
    ),
)
_WORLD_TO_FILE = TO_Z_UP["y"].T
_SEGMENT_TO_JOINT = np.eye(3)[[1, 2, 0]]  # at rest, a BVH figure faces +Z
_CENTIMETRES = 100.0


def write_bvh(result: Result, path: Path) -> None:
    """Write the motion in cm with Y up and the T-pose at rest, so that reading it gives the same axes.

    BVH cannot mark a frame as missing. Those at either end are left out, and others are refused.
    """
    motion = _unbroken(result.motion, path)
    in_file = _WORLD_TO_FILE @ motion.rotations() @ _SEGMENT_TO_JOINT.T
    in_file[:, 1:] = in_file[:, PARENTS[1:]].swapaxes(2, 3) @ in_file[:, 1:]
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock, any of the equal solutions will do
        angles = Rotation.from_matrix(in_file.reshape(-1, 3, 3)).as_euler("YXZ", degrees=True)
    angles = np.unwrap(angles.reshape(len(motion), -1), period=360.0, axis=0)
    table = np.hstack([_CENTIMETRES * motion.positions[:, 0] @ _WORLD_TO_FILE.T, angles])
    step = np.ptp(motion.time) / (len(motion) - 1)
    header = ["HIERARCHY", *_joint(motion.skeleton, 0), "MOTION", f"Frames: {len(motion)}"]
    rows = pl.DataFrame(table, orient="row").write_csv(separator=" ", include_header=False, float_precision=6)
    with atomic_path(path) as scratch:
        scratch.write_bytes("\n".join([*header, f"Frame Time: {step:.9f}", rows]).encode())


def _unbroken(motion: Motion, path: Path) -> Motion:
    posed = np.flatnonzero(motion.valid)
    steps = np.diff(motion.time[posed])
    if not len(steps) or np.ptp(steps) > 0.5 * steps.mean():
        raise InvalidInput(
            f"cannot write {path}: BVH needs two or more evenly spaced frames without a gap; "
            "write a .trc file, which can hold gaps"
        )
    if left_out := len(motion) - len(posed):
        note = f"{path.name} lacks the {left_out} missing frame(s) at the ends of the recording"
        warnings.warn(note, KinodynWarning, stacklevel=4)
    return motion[posed]


def _joint(skeleton: Skeleton, segment: int) -> Iterator[str]:
    yield f"{'JOINT' if segment else 'ROOT'} {_NAMES[segment]}"
    yield "{"
    yield f"  {_offset(skeleton.offsets[segment])}"
    yield f"  CHANNELS {'3' if segment else '6 Xposition Yposition Zposition'} Yrotation Xrotation Zrotation"
    for child in np.flatnonzero(segment == PARENTS).tolist():
        yield from (f"  {line}" for line in _joint(skeleton, child))
    ends = {
        INDEX["head"]: skeleton.head_top,
        INDEX["right_hand"]: skeleton.fingertip,
        INDEX["left_hand"]: MIRROR * skeleton.fingertip,
        INDEX["right_toe"]: skeleton.toe_tip,
        INDEX["left_toe"]: MIRROR * skeleton.toe_tip,
    }
    if segment in ends:
        yield from ("  End Site", "  {", f"    {_offset(ends[segment])}", "  }")
    yield "}"


def _offset(in_segment: np.ndarray) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*(_CENTIMETRES * _SEGMENT_TO_JOINT @ in_segment + 0.0))
