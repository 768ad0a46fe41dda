"""Clips of retargeting pipelines and pose estimators: joint positions or SMPL parameters, in files or in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput
from kinodyn.formats import limits
from kinodyn.formats.amass import POSE_KEYS, read_parameters
from kinodyn.formats.arrays import LONE_ARRAY, entry, numbers, open_arrays
from kinodyn.formats.keypoints import POSITION_KEYS, positions_shape, read_positions
from kinodyn.formats.limits import Malformed
from kinodyn.formats.tracks import find_track
from kinodyn.motion.animation.joint_clip import motion_from_joints
from kinodyn.motion.animation.people import choose_person
from kinodyn.motion.animation.smpl import motion_from_smpl
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.marks import MOST_MARKS, Mark
from kinodyn.motion.motion import Motion

VERSION = 1
"""The version of the .npz format that kinodyn writes."""

# What pipelines call these arrays. The first that a clip has is taken.
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate", "fps", "frame_rate", "framerate", "rate")
_FRAME_KEYS = ("frame_ids", "frame_id")

_LARGEST_FRAME_NUMBER = 1e12
_SAME_RATE = 1e-3  # relative


def read_clip(
    clip: Path | Mapping[str, Any] | ArrayLike,
    *,
    skeleton: str | Sequence[str | None] | None = None,
    rate: float | None = None,
    body_model: Path | None = None,
    height: float | None = None,
    up_axis: str | None = None,
    person: str | None = None,
    mirrored: Mirrored | None = None,
) -> Motion:
    """Read joint positions, SMPL parameters, or a result that kinodyn saved.

    Args:
        clip: An .npy or .npz file, an array, or arrays by name. Joint positions are in the world, in
            m, cm or mm, shape (n, j, 3); see `read_positions`. For GVHMR and WHAM, see `tracks`.
        skeleton: The order of the joints; see `motion_from_joints`.
        rate: In Hz, for a clip that states none.
        body_model: For SMPL parameters, the model's .npz or a folder of them. Without it, a clip that
            also has joint positions is read from those.
        height: The person's, in m. It sets the scale of a clip whose own contradicts it.
        up_axis: A key of `TO_Z_UP`; found from the motion by default.
        person: Whom to take, where the clip holds several people: a track's id, or a number from 1.
        mirrored: What to correct if the clip is a mirror image, which is otherwise refused.

    Returns:
        The motion in m and with Z up.

    Raises:
        UnreadableFile: A file lacks an array, or has one of the wrong shape.
        InvalidInput: A clip in memory does, or an option does not suit the clip.
    """
    with _open_clip(clip) as content:
        track = find_track(content, person, motion_names=(*POSE_KEYS, *POSITION_KEYS))
        arrays = track.arrays
        if track.is_one_of_several:
            person = None
        if "kinodyn_format" in arrays:
            return _saved_motion(arrays)

        options: dict[str, Any] = {"height": height, "up_axis": up_axis, "mirrored": mirrored}
        has_parameters = any(key in arrays for key in POSE_KEYS)
        has_positions = any(key in arrays for key in POSITION_KEYS)
        # Beside an estimator's parameters, joint positions are in the camera's frame.
        if track.model_kind or (has_parameters and (body_model or not has_positions)):
            choose_person(["1"], person)
            parameters = read_parameters(arrays, body_model, usual_kind=track.model_kind)
            frames = _Frames.of(arrays, len(parameters.translations), rate)
            parameters = parameters._replace(
                translations=frames.spread(parameters.translations),
                rotation_vectors=frames.spread(parameters.rotation_vectors),
            )
            custom = "y" if track.model_kind else "z"
            motion = motion_from_smpl(frames.time, parameters, customary_up_axis=custom, **options)
        else:
            count, _ = positions_shape(arrays)
            frames = _Frames.of(arrays, count, rate)
            positions = frames.spread(read_positions(arrays, person))
            motion = motion_from_joints(frames.time, positions, skeleton, **options)
    return replace(motion, frame_numbers=frames.numbers)


class _Frames(NamedTuple):
    """The frames from a clip's first to its last, of which a tracker may have lost some.

    Attributes:
        stated: The numbers of those that the clip has, increasing, shape (k,).
        rate: In Hz.
    """

    stated: np.ndarray
    rate: float

    @classmethod
    def of(cls, arrays: Mapping[str, Any], count: int, given_rate: float | None) -> Self:
        """Number a clip's frames as it does, or else from 0."""
        rate = _frame_rate(arrays, given_rate)
        if not any(key in arrays for key in _FRAME_KEYS):
            return cls(np.arange(count), rate)
        stated = numbers(arrays, *_FRAME_KEYS).ravel()
        are_whole = (np.abs(stated) < _LARGEST_FRAME_NUMBER).all() and (stated == stated.round()).all()
        if len(stated) != count or not are_whole or (np.diff(stated) <= 0.0).any():
            raise Malformed(f"its frame ids must be {count} whole numbers that increase")
        limits.check_size(int(stated[-1] - stated[0]) + 1)
        return cls(stated.astype(int), rate)

    @property
    def numbers(self) -> np.ndarray:
        return np.arange(self.stated[0], self.stated[-1] + 1)

    @property
    def time(self) -> np.ndarray:
        return self.numbers / self.rate

    def spread(self, rows: np.ndarray) -> np.ndarray:
        """Put rows of NaN in the places of the lost frames."""
        limits.check_size(len(self.numbers), markers=rows[0].size // 3)
        return limits.with_dropped_frames(rows, self.stated - self.stated[0])


@contextmanager
def _open_clip(clip: Path | Mapping[str, Any] | ArrayLike) -> Iterator[Mapping[str, Any]]:
    """Yield a clip's arrays by name. `Malformed` becomes the error that suits a file or an argument."""
    if isinstance(clip, Path):
        with open_arrays(clip) as content:
            yield content
        return
    try:
        yield clip if isinstance(clip, Mapping) else {LONE_ARRAY: clip}
    except Malformed as error:
        raise InvalidInput(f"cannot use the clip: {error}") from error


def _frame_rate(arrays: Mapping[str, Any], given_rate: float | None) -> float:
    """Return the rate that the clip states, or else the given one, in Hz."""
    rate = _stated_rate(arrays)
    if rate is None:
        rate = given_rate
    elif given_rate is not None and not np.isclose(given_rate, rate, rtol=_SAME_RATE):
        raise Malformed(f"it states {rate:g} Hz, but the rate given is {given_rate:g}")
    if rate is None:
        raise Malformed("it states no frame rate; give one in Hz, such as --rate 30")
    return limits.check_rate(rate)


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
        marks=_saved_marks(arrays),
    )


def _saved_marks(arrays: Mapping[str, Any]) -> tuple[Mark, ...]:
    if "mark_texts" not in arrays:
        return ()
    times = numbers(arrays, "mark_times")
    texts = entry(arrays, "mark_texts")
    if texts.dtype.kind != "U" or texts.ndim != 1 or times.shape != texts.shape or not np.isfinite(times).all():
        raise Malformed("its `mark_texts` must be a list of texts, with a time for each in `mark_times`")
    if len(times) > MOST_MARKS:
        raise Malformed(f"it has {len(times):,} marks, and the limit is {MOST_MARKS:,}; split it")
    return tuple(sorted(map(Mark, times.tolist(), texts.tolist()), key=lambda mark: mark.time))
