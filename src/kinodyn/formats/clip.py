"""Clips as retargeting pipelines keep them: joint positions or SMPL parameters, in files or in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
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
"""The version of the .npz format that kinodyn writes."""

# What pipelines call these arrays. The first that a clip has is taken.
_POSITION_KEYS = ("global_joint_positions", "joint_positions", "positions", "joints", "posed_joints", "arr_0")
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate", "fps", "frame_rate", "framerate", "rate")

_LARGEST_COORDINATE = 1e9  # in any unit; a larger one marks a joint that was not seen
_SAME_RATE = 1e-3  # relative


def read_clip(
    clip: Path | Mapping[str, Any] | ArrayLike,
    *,
    skeleton: str | Sequence[str | None] | None = None,
    rate: float | None = None,
    body_model: Path | None = None,
    up_axis: str | None = None,
) -> Motion:
    """Read joint positions, SMPL parameters, or a result that kinodyn saved.

    Args:
        clip: An .npy or .npz file, an array, or arrays by name. Joint positions are in the world, in
            m, cm or mm, shape (n, j, 3).
        skeleton: The order of the joints; see `motion_from_joints`.
        rate: In Hz, for a clip that states none.
        body_model: For SMPL parameters, the model's .npz or a folder of them. Without it, a clip that
            also has joint positions is read from those.
        up_axis: A key of `TO_Z_UP`; found from the motion by default.

    Returns:
        The motion in m and with Z up.

    Raises:
        UnreadableFile: A file lacks an array, or has one of the wrong shape.
        InvalidInput: A clip in memory does, or an option does not suit the clip.
    """
    with _open_clip(clip) as arrays:
        if "kinodyn_format" in arrays:
            return _saved_motion(arrays)

        has_parameters = any(key in arrays for key in POSE_KEYS)
        has_positions = any(key in arrays for key in _POSITION_KEYS)
        if has_parameters and (body_model or not has_positions):
            parameters = read_parameters(arrays, body_model)
            time = _frame_times(arrays, len(parameters.translations), rate)
            return motion_from_smpl(time, parameters, up_axis=up_axis)

        positions = _joint_positions(arrays)
        time = _frame_times(arrays, len(positions), rate)
        return motion_from_joints(time, positions, skeleton, up_axis=up_axis)


@contextmanager
def _open_clip(clip: Path | Mapping[str, Any] | ArrayLike) -> Iterator[Mapping[str, Any]]:
    """Yield a clip's arrays by name. `Malformed` becomes the error that suits a file or an argument."""
    if isinstance(clip, Path):
        with open_arrays(clip) as content:
            yield _by_name(content)
        return
    try:
        yield _by_name(clip)
    except Malformed as error:
        raise InvalidInput(f"cannot use the clip: {error}") from error


def _by_name(content: Mapping[str, Any] | ArrayLike) -> Mapping[str, Any]:
    return content if isinstance(content, Mapping) else {"positions": content}


def _joint_positions(arrays: Mapping[str, Any]) -> np.ndarray:
    """Return a copy of the positions, shape (n, j, 3), with NaN for whatever was not captured."""
    positions = numbers(arrays, *_POSITION_KEYS)
    if positions.ndim != 3 or positions.shape[2] != 3 or not positions.size:
        raise Malformed(f"its positions have shape {positions.shape}; they must be frames by joints by 3")
    frames, joints, _ = positions.shape
    limits.check_size(frames, joints)

    is_seen = (np.abs(positions) < _LARGEST_COORDINATE).all(axis=2)
    positions[~is_seen] = np.nan
    # Batches pad their shorter clips with frames of zeros.
    is_padding = ~positions.any(axis=(1, 2))
    positions[is_padding] = np.nan
    return positions


def _frame_times(arrays: Mapping[str, Any], frames: int, given_rate: float | None) -> np.ndarray:
    """Return each frame's time in s, from the rate that the clip states or else from the given one."""
    limits.check_size(frames)
    rate = _stated_rate(arrays)
    if rate is None:
        rate = given_rate
    elif given_rate is not None and not np.isclose(given_rate, rate, rtol=_SAME_RATE):
        raise Malformed(f"it states {rate:g} Hz, but the rate given is {given_rate:g}")
    if rate is None:
        raise Malformed("it states no frame rate; give one in Hz, such as --rate 30")
    return np.arange(frames) / limits.check_rate(rate)


def _stated_rate(arrays: Mapping[str, Any]) -> float | None:
    if not any(key in arrays for key in _RATE_KEYS):
        return None
    rate = numbers(arrays, *_RATE_KEYS)
    if rate.size != 1:
        raise Malformed(f"its frame rate has shape {rate.shape}; it must be one number")
    return rate.item()


def _saved_motion(arrays: Mapping[str, Any]) -> Motion:
    if numbers(arrays, "kinodyn_format").tolist() != VERSION:
        raise Malformed(f"it is not in version {VERSION} of kinodyn's format; update kinodyn")
    geometry = {field.name: numbers(arrays, f"skeleton_{field.name}") for field in fields(Skeleton)}
    return Motion(
        time=numbers(arrays, "time"),
        positions=numbers(arrays, "positions"),
        orientations=numbers(arrays, "orientations"),
        skeleton=Skeleton(**geometry),
    )
