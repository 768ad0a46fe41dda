"""Walking straight ahead with a backpack. One step is planned, and the next is its mirror image."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
from scipy.interpolate import CubicSpline

from kinodyn.body import hinges
from kinodyn.motion.motion import Motion
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.gait import PROGRESS, Step, usual_gait
from kinodyn.prediction.optimiser.plan import Plan, Style
from kinodyn.prediction.parameters import Parameter, Space
from kinodyn.prediction.person import BODY_PARAMETERS, LINKS, Person
from kinodyn.prediction.schedule import Phase, Stance
from kinodyn.prediction.tasks import Task

_FOOT_FLAT = 0.6  # of double support
_HEEL_OFF = 0.72  # of the step
_TOE_OUT = 0.1  # rad
_HALF_WIDTH = 0.026  # of height
_SWING_LIFT = 0.012  # m

_RANGES = (
    Parameter("hip_flexion_limit", "deg", "furthest flexion of the hip", 115.0, (85.0, 125.0), (10.0, 150.0)),
    Parameter("hip_extension_limit", "deg", "furthest extension of the hip", 20.0, (2.0, 25.0), (-30.0, 45.0)),
    Parameter("knee_straight_limit", "deg", "least flexion of the knee", 2.0, (0.0, 20.0), (-10.0, 60.0)),
    Parameter("knee_flexion_limit", "deg", "furthest flexion of the knee", 140.0, (105.0, 150.0), (5.0, 165.0)),
    Parameter("ankle_dorsiflexion_limit", "deg", "furthest dorsiflexion", 25.0, (14.0, 30.0), (0.0, 50.0)),
    Parameter("ankle_plantarflexion_limit", "deg", "furthest plantarflexion", 35.0, (14.0, 40.0), (0.0, 70.0)),
)


def _lay_out(values: Mapping[str, float], recording: Motion | None) -> Plan:
    flexion, extension, straight, bent, up, down = (values[parameter.name] for parameter in _RANGES)
    spans = {"hip_y": (-flexion, extension), "knee_y": (straight, bent), "ankle_y": (-up, down)}
    for hinge, (low, high) in spans.items():
        if high - low < 1.0:
            raise InvalidRequest(f"the {hinge[:-2]}'s limits leave it no range; keep them 1 degree apart or more")
    person = Person.from_values(values, backpack=values["backpack_weight"], ranges=hinges.ranges(**spans))
    leg = person.body.skeleton.leg_length
    step = (usual_gait() if recording is None else usual_gait().like(recording)).step(values["speed"], leg)
    length, apart = step.length * leg, _HALF_WIDTH * person.height
    duration, double = length / values["speed"], step.double_support

    def right(patch: str, *share: float) -> Stance:
        return Stance("right", patch, (length / 2.0, -apart, 0.0), -_TOE_OUT, (share[0], share[1]))

    def left(*share: float) -> Stance:
        return Stance("left", "forefoot", (-length / 2.0, apart, 0.0), _TOE_OUT, (share[0], share[1]))

    flat, lift = _FOOT_FLAT, _SWING_LIFT
    phases = (
        Phase("heel strike", flat * double * duration, 2, (right("heel", 0.0, flat), left(1.0, 1.0 - flat))),
        Phase("toe-off", (1.0 - flat) * double * duration, 1, (right("sole", flat, 1.0), left(1.0 - flat, 0.0))),
        Phase("mid-stance", (_HEEL_OFF - double) * duration, 5, (right("sole", 1.0, 1.0),), (0.0, lift, lift)),
        Phase("heel-off", (1.0 - _HEEL_OFF) * duration, 3, (right("forefoot", 1.0, 1.0),), (lift, lift / 2.0, 0.0)),
    )
    return Plan(person, phases, partial(_style, person, step, duration), advance=length)


def _style(person: Person, step: Step, duration: float) -> Style:
    skeleton, profile = person.body.skeleton, step.profile.copy()
    # Recorded steps do not end quite as the next begins. Spread the mismatch over the step.
    mismatch = profile[-1] - profile[0] @ hinges.REFLECT
    profile -= (np.outer(PROGRESS, mismatch) - np.outer(1.0 - PROGRESS, mismatch @ hinges.REFLECT)) / 2.0
    profile[:, 0] += step.length * PROGRESS
    profile[:, 2] += 0.97 - skeleton.heel[2] / skeleton.leg_length
    profile[:, :3] *= skeleton.leg_length
    return Style(
        CubicSpline(duration * PROGRESS, profile),
        posture=hinges.per_coordinate(10.0, root_p=0.1, root_y=1.0, l=10.0, t=10.0, ankle=3.0, ball=1.0),
        acceleration=hinges.per_coordinate(
            0.01, root_p=10.0, root_y=0.3, l=0.3, t=0.3, c1=0.3, hip=0.003, knee=0.002, ankle=0.0005, ball=0.0001
        ),
        jerk=hinges.per_coordinate(0.0),
        effort=hinges.per_coordinate(1.0, ball=0.1),
    )


def _columns(rows: Sequence[tuple[float, ...]]) -> dict[str, np.ndarray]:
    """Convert rows in the paper's units. Its ankle angle has another zero: we take 35 degrees as upright."""
    table = np.array(rows) * [1, 1, 0.01, 0.01, 0.01, 0.01, -1, 1, 1, 1, -1, 1] + [*[0] * 10, 35, -35]
    return dict(zip(("speed", "backpack_weight", *LINKS, *(p.name for p in _RANGES)), table.T, strict=True))


_TABLE_1 = product(
    [(0.8,), (1.6,)],
    [(0,), (175,), (315,)],
    [(7.8, 43.5, 39.5, 11.3), (8.8, 44.5, 42.4, 11.7), (9.8, 45.6, 45.4, 12.1)],
    [(-123.3, 8.7, 5, 149.7, 7.3, 71.6), (-105, 5, 10, 130, 15, 60), (-90, 2, 20, 110, 20, 50)],
)
_TABLE_2 = [
    (1.4, 220, 9, 44, 41.4, 12, -98.6, 2.2, 8, 146, 12, 57),
    (0.9, 63, 8, 43, 45, 11.3, -111, 6.5, 16, 127.2, 7, 70),
]

TASK = Task(
    "walk",
    "Walk straight ahead at a steady pace, with or without a backpack",
    Space(
        (
            Parameter("speed", "m/s", "mean forward speed", 1.3, (0.7, 1.8), (0.2, 3.0)),
            Parameter("backpack_weight", "N", "weight carried on the back", 0.0, (0.0, 320.0), (0.0, 3000.0)),
            *BODY_PARAMETERS,
            *_RANGES,
        )
    ),
    _lay_out,
    paper_grid=_columns([sum(groups, ()) for groups in _TABLE_1]),
    paper_tests=_columns(_TABLE_2),
)
