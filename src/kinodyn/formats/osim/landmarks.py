"""Landmarks on an OpenSim model's bodies, which are then fitted as markers are.

They are placed by the model's joints, so a model needs no markers of its own. In its neutral pose, with the
coordinates at zero, a model is taken to stand upright on flat feet.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.errors import UnusableMotion
from kinodyn.formats.osim.model import Model
from kinodyn.motion.animation.joint_names import MIDLINE, SIDES, JointName, parse_joint_name
from kinodyn.motion.animation.reference_pose import direction_of, nearest_axis
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, identify

# What models call each part's body. Earlier spellings win.
_LIMB_SPELLINGS = {
    "upper_leg": ("femur", "thigh", "upperleg"),
    "lower_leg": ("tibia", "shank", "lowerleg"),
    "ankle": ("talus", "calcn", "calcaneus", "hindfoot", "foot"),
    "foot": ("calcn", "calcaneus", "hindfoot", "foot", "talus"),
    "toe": ("toes", "toe", "digits"),
    "upper_arm": ("humerus", "upperarm"),
    "forearm": ("ulna", "radius", "forearm", "lowerarm"),
    "hand": ("hand", "lunate"),
}
_HEAD_SPELLINGS = ("head", "skull", "headneck")
_LEG = ("upper_leg", "lower_leg", "foot")
_NAMES_IN_A_MESSAGE = 40


class _Group(NamedTuple):
    """Landmarks that lie around a joint as they do on an average person, and the part that carries them."""

    landmarks: tuple[str, ...]
    around: str
    carrier: str


# "{}" stands for a side.
_GROUPS = (
    _Group(("{}_asis", "{}_psis"), around="pelvis", carrier="pelvis"),
    _Group(("{}_hip_centre",), around="{}_upper_leg", carrier="pelvis"),
    _Group(("{}_knee_centre", "{}_knee_lateral", "{}_knee_medial"), around="{}_lower_leg", carrier="{}_upper_leg"),
    _Group(("{}_ankle_centre", "{}_ankle_lateral", "{}_ankle_medial"), around="{}_foot", carrier="{}_lower_leg"),
    _Group(("{}_heel",), around="{}_foot", carrier="{}_foot"),
    _Group(("{}_metatarsal_1", "{}_metatarsal_5"), around="{}_toe", carrier="{}_foot"),
    _Group(("{}_toe_tip",), around="{}_toe", carrier="{}_toe"),
    _Group(("c7", "mid_back", "jugular_notch", "xiphoid"), around="t8", carrier="trunk"),
    _Group(("{}_head_front", "{}_head_back"), around="t8", carrier="head"),
    _Group(("{}_shoulder_centre",), around="{}_upper_arm", carrier="{}_upper_arm"),
    _Group(("{}_elbow_centre",), around="{}_forearm", carrier="{}_upper_arm"),
    _Group(("{}_wrist_centre",), around="{}_hand", carrier="{}_hand"),
)


class Attached(NamedTuple):
    """A point that moves with a body: that body's name, and the point in its frame in m, shape (3,)."""

    body: str
    point_in_body: np.ndarray


