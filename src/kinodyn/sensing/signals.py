"""The few world vectors that stand for a whole pose: centroidal quantities and points of the legs.

Each can be filtered linearly. That holds for angular momentum too, because its time integral, SPIN,
is carried along: the momentum rate (Pham et al., Eq. 9) is the second derivative of COM and SPIN.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.segments import INDEX
from kinodyn.compiled import kernel
from kinodyn.motion.derivatives import derivatives
from kinodyn.motion.motion import Motion
from kinodyn.motion.spatial import (
    Vector,
    compose,
    cross,
    dot,
    inverse,
    normalised,
    plus,
    quaternion_at,
    rotate,
    rotation_vector,
    store,
    vector_at,
)

COM, SPIN, PELVIS, CHEST, PELVIS_LEFTWARD = range(5)
HEEL, BALL, KNEE, FOOT_LEFTWARD = (5, 9), (6, 10), (7, 11), (8, 12)  # each left, then right
COUNT = 13

_FEET = (INDEX["left_foot"], INDEX["right_foot"])
_CHEST = INDEX["neck"]


class Build(NamedTuple):
    """What compiled code needs of a body. Masses and inertias are per unit of its mass."""

    shares: np.ndarray
    coms: np.ndarray
    inertias: np.ndarray
    sole: np.ndarray  # the heel and the ball, in the foot's frame

    @classmethod
    def of(cls, body: Body) -> Self:
        heel, ball = body.skeleton.heel, body.skeleton.offsets[INDEX["right_toe"]]
        sole = np.array([(point[0], 0.0, heel[2]) for point in (heel, ball)])
        return cls(body.masses / body.mass, body.coms, body.inertias / body.mass, sole)


@kernel
def _inertia_times(inertia: np.ndarray, v: Vector) -> Vector:
    return dot(vector_at(inertia, 0), v), dot(vector_at(inertia, 1), v), dot(vector_at(inertia, 2), v)


@kernel
def advance(
    shares: np.ndarray,
    coms: np.ndarray,
    inertias: np.ndarray,
    sole: np.ndarray,
    positions: np.ndarray,
    orientations: np.ndarray,
    memory: np.ndarray,
    out: np.ndarray,
) -> bool:
    """Reduce one pose of a `Build` to `out`, shape (13, 3). If it is no pose, change nothing and say so.

    `memory`, shape (24, 7), starts as zeros. It keeps each segment's last orientation and place about
    the centre of mass, and in its last row the spin so far.
    """
    count = len(shares)
    for segment in range(count):
        x, y, z, w = quaternion_at(orientations, segment)
        norm, place = x * x + y * y + z * z + w * w, vector_at(positions, segment)
        if not (norm > 0.25 and math.isfinite(norm + dot(place, place))):
            return False
    centres = np.empty((count, 3))
    com = (0.0, 0.0, 0.0)
    for segment in range(count):
        turn = normalised(quaternion_at(orientations, segment))
        store(centres, segment, plus(vector_at(positions, segment), rotate(turn, vector_at(coms, segment)), 1.0))
        com = plus(com, vector_at(centres, segment), shares[segment])
    spin, started = vector_at(memory, count), memory[count, 3] > 0.0
    for segment in range(count):
        turn, lever = (normalised(quaternion_at(orientations, segment)), plus(vector_at(centres, segment), com, -1.0))
        if started:
            before = quaternion_at(memory, segment)
            own = _inertia_times(inertias[segment], rotation_vector(compose(inverse(before), turn)))
            spin = plus(plus(spin, rotate(before, own), 0.5), rotate(turn, own), 0.5)
            swept = cross((memory[segment, 4], memory[segment, 5], memory[segment, 6]), lever)
            spin = plus(spin, swept, shares[segment])
        store(memory, segment, turn + lever)
    store(memory, count, spin + (1.0,))  # noqa: RUF005
    store(out, COM, com)
    store(out, SPIN, spin)
    store(out, PELVIS, vector_at(positions, 0))
    store(out, CHEST, vector_at(positions, _CHEST))
    store(out, PELVIS_LEFTWARD, rotate(quaternion_at(memory, 0), (0.0, 1.0, 0.0)))
    for side in range(2):
        turn, ankle = quaternion_at(memory, _FEET[side]), vector_at(positions, _FEET[side])
        store(out, HEEL[side], plus(ankle, rotate(turn, vector_at(sole, 0)), 1.0))
        store(out, BALL[side], plus(ankle, rotate(turn, vector_at(sole, 1)), 1.0))
        store(out, KNEE[side], vector_at(positions, _FEET[side] - 1))
        store(out, FOOT_LEFTWARD[side], rotate(turn, (0.0, 1.0, 0.0)))
    return True


@kernel
def _advance_through(build: tuple, positions: np.ndarray, orientations: np.ndarray, frames: np.ndarray) -> np.ndarray:
    shares, coms, inertias, sole = build
    out, memory = np.empty((len(frames), COUNT, 3)), np.zeros((len(shares) + 1, 7))
    for row, frame in enumerate(frames):
        advance(shares, coms, inertias, sole, positions[frame], orientations[frame], memory, out[row])
    return out


def signals(motion: Motion, body: Body) -> np.ndarray:
    """Reduce the frames that hold a pose, shape (valid frames, 13, 3)."""
    positions, orientations = (np.require(each, float, ["C", "W"]) for each in (motion.positions, motion.orientations))
    return _advance_through(tuple(Build.of(body)), positions, orientations, np.flatnonzero(motion.valid))


def required_wrench(motion: Motion, body: Body, *, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Find what the contacts must supply together: the momentum rate minus gravity's wrench.

    Args:
        motion: The poses.
        body: The inertias.
        width: Standard deviation of the Gaussian smoothing, in s.

    Returns:
        The centre of mass, shape (n, 3), and the force and the moment about it, shape (n, 6). Both
        are NaN where there is no pose.
    """
    valid = motion.valid
    time, centroidal = motion.time[valid], signals(motion, body)[:, [COM, SPIN]].reshape(-1, 6)
    com, wrench = np.full((len(motion), 3), np.nan), np.full((len(motion), 6), np.nan)
    com[valid] = centroidal[:, :3]
    wrench[valid] = body.mass * derivatives(time, np.ascontiguousarray(centroidal), time, width)[:, 2]
    wrench[:, 2] += body.mass * GRAVITY
    return com, wrench
