"""The three methods of Pham et al., from a description to a proposal.

They smooth with a Gaussian of 50 ms, limit friction only, meet the balance exactly, and give no error
bars. The paper reads which sites touch off force sensors. Here the default method's estimate stands in
for those, and follows a contact override where there is one.
"""

from abc import abstractmethod
from pathlib import Path

import numpy as np

from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.sites.table import SEAT
from kinodyn.errors import InvalidInput
from kinodyn.sensing.balance import balance
from kinodyn.sensing.description import Description
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.methods.pham.frame import Frame
from kinodyn.sensing.methods.pham.network import WholeBodyNetwork
from kinodyn.sensing.proposal import Proposal

_NO_FORCES = int(Flag.MISSING)


class PublishedMethod(Method):
    """What the paper's methods share. Each of them supplies `raw_wrenches`."""

    needs_joint_dynamics = True

    def __init__(self, model_file: Path | None = None, *, live: bool = False) -> None:
        super().__init__(model_file, live=live)
        self._contact_detector = DefaultMethod(live=live)

    def restart(self) -> None:
        self._contact_detector.restart()

    def propose(self, description: Description) -> Proposal:
        if description.joint_dynamics is None:
            raise InvalidInput(f"the features were not made for {self.name}; give each stage that method")
        contacts = balance(self._contact_detector.propose(description))
        new_steps = np.diff(description.steps.following, prepend=-1)[description.own]

        proposal = Proposal.unknown(contacts.time, contacts.flags, description.weight, contacts.com)
        proposal.exact = True
        for row, dynamics in enumerate(description.joint_dynamics):
            frame = Frame.with_contacts_of(dynamics, contacts, row)
            raw = self.raw_wrenches(frame, int(new_steps[row]))
            if not contacts.flags[row] & _NO_FORCES:
                weight = proposal.weight[row]
                proposal.frames["com"][row] = dynamics["com"]
                proposal.set_frame(row, frame.patches, raw / weight, required=dynamics["required"] / weight)
        return proposal

    @abstractmethod
    def raw_wrenches(self, frame: Frame, new_steps: int) -> np.ndarray:
        """Return the wrench of each of a frame's contacts, in its patch's frame, in N and N m, shape (k, 6).

        Args:
            frame: The next frame.
            new_steps: How many steps of 10 ms have passed since the last one.
        """


class MinimumL2(PublishedMethod):
    """The baseline without learning: the least torques and wrenches that explain the motion."""

    name = "min-l2"

    def __init__(self, model_file: Path | None = None, *, live: bool = False) -> None:
        if model_file is not None:
            raise InvalidInput("min-l2 has no network, so it takes no model")
        super().__init__(live=live)

    def raw_wrenches(self, frame: Frame, new_steps: int) -> np.ndarray:
        return frame.minimum_l2()


class _NetworkMethod(PublishedMethod):
    """A method with a whole-body network, whose latest output holds until its next step."""

    def __init__(self, model_file: Path | None = None, *, live: bool = False) -> None:
        super().__init__(model_file, live=live)
        self._network = WholeBodyNetwork.read(self.name, model_file)
        self._monitored = self._network.sites
        self.model_name = self._network.about["name"]
        self.restart()

    def restart(self) -> None:
        super().restart()
        self._state = self._network.state_at_rest()
        self._raw_output: np.ndarray | None = None

    def _proposed(self, frame: Frame, output: np.ndarray) -> np.ndarray:
        """Return an output's wrenches, or those of minimum L2 in floor work on sites that the network lacks.

        It would put a kneeling person on their feet, since nothing limits a centre of pressure.
        """
        if any(patch.site > SEAT and SITES[patch.site] not in self._monitored for patch in frame.patches):
            return frame.minimum_l2()
        return frame.wrenches_of(self._monitored, output)


class DirectNetwork(_NetworkMethod):
    """WBN-D, which predicts the wrenches from the kinematics alone."""

    name = "wbn-d"

    def raw_wrenches(self, frame: Frame, new_steps: int) -> np.ndarray:
        kinematics = frame.input_features(self._monitored)
        for _ in range(new_steps):
            self._raw_output = self.wbn_d(kinematics)
        if self._raw_output is None:
            self._raw_output = self.wbn_d(kinematics)
        return self._proposed(frame, self._raw_output)

    def wbn_d(self, kinematics: np.ndarray) -> np.ndarray:
        """Take one step: D_i = WBN-D(K_i) (Pham et al., Eq. 15)."""
        return self._network.recurrent_mapping(kinematics, self._state)


class FeedbackNetwork(_NetworkMethod):
    """WBN-F, which also sees its previous wrenches, once they have been made physical."""

    name = "wbn-f"

    def raw_wrenches(self, frame: Frame, new_steps: int) -> np.ndarray:
        kinematics = frame.input_features(self._monitored)
        if self._raw_output is None:
            self._raw_output = frame.output_features(self._monitored, frame.minimum_l2())
            self._physical_output = self._raw_output
        for _ in range(new_steps):
            self._raw_output = self.wbn_f(kinematics, self._physical_output)
            physical = frame.nearest_physical(frame.wrenches_of(self._monitored, self._raw_output))
            self._physical_output = frame.output_features(self._monitored, physical)
        return self._proposed(frame, self._raw_output)

    def wbn_f(self, kinematics: np.ndarray, previous_output: np.ndarray) -> np.ndarray:
        """Take one step: D_i = WBN-F(K_i, D_i-1) (Pham et al., Eq. 16)."""
        return self._network.recurrent_mapping(np.append(kinematics, previous_output), self._state)
