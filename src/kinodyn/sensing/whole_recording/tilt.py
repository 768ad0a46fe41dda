"""Finding a vertical that is tilted against gravity, as a careless calibration or a camera's own axes leave it.

Two things show it. The floor under the feet slopes, and the person leans by as much and yet keeps their
balance. Either alone is no fault: on a ramp the person stays upright, and against a wall the floor is level.
"""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.labels import sole_points
from kinodyn.contact.sites.table import FEET
from kinodyn.motion.axes import UP, Tilt
from kinodyn.motion.kinematics import LocalPose, forward_kinematics
from kinodyn.motion.markers.repairs import level_feet
from kinodyn.motion.motion import Motion
from kinodyn.sensing.whole_recording.verdict import Verdict

_MOST_FRAMES = 1500
_SHORTEST_RECORDING = 0.7  # s
_LARGEST_SHARE_OF_OTHER_SITES = 0.1  # of the load
_PARTS = 4
_PLANTED = 0.4  # of a foot's peak force
_FLOOR_FITS = 4
_ROUGHNESS = 0.015  # m by which a planted foot may lie higher than most
_LEAST_SPREAD = 0.08  # m; the standard deviation of the footfalls along a direction in which they show the slope

# Where the centre of pressure usually lies, from the heel at 0 to the ball at 1, by the sine of the foot's pitch.
_HEEL_LIFTS = (-0.2, 0.0, 0.2)
_USUAL_PRESSURE = (0.2, 0.65, 1.1)

# As slopes. Level trials show up to 3 degrees of floor, 2 of sideways lean and 6 of forward lean.
_LEAST_SLOPE = math.radians(3.5)  # of both
_LEAST_SIDEWAYS_LEAN = math.radians(5.0)
_LEAST_LEAN_ON_THE_SPOT = math.radians(5.0)
_LEAST_LEAN_IN_GAIT = math.radians(7.0)
_LEAN_PER_TILT = 0.8  # on tilted training trials; the estimate explains the rest by how the feet share the load
_AGREEMENT = 0.6  # of the floor's slope, by which the lean may differ


_ANKLES = [INDEX["left_foot"], INDEX["right_foot"]]
_STILL_FOOT = 0.15  # m/s
_NARROWEST_STANCE = 0.08  # m
_LEAST_STANDING = 0.4  # of the frames
_LEAST_ROLL = math.radians(4.5)
_LARGEST_ROLL = math.radians(30.0)
_MOSTLY = 0.7
_SAME_ROLL = math.radians(3.0)


class Slopes(NamedTuple):
    """Where two witnesses put the true vertical, each as the horizontal part of its unit vector, shape (2,).

    Attributes:
        lean: The vertical along which the person would be in balance.
        least_lean: The size of that in the part of the recording where it is smallest. A tilt never lets up.
        floor: The normal of the plane of the footfalls. It means something only along `directions`.
        directions: Those in which the footfalls are spread out, as 0, 1 or 2 orthonormal rows.
        centre: Of the footfalls, in m, shape (3,).
    """

    lean: np.ndarray
    least_lean: float
    floor: np.ndarray
    directions: np.ndarray
    centre: np.ndarray


def check_tilt(motion: Motion, forces: ContactForces, *, may_correct: bool) -> Verdict:
    """Turn a recording upright if its vertical is clearly tilted, and remark on a lean that nothing explains."""
    tilt = find_tilt(motion, forces)
    if tilt.is_tilted:
        return _turned_upright(tilt, may_correct)
    if not tilt.lean:
        return Verdict()
    finding = f"the person leans by {tilt.lean:.0f} degrees and does not fall"
    causes = "the vertical is tilted, as in the axes of an inclined treadmill, or a scene must name their support"
    return Verdict.doubting(finding, advice=causes)


