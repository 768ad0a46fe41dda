"""How the surrogates blend walks of any length: step by step.

A section's row is how far the control points that shape it lie from the pelvis's course. It is given
in the axes of the leading foot, and mirrored if that is the left one. Neighbouring sections share three
control points.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinodyn.body import hinges
from kinodyn.motion.axes import turned
from kinodyn.prediction.optimiser.channels import COORDINATES, SHIFTS
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.optimiser.splines import DEGREE, POINTS_PER_PIECE
from kinodyn.prediction.person import LINKS, STRENGTH
from kinodyn.prediction.spatial import FORCE, MOMENT, WRENCH_MIRROR
from kinodyn.prediction.tasks.walk_to.fitting import Samples, fit_from_rest_to_rest
from kinodyn.prediction.tasks.walk_to.footsteps import LEFT
from kinodyn.prediction.tasks.walk_to.path import PLACE, YAW
from kinodyn.prediction.tasks.walk_to.plan import RoutePlan
from kinodyn.prediction.tasks.walk_to.route import PIECES, Route

_PIECES_PER_SECTION = sum(PIECES)
_POINTS_PER_ROW = _PIECES_PER_SECTION + DEGREE
_CLOSING_TIME = 0.5  # in the person's time scale

# The first of each pair of channels that are a vector's X and Y: the pelvis's place, and the shift's parts.
_LEVEL_VECTORS = np.array([hinges.FORWARD, SHIFTS.start + FORCE.start, SHIFTS.start + MOMENT.start])
_LEVEL_CHANNELS = _LEVEL_VECTORS[:, None] + np.arange(2)

# A footstep from the right foot that stands, in leg lengths and rad, which becomes the inputs 0 and 1.
_LEAST_FOOTSTEP = np.array([-0.9, 0.0, -0.3])
_GREATEST_FOOTSTEP = np.array([0.9, 0.7, 1.2])
_LONGEST_SWING = 1.8  # leg lengths
_GREATEST_SWING_TURN = 1.2  # rad
_HEAVIEST_LOAD = 0.4  # body weights

_LONGEST_STEP_PARTS = np.array([0.7, 1.2])  # double support and swing, in the person's time scale

# Rows are per unit of weight, so the body's mass matters only in how heavy the loads are to it.
_CASE_INPUTS = ("speed", "height", "sex", *LINKS, STRENGTH.name)


class StepCoding:
    """The `Coding` with a section for each step of a `RoutePlan`."""

    def __init__(self, parameter_names: tuple[str, ...]) -> None:
        self._case_columns = [parameter_names.index(name) for name in _CASE_INPUTS]

    def inputs(self, plan: Plan, point: np.ndarray) -> np.ndarray:
        """Describe each section by its footsteps, kind and timing, and by the speed, the body and the loads."""
        route = _routed(plan).route
        body = plan.person.body
        loads = np.array([route.load_mass / body.mass, plan.person.backpack / body.weight]) / _HEAVIEST_LOAD
        of_case = np.hstack([point[self._case_columns], loads, route.holds_box])
        of_sections = [_footstep_inputs(route), _kinds(route), _timing(route)]
        return np.hstack([*of_sections, np.tile(of_case, (route.section_count, 1))])

    def bounds(self, plan: Plan) -> np.ndarray:
        return plan.schedule.switches[:: len(PIECES)]

    def mirrored(self, plan: Plan) -> np.ndarray:
        return _routed(plan).route.footsteps.sides[1:] == LEFT

    def encode(self, plan: Plan, unknowns: np.ndarray) -> np.ndarray:
        route = _routed(plan).route
        from_course = plan.unknown_map.control_points(unknowns) - _routed(plan).course
        rows = _turned(from_course[_points_of_rows(route)], -route.footsteps.poses[1:, YAW])
        return _mirrored(rows, self.mirrored(plan)).reshape(route.section_count, -1)

    def decode(self, plan: Plan, rows: np.ndarray) -> np.ndarray:
        route = _routed(plan).route
        in_own_axes = _mirrored(rows.reshape(route.section_count, _POINTS_PER_ROW, -1), self.mirrored(plan))
        from_course = _turned(in_own_axes, route.footsteps.poses[1:, YAW])
        return plan.unknown_map.unknowns_of(_routed(plan).course + _joined(plan, from_course))


def _joined(plan: Plan, sections: np.ndarray) -> np.ndarray:
    """Return the control points of the spline that best follows each section's own, shape (s, points, channels).

    Sections never quite agree where they meet. Fading from one to the next would jolt the body, so the
    coordinates keep each section's accelerations, and close the gap slowly.
    """
    points_of_pieces = sliding_window_view(sections, POINTS_PER_PIECE, axis=1).mT
    points_of_pieces = points_of_pieces.reshape(plan.splines.piece_count, POINTS_PER_PIECE, -1)
    samples = Samples.of(plan.splines)
    closing_time = _CLOSING_TIME * plan.person.time_scale
    rows = np.hstack([samples.position, closing_time**2 * samples.acceleration])
    coordinates = fit_from_rest_to_rest(rows, rows @ points_of_pieces[..., COORDINATES])

    # A shift acts in double support, at the start of a section, whose own control points therefore count.
    shifts = np.vstack([*sections[:-1, :_PIECES_PER_SECTION, SHIFTS], sections[-1, :, SHIFTS]])
    return np.hstack([coordinates, shifts])


def _routed(plan: Plan) -> RoutePlan:
    assert isinstance(plan, RoutePlan), "only this task's own plans have steps"
    return plan


def _points_of_rows(route: Route) -> np.ndarray:
    """Number the control points that shape each section, shape (s, points)."""
    return _PIECES_PER_SECTION * np.arange(route.section_count)[:, None] + np.arange(_POINTS_PER_ROW)


def _turned(rows: np.ndarray, yaws: np.ndarray) -> np.ndarray:
    """Turn each section's differences of control points, shape (s, points, channels), about Z."""
    rows = rows.copy()
    rows[..., _LEVEL_CHANNELS] = turned(rows[..., _LEVEL_CHANNELS], yaws[:, None, None])
    return rows


