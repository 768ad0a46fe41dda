"""The pipeline's last stage: from a proposal to physical wrenches."""

from typing import Literal

import numpy as np
from pydantic import Field

from kinodyn.contact.forces import SITES, Flag
from kinodyn.formats.bag.messages import wrenches_about_origin
from kinodyn.sensing.balance import balance
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.pipeline import propose
from kinodyn.sensing.wire import read_proposal, write_proposal
from kinodyn_interfaces import msg
from kinodyn_nodes.common.experiment import Experiment
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.stage import StageNode, rehearsal, values_of
from kinodyn_nodes.common.topics import FORCES, PRIOR, SESSION, WRENCH


class ConeCorrection(StageNode):
    """Solves the cone program, and publishes each result while someone listens."""

    NAME = "cone_correction"
    SOURCE = PRIOR.name
    SUBSCRIBES = (SESSION, PRIOR)
    PUBLISHES = (FORCES, WRENCH)
    _forces = None

    class Parameters(Settings):
        solver: Literal["newton", "cvxpy"] = Field("newton", description="newton, or the slow reference cvxpy.")

    def prepare(self, experiment: Experiment) -> None:
        self._model_name = experiment.session.settings.get("model", "")
        if self._forces is None:
            method = DefaultMethod(live=True)
            for description in rehearsal(method.name):
                balance(read_proposal(write_proposal(propose(description, method))), self.settings.solver)
            self._wrenches = [self.publisher(WRENCH, f"wrench/{name}") for name in SITES]
            self._forces = self.publisher(FORCES)
            self.subscribe(PRIOR, self._on_prior)

    def _on_prior(self, message: msg.WrenchPrior) -> None:
        row = balance(read_proposal(values_of(message)), self.settings.solver)
        is_known = not np.isnan(row.in_contact[0, 0])
        self.count(is_known)
        if is_known and not row.flags[0] & Flag.SUSPECT:  # a bare wrench cannot carry a doubt
            for publisher, wrench in zip(self._wrenches, wrenches_about_origin(row)[0].tolist(), strict=True):
                if publisher.get_subscription_count():
                    publisher.publish(ROS.wrench_stamped(message.header, wrench))
        if self._forces.get_subscription_count():
            forces = ROS.contact_forces(
                message.header, row, stream=message.stream, sequence=message.sequence, model=self._model_name
            )
            self._forces.publish(forces)


def main() -> None:
    run(ConeCorrection)
