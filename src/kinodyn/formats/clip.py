"""Clips as retargeting pipelines keep them: joint positions or SMPL parameters, in files or in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput
from kinodyn.formats import limits
from kinodyn.formats.amass import POSE_KEYS, read_parameters
from kinodyn.formats.arrays import numbers, open_arrays
from kinodyn.formats.limits import Malformed
from kinodyn.motion.animation.joint_clip import motion_from_joints
from kinodyn.motion.animation.smpl import motion_from_smpl
from kinodyn.motion.motion import Motion

VERSION = 1
"""Of the .npz that kinodyn writes."""

_POSITION_KEYS = ("global_joint_positions", "joint_positions", "positions", "joints", "posed_joints", "arr_0")
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate", "fps", "frame_rate", "framerate", "rate")


def read_clip(
    clip: Path | Mapping[str, Any] | ArrayLike,
    *,
    skeleton: str | Sequence[str | None] | None = None,
    rate: float | None = None,
    body_model: Path | None = None,
    up_axis: str | None = None,
) -> Motion:
    """Read joint positions of shape (n, j, 3), SMPL parameters, or a result that kinodyn saved.

    Args:
        clip: An .npy or .npz file, an array, or arrays by name.
        skeleton: The order of the joints; see `motion_from_joints`.
        rate: In Hz, for a clip that states none.
        body_model: For SMPL parameters, the model's .npz or a folder of them.
        up_axis: A key of `TO_Z_UP`; found from the motion by default.
    """
    if isinstance(clip, Path):
        with open_arrays(clip) as content:
            return _to_motion(content, skeleton, rate, body_model, up_axis)
    try:
        return _to_motion(clip, skeleton, rate, body_model, up_axis)
    except Malformed as error:
        raise InvalidInput(f"cannot use the clip: {error}") from error


def _to_motion(content: Any, skeleton: Any, rate: float | None, body_model: Path | None, up_axis: str | None) -> Motion:
    arrays = content if isinstance(content, Mapping) else {"positions": content}
    if "kinodyn_format" in arrays:
        return _saved_motion(arrays)
    has_positions = any(key in arrays for key in _POSITION_KEYS)
    if any(key in arrays for key in POSE_KEYS) and (body_model or not has_positions):
        rest, translations, poses = read_parameters(arrays, body_model)
        return motion_from_smpl(_time(arrays, len(poses), rate), rest, translations, poses, up_axis=up_axis)
    positions = numbers(arrays, *_POSITION_KEYS)
    if positions.ndim != 3 or positions.shape[2] != 3 or not positions.size:
        raise Malformed(f"its positions have shape {positions.shape}; they must be frames by joints by 3")
    limits.check_size(*positions.shape[:2])
    positions[~(np.abs(positions) < 1e9).all(axis=2)] = np.nan
    positions[~positions.any(axis=(1, 2))] = np.nan  # padding
    return motion_from_joints(_time(arrays, len(positions), rate), positions, skeleton, up_axis=up_axis)


def _time(arrays: Mapping[str, Any], frames: int, given: float | None) -> np.ndarray:
    limits.check_size(frames)
    if any(key in arrays for key in _RATE_KEYS):
        stated = numbers(arrays, *_RATE_KEYS)
        if stated.size != 1:
            raise Malformed(f"its frame rate has shape {stated.shape}; it must be one number")
        if given is not None and not np.isclose(given, stated.item(), rtol=1e-3):
            raise Malformed(f"it states {stated.item():g} Hz, but the rate given is {given:g}")
        given = stated.item()
    if given is None:
        raise Malformed("it states no frame rate; give one in Hz, such as --rate 30")
    return np.arange(frames) / limits.check_rate(given)


def _saved_motion(arrays: Mapping[str, Any]) -> Motion:
    if numbers(arrays, "kinodyn_format").tolist() != VERSION:
        raise Malformed(f"it is not in version {VERSION} of kinodyn's format; update kinodyn")
    skeleton = Skeleton(*(numbers(arrays, f"skeleton_{field.name}") for field in fields(Skeleton)))
    return Motion(numbers(arrays, "time"), numbers(arrays, "positions"), numbers(arrays, "orientations"), skeleton)
