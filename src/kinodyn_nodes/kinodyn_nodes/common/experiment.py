"""The `session` topic as the library's types, and the base of the nodes that wait for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from kinodyn.body.body import Body, check_mass
from kinodyn.contact.scene import Scene, parse_scene
from kinodyn.dynamics.held.loads import HeldLoads
from kinodyn.formats.bag.messages import Session, skeleton_of
from kinodyn.measurement.rig import Rig, parse_rig
from kinodyn_interfaces import msg
from kinodyn_nodes.common.diagnostics import WARN, Status
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.topics import SESSION

_CHANGES_KEPT = 100  # for a node that is behind, which must go through each in turn


@dataclass(frozen=True, eq=False)
class Experiment:
    """Who is captured, among what and with which force sensors: a `Session` message, parsed and checked."""

    session: Session
    scene: Scene
    rig: Rig | None

    @classmethod
    def of(cls, message: msg.Session) -> Self:
        """Parse a message. A mass, a scene or a rig that is not valid raises `InvalidInput`."""
        session = Session.from_message(message)
        check_mass(session.mass)
        scene = parse_scene(session.scene) if session.scene else Scene()
        HeldLoads.of(scene.loads)  # refuses a load that needs markers
        rig = parse_rig(session.rig) if session.rig else None
        return cls(session, scene, rig)

    @cached_property
    def sensor_topics(self) -> list[str]:
        """The topic of each of the rig's sensors, in the rig's order. Without a rig there are none."""
        return [sensor.topic for sensor in self.rig.sensors] if self.rig else []

    @property
    def method(self) -> Any:
        """The name of the method that estimates the forces."""
        return self.session.settings.get("method", "default")

    def body(self, skeleton_rows: np.ndarray) -> Body:
        """Give the subject's mass to the skeleton that a pose carries, in m, shape (27, 3)."""
        skeleton = skeleton_of(skeleton_rows.copy())
        return Body.from_skeleton(skeleton, self.session.mass, sex=self.session.sex)


class ExperimentNode(KinodynNode):
    """A node that starts its work once it knows who is captured.

    Attributes:
        experiment: The latest session. It is None until `prepare` is first called.
    """

    def __init__(self) -> None:
        super().__init__()
        self.experiment: Experiment = None
        self.subscribe(SESSION._replace(depth=_CHANGES_KEPT), self._on_session)

    def prepare(self, experiment: Experiment) -> None:
        """Get ready for this session. It is called again only if the session changes."""

    def progress(self) -> Status:
        """Say how the work is going. This is the node's status once it has a session."""
        return super().status()

    def status(self) -> Status:
        if self.experiment is None:
            return Status(WARN, "waiting for the subject's mass; start the session node with mass:=70")
        return self.progress()

    def _on_session(self, message: msg.Session) -> None:
        experiment = Experiment.of(message)
        if self.experiment is None or experiment.session != self.experiment.session:
            self.experiment = experiment
            self.prepare(experiment)
