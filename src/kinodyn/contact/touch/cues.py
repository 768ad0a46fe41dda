"""What a posture hints about supports that neither the floor nor the scene accounts for.

No contact with the floor or with a listed surface depends on these cues. They only choose which part to
blame once the known contacts cannot carry the body, and keep the ground from rising under a hanging one.
"""

import math

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.compiled import kernel
from kinodyn.contact.scene.surfaces import UP
from kinodyn.contact.scene.triangles import nearest_on_segment
from kinodyn.contact.sites.geometry import FIRST_SPHERES, SITE_SEGMENTS
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.contact.touch.posture import RESTING, axis_of, back_of, speed_of, trunk_axis, underside_of
from kinodyn.motion.spatial import Vector, norm, subtract, vector, vector_at
from kinodyn.records import Record

_NECK = INDEX["neck"]
_THIGHS = (INDEX["left_upper_leg"], INDEX["right_upper_leg"])

_CALM = 0.3  # m/s, of the pelvis; any faster, and a centre of mass outside the feet is just a step
_RUSHING = 1.0  # m/s, of the pelvis
_ROLLING = 0.7  # m/s, of a foot that pushes off
_ABOVE_THE_NECK = 0.05  # m

# The upward parts of unit vectors.
_UPRIGHT = math.cos(math.radians(15.0))
_RAISED_TRUNK = 0.5
_RAISED_THIGH = 0.7
_DANGLING = -0.85

# How near, in body heights, a hand that lies on the body is to the axis of the trunk or of a thigh.
_ON_THE_TRUNK = 0.12
_ON_A_THIGH = 0.07


@kernel
def is_calm(posture: Record) -> bool:
    """Tell whether the person stays where they are, and so must be in balance."""
    return speed_of(posture, SEAT) < _CALM and max(speed_of(posture, FEET[0]), speed_of(posture, FEET[1])) < RESTING


@kernel
def stays_put(posture: Record, site: int) -> bool:
    """Tell whether a hand or a foot keeps its place while the pelvis rushes past it, as in a vault."""
    return speed_of(posture, SEAT) > _RUSHING and speed_of(posture, site) < (_ROLLING if site in FEET else RESTING)


@kernel
def is_level(posture: Record, foot: int) -> bool:
    """Tell whether a foot is as level as one that stands, and unlike one that dangles."""
    return back_of(posture, foot)[2] > _UPRIGHT


@kernel
def is_standing(posture: Record) -> bool:
    """Tell whether the lower foot is level."""
    left, right = FEET
    return is_level(posture, left if underside_of(posture, left) < underside_of(posture, right) else right)


@kernel
def uprightness(posture: Record) -> float:
    """Return the cosine between the vertical and the line from the pelvis to the neck."""
    return _upward_part(trunk_axis(posture))


@kernel
def is_bent(posture: Record) -> bool:
    """Tell whether the trunk leans."""
    return uprightness(posture) < _UPRIGHT


@kernel
def is_overhead(posture: Record, hand: int) -> bool:
    """Tell whether a hand is above the neck of a person who does not lie."""
    is_high = palm_of(posture, hand)[2] > posture.positions[_NECK, 2] + _ABOVE_THE_NECK
    return is_high and uprightness(posture) > _RAISED_TRUNK


@kernel
def could_rest_unseen(posture: Record, site: int) -> bool:
    """Tell whether a site could be resting on something unseen.

    The seat could if the thighs are raised, and a hand unless it dangles, lies on the body or holds a load.
    """
    if site == SEAT:
        thighs_upward = 0.5 * (axis_of(posture, _THIGHS[0], UP)[2] + axis_of(posture, _THIGHS[1], UP)[2])
        return thighs_upward < _RAISED_THIGH
    if site not in HANDS or posture.held[site - HANDS[0]] > 0.0:
        return False
    return not (_dangles(posture, site) or _lies_on_the_body(posture, site))


@kernel
def palm_of(posture: Record, hand: int) -> Vector:
    """Return the middle of a hand's knuckles."""
    return vector(posture.spheres[FIRST_SPHERES[hand] + 1].centre)


@kernel
def _dangles(posture: Record, hand: int) -> bool:
    elbow = vector_at(posture.positions, SITE_SEGMENTS[hand] - 1)
    wrist = vector_at(posture.positions, SITE_SEGMENTS[hand])
    forearm_hangs = _upward_part(subtract(wrist, elbow)) < _DANGLING
    return forearm_hangs and _upward_part(subtract(palm_of(posture, hand), wrist)) < _DANGLING


@kernel
def _lies_on_the_body(posture: Record, hand: int) -> bool:
    palm = palm_of(posture, hand)
    to_thigh = np.inf
    for thigh in _THIGHS:
        to_thigh = min(to_thigh, _distance_to_bone(posture, palm, thigh, thigh + 1))
    to_trunk = _distance_to_bone(posture, palm, 0, _NECK)
    return to_trunk < _ON_THE_TRUNK * posture.height or to_thigh < _ON_A_THIGH * posture.height


@kernel
def _distance_to_bone(posture: Record, point: Vector, from_joint: int, to_joint: int) -> float:
    start = vector_at(posture.positions, from_joint)
    along = subtract(vector_at(posture.positions, to_joint), start)
    return norm(subtract(point, nearest_on_segment(start, along, point)))


@kernel
def _upward_part(direction: Vector) -> float:
    return direction[2] / norm(direction)
