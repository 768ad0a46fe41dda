"""What mechanics says about two feet on the ground, weighed against the LSTM's answers for them.

The required moment fixes where the pressure under both feet together lies. With each foot's own centre of
pressure, that gives their shares by the lever rule, and the more surely the further apart they stand. The
network says how much it doubts its own share and pressures against that moment, and is trained through this step.

Mechanics leaves open how hard the feet push against each other. Legs mostly push along their own length.
"""

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import Vector, add, cross, plus, scaled, subtract, turned_about_z, vector
from kinodyn.records import Record
from kinodyn.sensing.methods.default.answers import (
    COP_UNITS,
    EXTRA_MOMENT_UNIT,
    MIRRORS,
    SHARE_DOUBT_UNIT,
    SQUEEZE_UNIT,
)

LOWEST_COM = 0.5
"""The least height of the centre of mass over the feet, in leg lengths, that the legs' thrust is worked out for."""


@kernel
def cop_in_footprint(answer: Record, mirror: float, leg_length: float) -> Vector:
    """Read the centre of pressure from a foot's `ANSWER`: along and across its footprint, from the centre, in m."""
    return COP_UNITS[0] * leg_length * answer.cop[0], mirror * COP_UNITS[1] * leg_length * answer.cop[1], 0.0


@kernel
def lever_of(answer: Record, state: Record, foot: int) -> Vector:
    """Return the vector from the centre of mass to a foot's centre of pressure, in the heading frame, in m."""
    footprint = state.footprints[foot]
    centre_to_cop = turned_about_z(cop_in_footprint(answer, MIRRORS[foot], state.leg_length), footprint.yaw)
    com_to_centre = subtract(vector(footprint.centre), vector(state.com))
    return turned_about_z(add(com_to_centre, centre_to_cop), -state.heading)


@kernel
def balanced(
    share: float, left: Record, right: Record, state: Record, total: Vector, left_lever: Vector, right_lever: Vector
) -> tuple[float, Vector]:
    """Take up the tipping moment that the feet leave unbalanced, as a Kalman filter would.

    Args:
        share: Of the total force that the left foot takes so far.
        left: That foot's `ANSWER`.
        right: The other's.
        state: A `CENTROIDAL_STATE`.
        total: The force on both feet, in the heading frame, in body weights.
        left_lever: From `lever_of`.
        right_lever: The same.

    Returns:
        The left foot's new share, and how far both centres of pressure move, in the heading frame, in m.
    """
    towards_broad = 0.5 * (left.towards_broad_moment + right.towards_broad_moment)
    required = plus(vector(state.moment), subtract(vector(state.broad_moment), vector(state.moment)), towards_broad)
    extra = (left.extra_moment[0] - right.extra_moment[0], left.extra_moment[1] + right.extra_moment[1], 0.0)
    required = plus(required, extra, EXTRA_MOMENT_UNIT * state.leg_length)
    per_share = cross(subtract(left_lever, right_lever), total)
    roll, pitch, _ = subtract(required, plus(cross(right_lever, total), per_share, share))

    # Variances, in units of the required moment's.
    share_doubt = 0.5 * (left.share_doubt + right.share_doubt) * SHARE_DOUBT_UNIT / state.leg_length
    of_share = share * (1.0 - share) * share_doubt**2
    of_forward = (0.5 * (left.cop_doubt[0] + right.cop_doubt[0])) ** 2
    of_leftward = (0.5 * (left.cop_doubt[1] + right.cop_doubt[1])) ** 2
    load = total[2]
    of_roll = 1.0 + of_share * per_share[0] ** 2 + of_leftward * load**2
    of_pitch = 1.0 + of_share * per_share[1] ** 2 + of_forward * load**2
    covariance = of_share * per_share[0] * per_share[1]

    determinant = of_roll * of_pitch - covariance**2
    roll_pull = (of_pitch * roll - covariance * pitch) / determinant
    pitch_pull = (of_roll * pitch - covariance * roll) / determinant
    share += of_share * (per_share[0] * roll_pull + per_share[1] * pitch_pull)
    return min(max(share, 0.0), 1.0), (-of_forward * load * pitch_pull, of_leftward * load * roll_pull, 0.0)


@kernel
def squeeze_of(left: Record, right: Record, state: Record, left_lever: Vector, right_lever: Vector) -> Vector:
    """Return the level force that the left foot gets and the right gives, per load and product of their shares."""
    height = max(-0.5 * (left_lever[2] + right_lever[2]), LOWEST_COM * state.leg_length)
    spread = scaled(subtract(right_lever, left_lever), 1.0 / height)
    forward = SQUEEZE_UNIT * (left.squeeze[0] - right.squeeze[0])
    leftward = SQUEEZE_UNIT * (left.squeeze[1] + right.squeeze[1])
    forward += 0.5 * (left.leg_thrust[0] + right.leg_thrust[0]) * spread[0]
    leftward += 0.5 * (left.leg_thrust[1] + right.leg_thrust[1]) * spread[1]
    return forward, leftward, 0.0
