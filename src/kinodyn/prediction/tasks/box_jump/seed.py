"""The seed motion of the jump: key poses, or the angles of a recorded jump."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from kinodyn.body import hinges
from kinodyn.body.segments import INDEX
from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.optimiser.plan import Curve
from kinodyn.prediction.person import Person
from kinodyn.prediction.schedule import Obstacle, Schedule
from kinodyn.prediction.tasks.recordings import AlignedRecording, align


class _KeyPose(NamedTuple):
    """Angles in degrees about the hinges' axes. The palms turn from the thighs, at 0, to face down, at 1."""

    pitch: float
    spine: float
    hip: float
    knee: float
    ankle: float
    toes: float
    shoulder: float
    elbow: float
    palms: float


# The pose at the start of each episode, and at the very end.
_STANDING = _KeyPose(pitch=0, spine=0, hip=0, knee=4, ankle=-4, toes=0, shoulder=0, elbow=12, palms=0)
_LOW_BOX_POSES = {
    "crouch": _STANDING,
    "reach": _KeyPose(pitch=45, spine=25, hip=-110, knee=90, ankle=-25, toes=0, shoulder=-80, elbow=60, palms=0.7),
    "push": _KeyPose(pitch=55, spine=30, hip=-100, knee=70, ankle=-25, toes=0, shoulder=-100, elbow=30, palms=1),
    "vault": _KeyPose(pitch=60, spine=30, hip=-55, knee=25, ankle=20, toes=-45, shoulder=-90, elbow=20, palms=1),
    "tuck": _KeyPose(pitch=60, spine=35, hip=-95, knee=95, ankle=10, toes=0, shoulder=-85, elbow=15, palms=1),
    "flight": _KeyPose(pitch=55, spine=35, hip=-110, knee=110, ankle=-5, toes=0, shoulder=-85, elbow=10, palms=1),
    "land": _KeyPose(pitch=45, spine=30, hip=-105, knee=105, ankle=-15, toes=-25, shoulder=-80, elbow=20, palms=0.6),
    "rise": _KeyPose(pitch=40, spine=25, hip=-110, knee=97, ankle=-27, toes=0, shoulder=-80, elbow=25, palms=0.3),
    "end": _STANDING,
}
_HIGH_BOX_POSES = {
    "crouch": _STANDING,
    "reach": _KeyPose(pitch=20, spine=5, hip=-50, knee=45, ankle=-17, toes=0, shoulder=-55, elbow=90, palms=0.7),
    "push": _KeyPose(pitch=25, spine=5, hip=-60, knee=60, ankle=-25, toes=0, shoulder=-70, elbow=70, palms=1),
    "vault": _KeyPose(pitch=25, spine=10, hip=-15, knee=10, ankle=25, toes=-45, shoulder=-35, elbow=70, palms=1),
    "tuck": _KeyPose(pitch=55, spine=25, hip=-70, knee=75, ankle=15, toes=0, shoulder=-60, elbow=40, palms=1),
    "flight": _KeyPose(pitch=55, spine=35, hip=-110, knee=120, ankle=-5, toes=0, shoulder=-75, elbow=10, palms=1),
    "land": _KeyPose(pitch=45, spine=30, hip=-110, knee=115, ankle=-20, toes=-25, shoulder=-75, elbow=20, palms=0.6),
    "rise": _KeyPose(pitch=40, spine=25, hip=-115, knee=102, ankle=-27, toes=0, shoulder=-80, elbow=25, palms=0.3),
    "end": _STANDING,
}
_KEYS = tuple(_LOW_BOX_POSES)

_NECK_PER_LEAN = -0.2  # at each of its joints, which keeps the eyes ahead
# In degrees.
_ARMS_LOWERED = 82.0  # from the T-pose
_RELAXED_PRONATION = 10.0
_PALMS_DOWN_PRONATION = 70.0  # more
_PALMS_DOWN_WRIST = -60.0

_FIRST_PAUSE = 0.25  # of the first episode, spent standing
_LAST_PAUSE = 0.2  # of the last

# The path of the balls of the feet, in body heights.
_TUCK_BEHIND_START = 0.04
_FLIGHT_BEFORE_EDGE = 0.05
_FLIGHT_ABOVE_EDGE = 0.06
_TUCK_HEIGHT = 0.7  # of the box's

# What counts as a recorded jump.
_LOWEST_RECORDED_BOX = 0.15  # m
_LONGEST_RECORDING = 30.0  # s
_NEAR_SURFACE = 0.03  # m
_SETTLED_SPEED = 0.3  # m/s


def ball_waypoints(person: Person, schedule: Schedule, box: Obstacle) -> np.ndarray:
    """Return where the ball of the right foot is at each key pose, in m, shape (9, 3)."""
    first_contact = schedule.episodes[0].contacts[0]
    last_contact = schedule.episodes[-1].contacts[0]
    on_floor = first_contact.resting_corners(person)["right_ball"].mean(axis=0)
    on_box = last_contact.resting_corners(person)["right_ball"].mean(axis=0)

    start_x, y, _ = on_floor
    height = person.height
    waypoints = {
        **dict.fromkeys(("crouch", "reach", "push", "vault"), on_floor),
        "tuck": (start_x - _TUCK_BEHIND_START * height, y, _TUCK_HEIGHT * box.height),
        "flight": (box.front - _FLIGHT_BEFORE_EDGE * height, y, box.height + _FLIGHT_ABOVE_EDGE * height),
        **dict.fromkeys(("land", "rise", "end"), on_box),
    }
    return np.array([waypoints[key] for key in _KEYS])


