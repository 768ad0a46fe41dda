"""From labelled markers, in any unit and axes, to a Motion."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.ndimage import distance_transform_edt, uniform_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, SEGMENTS, SUBTREES
from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.gaps import fill_short_gaps, runs
from kinodyn.motion.markers.calibration import Calibration, calibrate, first_guess, rough_height
from kinodyn.motion.markers.checks import absences, find_unit, find_up_axis, require_legs, usable_frames
from kinodyn.motion.markers.inverse_kinematics import RELAXED, chain_frames, track
from kinodyn.motion.markers.landmarks import Landmark, identify
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion

_SAMPLED_FRAMES = 24
_STRAY = 0.06  # m; a marker that misses its place by more is not where its label says
_FADE = 0.15  # s
_FLAT_FOOT_SPEED = 0.12  # m/s
_FLAT_FOOT_TILT = np.radians(20.0)


def fit_markers(markers: Markers, *, marker_map: Mapping[str, str] | None = None, up_axis: str | None = None) -> Motion:
    """Fit a rigid skeleton to markers or joint centres, frame by frame and without smoothing.

    Gaps of up to 0.15 s are interpolated and flagged. Through a longer gap the other markers carry
    the pose; if they cannot, those frames are NaN.

    Args:
        markers: The trajectories.
        marker_map: From the file's labels to landmarks, for labels that are not recognised.
        up_axis: A key of `TO_Z_UP`. By default, the axis along which the person mostly stands.

    Raises:
        UnusableMotion: The markers do not show one person's pelvis, legs and feet.
    """
    if up_axis is not None and up_axis.lower() not in TO_Z_UP:
        raise InvalidInput(f"the up axis is {up_axis!r}; give one of {', '.join(TO_Z_UP)}")
    found = identify(markers.names, marker_map)
    found = {at: landmark for at, landmark in found.items() if np.isfinite(markers.points[:, at, 0]).any()}
    landmarks, labels = list(found.values()), [markers.names[at] for at in found]
    require_legs(landmarks, labels, markers.names)

    points, centre, filled = _gather(markers, list(found))
    usable = usable_frames(landmarks, ~np.isnan(points[..., 0]))
    sample = _sample(points, usable)
    height = rough_height(landmarks, sample)
    unit, notes = find_unit(height, markers.unit)
    person = calibrate(landmarks, unit * sample, unit * height)
    strays = _strays(person, labels, notes)
    up_axis = up_axis.lower() if up_axis else find_up_axis(person.origins + unit * centre)

    to_world = unit * TO_Z_UP[up_axis]
    for marker in range(len(landmarks)):
        points[:, marker] = np.nan if strays[marker] else points[:, marker] @ to_world.T
    roots, joints = _track(person, markers.time, points, usable)
    filled |= _bridge_unseen_limbs(landmarks, ~np.isnan(points[..., 0]), usable, joints)
    del points
    for side in ("left", "right"):
        _level_foot(person, markers.time, roots, joints, INDEX[f"{side}_foot"])
    positions = chain_frames(person.skeleton.offsets, roots + to_world @ centre, joints)
    notes += absences([landmark for landmark, stray in zip(landmarks, strays, strict=True) if not stray])
    return Motion(
        markers.time, positions, joints, person.skeleton, filled=filled & usable, up_axis=up_axis, notes=tuple(notes)
    )


def _gather(markers: Markers, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Copy the known markers with short gaps filled, about a centre so that single precision is enough."""
    first = markers.points[:, columns[0]]
    centre = np.median(first[np.isfinite(first[:, 0])], axis=0).astype(float)
    points = np.empty((len(markers.time), len(columns), 3), dtype=np.float32)
    filled = np.zeros(len(markers.time), dtype=bool)
    for marker, column in enumerate(columns):
        path = markers.points[:, column] - centre
        path[~np.isfinite(path).all(axis=1)] = np.nan
        filled |= fill_short_gaps(markers.time, path)
        points[:, marker] = path
    return points, centre, filled