def find_tilt(motion: Motion, forces: ContactForces) -> Tilt:
    """Weigh what the floor and the person's balance show."""
    slopes = measure_slopes(motion, forces)
    travels = slopes is not None and len(slopes.directions) > 0
    if not travels and (roll := stance_roll(motion, forces)) is not None:
        return Tilt(np.append(roll, 1.0), pivot=np.nanmean(motion.positions[:, _ANKLES], axis=(0, 1)))
    if slopes is None:
        return Tilt()
    confirmed = _confirmed_tilt(slopes) if travels else np.zeros(2)
    if confirmed.any():
        return Tilt(np.append(confirmed, 1.0), slopes.centre, is_certain=True)
    if slopes.least_lean < (_LEAST_LEAN_IN_GAIT if travels else _LEAST_LEAN_ON_THE_SPOT):
        return Tilt(is_certain=travels)
    return Tilt(lean=_degrees(slopes.lean))


def _turned_upright(tilt: Tilt, may_correct: bool) -> Verdict:
    finding = f"the vertical is tilted by {_degrees(tilt.vertical[:2]):.0f} degrees"
    if not may_correct:
        return Verdict.doubting(finding, advice="level the capture and its scene")
    note = f"{finding}, as the floor and the person's balance show; the motion was turned upright"
    return Verdict(partial(_upright, vertical=tilt.vertical, pivot=tilt.pivot), note=note)


