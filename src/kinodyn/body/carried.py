"""A body together with what it carries."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX, MIRROR
from kinodyn.contact.scene import Load
from kinodyn.contact.sites.table import KNUCKLES

_BEHIND_THORAX = (-0.2, 0.0, 0.0)


def with_loads(body: Body, loads: Iterable[Load]) -> Body:
    """Fix each load to its segment as a point mass. One in both hands puts half in each, mirrored."""
    for load in loads:
        if load.at == "back":
            body = with_point_mass(body, "t8", load.mass, load.offset or _BEHIND_THORAX)
            continue
        hands = ("left_hand", "right_hand") if load.at == "hands" else (load.at,)
        for hand in hands:
            offset = KNUCKLES * body.skeleton.fingertip if load.offset is None else np.array(load.offset)
            mirrored = hand == "left_hand" and (load.offset is None or load.at == "hands")
            body = with_point_mass(body, hand, load.mass / len(hands), MIRROR * offset if mirrored else offset)
    return body


def with_point_mass(body: Body, segment: str, mass: float, offset: ArrayLike) -> Body:
    """Add `mass` kg at `offset` in a segment's frame."""
    at = INDEX[segment]
    masses, coms, inertias = body.masses.copy(), body.coms.copy(), body.inertias.copy()
    apart, share = offset - coms[at], mass / (masses[at] + mass)
    inertias[at] += masses[at] * share * (apart @ apart * np.eye(3) - np.outer(apart, apart))
    coms[at] += share * apart
    masses[at] += mass
    return replace(body, masses=masses, coms=coms, inertias=inertias)
