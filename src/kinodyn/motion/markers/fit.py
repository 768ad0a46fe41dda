"""From labelled markers, in any unit and axes, to a Motion."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.ndimage import distance_transform_edt

from kinodyn.body.segments import PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import InvalidInput
from kinodyn.motion.axes import TO_Z_UP, turn_z_up
from kinodyn.motion.floor_clearance import keep_above_floor
from kinodyn.motion.gaps import runs
from kinodyn.motion.kinematics import LocalPose, WorldPose, forward_kinematics
from kinodyn.motion.markers.calibration import Calibration, calibrate
from kinodyn.motion.markers.checks import absences, find_strays, require_legs, usable_frames
from kinodyn.motion.markers.inverse_kinematics import fit_consecutive_poses
from kinodyn.motion.markers.landmarks import Landmark, identify
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.markers.objects import object_columns, object_paths, without_objects
from kinodyn.motion.markers.paths import Paths, gather_paths
from kinodyn.motion.markers.repairs import bridge_unseen_limbs, level_feet
from kinodyn.motion.markers.unit import find_unit, rough_height
from kinodyn.motion.motion import Motion
from kinodyn.motion.up_axis.choice import UpAxis, find_up_axis
from kinodyn.motion.up_axis.sample import take_sample

_FADE_TIME = 0.15  # s over which a marker's weight falls to zero before a gap, and rises after it


def fit_markers(
    markers: Markers,
    *,
    marker_map: Mapping[str, str] | None = None,
    up_axis: str | None = None,
    objects: Sequence[str] = (),
) -> Motion:
    """Fit a rigid skeleton to markers or joint centres, frame by frame and without smoothing.

    Gaps of up to 0.15 s are interpolated and flagged. Through a longer gap the other markers carry
    the pose; if they cannot, those frames are NaN.

    Args:
        markers: The trajectories, in the file's unit and axes.
        marker_map: From the file's labels to landmarks, for labels that are not recognised.
        up_axis: A key of `TO_Z_UP`. By default it is found from the motion.
        objects: The labels of carried objects' markers. They go into `object_markers`, and not into the fit.

    Returns:
        A pose for each of the markers' frames, in m and with Z up.

    Raises:
        UnusableMotion: The markers do not show one person's pelvis, legs and feet, or the motion
            leaves the up axis open.
    """
    if up_axis is not None and up_axis.lower() not in TO_Z_UP:
        raise InvalidInput(f"the up axis is {up_axis!r}; give one of {', '.join(TO_Z_UP)}")

    # Which markers there are, and in which frames.
    on_objects = object_columns(markers, objects)
    landmark_of_column = _identify_seen_markers(markers, without_objects(marker_map, markers, on_objects))
    landmarks = list(landmark_of_column.values())
    labels = [markers.names[column] for column in landmark_of_column]
    require_legs(landmarks, labels, markers.names)
    paths = gather_paths(markers, list(landmark_of_column))
    usable = usable_frames(landmarks, paths.seen)

    # The person and the unit, from a sample of the frames.
    sample = paths.sample(usable)
    height_in_file = rough_height(landmarks, sample)
    unit, unit_notes = find_unit(height_in_file, markers.unit)
    person = calibrate(landmarks, unit * sample, unit * height_in_file)
    strays, stray_notes = find_strays(person.misfits, labels)

    # The pose in every frame, still in the file's axes.
    paths.scale(unit)
    paths.points[:, strays] = np.nan
    poses = _fit_poses(person, markers.time, paths, usable)
    bridged = bridge_unseen_limbs(poses, person.model.segments, paths.seen, usable)
    filled = (paths.filled | bridged) & usable
    del paths  # a long recording needs its memory for the result

    # What takes a direction of gravity.
    up = UpAxis(up_axis.lower()) if up_axis else _find_up_axis(person.skeleton, markers.time, poses, usable)
    turn_z_up(poses, up.name)
    level_feet(poses, person.skeleton, markers.time)
    world = forward_kinematics(PARENTS, person.skeleton.offsets, poses, overwrite=True)
    keep_above_floor(world, person.skeleton)

    absence_notes = absences(list(compress(landmarks, ~strays)))
    return Motion(
        markers.time,
        world.positions,
        world.orientations,
        person.skeleton,
        filled=filled,
        up_axis=up.name,
        up_axis_grounds=up.grounds,
        object_markers=object_paths(markers, on_objects, unit * TO_Z_UP[up.name]),
        notes=(*unit_notes, *stray_notes, *absence_notes),
    )


def _identify_seen_markers(markers: Markers, marker_map: Mapping[str, str] | None) -> dict[int, Landmark]:
    """Return the landmark of each column whose label is known and which some frame shows."""
    return {
        column: landmark
        for column, landmark in identify(markers.names, marker_map).items()
        if np.isfinite(markers.points[:, column, 0]).any()
    }


def _fit_poses(person: Calibration, time: np.ndarray, paths: Paths, usable: np.ndarray) -> LocalPose:
    """Fit each unbroken run of usable frames. The other frames are NaN."""
    weights = _weights_over_time(person, time, paths.seen, usable)
    roots = np.full((len(time), 3), np.nan)
    poses = LocalPose(roots, joint_to_parent=np.full((len(time), len(SEGMENTS), 4), np.nan))
    for run in runs(usable):
        fit_consecutive_poses(person.model, paths.points[run], weights[run], poses.at(run))
    roots += paths.centre
    return poses


def _find_up_axis(skeleton: Skeleton, time: np.ndarray, poses: LocalPose, usable: np.ndarray) -> UpAxis:
    def segments_at(frames: np.ndarray) -> WorldPose:
        return forward_kinematics(PARENTS, skeleton.offsets, poses.at(frames))

    return find_up_axis(take_sample(skeleton, time, np.flatnonzero(usable), segments_at))


def _weights_over_time(person: Calibration, time: np.ndarray, seen: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Return each marker's weight in each frame, in 1/m^2, shape (n, m).

    A weight fades towards the marker's gaps, or the pose would jump when the marker vanishes. It does
    not fade towards a gap of its whole segment, since no other marker could take over there.
    """
    time_step = np.median(np.diff(time))
    weights = np.empty(seen.shape, dtype=np.float32)
    for marker, segment in enumerate(person.model.segments):
        weight = person.weights[marker] * seen[:, marker]
        lost = usable & ~seen[:, marker]
        if lost.any():
            lost &= seen[:, person.model.segments == segment].any(axis=1)
        if lost.any():
            time_to_gap = distance_transform_edt(~lost) * time_step
            weight *= _smoothstep(time_to_gap / _FADE_TIME) ** 2
        weights[:, marker] = weight
    return weights


def _smoothstep(progress: np.ndarray) -> np.ndarray:
    """Rise from 0 to 1 as `progress` does, with no slope at either end, and stay there."""
    progress = np.minimum(progress, 1.0)
    return progress**2 * (3.0 - 2.0 * progress)
