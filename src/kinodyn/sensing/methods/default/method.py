"""The default method, from a description to a proposal."""

from pathlib import Path

import numpy as np

from kinodyn.contact.forces import SITES, Flag
from kinodyn.sensing.description import Description
from kinodyn.sensing.methods.default import impulse
from kinodyn.sensing.methods.default.answers import at_frames, no_answers_yet
from kinodyn.sensing.methods.default.decode import decode, decode_with_override
from kinodyn.sensing.methods.default.feet import propose_on_level_ground
from kinodyn.sensing.methods.default.model import Model
from kinodyn.sensing.methods.default.smoothing import smooth_forces
from kinodyn.sensing.methods.default.surfaces import move_onto_surfaces
from kinodyn.sensing.methods.default.vertical_impulse import keep_vertical_impulse, no_excess
from kinodyn.sensing.methods.default.whole_body import blend_in_whole_body
from kinodyn.sensing.methods.method import Method
from kinodyn.sensing.proposal import Proposal

_UNEXPLAINED = int(Flag.UNEXPLAINED)


class DefaultMethod(Method):
    """In gait an LSTM shares the weight between the feet. Where more touches, least effort is the prior."""

    name = "default"

    def __init__(self, model_file: Path | None = None, *, live: bool = False) -> None:
        super().__init__(model_file, live=live)
        self.model = Model.read(model_file, live=live)
        self.model_name = self.model.name
        self._is_trained = np.isin(SITES, self.model.sites)
        self.restart()

    def restart(self) -> None:
        self._excess = no_excess()
        self._restart_network()

    def _restart_network(self) -> None:
        self._network_state = self.model.weights.state_at_rest()
        self._earlier_answers = no_answers_yet()
        self._has_stepped = False
        self._impulse_memory = impulse.no_past()

    def propose(self, description: Description) -> Proposal:
        self._has_stepped |= len(description.steps.features) > 0
        if not self._has_stepped:  # a node has joined a stream between two steps
            return Proposal.missing(description.time, description.flags)
        feet, flags = self.foot_priors(description)

        own = description.own
        states = description.states[own]
        proposal = Proposal.unknown(description.time[own], flags[own], description.weight, states["com"])
        propose_on_level_ground(proposal, states, feet[own], description.floor_friction, self.model.widening)
        if not description.is_plain_gait:
            move_onto_surfaces(description.frames, description.contacts, proposal.contacts)
            blend_in_whole_body(proposal, description, self.model.sharing, self._is_trained)
        keep_vertical_impulse(
            self._excess,
            proposal.time,
            proposal.flags,
            proposal.frames,
            proposal.contacts,
            description.frames,
            states,
            description.floor_friction,
        )
        return proposal

    def foot_priors(self, description: Description) -> tuple[np.ndarray, np.ndarray]:
        """Run the LSTM over the next block, decode its answers, and keep their impulse true to the motion.

        Returns:
            A `FOOT_PRIOR` for each foot in each of the n frames, shape (n, 2), and the frames' flags, shape (n,).
        """
        if not self.live:
            self._restart_network()  # whole-file blocks overlap, and each has its own run-up
        steps = description.steps
        answers_at_steps = self.model.answer(steps.features, self._network_state)
        answers = at_frames(answers_at_steps, self._earlier_answers, steps.following, steps.lag)

        states = description.states
        flags = description.flags
        if description.contact_override is None:
            feet = decode(answers, states)
        else:
            feet, is_unexplained = decode_with_override(answers, states, description.contact_override)
            is_unexplained[description.own] &= description.frames["whole_body"] == 0.0
            flags = flags | _UNEXPLAINED * is_unexplained

        # Where the motion is unlike gait, the total is not the LSTM's, and `keep_vertical_impulse` sees to it.
        doubts = flags
        if not description.is_plain_gait:
            doubts = flags.copy()
            doubts[description.own] |= _UNEXPLAINED * (description.frames["unlike_gait"] > 0.0)
        self._refine(description.time, doubts, states, feet)
        return feet, flags

    def _refine(self, time: np.ndarray, flags: np.ndarray, states: np.ndarray, feet: np.ndarray) -> None:
        """Correct each frame's priors in place, by those of the frames around it."""
        if self.live:
            impulse.keep_from_the_past(time, flags, states, feet, self.model.stride_gains, self._impulse_memory)
            return
        if self.model.smoothing:
            smooth_forces(time, states, feet, self.model.smoothing)
        impulse.keep_both_ways(time, flags, states, feet, self.model.stride_gains)
