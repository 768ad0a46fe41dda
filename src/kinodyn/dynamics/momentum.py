"""The centroidal momentum of a motion, and the wrench that its rate of change requires.

Each pose is reduced to two vectors: the centre of mass, and the *spin*, which is the time integral of
the angular momentum about it, per unit of mass. The momentum rate is the second derivative of those
two, so one linear filter smooths the force and the moment alike.
"""

import numpy as np

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.segments import SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.derivatives import derivatives
from kinodyn.motion.motion import Motion
from kinodyn.motion.poses import pose_arrays
from kinodyn.motion.spatial import (
    Vector,
    add,
    assign,
    compose,
    cross,
    inverse,
    matrix_times,
    normalised,
    plus,
    quaternion_at,
    rotate,
    rotation_vector,
    scaled,
    store,
    subtract,
    vector,
    vector_at,
)
from kinodyn.records import Record

AT_REST = (0.0, 0.0, 1.0)
"""The force that a body at rest requires, in body weights."""

_SEGMENT_COUNT = len(SEGMENTS)

INTEGRATOR = np.dtype(
    [
        # The body, per unit of its mass, in each segment's frame.
        ("shares", float, _SEGMENT_COUNT),
        ("coms", float, (_SEGMENT_COUNT, 3)),
        ("inertias", float, (_SEGMENT_COUNT, 3, 3)),
        # The latest pose, in the world. A lever runs from the body's centre of mass to a segment's.
        ("orientations", float, (_SEGMENT_COUNT, 4)),
        ("levers", float, (_SEGMENT_COUNT, 3)),
        ("com", float, 3),
        ("spin", float, 3),
        ("started", bool),
    ],
    align=True,
)
"""What `advance` needs of a body, and keeps from one pose to the next."""


def new_integrator(body: Body) -> np.ndarray:
    """Return an `INTEGRATOR`, shape (1,), that has seen no pose."""
    integrator = np.zeros(1, INTEGRATOR)
    integrator["shares"] = body.masses / body.mass
    integrator["coms"] = body.coms
    integrator["inertias"] = body.inertias / body.mass
    return integrator


@kernel
def advance(integrator: Record, positions: np.ndarray, orientations: np.ndarray) -> None:
    """Bring an `INTEGRATOR` to the next pose: its `com`, and its `spin` by the trapezoidal rule.

    Args:
        integrator: Changed in place.
        positions: Of the segments' origins in the world, in m, shape (23, 3).
        orientations: Segment to world, xyzw, shape (23, 4).
    """
    centres = np.empty((_SEGMENT_COUNT, 3))
    com = (0.0, 0.0, 0.0)
    for segment in range(_SEGMENT_COUNT):
        orientation = normalised(quaternion_at(orientations, segment))
        centre = add(vector_at(positions, segment), rotate(orientation, vector_at(integrator.coms, segment)))
        store(centres, segment, centre)
        com = plus(com, centre, integrator.shares[segment])

    spin = vector(integrator.spin)
    for segment in range(_SEGMENT_COUNT):
        orientation = normalised(quaternion_at(orientations, segment))
        lever = subtract(vector_at(centres, segment), com)
        if integrator.started:
            previous = quaternion_at(integrator.orientations, segment)
            turn_in_segment = rotation_vector(compose(inverse(previous), orientation))
            own_spin = matrix_times(integrator.inertias[segment], turn_in_segment)
            spin = plus(spin, rotate(previous, own_spin), 0.5)
            spin = plus(spin, rotate(orientation, own_spin), 0.5)
            swept = cross(vector_at(integrator.levers, segment), lever)
            spin = plus(spin, swept, integrator.shares[segment])
        store(integrator.orientations, segment, orientation)
        store(integrator.levers, segment, lever)

    assign(integrator.com, com)
    assign(integrator.spin, spin)
    integrator.started = True


@kernel
def centroidal_dynamics(com_acceleration: Vector, spin_acceleration: Vector) -> tuple[Vector, Vector]:
    """Find what the contacts must supply together: the momentum rate less gravity's wrench (Pham et al., Eq. 9).

    Args:
        com_acceleration: In the world, in m/s^2.
        spin_acceleration: The second derivative of the spin, in the world, in m^2/s^2.

    Returns:
        The force in body weights, and the moment about the centre of mass in body weights times m.
    """
    force = plus(AT_REST, com_acceleration, 1.0 / GRAVITY)
    moment = scaled(spin_acceleration, 1.0 / GRAVITY)
    return force, moment


@kernel
def required_wrench_at(time: np.ndarray, com_and_spin: np.ndarray, instants: np.ndarray, width: float) -> np.ndarray:
    """Apply `centroidal_dynamics` at some instants of a smoothed motion.

    Args:
        time: Of the poses, in s, shape (n,).
        com_and_spin: Side by side, shape (n, 6).
        instants: In s, shape (m,).
        width: Standard deviation of the Gaussian smoothing, in s.

    Returns:
        Wrenches in the world, about the centre of mass, in body weights, shape (m, 6).
    """
    fits = derivatives(time, com_and_spin, instants, width)
    wrenches = np.empty((len(instants), 6))
    for row in range(len(instants)):
        acceleration = fits[row, 2]
        force, moment = centroidal_dynamics(vector(acceleration), vector(acceleration[3:]))
        store(wrenches, row, force + moment)
    return wrenches


def required_wrench(motion: Motion, body: Body, *, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Find what the contacts must supply together in each frame of a motion.

    Args:
        motion: The poses.
        body: The inertias.
        width: Standard deviation of the Gaussian smoothing, in s.

    Returns:
        The centre of mass in m, shape (n, 3), and the force in N with the moment about that point in
        N m, shape (n, 6). Both are in the world, and NaN where there is no pose.
    """
    frames = np.flatnonzero(motion.valid)
    time = motion.time[frames].astype(float)
    com_and_spin = _integrate(new_integrator(body), *pose_arrays(motion), frames)
    com = np.full((len(motion), 3), np.nan)
    com[frames] = com_and_spin[:, :3]
    wrench = np.full((len(motion), 6), np.nan)
    wrench[frames] = body.weight * required_wrench_at(time, com_and_spin, time, width)
    return com, wrench


@kernel
def _integrate(
    integrators: np.ndarray, positions: np.ndarray, orientations: np.ndarray, frames: np.ndarray
) -> np.ndarray:
    integrator = integrators[0]
    com_and_spin = np.empty((len(frames), 6))
    for row, frame in enumerate(frames):
        advance(integrator, positions[frame], orientations[frame])
        store(com_and_spin, row, vector(integrator.com) + vector(integrator.spin))
    return com_and_spin
