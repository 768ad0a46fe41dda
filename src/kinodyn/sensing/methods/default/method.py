"""The default method, from a description to a proposal."""

from pathlib import Path

import numpy as np

from kinodyn.contact.forces import Flag
from kinodyn.sensing.description import Description, Steps
from kinodyn.sensing.methods.default import impulse
from kinodyn.sensing.methods.default.decode import Answers, at_frames, decode, decode_with_override
from kinodyn.sensing.methods.default.feet import propose_on_level_ground
from kinodyn.sensing.methods.default.model import Model
from kinodyn.sensing.methods.default.sharing import propose_multi_contact
from kinodyn.sensing.methods.default.surfaces import propose_on_surfaces
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.proposal import Proposal

_STEPS_TO_INTERPOLATE = 2


class DefaultMethod(Method):
    """In gait an LSTM shares the weight between the feet. Where more touches, least effort is the prior."""

    name = "default"

    def __init__(self, model_file: Path | None = None, *, live: bool = False) -> None:
        super().__init__(model_file, live=live)
        self.model = Model.read(model_file, live=live)
        self.model_name = self.model.name
        self.restart()

    def restart(self) -> None:
        self._network_state = self.model.weights.state_at_rest()
        self._latest_answers = Answers.none()
        self._impulse_memory = impulse.no_past()

    def propose(self, description: Description) -> Proposal:
        if not self.live:
            self.restart()  # whole-file blocks overlap, and each has its own run-up
        answers = self._answer(description.steps)
        if answers is None:
            return Proposal.missing(description.time)

        if description.contact_override is None:
            feet = decode(answers, description.states)
            flags = description.flags
        else:
            feet, is_unexplained = decode_with_override(answers, description.states, description.contact_override)
            flags = description.flags | int(Flag.UNEXPLAINED) * is_unexplained

        if self.live:
            impulse.keep_from_the_past(description.time, flags, description.states, feet, self._impulse_memory)
        else:
            impulse.keep_both_ways(description.time, flags, description.states, feet)

        return self._propose_each_frame(description, feet, flags)

    def _answer(self, steps: Steps) -> Answers | None:
        """Run the LSTM, and return its answers at the frames. None if it has taken no step yet."""
        earlier = self._latest_answers
        new = self.model.answer(steps.features, self._network_state)
        answers = earlier.followed_by(new)
        if not len(answers.novelty):
            return None
        self._latest_answers = answers.last(_STEPS_TO_INTERPOLATE)
        return at_frames(answers, steps.following + len(earlier.novelty), steps.lag)

    def _propose_each_frame(self, description: Description, feet: np.ndarray, flags: np.ndarray) -> Proposal:
        """Give each own frame the proposal that suits its contacts."""
        own = description.own
        states = description.states[own]
        feet = feet[own]
        friction = description.floor_friction
        proposal = Proposal.unknown(description.time[own], flags[own], description.weight, states["com"])

        for row, multi_contact in description.multi_contact.items():
            propose_multi_contact(proposal, row, multi_contact, self.model.sharing, self.model.sites)
        if description.foot_patches:
            propose_on_surfaces(proposal, description.foot_patches, states, feet, friction, self.model.widening)
        propose_on_level_ground(proposal, states, feet, friction, self.model.widening)
        return proposal
