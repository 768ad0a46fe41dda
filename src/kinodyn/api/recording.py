"""A motion together with who made it and among what, from a file and what the user says of it."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.scene import Scene, parse_scene, read_scene
from kinodyn.dynamics.held.objects import held_loads
from kinodyn.errors import KinodynError, KinodynWarning
from kinodyn.formats import is_bag, read_motion
from kinodyn.motion.motion import Motion

if TYPE_CHECKING:
    from kinodyn.contact.forces import ContactForces
    from kinodyn.measurement.trials import Trial

# A simulation's seed picks from these in turn.
_SIMULATED_KINDS = ("wall", "table", "seat", "wall", "table", "bar", "plank")
_SIMULATED_HANDS = ((True, True), (True, False), (False, True))

_SIMULATED_HEIGHTS = (1.55, 1.92)  # m
_SIMULATED_MASSES = (55.0, 90.0)  # kg


def stored_settings(recording: object) -> dict[str, Any]:
    """Return the `mass`, `sex`, `scene` and live `loads` of one of our bags; nothing for any other recording."""
    if not (isinstance(recording, str | PathLike) and is_bag(Path(recording))):
        return {}
    from kinodyn.formats.bag.loads import read_loads
    from kinodyn.formats.bag.recording import read_session

    session = read_session(Path(recording))
    loads = read_loads(Path(recording))
    if session is None:
        return {"loads": loads}
    scene = parse_scene(session.scene, source=f"the scene in {recording}") if session.scene else None
    scene = scene and scene.with_files_in(Path(recording).parent)
    return {"mass": session.mass, "sex": session.sex, "scene": scene, "loads": loads}


def scene_in_use(given: Scene | str | PathLike[str] | None, stored: Mapping[str, Any]) -> Scene | None:
    """Return the given scene or else a bag's own, with the loads that were taken up while it was recorded."""
    scene = scene_of(given) or stored.get("scene")
    if not stored.get("loads"):
        return scene
    scene = scene or Scene()
    return scene.model_copy(update={"loads": (*scene.loads, *stored["loads"])})


def with_meshes_matched(scene: Scene, motion: Motion) -> Scene:
    """Settle how a scene's meshes are read, and warn of what was assumed or does not fit the motion."""
    if not scene.meshes:
        return scene
    from kinodyn.contact.scene.mesh.reading import matched_to_motion

    matched = matched_to_motion(scene, motion)
    for note in matched.notes:
        warnings.warn(note, KinodynWarning, stacklevel=3)
    return matched.value


def object_labels(scene: Scene | None) -> list[str]:
    """List the labels of the markers that a scene's loads follow."""
    return [label for load in scene.loads for label in load.markers or ()] if scene else []


def scene_of(scene: Scene | Mapping[str, Any] | str | PathLike[str] | None) -> Scene | None:
    """Read a scene if it is a path, or a file's keys as a mapping."""
    if isinstance(scene, Mapping):
        return parse_scene(json.dumps(dict(scene), default=str))
    return scene if scene is None or isinstance(scene, Scene) else read_scene(Path(scene))


@dataclass(frozen=True, eq=False)
class Labelled:
    """A motion with its true forces, measured or simulated."""

    person: str
    activity: str
    motion: Motion
    body: Body
    scene: Scene
    truth: "ContactForces"

    @classmethod
    def read(cls, trial: "Trial") -> Self:
        """Read a row of a trial table."""
        from kinodyn.measurement.truth import measure

        try:
            scene = scene_in_use(trial.scene, stored_settings(trial.motion)) or Scene()
            objects = object_labels(scene)
            motion = read_motion(trial.motion, height=trial.height_m, marker_map=trial.marker_map, objects=objects)
            body = Body.from_skeleton(motion.skeleton, trial.mass_kg, sex=trial.sex)
            scene = with_meshes_matched(scene, motion)
            return cls(trial.person, trial.activity, motion, body, scene, measure(trial, motion, body, scene).forces)
        except KinodynError as error:
            raise type(error)(f"trial {trial.name}: {error}") from error

    def at_constant_weight(self) -> Self:
        """Forget the true forces wherever a load that comes and goes is borne, since training assumes one weight."""
        truth = self.truth[np.arange(len(self.truth))]  # a copy
        truth.forget(held_loads(self.scene.loads, self.motion).weight(self.motion.time) > 0.0)
        constant_loads = tuple(load for load in self.scene.loads if load.is_constant)
        return replace(self, scene=self.scene.model_copy(update={"loads": constant_loads}), truth=truth)

    @classmethod
    def simulate(cls, seed: int, rate: float = 50.0) -> Self:
        """Simulate someone who leans on a wall or a table, sits, hangs or holds a plank."""
        from kinodyn.body.skeleton import Skeleton
        from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact

        kind = _SIMULATED_KINDS[seed % len(_SIMULATED_KINDS)]
        hands = _SIMULATED_HANDS[seed % len(_SIMULATED_HANDS)]
        rng = np.random.default_rng(seed)
        skeleton = Skeleton.from_height(rng.uniform(*_SIMULATED_HEIGHTS))
        body = Body.from_skeleton(skeleton, rng.uniform(*_SIMULATED_MASSES))
        motion, scene, forces = simulate_multi_contact(body, kind, seed=seed, hands=hands, variety=1.0, rate=rate)
        return cls(f"simulated {seed}", kind, motion, body, scene, forces)
