"""The body with 55 coordinates: six for the pelvis and 49 hinges, all zero in the T-pose.

A hinge is named after its joint and its axis, and turns about +X, +Y or +Z on either side. The
pelvis has a position, then yaw, roll and pitch. So a configuration is a plain vector, and splines
and surrogates may blend it.
"""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
import pinocchio as pin

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.rotations import hinge_angles
from kinodyn.body.segments import JOINTS, PARENTS, SEGMENTS

# Each joint's hinges from parent to child, with the right side's range in degrees.
_RANGES = {
    "l5_s1": {"y": (-15, 20), "z": (-10, 10), "x": (-12, 12)},
    "l4_l3": {"y": (-12, 20), "z": (-10, 10), "x": (-12, 12)},
    "l1_t12": {"y": (-10, 15), "z": (-12, 12), "x": (-10, 10)},
    "t9_t8": {"y": (-10, 15), "z": (-15, 15), "x": (-10, 10)},
    "t1_c7": {"y": (-35, 35), "z": (-40, 40), "x": (-30, 30)},
    "c1_head": {"y": (-25, 25), "z": (-35, 35)},
    "t4_shoulder": {"z": (-20, 25), "x": (-30, 15)},
    "shoulder": {"y": (-170, 60), "z": (-75, 75), "x": (-30, 100)},
    "elbow": {"z": (0, 145), "y": (-85, 85)},
    "wrist": {"z": (-35, 25), "x": (-95, 75)},
    "hip": {"y": (-125, 25), "z": (-40, 40), "x": (-45, 25)},
    "knee": {"y": (0, 150)},
    "ankle": {"y": (-30, 45), "x": (-20, 30)},
    "ball_foot": {"y": (-70, 30)},
}


def unsided(name: str) -> str:
    """Drop a leading `left_` or `right_`."""
    return name.removeprefix("left_").removeprefix("right_")


def opposite(name: str) -> str:
    """Name the same thing on the other side of the body."""
    side, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, name)


HINGES = tuple(f"{joint}_{axis}" for joint in JOINTS for axis in _RANGES[unsided(joint)])
COORDINATES = ("root_px", "root_py", "root_pz", "root_z", "root_x", "root_y", *HINGES)
SIZE = len(COORDINATES)
AT = {name: index for index, name in enumerate(COORDINATES)}

AXIS = np.array(["xyz".index(name[-1]) for name in COORDINATES])
SEGMENT = np.array([0] * 6 + [JOINTS.index(name[:-2]) + 1 for name in HINGES])
"""For each coordinate, the first segment that it moves."""

_LAST = np.searchsorted(SEGMENT, np.arange(len(SEGMENTS)), side="right") - 1
_PARENT = np.arange(SIZE) - 1
_PARENT[_LAST[:-1] + 1] = _LAST[PARENTS[1:]]

ANCESTORS = np.eye(SIZE)
"""Row j marks j and the coordinates between it and the world."""
for _child in range(1, SIZE):
    ANCESTORS[_child] += ANCESTORS[_PARENT[_child]]

MOVERS = ANCESTORS[_LAST]
"""Row s marks the coordinates that move segment s."""

_SIGN = np.where((AXIS == 1) != (np.arange(SIZE) < 3), 1.0, -1.0)
REFLECT = np.eye(SIZE)[[AT[opposite(name)] for name in COORDINATES]] * _SIGN
"""`q @ REFLECT` is the mirror image of `q`. The same goes for velocities and torques."""


def both_sides(right: Mapping[str, tuple[float, float]]) -> np.ndarray:
    """Spread the right side's (lower, upper) bounds, by unsided hinge name, to shape (2, 49)."""
    bounds = np.array([right[unsided(name)] for name in HINGES], dtype=float).T
    flipped = (_SIGN[6:] < 0.0) & np.char.startswith(HINGES, "left_")
    return np.where(flipped, -bounds[::-1], bounds)


def ranges(**changes: tuple[float, float]) -> np.ndarray:
    """Return each hinge's range in rad, shape (2, 49). `changes` are in degrees, as in `knee_y=(5, 110)`."""
    usual = {f"{joint}_{axis}": span for joint, axes in _RANGES.items() for axis, span in axes.items()}
    return np.radians(both_sides(usual | changes))


def build_model(body: Body) -> pin.Model:
    """Chain one Pinocchio joint per coordinate, depth first as its RNEA derivatives require."""
    slides = (pin.JointModelPX(), pin.JointModelPY(), pin.JointModelPZ())
    turns = (pin.JointModelRX(), pin.JointModelRY(), pin.JointModelRZ())
    model, identity, level = pin.Model(), pin.SE3.Identity(), np.eye(3)
    model.gravity.linear = np.array([0.0, 0.0, -GRAVITY])
    for segment, chain in groupby(range(SIZE), key=SEGMENT.tolist().__getitem__):
        placement = pin.SE3(level, body.skeleton.offsets[segment])
        for index in chain:
            kind = (slides if index < 3 else turns)[AXIS[index]]
            joint = model.addJoint(int(_PARENT[index]) + 1, kind, placement, COORDINATES[index])
            placement = identity
        inertia = pin.Inertia(body.masses[segment], body.coms[segment], body.inertias[segment])
        model.appendBodyToJoint(joint, inertia, identity)
    return model


def segment_rotations(q: np.ndarray) -> np.ndarray:
    """Turn configurations, shape (n, 55), into segment-to-world matrices, shape (n, 23, 3, 3)."""
    index, i, j = np.arange(SIZE), (AXIS + 1) % 3, (AXIS + 2) % 3
    turns = np.zeros((SIZE, len(q), 3, 3))
    turns[index, :, AXIS, AXIS] = 1.0
    turns[index, :, i, i] = turns[index, :, j, j] = np.cos(q.T)
    turns[index, :, j, i] = np.sin(q.T)
    turns[index, :, i, j] = -turns[index, :, j, i]
    for child in range(4, SIZE):
        turns[child] = turns[_PARENT[child]] @ turns[child]
    return turns[_LAST].swapaxes(0, 1)


def configurations(pelvis_in_world: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Invert `segment_rotations`, dropping whatever turns about an axis that has no hinge."""
    q = np.empty((len(rotations), SIZE))
    q[:, :3] = pelvis_in_world
    for segment, parent in enumerate(PARENTS):
        own = np.flatnonzero(segment == SEGMENT)[-3:]
        axes = "".join("xyz"[axis] for axis in AXIS[own])
        local = rotations[:, parent].mT @ rotations[:, segment] if segment else rotations[:, 0]
        q[:, own] = np.unwrap(hinge_angles(local, axes), axis=0)
    return q


def pose(**degrees: float) -> np.ndarray:
    """Build a mirror-symmetric configuration from the right side's angles, named without a side."""
    q = np.zeros(SIZE)
    for name, angle in degrees.items():
        q[AT.get(name) or AT[f"right_{name}"]] = np.radians(angle)
    return np.where(q, q, q @ REFLECT)


def per_coordinate(default: float, **by_prefix: float) -> np.ndarray:
    """Give each coordinate the value of the last keyword that its unsided name starts with."""
    values, names = np.full(SIZE, default, dtype=float), [unsided(name) for name in COORDINATES]
    for prefix, value in by_prefix.items():
        values[np.char.startswith(names, prefix)] = value
    return values