def measure_slopes(motion: Motion, forces: ContactForces) -> Slopes | None:
    """Return what a recording shows, or None if it is too short or the person is not on their feet."""
    known = np.flatnonzero(~np.isnan(forces.residual[:, 0]) & ~motion.suspect)
    if len(known) < _SHORTEST_RECORDING * motion.rate:
        return None
    frames = known[:: len(known) // _MOST_FRAMES + 1]
    loads = np.linalg.norm(forces.force[frames], axis=2)
    if loads[:, FEET].sum() <= (1.0 - _LARGEST_SHARE_OF_OTHER_SITES) * loads.sum():
        return None
    motion = motion[frames]
    forces = forces[frames]

    # The moment that would be left if each foot pressed at its usual point is the weight's, off a tilted vertical.
    moment = np.nansum(forces.about_com()[..., 3:], axis=1) + forces.residual[:, 3:]
    weight_times_height = np.zeros(len(frames))
    footfalls = []
    travel = []
    for foot in FEET:
        heel, ball = sole_points(motion, forces.names[foot]).swapaxes(0, 1)
        heel_lift = (heel[:, 2] - ball[:, 2]) / np.linalg.norm(ball - heel, axis=1)
        pressure = heel + np.interp(heel_lift, _HEEL_LIFTS, _USUAL_PRESSURE)[:, None] * (ball - heel)
        lever = pressure - forces.com
        moment -= np.cross(lever, forces.force[:, foot])
        weight_times_height -= lever[:, 2] * forces.force[:, foot, 2]
        planted = loads[:, foot] > _PLANTED * loads[:, FEET].max()
        if planted.any():
            footfalls.append(np.where(heel[:, 2:] < ball[:, 2:], heel, ball)[planted])
            travel.append(ball[planted, :2])
    leaning = np.column_stack([-moment[:, 1], moment[:, 0]])
    lean = leaning.sum(axis=0) / weight_times_height.sum()
    least_leaning = min(np.linalg.norm(part.mean(axis=0)) for part in np.array_split(leaning, _PARTS))

    # Each foot has a level of its own, since the fit may put one higher.
    offsets = _about_their_means(footfalls)
    _, spreads, directions = np.linalg.svd(_about_their_means(travel) / np.sqrt(len(offsets)), full_matrices=False)
    directions = directions[spreads > _LEAST_SPREAD]
    gradient = _floor_gradient(offsets[:, :2] @ directions.T, offsets[:, 2]) @ directions
    return Slopes(
        lean,
        float(least_leaning / weight_times_height.mean()),
        -gradient,
        directions,
        np.vstack(footfalls).mean(axis=0),
    )


def _floor_gradient(places: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Fit a plane to footfalls, and again to those that lie low. With a wrong clock, feet seem to bear in the air."""
    design = np.column_stack([places, np.ones(len(places))])
    is_low = np.ones(len(heights), bool)
    for _ in range(_FLOOR_FITS):
        plane = np.linalg.lstsq(design[is_low], heights[is_low])[0]
        over_plane = heights - design @ plane
        is_low = over_plane < np.median(over_plane[is_low]) + _ROUGHNESS
    return plane[:-1]


def stance_roll(motion: Motion, forces: ContactForces) -> np.ndarray | None:
    """Return the sideways tilt of a person who mostly stands on both feet, like `Slopes.lean`, or None.

    The line through the ankles then slopes, and the centre of mass lies square above its middle. Someone
    with one foot on a step stays upright instead. This asks nothing of the forces, which such a tilt misleads.
    """
    stride = len(motion) // _MOST_FRAMES + 1
    ankles = motion.positions[::stride, _ANKLES]
    if len(ankles) < 2:
        return None
    speeds = np.linalg.norm(np.gradient(ankles, motion.time[::stride], axis=0), axis=2)
    across = ankles[:, 0] - ankles[:, 1]
    width = np.linalg.norm(across[:, :2], axis=1)
    upwards = forces.com[::stride] - ankles.mean(axis=1)
    is_upright = upwards[:, 2] > np.linalg.norm(upwards[:, :2], axis=1)
    stands = (speeds.max(axis=1) < _STILL_FOOT) & (width > _NARROWEST_STANCE) & is_upright
    if stands.mean() < _LEAST_STANDING:
        return None
    leftwards = across[stands, :2] / width[stands, None]
    by_feet = -across[stands, 2] / width[stands]
    by_body = np.vecdot(upwards[stands, :2], leftwards) / upwards[stands, 2]
    roll = np.median(by_body[:, None] * leftwards, axis=0)
    agree = np.abs(by_feet - by_body) < _SAME_ROLL
    return roll if _LEAST_ROLL < np.linalg.norm(roll) < _LARGEST_ROLL and agree.mean() > _MOSTLY else None


def _about_their_means(groups: list[np.ndarray]) -> np.ndarray:
    return np.vstack([group - group.mean(axis=0) for group in groups])


def _confirmed_tilt(slopes: Slopes) -> np.ndarray:
    """Take the floor's slope where the lean bears it out. Across a straight path, only the lean can tell."""
    lean_along = slopes.lean @ slopes.directions.T @ slopes.directions
    lean_across = slopes.lean - lean_along
    steepness = np.linalg.norm(slopes.floor)
    leans_with_floor = np.linalg.norm(lean_along - slopes.floor) < _AGREEMENT * steepness
    is_confirmed = leans_with_floor and min(steepness, np.linalg.norm(lean_along)) > _LEAST_SLOPE
    if is_confirmed or (np.linalg.norm(lean_across) > _LEAST_SIDEWAYS_LEAN and steepness < _LEAST_SLOPE):
        return slopes.floor + lean_across / _LEAN_PER_TILT
    return np.zeros(2)


def _degrees(slope: np.ndarray) -> float:
    return math.degrees(math.atan(np.linalg.norm(slope)))


def _upright(motion: Motion, vertical: np.ndarray, pivot: np.ndarray) -> Motion:
    """Turn a motion about a point until a direction points up, and level its resting soles anew."""
    turn, _ = Rotation.align_vectors([UP], [vertical])
    matrix = turn.as_matrix()
    posed = motion.valid
    joint_to_parent = np.full(motion.orientations.shape, np.nan)
    for segment, parent in enumerate(PARENTS):
        parent_to_world = Rotation.from_quat(motion.orientations[posed, parent]) if segment else turn.inv()
        segment_to_world = Rotation.from_quat(motion.orientations[posed, segment])
        joint_to_parent[posed, segment] = (parent_to_world.inv() * segment_to_world).as_quat()
    poses = LocalPose(pivot + (motion.positions[:, 0] - pivot) @ matrix.T, joint_to_parent)
    level_feet(poses, motion.skeleton, motion.time)
    world = forward_kinematics(PARENTS, motion.skeleton.offsets, poses, overwrite=True)
    objects = {label: pivot + (path - pivot) @ matrix.T for label, path in motion.object_markers.items()}
    return replace(motion, positions=world.positions, orientations=world.orientations, object_markers=objects)
