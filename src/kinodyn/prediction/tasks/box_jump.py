"""Getting onto a box: hands on its top, a push-off with both feet, a tuck, a landing, and standing up."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.interpolate import PchipInterpolator

from kinodyn.body import hinges
from kinodyn.body.body import GRAVITY
from kinodyn.body.segments import INDEX
from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.optimiser.plan import Plan, Style
from kinodyn.prediction.parameters import Parameter, Space
from kinodyn.prediction.person import BODY_PARAMETERS, Person
from kinodyn.prediction.schedule import Box, Phase, Stance
from kinodyn.prediction.seeds import recorded_configurations
from kinodyn.prediction.tasks import Task

# The pose at the start of each phase and at the very end, in degrees, for a low and for a high box.
_KEYS = ("root_y", "spine", "hip_y", "knee_y", "ankle_y", "ball_foot_y", "shoulder_y", "elbow_z", "palm")
_LOW, _HIGH = np.array(
    [
        [(0, 0, 0, 4, -4, 0, 0, 12, 0), (0, 0, 0, 4, -4, 0, 0, 12, 0)],  # crouch
        [(45, 25, -110, 90, -25, 0, -80, 60, 0.7), (20, 5, -50, 45, -17, 0, -55, 90, 0.7)],  # reach
        [(55, 30, -100, 70, -25, 0, -100, 30, 1), (25, 5, -60, 60, -25, 0, -70, 70, 1)],  # push
        [(60, 30, -55, 25, 20, -45, -90, 20, 1), (25, 10, -15, 10, 25, -45, -35, 70, 1)],  # vault
        [(60, 35, -95, 95, 10, 0, -85, 15, 1), (55, 25, -70, 75, 15, 0, -60, 40, 1)],  # tuck
        [(55, 35, -110, 110, -5, 0, -85, 10, 1), (55, 35, -110, 120, -5, 0, -75, 10, 1)],  # flight
        [(45, 30, -105, 105, -15, -25, -80, 20, 0.6), (45, 30, -110, 115, -20, -25, -75, 20, 0.6)],  # land
        [(40, 25, -110, 97, -27, 0, -80, 25, 0.3), (40, 25, -115, 102, -27, 0, -80, 25, 0.3)],  # rise
        [(0, 0, 0, 4, -4, 0, 0, 12, 0), (0, 0, 0, 4, -4, 0, 0, 12, 0)],
    ]
).swapaxes(0, 1)
_TAKE_OFF, _LANDING = 3, 6
# The legs pass between the arms, and not through each other.
_RANGES = hinges.ranges(hip_z=(-8, 8), hip_x=(-15, 2))
_BOX_RANGE = (0.26, 0.67)  # the low and the high box, in body heights


def _lay_out(values: Mapping[str, float], recording: Motion | None) -> Plan:
    person, top = Person.from_values(values, ranges=_RANGES), values["box_height"]
    size, beat = person.height, np.sqrt(person.height / GRAVITY)
    high = float(np.clip((top / size - _BOX_RANGE[0]) / np.ptp(_BOX_RANGE), -0.3, 1.2))
    box = Box((0.32 - 0.04 * high) * size, top)
    apart = values["spine_to_hip"] + 0.01 * size

    def pair(patch: str, x: float, y: float, z: float, *share: float) -> tuple[Stance, ...]:
        right = Stance("right", patch, (x, -y, z), share=(share[0] / 2.0, share[1] / 2.0))
        return right, replace(right, side="left", place=(x, y, z))

    def floor(patch: str, *share: float) -> tuple[Stance, ...]:
        return pair(patch, 0.0, apart, 0.0, *share)

    def hands(*share: float) -> tuple[Stance, ...]:
        return pair("palm", box.front + (0.06 - 0.02 * high) * size, 0.135 * size, top, *share)

    def landed(patch: str) -> tuple[Stance, ...]:
        return pair(patch, box.front + 0.045 * size, apart, top, 1.0, 1.0)

    phases = (
        Phase("crouch", 2.2 * beat, 8, floor("sole", 1.0, 1.0), (0.05, 0.08, 0.05)),
        Phase("reach", 0.45 * beat, 3, floor("sole", 1.0, 1.0), (0.05, 0.03, 0.0)),
        Phase("push", 0.55 * beat, 6, floor("forefoot", 1.0, 0.0) + hands(0.0, 1.0)),
        Phase("vault", (0.3 + 0.6 * high) * beat, 4, hands(1.0, 1.0), (0.0, 0.03, 0.03)),
        Phase("tuck", (0.25 + 0.2 * high) * beat, 3, hands(1.0, 1.0), (0.03, 0.03, 0.03)),
        Phase("flight", (0.25 + 0.1 * high) * beat, 6, (), (0.0, 0.02, 0.0)),
        Phase("land", 0.4 * beat, 3, landed("forefoot"), (0.02, 0.02, 0.02)),
        Phase("rise", 2.6 * beat, 5, landed("sole"), (0.02, 0.02, 0.02)),
    )
    return Plan(person, phases, partial(_style, person, phases, box, high, recording), (box,), symmetric=True, nodes=4)


def _style(person: Person, phases: tuple[Phase, ...], box: Box, high: float, recording: Motion | None) -> Style:
    """Seed the jump from key poses, each set down so that its toes lie on their way to the top."""
    times, size = np.cumsum([0.0, *(phase.duration for phase in phases)]), person.height
    start, end = (phases[i].stances[0].targets(person)["right_ball"].mean(axis=0) for i in (0, -1))
    midway = (start[0] - 0.04 * size, start[1], 0.7 * box.height)
    at_edge = (box.front - 0.05 * size, start[1], box.height + 0.06 * size)
    balls = np.array([start] * (_TAKE_OFF + 1) + [midway, at_edge] + [end] * 3)
    poses = np.array([_pose(**dict(zip(_KEYS, key, strict=True))) for key in _LOW + high * (_HIGH - _LOW)])
    toes = person.body.skeleton.positions(np.zeros(3), hinges.segment_rotations(poses))[:, INDEX["right_toe"]]
    poses[:, [0, 2]] = (balls - toes)[:, [0, 2]]
    pauses = np.r_[times[0], 0.25 * times[1], times[1:-1], times[-1] - 0.2 * phases[-1].duration, times[-1]]
    keyed = PchipInterpolator(pauses, np.pad(poses, ((1, 1), (0, 0)), mode="edge"))
    return Style(
        keyed if recording is None else _following(recording, keyed),
        posture=hinges.per_coordinate(1.0, root_p=0.1, l=4.0, t=4.0, c1=4.0, ball=0.3),
        acceleration=hinges.per_coordinate(0.003, root_p=0.03, root_y=0.03, l=0.03, t=0.03, c1=0.03),
        jerk=hinges.per_coordinate(1e-5, root_p=3e-3, root_y=3e-4, l=3e-4, t=3e-4, c1=3e-4),
        effort=hinges.per_coordinate(1.0, shoulder=4.0, elbow=4.0, wrist=4.0, t4=4.0),
        guides=(("right_ball", PchipInterpolator(times, balls)),),
    )


def _pose(spine: float, palm: float, **angles: float) -> np.ndarray:
    """Spread `spine` over the back, keep the eyes ahead, and turn the palms down as `palm` goes to one."""
    back = {f"{joint}_y": spine / 4.0 for joint in ("l5_s1", "l4_l3", "l1_t12", "t9_t8")}
    neck = {f"{joint}_y": -0.2 * (spine + angles["root_y"]) for joint in ("t1_c7", "c1_head")}
    arms = {"shoulder_x": 82.0, "elbow_y": 10.0 + 70.0 * palm, "wrist_x": -60.0 * palm}
    return hinges.pose(**angles, **back, **neck, **arms)


def _following(recording: Motion, keyed: PchipInterpolator) -> Callable[[np.ndarray], np.ndarray]:
    """Take the angles from a recorded jump, stretched so that take-off and landing fall on the plan's."""
    time, q, positions = recorded_configurations(recording)
    height = positions[:, [INDEX["left_toe"], INDEX["right_toe"]], 2].mean(axis=1)
    if height[-1] - height[0] < 0.15 or (time[-1] - time[0]) > 30.0:
        raise InvalidRequest("a box-jump seed must be one jump of under 30 s, from the floor to the box's top")
    take_off = np.argmax(height > height[0] + 0.03) - 1
    settling = np.hypot(*np.diff(positions[:, INDEX["right_toe"], ::2], axis=0).T) < 0.3 * np.diff(time)
    landing = np.argmax(np.r_[settling & (np.abs(height[1:] - height[-1]) < 0.03), True])
    recorded = PchipInterpolator(time, (q + q @ hinges.REFLECT) / 2.0)
    events = keyed.x[[0, _TAKE_OFF + 1, _LANDING + 1, -1]], time[[0, int(take_off), int(landing), -1]]
    return lambda at: np.hstack([keyed(at)[:, :3], recorded(np.interp(at, *events))[:, 3:]])


_LINKS = ("spine_to_hip", "hip_to_knee", "knee_to_ankle", "ankle_to_ball")
_TABLE_3 = np.repeat([(0.078, 0.38, 0.39, 0.09), (0.09, 0.43, 0.39, 0.12)], 11, axis=0)
_TABLE_4 = np.array([(0.68, 0.082, 0.40, 0.39, 0.10), (0.92, 0.088, 0.42, 0.39, 0.11)])

TASK = Task(
    "box-jump",
    "Get onto a box, with a push-off, both hands on its top and a landing",
    Space((Parameter("box_height", "m", "height of the box", 0.7, (0.5, 1.0), (0.2, 2.5)), *BODY_PARAMETERS)),
    _lay_out,
    paper_grid={"box_height": np.tile(np.linspace(0.5, 1.0, 11), 2), **dict(zip(_LINKS, _TABLE_3.T, strict=True))},
    paper_tests=dict(zip(("box_height", *_LINKS), _TABLE_4.T, strict=True)),
)