def _mirrored(rows: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Swap left and right in the marked sections, shape (s, points, channels)."""
    # The shift moves force from the left foot to the right, so it also changes its sign.
    images = np.concatenate([hinges.mirrored(rows[..., COORDINATES]), -WRENCH_MIRROR * rows[..., SHIFTS]], axis=-1)
    return np.where(marks[:, None, None], images, rows)


def _footstep_inputs(route: Route) -> np.ndarray:
    """Say where the other foot comes from and goes to, and how far the standing foot swings before and after."""
    footsteps = route.footsteps
    # Beyond both ends of the walk each foot stays where it is.
    poses = np.vstack([footsteps.poses[1], footsteps.poses, footsteps.poses[-2:]])
    around = sliding_window_view(poses, 5, axis=0).swapaxes(1, 2)
    own = around[:, 2:3]
    relative = around - own
    relative[..., PLACE] = turned(relative[..., PLACE], -own[..., YAW]) / route.person.body.skeleton.leg_length
    relative[footsteps.sides[1:] == LEFT] *= [1.0, -1.0, -1.0]

    before_last, last, _, coming, after_coming = relative.swapaxes(0, 1)
    neighbours = (np.stack([last, coming], axis=1) - _LEAST_FOOTSTEP) / (_GREATEST_FOOTSTEP - _LEAST_FOOTSTEP)
    swings = np.stack([-before_last, after_coming], axis=1)
    swings[..., PLACE] /= _LONGEST_SWING
    swings[..., YAW] /= 2.0 * _GREATEST_SWING_TURN
    swings[..., 1:] += 0.5
    return np.hstack([neighbours, swings]).reshape(route.section_count, -1)


def _timing(route: Route) -> np.ndarray:
    """Say how long double support and the swing take, shape (s, 2). The start's and the stop's are held at one."""
    durations = route.durations.reshape(route.section_count, 2, -1).sum(axis=2)
    return np.minimum(durations / route.person.time_scale / _LONGEST_STEP_PARTS, 1.0)


def _kinds(route: Route) -> np.ndarray:
    """Mark the sections that start, that stop, that begin with a heel strike and that end with one, shape (s, 4)."""
    sections = np.arange(route.section_count)
    return np.column_stack([sections == 0, sections == sections[-1], route.rolls, np.roll(route.rolls, -1)])
