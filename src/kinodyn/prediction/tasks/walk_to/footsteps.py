"""Where the feet are set down along a path."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kinodyn.motion.axes import turned
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.person import Person
from kinodyn.prediction.tasks import standing
from kinodyn.prediction.tasks.walk_to.path import AHEAD, LEFTWARD, PLACE, TURN, YAW, Reach, moves_between

MOST_STEPS = 120
LEFT = 1.0
RIGHT = -1.0
SIDE_NAMES = {LEFT: "left", RIGHT: "right"}

_ALREADY_THERE = 1e-3  # steps
_BLENDING = np.linspace(-0.4, 0.4, 9)  # steps before and after a place on the path, whose poses are averaged
_OVERREACH = 0.2  # steps that are shared among the others, sooner than take one more
_HALF_STEP_WIDTH = 0.037  # body heights, at full stride
_WIDENING_IN_CURVES = 0.3  # of the step's length times its turn
_TURN_LED = 0.7  # of the outer foot's turn, which the inner foot makes ahead of it


@dataclass(frozen=True, eq=False)
class Footsteps:
    """The n places of the feet in order: the two of the first stance, and so on to the two of the last.

    The first foot is the first to be lifted. A person who is at the goal already has n = 2.

    Attributes:
        poses: Of the floor under each ankle, and of the foot's direction, shape (n, 3).
        sides: `LEFT` or `RIGHT`, in turn, shape (n,).
    """

    poses: np.ndarray
    sides: np.ndarray

    @classmethod
    def along(cls, path: np.ndarray, reach: Reach, person: Person) -> Self:
        """Step evenly along a path of poses, with a shorter step at each end, and close the feet."""
        stations = _stations(path, reach)
        moves = moves_between(stations)
        first_side = _first_side(moves, reach)

        # Both feet stand at the first station and at the last.
        centres = np.vstack([stations[:1], stations, stations[-1:]]) if len(moves) else np.zeros((2, 3))
        sides = first_side * (-1.0) ** np.arange(len(centres))
        half_widths = np.full(len(centres), standing.half_stance_width(person))
        on_the_way = slice(2, -2)
        if len(moves) > 1:
            half_widths[on_the_way] = _half_widths(moves, reach, person)
            leads = _leads(moves, sides[on_the_way])
            centres[on_the_way, YAW] += leads[:, TURN]
            centres[on_the_way, PLACE] += turned(leads[:, PLACE], centres[on_the_way, YAW])

        to_ankles = np.outer(sides * half_widths, [0.0, 1.0])
        places = centres[:, PLACE] + turned(to_ankles, centres[:, YAW])
        return cls(np.column_stack([places, centres[:, YAW] + sides * standing.TOE_OUT]), sides)

    @cached_property
    def advances(self) -> np.ndarray:
        """How far each foot is ahead of the one before it, in m, shape (n - 1,)."""
        return moves_between(self.poses)[:, AHEAD]


def _stations(path: np.ndarray, reach: Reach) -> np.ndarray:
    """Return the body's pose before the first step and after each, but for the one that closes the feet."""
    steps_along = reach.steps_along(path)
    if steps_along[-1] < _ALREADY_THERE:
        return path[:1]
    first = _BLENDING[0]
    last = steps_along[-1] + _BLENDING[-1]
    count = np.ceil(last - first - _OVERREACH)
    if not count < MOST_STEPS:
        raise InvalidRequest(f"the route takes over {MOST_STEPS} steps; divide it, or give a nearer goal")

    # Averaging blends a turn on the spot into the walk, and shortens the steps at both ends.
    around_stations = np.linspace(first, last, int(count) + 1)[:, None] + _BLENDING
    return np.column_stack([np.interp(around_stations, steps_along, column).mean(axis=1) for column in path.T])


def _first_side(moves: np.ndarray, reach: Reach) -> float:
    """Start with the foot towards which the person turns or moves, or else with the right one."""
    leftness = moves[:1, TURN] / reach.turn + moves[:1, LEFTWARD] / reach.sideways
    return LEFT if leftness.sum() > 0.0 else RIGHT


def _half_widths(moves: np.ndarray, reach: Reach, person: Person) -> np.ndarray:
    """Narrow the stance as steps lengthen, but leave room in a curve for the outer foot to swing past."""
    around = (moves[:-1] + moves[1:]) / 2.0
    stride = np.clip(around[:, AHEAD] / reach.forward, 0.0, 1.0)
    straight = np.interp(stride, [0.0, 1.0], [standing.half_stance_width(person), _HALF_STEP_WIDTH * person.height])
    return straight + _WIDENING_IN_CURVES * np.abs(around[:, AHEAD] * around[:, TURN])


def _leads(moves: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Return how far each foot on the way goes beyond its station, so that the other never crosses it.

    A foot makes room for whatever the next move turns or shifts towards its side. The standing foot
    cannot do so for the first move, which therefore holds that part back.
    """
    parts_led = np.array([0.0, 1.0, _TURN_LED])
    towards = sides[:, None]
    leads = towards * np.maximum(towards * moves[1:], 0.0)
    leads[0] -= towards[0] * np.minimum(towards[0] * moves[0], 0.0)
    return parts_led * leads
