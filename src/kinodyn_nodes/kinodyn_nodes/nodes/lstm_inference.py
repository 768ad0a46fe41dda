"""From centroidal features to prior wrenches."""

from dataclasses import replace

from kinodyn.contact.forces import Flag
from kinodyn.sensing.frames import CentroidalFrame
from kinodyn.sensing.live import InferenceStage
from kinodyn.sensing.model import Model
from kinodyn_interfaces import msg
from kinodyn_nodes.common.experiment import Experiment
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.stage import StageNode, rehearsal, values_of
from kinodyn_nodes.common.topics import FEATURES, PRIOR, SESSION

_SETTLING = 0.3  # s for which a network that joined a stream midway is flagged


class LstmInference(StageNode):
    """Runs the session's model. For WBN-F, the cone step of its feedback runs here too."""

    NAME = "lstm_inference"
    SOURCE = FEATURES.name
    SUBSCRIBES = (SESSION, FEATURES)
    PUBLISHES = (PRIOR,)
    _priors = None

    def prepare(self, experiment: Experiment) -> None:
        path = experiment.session.settings.get("model_file") or None
        self._stage = InferenceStage(Model.load(path, live=True, method=experiment.method))
        self._expected, self._joined = None, -float("inf")
        self.counts["model"] = self._stage.model.name
        if self._priors is None:
            for frame in rehearsal(experiment.method):
                self._stage.step(CentroidalFrame.from_array(frame.to_array()))
            self._priors = self.publisher(PRIOR)
            self.subscribe(FEATURES, self._on_features)

    def _on_features(self, message: msg.CentroidalFeatures) -> None:
        frame = CentroidalFrame.from_array(values_of(message))
        if frame.first:
            self._joined = -float("inf")
        elif (message.stream, message.sequence) != self._expected:
            self._stage.restart()
            self._joined = frame.time
        self._expected, prior = (message.stream, message.sequence + 1), self._stage.step(frame)
        if frame.time < self._joined + _SETTLING:
            prior = replace(prior, flags=prior.flags | Flag.ONE_SIDED)
        self._priors.publish(self.wrap(msg.WrenchPrior, message, prior))


def main() -> None:
    run(LstmInference)
