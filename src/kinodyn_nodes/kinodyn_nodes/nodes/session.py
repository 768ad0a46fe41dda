"""Who is captured, among what, and by which model."""

from pathlib import Path
from typing import Literal

from pydantic import Field

import kinodyn
from kinodyn.contact.scene import parse_scene
from kinodyn.errors import InvalidInput
from kinodyn.formats import is_bag
from kinodyn.formats.bag.messages import BAG_VERSION, WORLD, Session
from kinodyn.measurement.rig import parse_rig
from kinodyn.measurement.subject import Subject, read_subject
from kinodyn.sensing.methods.table import METHODS, create_method
from kinodyn.settings import read_settings
from kinodyn_nodes.common.experiment import Experiment
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import SESSION


class SessionNode(KinodynNode):
    """Checks the experiment's files and tells the other nodes. Parameters prevail over a bag's own."""

    NAME = "session"
    PUBLISHES = (SESSION,)

    class Parameters(Settings):
        mass: float | None = Field(None, description="The person's, in kg.")
        sex: Literal["female", "male"] | None = Field(None, description="For the inertia tables.")
        height: float | None = Field(None, ge=0.5, le=2.6, description="The person's, in m.")
        subject: Path | None = Field(None, description="A YAML file with name, mass, height and sex.")
        scene: Path | None = Field(None, description="What can be touched and what is carried.")
        rig: Path | None = Field(None, description="The force sensors that are worn or held.")
        recording: Path | None = Field(None, description="A bag of ours supplies whatever is not given.")
        method: Literal[*METHODS] | None = Field(None, description="default, min-l2, wbn-d or wbn-f.")
        model: Path | None = Field(None, description="Weights from `kinodyn train`; else the shipped ones.")

    def __init__(self) -> None:
        super().__init__()
        given = self.settings
        stored = self._stored()
        subject = read_subject(given.subject) if given.subject else Subject()
        masses = (given.mass, subject.mass, stored.mass)
        mass = next((each for each in masses if each is not None), None)
        if mass is None:
            raise InvalidInput("give the person's mass in kg, such as mass:=70, or a subject file that has it")
        texts = {"scene": stored.scene, "rig": stored.rig}
        for key, parse in (("scene", parse_scene), ("rig", parse_rig)):
            if path := getattr(given, key):
                texts[key] = read_settings(path)
                parse(texts[key], source=str(path))
        if texts["scene"]:
            texts["scene"] = self._with_meshes_found(texts["scene"], (given.scene or given.recording).parent)
        session = Session(
            mass,
            subject.name or stored.subject,
            given.height or subject.height or stored.height,
            given.sex or subject.sex or stored.sex,
            settings=self._model_settings(stored),
            **texts,
        )
        message = ROS.session(ROS.header(self.get_clock().now().nanoseconds, WORLD), session)
        self.counts = {"mass": Experiment.of(message).session.mass, "model": session.settings["model"]}
        self.publisher(SESSION).publish(message)

    def _with_meshes_found(self, text: str, folder: Path) -> str:
        """Return a scene whose meshes the other nodes can open from anywhere. One without any stays as it is."""
        scene = parse_scene(text).with_files_in(folder).with_files_checked()
        for mesh in scene.meshes:
            mesh.triangles()
            if mesh.unit is None or mesh.up_axis is None:
                self.get_logger().warning(
                    f"the mesh {mesh.file.name} is taken to be {mesh.reading}; else give its `unit` and `up_axis`"
                )
        return scene.to_yaml() if scene.meshes else text

    def _stored(self) -> Session:
        from kinodyn.formats.bag.recording import read_session

        path = self.settings.recording
        return (read_session(path) if path and is_bag(path) else None) or Session(None)

    def _model_settings(self, stored: Session) -> dict[str, str]:
        recorded = stored.settings if stored.settings.get("live") == "True" else {}
        chosen = self.settings.method or self.settings.model
        method = self.settings.method or ("default" if chosen else recorded.get("method", "default"))
        path = self.settings.model or (None if chosen else recorded.get("model_file"))
        if path and not chosen and not Path(path).is_file():
            raise InvalidInput(f"the bag was made with the model {path}, which is gone; give model or method")
        name = create_method(method, path or None, live=True).model_name
        if not chosen and recorded.get("model", name) != name:
            self.get_logger().warning(f"the bag was made with the model {recorded['model']}; this is {name}")
        settings = {"method": method, "model": name, "model_file": str(Path(path).resolve()) if path else ""}
        return settings | {"live": "True", "version": kinodyn.__version__, "bag_version": BAG_VERSION}


def main() -> None:
    run(SessionNode)
