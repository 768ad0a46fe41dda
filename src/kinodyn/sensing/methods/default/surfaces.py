"""The proposal for feet on a slope or on another friction than the floor's.

The LSTM learnt on level floors. So its wrenches are first balanced as if on one, and what comes of
that is the prior for the surfaces that the feet really stand on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.patch import Patch, patches_of
from kinodyn.sensing.balance import balance
from kinodyn.sensing.methods.default.feet import Widening, propose_on_level_ground
from kinodyn.sensing.proposal import Proposal

_COP_FREEDOM = (0.03, 0.02)  # m by which a centre of pressure may move to suit a slope, along and across
_WRENCH_STD = np.repeat([1.0, 0.05], 3)
_TOTAL_STD = np.repeat([0.05, 1.0], 3)  # the feet keep their force, and may give up their moment


def propose_on_surfaces(
    proposal: Proposal,
    foot_patches: Mapping[int, Sequence[Patch]],
    states: np.ndarray,
    feet: np.ndarray,
    floor_friction: float,
    widening: Widening,
) -> None:
    """Propose the feet of some frames on the surfaces under them.

    Args:
        proposal: For n frames. It is filled in.
        foot_patches: The surfaces, by frame.
        states: Each a `CENTROIDAL_STATE`, shape (n,).
        feet: Each a `FOOT_PRIOR`, shape (n, 2).
        floor_friction: For a foot that is on none of the surfaces.
        widening: The model's.
    """
    rows = list(foot_patches)
    weight = proposal.weight[rows]
    as_if_level = Proposal.unknown(proposal.time[rows], proposal.flags[rows], weight, states["com"][rows])
    propose_on_level_ground(as_if_level, states[rows], feet[rows], floor_friction, widening)
    level = balance(as_if_level)
    totals = level.about_com().sum(axis=1) / weight[:, None]

    for index, row in enumerate(rows):
        patches = _onto_surfaces(patches_of(level, index, _COP_FREEDOM), foot_patches[row])
        proposal.set_frame(
            row,
            patches,
            np.array([_wrench_in_patch(level, index, patch) for patch in patches]) / weight[index],
            required=as_if_level.frames["required"][index],
            total=totals[index],
            total_std=_TOTAL_STD,
            wrench_std=_WRENCH_STD,
            force_std=as_if_level.contacts["force_std"][index],
        )


def _onto_surfaces(level_patches: Sequence[Patch], surfaces: Sequence[Patch]) -> list[Patch]:
    """Move each patch straight up or down onto the surface under its foot, if there is one."""
    surface_under = {surface.site: surface for surface in surfaces}
    patches = []
    for patch in level_patches:
        if surface := surface_under.get(patch.site):
            rise = (surface.point - patch.point) @ surface.normal / surface.normal[2]
            patch = replace(surface, point=patch.point + np.array([0.0, 0.0, rise]), half_size=patch.half_size)
        patches.append(patch)
    return patches


def _wrench_in_patch(forces: ContactForces, row: int, patch: Patch) -> np.ndarray:
    """Return a contact's wrench in a patch's frame, as if its centre of pressure were the patch's centre."""
    return patch.wrench_in_contact_frame(forces.force[row, patch.site], forces.moment[row, patch.site], patch.point)
