"""The wrenches that a level surface can apply: those that neither pull, slip, tip nor spin.

Not tipping means that the centre of pressure lies in the contact's pressure area. With one contact,
that is the restriction on the zero moment point of Bataineh et al.
"""

import numpy as np

from kinodyn.prediction.optimiser.wrench_split import WrenchSplit
from kinodyn.prediction.schedule import FRICTION
from kinodyn.prediction.spatial import FORCE, MOMENT, WRENCH_SIZE, apply

NORMAL = 2
"""The index of the normal force in a wrench on a level surface."""

_TANGENTIAL = slice(0, 2)

# The optimiser's cone is drawn in, to leave room for what happens between its nodes.
_FRICTION_FACES = 8
_USABLE_FRICTION = 0.9 * FRICTION
_USABLE_SPIN_FRICTION = 0.4 * FRICTION  # at a lever of the pressure area's longer half side

# The cone of a finished motion is the real one.
_SKIN_BEYOND_AREA = 0.003  # m
_JUST_UNDER_FRICTION = (1.0 - 1e-9) * FRICTION  # so that rounding cannot put a clipped force outside
_TINY_FORCE = 1e-12  # N


def friction_faces() -> np.ndarray:
    """Return a pyramid inside the cone of friction, as rows that are negative for a wrench within, shape (8, 6)."""
    angles = 2.0 * np.pi * np.arange(_FRICTION_FACES) / _FRICTION_FACES
    inscribed = np.cos(np.pi / _FRICTION_FACES)
    faces = np.zeros((_FRICTION_FACES, WRENCH_SIZE))
    faces[:, _TANGENTIAL] = np.column_stack([np.cos(angles), np.sin(angles)])
    faces[:, NORMAL] = -_USABLE_FRICTION * inscribed
    return faces


def moment_faces(split: WrenchSplit) -> np.ndarray:
    """Return rows that are negative for a wrench about its anchor that neither tips nor spins, shape (n, k, 6, 6).

    They bound the moment about each of the pressure area's axes from both sides, by the normal force
    times a lever.
    """
    levers = _levers(split.half_length, split.half_width, _USABLE_SPIN_FRICTION)
    area_axes = split.rotation_area_to_world.mT
    faces = np.zeros((*split.touching.shape, 6, WRENCH_SIZE))
    faces[..., MOMENT] = np.concatenate([area_axes, -area_axes], axis=-2)
    faces[..., NORMAL] = -np.concatenate([levers, levers], axis=-1)
    return faces


def clip_to_cones(split: WrenchSplit, wrenches: np.ndarray) -> np.ndarray:
    """Cut wrenches down to what the surfaces can apply.

    Args:
        split: The contacts.
        wrenches: About their anchors, in world axes, shape (n, k, 6).

    Returns:
        Wrenches of the same kind. Those that were inside their cones are unchanged.
    """
    normal_force = np.maximum(wrenches[..., NORMAL, None], 0.0)

    tangential_force = wrenches[..., _TANGENTIAL]
    needed_friction = np.maximum(np.linalg.norm(tangential_force, axis=-1, keepdims=True), _TINY_FORCE)
    part_that_holds = np.minimum(1.0, _JUST_UNDER_FRICTION * normal_force / needed_friction)

    levers = _levers(split.half_length + _SKIN_BEYOND_AREA, split.half_width + _SKIN_BEYOND_AREA, FRICTION)
    largest_moment = normal_force * levers
    moment_in_area = apply(split.rotation_area_to_world.mT, wrenches[..., MOMENT])
    moment_in_area = np.clip(moment_in_area, -largest_moment, largest_moment)

    clipped = np.empty_like(wrenches)
    clipped[..., FORCE] = np.concatenate([part_that_holds * tangential_force, normal_force], axis=-1)
    clipped[..., MOMENT] = apply(split.rotation_area_to_world, moment_in_area)
    return clipped


def _levers(half_length: np.ndarray, half_width: np.ndarray, spin_friction: float) -> np.ndarray:
    """Return the largest moment per normal force about an area's X, Y and Z, in m, shape (..., 3)."""
    spin_lever = spin_friction * np.maximum(half_length, half_width)
    return np.stack([half_width, half_length, spin_lever], axis=-1)