def _sample(points: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Pick frames throughout the recording, and one more for each marker that they miss."""
    frames = np.flatnonzero(usable)
    # Golden-ratio steps cannot fall in step with the gait.
    picked = set(frames[(np.arange(_SAMPLED_FRAMES) * 0.618034 % 1.0 * len(frames)).astype(int)])
    for seen in ~np.isnan(points[frames, :, 0].T):
        if seen.any() and picked.isdisjoint(frames[seen]):
            picked.add(frames[seen][seen.sum() // 2])
    return points[sorted(picked)].astype(float)


def _strays(person: Calibration, labels: Sequence[str], notes: list[str]) -> np.ndarray:
    strays = ~(person.misfits <= _STRAY)
    names = ", ".join(np.array(labels)[strays])
    if strays.mean() > 0.25:
        raise UnusableMotion(
            f"the markers do not move like one person's ({names} are far from where their labels "
            "belong); check the labelling, and that the axes are right-handed"
        )
    if strays.any():
        notes.append(f"markers that do not follow the segment their label names were left out: {names}")
    return strays


def _track(
    person: Calibration, time: np.ndarray, points: np.ndarray, usable: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    weights = np.empty(points.shape[:2], dtype=np.float32)
    seen, step = ~np.isnan(points[..., 0]), np.median(np.diff(time))
    for marker, segment in enumerate(person.model.segments):
        # A marker's vote fades towards its gaps, or the pose would jump when it vanishes.
        lost = ~seen[:, marker] & usable
        if lost.any():
            lost &= seen[:, person.model.segments == segment].any(axis=1)
        fade = np.minimum(distance_transform_edt(~lost) * step / _FADE, 1.0) if lost.any() else 1.0
        weights[:, marker] = person.weights[marker] * seen[:, marker] * (fade**2 * (3.0 - 2.0 * fade)) ** 2
    roots, joints = np.full((len(time), 3), np.nan), np.full((len(time), len(SEGMENTS), 4), np.nan)
    for run in runs(usable):
        roots[run.start], joints[run.start] = first_guess(person.model, points[run.start].astype(float))
        track(person.model, points[run], weights[run], roots[run], joints[run])
    return roots, joints


def _bridge_unseen_limbs(
    landmarks: Sequence[Landmark], seen: np.ndarray, usable: np.ndarray, joints: np.ndarray
) -> np.ndarray:
    """Interpolate each joint while no marker beyond it is seen, instead of letting it snap to rest."""
    segments = [landmark.segment for landmark in landmarks]
    bridged = np.zeros_like(usable)
    for joint in range(1, len(SEGMENTS)):
        watched = seen[:, SUBTREES[joint, segments]].any(axis=1) & usable
        blind = usable & ~watched
        if watched.any() and blind.any():
            relaxed = Rotation.from_rotvec(RELAXED[joint])
            angles = (relaxed.inv() * Rotation.from_quat(joints[watched, joint])).as_rotvec()
            between = [np.interp(np.flatnonzero(blind), np.flatnonzero(watched), angle) for angle in angles.T]
            joints[blind, joint] = (relaxed * Rotation.from_rotvec(np.column_stack(between))).as_quat()
            bridged |= blind
    return bridged


def _level_foot(person: Calibration, time: np.ndarray, roots: np.ndarray, joints: np.ndarray, foot: int) -> None:
    """Turn a foot's frame so that its sole is level when it rests, however high its markers were stuck."""
    frames = np.flatnonzero(~np.isnan(roots[:, 0]))[:20_000]
    step = np.median(np.diff(time))
    if len(frames) * step < 0.2:
        return
    turns = joints[frames]
    ankle_height = chain_frames(person.skeleton.offsets, roots[frames], turns)[:, foot, 2]
    up_in_foot = Rotation.from_quat(turns[:, foot]).inv().apply([0.0, 0.0, 1.0])
    signs = np.column_stack([ankle_height, person.skeleton.length("right_toe") * up_in_foot])
    speed = np.linalg.norm(np.gradient(uniform_filter1d(signs, round(0.05 / step) | 1, axis=0), step, axis=0), axis=1)
    resting = (speed < _FLAT_FOOT_SPEED) & (up_in_foot[:, 2] > np.cos(_FLAT_FOOT_TILT))
    if resting.sum() * step >= 0.04:
        up = np.average(up_in_foot[resting], axis=0, weights=(_FLAT_FOOT_SPEED - speed[resting]) ** 2)
        level, posed = Rotation.align_vectors([up], [[0.0, 0.0, 1.0]])[0], ~np.isnan(roots[:, 0])
        joints[posed, foot] = (Rotation.from_quat(joints[posed, foot]) * level).as_quat()