@dataclass(frozen=True)
class Anatomy:
    """Which of a model's bodies are which parts of a person."""

    model: Model

    @cached_property
    def bodies(self) -> dict[str, str]:
        """The bodies' names by part, such as "pelvis", "trunk" and "left_foot". Only the legs' are sure to exist.

        Raises:
            UnusableMotion: The model lacks a leg or a foot.
        """
        named = {parse_joint_name(name): name for name in self.model.bones}
        wanted = {"head": [JointName(MIDLINE, spelling) for spelling in _HEAD_SPELLINGS]}
        for side in SIDES:
            for part, spellings in _LIMB_SPELLINGS.items():
                wanted[f"{side}_{part}"] = [JointName(side, spelling) for spelling in spellings]
        bodies = {part: named[name] for part, names in wanted.items() for name in reversed(names) if name in named}

        missing = [f"{side}_{part}" for side in SIDES for part in _LEG if f"{side}_{part}" not in bodies]
        pelvis = None if missing else self._fork(bodies["right_upper_leg"], bodies["left_upper_leg"])
        if pelvis is None:
            raise UnusableMotion(
                f"the model has no body for: {', '.join(missing).replace('_', ' ') or 'the pelvis'}. It has: "
                f"{', '.join(list(self.model.bones)[:_NAMES_IN_A_MESSAGE])}. Ground forces need a pelvis and both "
                "legs, named as femur_r, tibia_r and calcn_r are"
            )
        bodies["pelvis"] = pelvis
        for side in SIDES:
            bodies.setdefault(f"{side}_toe", bodies[f"{side}_foot"])
        if trunk := self._find_trunk(bodies):
            bodies["trunk"] = trunk
            bodies.setdefault("head", trunk)
        return bodies

    @cached_property
    def leg_bodies(self) -> set[str]:
        """The names of the thighs and shanks."""
        return {self.bodies[f"{side}_{part}"] for side in SIDES for part in ("upper_leg", "lower_leg")}

    @cached_property
    def moving_bodies(self) -> set[str]:
        """The names of the bodies whose joints move some part."""
        return {name for body in self.bodies.values() for name in self.model.lineage(body)}

    @cached_property
    def body_to_ground(self) -> np.ndarray:
        """The person's forward, left and up as columns, in the neutral pose, shape (3, 3)."""
        across = direction_of(self._centre("left_upper_leg") - self._centre("right_upper_leg"))
        up = nearest_axis(self._centre("left_upper_leg") - self._centre("left_ankle"), apart_from=across)
        left = nearest_axis(across, apart_from=up)
        return np.column_stack([np.cross(left, up), left, up])

    @cached_property
    def height(self) -> float:
        """That of an average person with legs as long as the model's, in m."""
        legs = [self._centre(f"{side}_upper_leg") - self._centre(f"{side}_ankle") for side in SIDES]
        return float(np.linalg.norm(legs, axis=1).mean()) / Skeleton.from_height(1.0).leg_length

    def landmarks(self) -> dict[str, Attached]:
        """Return those that the model has the parts for, by name."""
        average = Skeleton.from_height(TABLE_HEIGHT).t_pose
        average_to_ground = self.height / TABLE_HEIGHT * self.body_to_ground
        origins = self._origins(average @ average_to_ground.T)
        attached = {}
        for side in SIDES:
            for group in _GROUPS:
                names = [name.format(side) for name in group.landmarks]
                around = group.around.format(side)
                carrier = self.bodies.get(group.carrier.format(side))
                if carrier is None or around not in origins:
                    continue
                for landmark in identify(names).values():
                    lever = average[landmark.segment] + landmark.position - average[INDEX[around]]
                    attached[landmark.name] = self._attach(carrier, origins[around] + average_to_ground @ lever)
            if hand := self.bodies.get(f"{side}_hand"):
                attached[f"{side}_hand"] = self._attach(hand, np.array(self.model.bones[hand].mass_centre))
        return attached

    def _origins(self, average: np.ndarray) -> dict[str, np.ndarray]:
        """Return where segments start in the ground, given those of an average person of this size, shape (23, 3)."""
        origins = {part: self._centre(part) for part in self.bodies if part in INDEX}
        origins["pelvis"] = (origins["right_upper_leg"] + origins["left_upper_leg"]) / 2.0

        def usual_place(segment: str, *known: str) -> np.ndarray:
            shifts = [origins[name] - average[INDEX[name]] for name in known]
            return average[INDEX[segment]] + np.mean(shifts, axis=0)

        for side in SIDES:
            origins[f"{side}_foot"] = self._centre(f"{side}_ankle")
            if self.bodies[f"{side}_toe"] == self.bodies[f"{side}_foot"]:
                origins[f"{side}_toe"] = usual_place(f"{side}_toe", f"{side}_foot")
        shoulders = [f"{side}_upper_arm" for side in SIDES]
        has_shoulders = all(shoulder in origins for shoulder in shoulders)
        origins["t8"] = usual_place("t8", *shoulders) if has_shoulders else usual_place("t8", "pelvis")
        return origins

    def _find_trunk(self, bodies: dict[str, str]) -> str | None:
        """Return the body from which the arms branch, or else the heaviest that is neither the pelvis nor in a leg."""
        if "right_upper_arm" in bodies and "left_upper_arm" in bodies:
            return self._fork(bodies["right_upper_arm"], bodies["left_upper_arm"])
        thighs = {bodies[f"{side}_upper_leg"] for side in SIDES}
        above = []
        for bone in self.model.bones.values():
            lineage = self.model.lineage(bone.name)
            if bodies["pelvis"] in lineage[1:] and thighs.isdisjoint(lineage):
                above.append(bone)
        return max(above, key=lambda bone: bone.mass).name if above else None

    def _fork(self, one: str, other: str) -> str | None:
        return next((name for name in self.model.lineage(one) if name in self.model.lineage(other)), None)

    def _centre(self, part: str) -> np.ndarray:
        return np.array(self.model.bones[self.bodies[part]].joint_centre)

    def _attach(self, body: str, point_in_ground: np.ndarray) -> Attached:
        origin, quaternion = np.split(self.model.bones[body].pose, [3])
        return Attached(body, Rotation.from_quat(quaternion).inv().apply(point_in_ground - origin))


def follow(model: Model, landmarks: dict[str, Attached], values: np.ndarray) -> np.ndarray:
    """Return the paths of m landmarks in the ground, shape (n, m, 3), for the coordinates' values, shape (n, c)."""
    bodies = sorted({landmark.body for landmark in landmarks.values()})
    poses = model.poses(values, bodies)
    paths = np.empty((len(values), len(landmarks), 3))
    for column, landmark in enumerate(landmarks.values()):
        origins, quaternions = np.split(poses[:, bodies.index(landmark.body)], [3], axis=1)
        paths[:, column] = origins + Rotation.from_quat(quaternions).apply(landmark.point_in_body)
    return paths
