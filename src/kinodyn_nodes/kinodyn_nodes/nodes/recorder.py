"""Named trials, each saved as a bag."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import Field

from kinodyn.errors import InvalidInput, KinodynError
from kinodyn.formats.bag.messages import WORLD, nanoseconds
from kinodyn.formats.bag.storage import BAG, serialize
from kinodyn.formats.bag.trials import TrialBag, prepare_folder
from kinodyn_interfaces import msg
from kinodyn_interfaces.srv import Trial
from kinodyn_nodes.common.diagnostics import ERROR, OK, WARN, Status
from kinodyn_nodes.common.experiment import Experiment, ExperimentNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import EVENTS, FORCES, POSES, SENSOR, SESSION, TOUCHING, Topic

START = Topic("start_trial", Trial, "End the running trial and start one. A name that is taken gets a number.")
MARK = Topic("mark_trial", Trial, "Put a text into the running trial, at this instant.")
STOP = Topic("stop_trial", Trial, "End the running trial.")
SAMPLES = Topic("<sensor's namespace>/samples", msg.ForceSamples, "The raw records beside each of them.")


class Recorder(ExperimentNode):
    """Saves each trial as a bag, and lists it in the folder's `trials.csv`. It overwrites nothing."""

    NAME = "recorder"
    SUBSCRIBES = (SESSION, POSES, FORCES, TOUCHING, EVENTS, SENSOR, SAMPLES)
    SERVES = (START, MARK, STOP)

    class Parameters(Settings):
        folder: Path = Field(description="Where the trials go.")
        autostart: bool = Field(True, description="Start a trial at once, so that nothing is missed.")
        sensors: tuple[str, ...] = Field(
            ("netft_driver/wrench",), description="`WrenchStamped` topics to save besides the rig's."
        )

    def __init__(self) -> None:
        super().__init__()
        prepare_folder(self.settings.folder)
        self._trial: TrialBag | None = None
        self._names: set[str] = set()
        self._biases: dict[str, object] = {}
        self._session: object = None
        self._problem, self._poses_before = "", 0
        for topic in (POSES, FORCES, TOUCHING):
            self._record(topic)
        self.subscribe(EVENTS, self._on_event)
        for service, action in ((START, self._start), (MARK, self._mark), (STOP, self._stop)):
            self.serve(service, partial(self._answer, action))
        self.every(0.25, lambda: self._guard(TrialBag.flush))

    def prepare(self, experiment: Experiment) -> None:
        for name in (*self.settings.sensors, *experiment.sensor_topics):
            self._record(SENSOR._replace(name=name))
            self._record(SAMPLES._replace(name="".join(name.rpartition("/")[:2]) + "samples"))
        first, self._session = self._session is None, BAG.session(BAG.header(time.time_ns(), WORLD), experiment.session)
        self._keep(SESSION, self._session)
        if first and self.settings.autostart:
            self._start("")

    def close(self) -> None:
        if self._trial:
            self._stop("")

    def progress(self) -> Status:
        if self._problem:
            return Status(ERROR, self._problem)
        if not self._trial:
            return Status(OK, "not recording; call start_trial")
        counts = self._trial.counts
        self.counts = {"bag": self._trial.path, "poses": self._trial.poses, **counts}
        before, self._poses_before = self._poses_before, self._trial.poses
        if before == self._trial.poses:
            return Status(WARN, f"recording {self._trial.path.name}, but no poses arrive")
        if silent := [name for name in self.experiment.sensor_topics if not counts[self._resolve(name)]]:
            return Status(WARN, f"recording, but nothing has come on {', '.join(silent)}; start its driver")
        return Status(OK, f"recording {self._trial.path.name}")

    def _resolve(self, name: str) -> str:
        return self.resolve_topic_name(name, only_expand=True)

    def _record(self, topic: Topic) -> None:
        if (name := self._resolve(topic.name)) not in self._names:
            self._names.add(name)
            self.subscribe(topic, partial(self._write, name, _type_name(topic)), raw=True)

    def _write(self, name: str, type_name: str, data: bytes) -> None:
        self._guard(lambda trial: trial.write(name, type_name, time.time_ns(), data))

    def _keep(self, topic: Topic, message: object) -> None:
        """Save a message that `BAG` built. rclpy pads some that it serialises, and `rosbags` refuses those."""
        self._write(self._resolve(topic.name), _type_name(topic), serialize(message))

    def _guard(self, action: Callable[[TrialBag], None]) -> None:
        """Act on the running trial. A full disk ends it, and what was flushed stays readable."""
        try:
            if self._trial:
                action(self._trial)
        except KinodynError as error:
            self._problem = str(error)
            self._trial = self._trial if self._trial and self._trial.is_open else None

    def _on_event(self, message: msg.Event) -> None:
        event = BAG.event(nanoseconds(message.header.stamp), message.kind, message.label, message.values)
        if event.kind == "bias":
            self._biases[event.label] = event
        self._keep(EVENTS, event)

    def _note(self, kind: str, label: str) -> None:
        self._keep(EVENTS, BAG.event(self.get_clock().now().nanoseconds, kind, label))

    def _answer(self, action: Callable[[str], Path], request: Trial.Request, _: object) -> Trial.Response:
        try:
            bag = action(request.name)
        except KinodynError as error:
            return Trial.Response(message=str(error))
        return Trial.Response(success=not self._problem, message=self._problem, bag=str(bag))

    def _start(self, name: str) -> Path:
        if self._session is None:
            raise InvalidInput(self.status().message)
        trial = TrialBag(self.settings.folder, name, self.experiment.session)
        self.close()
        self._trial, self._problem, self._poses_before = trial, "", 0
        self._keep(SESSION, self._session)
        for bias in self._biases.values():
            self._keep(EVENTS, bias)
        self._note("start", trial.path.name)
        self.get_logger().info(f"recording {trial.path}")
        return trial.path

    def _mark(self, text: str) -> Path:
        if not (trial := self._trial):
            raise InvalidInput("no trial is running; call start_trial")
        self._note("mark", text)
        return trial.path

    def _stop(self, _: str) -> Path:
        if not (trial := self._trial):
            raise InvalidInput("no trial is running")
        self._note("stop", trial.path.name)
        self._guard(TrialBag.close)
        self._trial = None
        return trial.path


def _type_name(topic: Topic) -> str:
    return f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"


def main() -> None:
    run(Recorder)
