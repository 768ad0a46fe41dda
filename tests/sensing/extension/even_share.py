"""One more method, added as a line in `kinodyn.sensing.methods.table` would add it."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.contact.patch import Patch
from kinodyn.contact.sites.table import FEET
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.methods.table import METHODS
from kinodyn.sensing.proposal import Proposal


class EvenShare(Method):
    """Proposes half the weight for each foot, and leaves the rest to the balance."""

    name = "even-share"

    def propose(self, description):
        own = description.own
        states = description.states[own]
        proposal = Proposal.unknown(description.time[own], description.flags[own], description.weight, states["com"])
        for row, state in enumerate(states):
            centres = state["footprints"]["centre"]
            patches = [Patch(foot, centres[foot], np.eye(3), (0.1, 0.05), description.floor_friction) for foot in FEET]
            to_world = Rotation.from_euler("z", state["heading"]).as_matrix()
            required = np.concatenate([to_world @ state["medium_force"], to_world @ state["moment"]])
            halves = np.tile([0.0, 0.0, 0.5, 0.0, 0.0, 0.0], (2, 1))
            proposal.set_frame(row, patches, halves, required=required, total_std=1e-3)
        return proposal


METHODS[EvenShare.name] = EvenShare
