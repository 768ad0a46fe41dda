"""One instant of a motion: where the body's spheres are, how fast they move, and what they must supply."""

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.contact.sites.geometry import FIRST_SPHERES, SITE_SEGMENTS, SPHERE_SEGMENTS, SPHERES
from kinodyn.contact.sites.table import ALL_SITES, FEET
from kinodyn.motion.spatial import (
    Vector,
    add,
    assign,
    norm,
    normalised,
    quaternion_at,
    rotate,
    scaled,
    store,
    subtract,
    vector,
    vector_at,
)
from kinodyn.records import Record

SITE_COUNT = len(ALL_SITES)
SPHERE_COUNT = len(SPHERES)
FIRST_OTHER_SITE = len(FEET)
"""The sites from here on are not feet."""

IS_WELL_CAPTURED = np.array([sphere.is_well_captured for sphere in SPHERES])

STILL = 0.12  # m/s
RESTING = 0.4  # m/s; a hand or foot that is pressed on still rolls and gives
CARRIED = 0.4  # body weights; a body that requires less upward force is as good as falling

_SEGMENT_COUNT = len(SEGMENTS)
_NECK = INDEX["neck"]
_VELOCITY_SPAN = 0.03 - 1e-5  # s to either side over which a velocity is taken

_SPHERE = np.dtype(
    [
        ("offset", float, 3),  # in its segment's frame
        ("radius", float),
        ("centre", float, 3),
        ("speed", float),  # of its segment's origin
    ]
)

POSTURE = np.dtype(
    [
        # The person.
        ("height", float),
        ("mass_shares", float, _SEGMENT_COUNT),
        ("segment_coms", float, (_SEGMENT_COUNT, 3)),  # each in its segment's frame
        # The instant, in the world.
        ("time", float),
        ("positions", float, (_SEGMENT_COUNT, 3)),
        ("orientations", float, (_SEGMENT_COUNT, 4)),
        ("velocities", float, (_SEGMENT_COUNT, 3)),
        ("spheres", _SPHERE, SPHERE_COUNT),
        # Its dynamics, in body weights.
        ("com", float, 3),
        ("required", float, 6),  # force, then moment about `com`
        ("noise", float),  # how far filters of different widths disagree on `required`
        ("held", float, 2),  # the weight of what each hand has picked up
    ]
)
"""A person at one instant. Lengths are in m."""


def fill_person(posture: Record, body: Body) -> None:
    """Fill the part of a `POSTURE` that never changes."""
    height = body.skeleton.height
    posture["height"] = height
    posture["mass_shares"] = body.masses / body.mass
    posture["segment_coms"] = body.coms
    posture["spheres"]["offset"] = [sphere.centre(body.skeleton) for sphere in SPHERES]
    posture["spheres"]["radius"] = [height * sphere.radius for sphere in SPHERES]


@kernel
def fill_pose(posture: Record, time: np.ndarray, positions: np.ndarray, orientations: np.ndarray, frame: int) -> None:
    """Bring the kinematics of a `POSTURE` to one of the poses of an unbroken stretch."""
    before = max(np.searchsorted(time, time[frame] - _VELOCITY_SPAN) - 1, 0)
    after = min(np.searchsorted(time, time[frame] + _VELOCITY_SPAN), len(time) - 1)
    rate = 1.0 / max(time[after] - time[before], 1e-9)
    posture.time = time[frame]
    for segment in range(_SEGMENT_COUNT):
        for axis in range(3):
            posture.positions[segment, axis] = positions[frame, segment, axis]
            moved = positions[after, segment, axis] - positions[before, segment, axis]
            posture.velocities[segment, axis] = rate * moved
        store(posture.orientations, segment, normalised(quaternion_at(orientations[frame], segment)))

    for index in range(SPHERE_COUNT):
        sphere = posture.spheres[index]
        segment = SPHERE_SEGMENTS[index]
        assign(sphere.centre, in_world(posture, segment, vector(sphere.offset)))
        sphere.speed = norm(vector_at(posture.velocities, segment))


@kernel
def in_world(posture: Record, segment: int, offset: Vector) -> Vector:
    """Locate a point that is given in a segment's frame."""
    return add(vector_at(posture.positions, segment), rotate(quaternion_at(posture.orientations, segment), offset))


@kernel
def axis_of(posture: Record, segment: int, axis: Vector) -> Vector:
    """Turn a direction from a segment's frame into the world's."""
    return rotate(quaternion_at(posture.orientations, segment), axis)


@kernel
def back_of(posture: Record, site: int) -> Vector:
    """Return the direction opposite to that in which a sole or a palm faces."""
    return axis_of(posture, SITE_SEGMENTS[site], (0.0, 0.0, 1.0))


@kernel
def spheres_of(site: int) -> range:
    """Return the indices of a site's spheres."""
    return range(FIRST_SPHERES[site], FIRST_SPHERES[site + 1])


@kernel
def main_spheres_of(site: int) -> tuple[int, int]:
    """Return the indices of a site's first two spheres, or of its only one twice."""
    first = FIRST_SPHERES[site]
    return first, min(first + 1, FIRST_SPHERES[site + 1] - 1)


@kernel
def centre_of(posture: Record, site: int) -> Vector:
    """Return the point midway between a site's first two spheres."""
    first, second = main_spheres_of(site)
    return scaled(add(vector(posture.spheres[first].centre), vector(posture.spheres[second].centre)), 0.5)


@kernel
def speed_of(posture: Record, site: int) -> float:
    """Return the speed of a site's slowest sphere."""
    speed = np.inf
    for index in spheres_of(site):
        speed = min(speed, posture.spheres[index].speed)
    return speed


@kernel
def underside(posture: Record, sphere: int) -> float:
    """Return the height of a sphere's lowest point."""
    return posture.spheres[sphere].centre[2] - posture.spheres[sphere].radius


@kernel
def underside_of(posture: Record, site: int) -> float:
    """Return the height of the lowest point of a site's first two spheres, which leaves out toes and fingers."""
    first, second = main_spheres_of(site)
    return min(underside(posture, first), underside(posture, second))


@kernel
def trunk_axis(posture: Record) -> Vector:
    """Return the vector from the pelvis to the neck."""
    return subtract(vector_at(posture.positions, _NECK), vector_at(posture.positions, 0))


@kernel
def ramp(value: float, start: float, end: float) -> float:
    """Rise smoothly from 0, at `start` and before, to 1, at `end` and beyond. `end` may be the smaller."""
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3.0 - 2.0 * share)
