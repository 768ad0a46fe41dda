"""The person in a task: their body and load, their limits, and the points of them that can touch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body import hinges
from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.dumas import Sex
from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE
from kinodyn.body.skeleton import Skeleton
from kinodyn.prediction.parameters import Parameter
from kinodyn.prediction.strength import torque_limits

SEXES: dict[Sex | None, float] = {"female": 0.0, None: 0.5, "male": 1.0}

# The paper's four links, and the segment at whose origin each ends.
LINKS = {
    "spine_to_hip": "right_upper_leg",
    "hip_to_knee": "right_lower_leg",
    "knee_to_ankle": "right_foot",
    "ankle_to_ball": "right_toe",
}
_AVERAGE = Skeleton.from_height(1.0)


def _link(name: str, description: str, low: float, high: float) -> Parameter:
    usual = _AVERAGE.length(LINKS[name])
    return Parameter(name, "m", description, usual, (low, high), (0.5 * usual, 1.5 * usual), per_height=True)


BODY_PARAMETERS = (
    Parameter("mass", "kg", "body mass", 75.0, (45.0, 120.0), (15.0, 300.0)),
    Parameter("height", "m", "stature", 1.75, (1.5, 1.95), (1.0, 2.3)),
    Parameter("sex", "", "0 female, 1 male, 0.5 their mean", 0.5, (0.0, 1.0), (0.0, 1.0), step=0.5),
    _link("spine_to_hip", "half the distance between the hip joints", 0.040, 0.062),
    _link("hip_to_knee", "length of the thigh", 0.21, 0.28),
    _link("knee_to_ankle", "length of the shank", 0.21, 0.28),
    _link("ankle_to_ball", "from the ankle to the toe joint", 0.05, 0.10),
)


def measurements(skeleton: Skeleton) -> dict[str, float]:
    """Read the height and the four links off a recorded skeleton, averaging its two sides."""
    links = {n: (skeleton.length(s) + skeleton.length(hinges.opposite(s))) / 2.0 for n, s in LINKS.items()}
    return {"height": skeleton.height, **links}


class Point(NamedTuple):
    """A ball of `radius` m, at `position` in a segment's frame."""

    segment: int
    position: np.ndarray
    radius: float = 0.0


@dataclass(frozen=True, eq=False)
class Person:
    """One mirror-symmetric person.

    Attributes:
        body: Without the backpack.
        backpack: Its weight in N.
        ranges: Each hinge's lowest and highest angle, in rad, shape (2, 49).
    """

    body: Body
    backpack: float = 0.0
    ranges: np.ndarray = field(default_factory=hinges.ranges)

    @classmethod
    def from_values(cls, values: Mapping[str, float], **options: float | np.ndarray) -> Self:
        """Build the body that `BODY_PARAMETERS` describe. The trunk takes what the legs leave of the height."""
        height = values["height"]
        skeleton = _AVERAGE.scaled(height)
        offsets = skeleton.offsets
        for name, segment in LINKS.items():
            offset = offsets[INDEX[segment]]
            if name == "ankle_to_ball":
                offset[0] = np.sqrt(values[name] ** 2 - offset[2] ** 2)
            else:
                offset *= values[name] / np.linalg.norm(offset)
            offsets[OPPOSITE[INDEX[segment]]] = MIRROR * offset
        spine = [INDEX[name] for name in ("l5", "l3", "t12", "t8", "neck")]
        shortfall = height * _AVERAGE.leg_length - skeleton.leg_length
        offsets[[*spine, INDEX["right_shoulder"], INDEX["left_shoulder"]], 2] *= (
            1.0 + shortfall / offsets[spine, 2].sum()
        )
        sex = next(sex for sex, value in SEXES.items() if value == values["sex"])
        return cls(Body.from_skeleton(skeleton, values["mass"], sex=sex), **options)  # type: ignore[arg-type]

    @cached_property
    def height(self) -> float:
        """In m."""
        return self.body.skeleton.height

    @cached_property
    def strength(self) -> np.ndarray:
        """Each hinge's lowest and highest torque, in N m, shape (2, 49)."""
        return torque_limits(self.body.weight, self.height, SEXES[self.body.sex])

    @property
    def backpack_centre(self) -> tuple[float, float, float]:
        """In the chest's frame."""
        return -0.06 * self.height - 0.1, 0.0, -0.02 * self.height

    @cached_property
    def loaded(self) -> Body:
        """The body with the backpack, a block of 0.2 by 0.35 by 0.5 m, fixed behind the chest."""
        chest, mass = INDEX["t8"], self.backpack / GRAVITY
        masses, coms, inertias = self.body.masses.copy(), self.body.coms.copy(), self.body.inertias.copy()
        arm = self.backpack_centre - coms[chest]
        share, squares = mass / (mass + masses[chest]), np.square([0.2, 0.35, 0.5])
        inertias[chest] += mass * np.diag(squares.sum() - squares) / 12.0
        inertias[chest] += share * masses[chest] * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        coms[chest] += share * arm
        masses[chest] += mass
        return replace(self.body, masses=masses, coms=coms, inertias=inertias)

    @cached_property
    def outline(self) -> dict[str, list[Point]]:
        """Corners of the soles and palms, and balls along the limbs, by the name of the part."""
        skeleton, size = self.body.skeleton, self.height

        def corners(segment: str, centre: np.ndarray, *half: float) -> list[Point]:
            return [Point(INDEX[segment], centre + sign * size * np.array(half)) for sign in (-1.0, 1.0)]

        def along(segment: str, end: str, radius: float, count: int) -> list[Point]:
            reach = skeleton.offsets[INDEX[end]]
            return [Point(INDEX[segment], reach * step / count, radius * size) for step in range(count)]

        palm = np.array([0.0, 0.0, -0.012 * size])
        right = {
            "heel": corners("right_foot", skeleton.heel, 0.0, 0.018, 0.0),
            "ball": corners("right_toe", np.array([-0.008 * size, 0.0, skeleton.toe_tip[2]]), 0.0, 0.026, 0.0),
            "toes": corners("right_toe", skeleton.toe_tip, 0.0, 0.02, 0.0),
            "wrist": corners("right_hand", palm, 0.02, 0.0, 0.0),
            "fingers": corners("right_hand", palm + skeleton.fingertip, 0.02, 0.0, 0.0),
            "thigh": along("right_upper_leg", "right_lower_leg", 0.04, 4),
            "shank": along("right_lower_leg", "right_foot", 0.028, 5),
            "forearm": along("right_forearm", "right_hand", 0.02, 2),
        }
        return {
            **{f"right_{part}": points for part, points in right.items()},
            **{
                f"left_{part}": [Point(OPPOSITE[s], MIRROR * position, radius) for s, position, radius in points]
                for part, points in right.items()
            },
            "trunk": [Point(INDEX[name], np.zeros(3), 0.06 * size) for name in ("l3", "t8")],
            "head": [Point(INDEX["head"], 0.45 * skeleton.head_top, 0.055 * size)],
        }
