"""One frame as Pham et al. see it: its equations of motion, its contacts, and its learning features.

Wrenches here are in N and N m, each in the frame of its patch, shape (k, 6).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kinodyn.body.segments import SUBTREES
from kinodyn.contact.cone.least_squares import least_squares_in_balance, nearest_in_balance
from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.patch import Patch, StackedPatches, patches_of
from kinodyn.contact.sites.geometry import SITE_SEGMENTS
from kinodyn.records import Record

_BOUNDLESS = (np.inf, np.inf)  # the paper limits friction, but not the centre of pressure


@dataclass(frozen=True, eq=False)
class Frame:
    """The dynamics of one frame, and its k contacts.

    Attributes:
        dynamics: A record of `JOINT_DYNAMICS`.
        patches: The contacts.
    """

    dynamics: Record
    patches: Sequence[Patch]

    @classmethod
    def with_contacts_of(cls, dynamics: Record, contacts: ContactForces, row: int) -> Self:
        """Take the contacts and surfaces of one row, and put each contact under the centre of its site."""
        patches = []
        for patch in patches_of(contacts, row, _BOUNDLESS):
            centre = dynamics["site_centres"][patch.site]
            height = (centre - patch.point) @ patch.normal
            patches.append(replace(patch, point=centre - height * patch.normal))
        return cls(dynamics, patches)

    # Section IV-A: whole-body force optimisation.

    def optimisation_variables(self) -> tuple[np.ndarray, np.ndarray]:
        """Express the joint torques and the wrenches, x, by the wrenches F alone (Pham et al., Eq. 5).

        The equations of motion (Eq. 1) fix the torques once the wrenches are chosen.

        Returns:
            A matrix of shape (66 + 6 k, 6 k) and an offset, such that x = offset + matrix F.
        """
        sites = [patch.site for patch in self.patches]
        is_beyond = SUBTREES[1:, SITE_SEGMENTS[sites]]
        contact_moments = StackedPatches.of(self.patches).joint_moment_matrix(self.dynamics["joint_centres"], is_beyond)
        unknown_count = 6 * len(self.patches)
        matrix = np.vstack([-contact_moments, np.eye(unknown_count)])
        offset = np.append(self.dynamics["free_moments"], np.zeros(unknown_count))
        return matrix, offset

    def minimum_l2(self) -> np.ndarray:
        """Find the physical wrenches that minimise the squared norm of all the variables (Pham et al., Eq. 6)."""
        if not self.patches:
            return np.zeros((0, 6))
        matrix, offset = self.optimisation_variables()
        return least_squares_in_balance(matrix, -offset, *self._constraints())

    def nearest_physical(self, raw: np.ndarray) -> np.ndarray:
        """Find the physical wrenches that are nearest to some raw ones, as `balance` does for an exact proposal."""
        if not self.patches:
            return raw
        return nearest_in_balance(raw, *self._constraints())

    def _constraints(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the cones' bounds, the map to the net wrench, and the wrench that it must give."""
        stacked = StackedPatches.of(self.patches)
        return stacked.bounds, stacked.net_wrench_matrix(self.dynamics["com"]), self.dynamics["required"]

    # Section IV-B: learning features. They are in the pelvis's axes, and cover the N monitored sites, by name.

    def contact_indicators(self, monitored: Sequence[str]) -> np.ndarray:
        """Return 1 for each monitored site that touches and 0 for the others (Pham et al., Eq. 11), shape (N,)."""
        touching = {SITES[patch.site] for patch in self.patches}
        return np.array([name in touching for name in monitored], float)

    def input_features(self, monitored: Sequence[str]) -> np.ndarray:
        """Return K: the momentum rate, then each site's position and indicator (Pham et al., Eq. 12).

        Gravity is counted in the momentum rate, since the axes tilt with the pelvis. Shape (6 + 4 N,).
        """
        pelvis_to_world = self.dynamics["pelvis_to_world"]
        momentum_rate = self.dynamics["required"].reshape(2, 3) @ pelvis_to_world
        centres = self.dynamics["site_centres"][[SITES.index(name) for name in monitored]]
        positions = (centres - self.dynamics["com"]) @ pelvis_to_world
        contacts = np.column_stack([positions, self.contact_indicators(monitored)])
        return np.concatenate([momentum_rate.ravel(), contacts.ravel()])

    def output_features(self, monitored: Sequence[str], wrenches: np.ndarray) -> np.ndarray:
        """Return D: each site's wrench, or zero where it does not touch (Pham et al., Eq. 13), shape (6 N,)."""
        features = np.zeros((len(monitored), 2, 3))
        for patch, wrench in zip(self.patches, wrenches, strict=True):
            if SITES[patch.site] in monitored:
                in_world = wrench.reshape(2, 3) @ patch.rotation.T
                features[monitored.index(SITES[patch.site])] = in_world @ self.dynamics["pelvis_to_world"]
        return features.ravel()

    def wrenches_of(self, monitored: Sequence[str], output_features: np.ndarray) -> np.ndarray:
        """Undo `output_features`. A contact that is not monitored gets zero, and so what the balance leaves it."""
        in_world = output_features.reshape(-1, 2, 3) @ self.dynamics["pelvis_to_world"].T
        wrenches = np.zeros((len(self.patches), 2, 3))
        for contact, patch in enumerate(self.patches):
            if SITES[patch.site] in monitored:
                wrenches[contact] = in_world[monitored.index(SITES[patch.site])] @ patch.rotation
        return wrenches.reshape(-1, 6)
