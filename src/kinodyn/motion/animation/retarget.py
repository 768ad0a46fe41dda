"""From an animated rig, in any unit and rest pose, to a Motion.

Unit, up axis and skeleton come from the rig and its first frames alone, so cutting a recording short
changes nothing in the frames that remain.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import UnusableMotion
from kinodyn.motion.animation.armature import SIDES, Rig
from kinodyn.motion.animation.binding import Binding
from kinodyn.motion.animation.t_pose import find_t_pose
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.checks import OPENING_FRAMES, count_inserted, require_free_body
from kinodyn.motion.motion import Motion

Frames = Callable[[slice], tuple[np.ndarray, np.ndarray]]
"""Gives the arguments of `Rig.pose` for some of the frames, so that not all need be held at once."""

_FRAMES_AT_ONCE = 2048
_ASSUMED_HEIGHT = 1.7
_SAME_HEIGHT = 0.1
_CMU_UNIT = 0.0254 / 0.45
# Metres per unit, and the heights in m at which a rig is taken to have that unit.
_METRIC = {1.0: (0.95, 2.4), 0.01: (0.95, 2.4), 0.001: (0.95, 2.4)}
_INCH = {0.0254: (1.4, 2.1)}


def retarget(
    rig: Rig, time: np.ndarray, frames: Frames, *, height: float | None = None, up_axis: str | None = None
) -> Motion:
    """Pose the 23 segments as a rig moves. A frame with a NaN, or an inserted first pose, is missing.

    Args:
        rig: The skeleton.
        time: Of each frame, in s.
        frames: The rig's poses.
        height: The person's, in m. It sets the scale unless a known unit gives about that height.
        up_axis: A key of `TO_Z_UP`. By default Y, unless the first pose stands along Z.

    Raises:
        UnusableMotion: The rig is not a whole person, or its pelvis or legs were not captured.
    """
    limbs = list(rig.parts.values())
    start = _first_whole_frame(frames, len(time))
    opening = rig.pose(*frames(slice(start, start + OPENING_FRAMES)))[0]
    inserted = count_inserted(opening[:, limbs])
    first = start + inserted
    up_axis, notes = (up_axis, []) if up_axis else _find_up_axis(rig, opening[inserted])
    to_z_up = TO_Z_UP[up_axis]

    def upright(block: slice) -> tuple[np.ndarray, np.ndarray]:
        roots, turns = frames(block)
        x, y, z, w = Rotation.from_matrix(to_z_up).as_quat()
        left_product = np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]])
        turns = turns.copy()
        turns[:, 0] = np.einsum("ij,nj->ni", left_product, turns[:, 0])
        return roots @ to_z_up.T, turns

    binding = Binding.to_rig(rig, *find_t_pose(rig, upright(slice(first, first + 1))[1][0]))
    unit = _find_unit(rig, binding.skeleton, height, notes)
    positions, orientations = (np.full((len(time), len(SEGMENTS), size), np.nan) for size in (3, 4))
    for at in range(first, len(time), _FRAMES_AT_ONCE):
        block = slice(at, at + _FRAMES_AT_ONCE)
        origins, orientations[block] = binding.follow(*rig.pose(*upright(block)))
        positions[block] = unit * origins
    if inserted:
        notes.append("the file opens with an inserted pose, which is left out as a missing frame")
    skeleton = binding.skeleton.scaled(unit)
    motion = Motion(time, positions, orientations, skeleton, up_axis=up_axis, notes=tuple(notes))
    missing = ~motion.valid
    positions[missing] = orientations[missing] = np.nan
    require_free_body(motion)
    return motion


def _first_whole_frame(frames: Frames, count: int) -> int:
    for at in range(0, count, _FRAMES_AT_ONCE):
        roots, turns = frames(slice(at, at + _FRAMES_AT_ONCE))
        whole = np.isfinite(roots).all(axis=1) & np.isfinite(turns).all(axis=(1, 2))
        if whole.any():
            return at + int(whole.argmax())
    raise UnusableMotion("no frame holds a whole pose")


def _find_up_axis(rig: Rig, places: np.ndarray) -> tuple[str, list[str]]:
    feet, hips = (places[[rig.parts[f"{side}_{part}"] for side in SIDES]] for part in ("foot", "upper_leg"))
    body = places[rig.parts["head"]] - feet.mean(axis=0)
    size = np.linalg.norm(body)
    if body[1] > 0.5 * size:
        return "y", []
    # Standing along Z has the same shape as lying on a Y-up floor; what is at zero tells them apart.
    lying = -0.05 * size < hips[:, 1].mean() < 0.25 * size and abs(feet[:, 2].min()) > 0.15 * size
    if body[2] > 0.75 * size and not lying:
        return "z", ["the first pose stands along Z, so that is taken as up; give the up axis if it is not"]
    return "y", ["the first pose is not upright, but Y is taken as up; give the up axis if it is not"]


def _find_unit(rig: Rig, skeleton: Skeleton, height: float | None, notes: list[str]) -> float:
    """Return metres per unit of the rig."""
    if not 1e-9 < skeleton.leg_length < skeleton.height < 1e9:
        raise UnusableMotion("the skeleton's trunk and legs do not have a person's proportions")
    is_cmu = any(name.lower() in ("lhipjoint", "lowerback") for name in rig.names)
    units = _METRIC | _INCH | ({_CMU_UNIT: (1.2, 2.2)} if is_cmu else {})
    if height is not None:
        tolerance = 2.0 * _SAME_HEIGHT if is_cmu else _SAME_HEIGHT  # CMU's trunks are short
        known = (unit for unit in units if abs(unit * skeleton.height / height - 1.0) < tolerance)
        return next(known, height / skeleton.height)
    for unit, (low, high) in units.items():
        if low < unit * skeleton.height < high:
            if unit in _INCH:
                size = unit * skeleton.height
                notes.append(f"the unit is taken as inches, for a height of {size:.2f} m; give the height if not")
            return unit
    notes.append(f"the skeleton is in no known unit, so it is scaled to {_ASSUMED_HEIGHT} m; give the height")
    return _ASSUMED_HEIGHT / skeleton.height