def keyed_seed(person: Person, schedule: Schedule, balls: np.ndarray, difficulty: float) -> Curve:
    """Pass through the key poses, each set down so that its toes lie on their way to the top.

    Args:
        person: Who jumps.
        schedule: It gives the times of the poses.
        balls: From `ball_waypoints`.
        difficulty: 0 for the low box's poses, and 1 for the high box's.
    """
    low = np.array([_LOW_BOX_POSES[key] for key in _KEYS])
    high = np.array([_HIGH_BOX_POSES[key] for key in _KEYS])
    blended = [_KeyPose(*angles) for angles in low + difficulty * (high - low)]
    poses = np.array([_configuration(pose) for pose in blended])

    from_pelvis = person.body.skeleton.positions(np.zeros(3), hinges.segment_rotations(poses))
    pelvis = balls - from_pelvis[:, INDEX["right_toe"]]
    poses[:, hinges.FORWARD] = pelvis[:, 0]
    poses[:, hinges.UPWARD] = pelvis[:, 2]

    # The first and the last pose are held for a while.
    starts_moving = _FIRST_PAUSE * schedule.episodes[0].duration
    stops_moving = schedule.duration - _LAST_PAUSE * schedule.episodes[-1].duration
    times = [0.0, starts_moving, *schedule.switches[1:-1], stops_moving, schedule.duration]
    return PchipInterpolator(times, np.vstack([poses[0], poses, poses[-1]]))


def recorded_seed(recording: Motion, schedule: Schedule, keyed: Curve) -> Curve:
    """Take the angles from a recorded jump, and the pelvis's path from the `keyed` seed.

    The recording is made symmetric, and is stretched so that take-off and landing fall on the schedule's.
    """
    jump = align(recording)
    recorded_events = jump.time[_event_frames(jump)]
    event_keys = ("crouch", "vault", "land", "end")
    planned_events = [schedule.switches[_KEYS.index(key)] for key in event_keys]
    symmetric = (jump.configurations + hinges.mirrored(jump.configurations)) / 2.0
    recorded = PchipInterpolator(jump.time, symmetric)

    def seed(time: np.ndarray) -> np.ndarray:
        configurations = recorded(np.interp(time, planned_events, recorded_events))
        configurations[:, hinges.PELVIS_POSITION] = keyed(time)[:, hinges.PELVIS_POSITION]
        return configurations

    return seed


def _configuration(pose: _KeyPose) -> np.ndarray:
    degrees = {
        "root_y": pose.pitch,
        "hip_y": pose.hip,
        "knee_y": pose.knee,
        "ankle_y": pose.ankle,
        "ball_foot_y": pose.toes,
        "shoulder_y": pose.shoulder,
        "shoulder_x": _ARMS_LOWERED,
        "elbow_z": pose.elbow,
        "elbow_y": _RELAXED_PRONATION + _PALMS_DOWN_PRONATION * pose.palms,
        "wrist_x": _PALMS_DOWN_WRIST * pose.palms,
    }
    for joint in hinges.SPINE_JOINTS:
        degrees[f"{joint}_y"] = pose.spine / len(hinges.SPINE_JOINTS)
    for joint in hinges.NECK_JOINTS:
        degrees[f"{joint}_y"] = _NECK_PER_LEAN * (pose.spine + pose.pitch)
    return hinges.symmetric_configuration(degrees)


def _event_frames(jump: AlignedRecording) -> list[int]:
    """Find the frames of the start, the take-off, the landing and the end, or refuse the recording."""
    left_toe = jump.positions[:, INDEX["left_toe"]]
    right_toe = jump.positions[:, INDEX["right_toe"]]
    height = (left_toe[:, 2] + right_toe[:, 2]) / 2.0
    floor_level = height[0]
    box_level = height[-1]
    if box_level - floor_level < _LOWEST_RECORDED_BOX or np.ptp(jump.time) > _LONGEST_RECORDING:
        raise InvalidRequest(
            f"a box-jump seed must be one jump of under {_LONGEST_RECORDING:g} s, from the floor to the box's top"
        )
    take_off = int(np.argmax(height > floor_level + _NEAR_SURFACE)) - 1

    forward, _, upward = np.diff(right_toe, axis=0).T
    is_slow = np.hypot(forward, upward) < _SETTLED_SPEED * np.diff(jump.time)
    is_on_box = np.abs(height[1:] - box_level) < _NEAR_SURFACE
    last = len(height) - 1
    landing = int(np.flatnonzero(is_slow & is_on_box).min(initial=last))
    return [0, take_off, landing, last]
