"""From `tf2_msgs/TFMessage`s to the joints of one person."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.formats.bag.points.tf.instants import Instants
from kinodyn.formats.bag.points.tf.names import FrameNames, are_our_own
from kinodyn.formats.bag.points.tf.people import People
from kinodyn.formats.bag.points.tf.route import Route
from kinodyn.formats.bag.points.tf.tree import Link, Tree
from kinodyn.motion.animation.joint_presets import LEG_JOINTS

MESSAGE_TYPE = "tf2_msgs/msg/TFMessage"
TOPIC = "/tf"
STATIC_TOPIC = "/tf_static"

_FEWEST_JOINTS = 2  # that make an instant
_FRAMES_IN_A_MESSAGE = 8


class SkeletonFrames:
    """Follows one person's frames among whatever else is on /tf, and gives their origins an instant at a time.

    Args:
        frame_map: From frames' names to joints; see `FrameNames`. ROS4HRI's names need none.
        person: The id of the one to follow. By default it is the first to come; see `People`.
        world_frame: A fixed frame, in which the joints are given. By default it is the root of their tree.

    Attributes:
        problem: Why no frames come out, and what to do about it. None while they do.

    Raises:
        InvalidInput: The map names something that is no joint.
    """

    def __init__(
        self, frame_map: Mapping[str, str] | None = None, person: str | None = None, world_frame: str | None = None
    ) -> None:
        self._names = FrameNames(frame_map or {})
        self._people = People(person)
        self._world_frame = (world_frame or "").strip().lstrip("/") or None
        self._tree = Tree()
        self._instants = Instants()
        self._message_count = 0
        self._surveyed_version = 0
        self._skeletons: dict[str, dict[str, list[str]]] = {}  # the frames of each joint of each person
        self._owners: dict[str, str] = {}  # whose motion each frame shows
        self._route: Route | None = None
        self._routed: tuple[str | None, int] = (None, 0)  # for whom, and in which version of the tree
        self._why_no_route: str | None = None
        self.problem: str | None = None

    @property
    def person(self) -> str | None:
        """The id of the person who is followed. It is empty if their frames' names hold none."""
        return self._people.followed

    @property
    def people(self) -> list[str]:
        """The ids of all whose legs have been on /tf."""
        return list(dict.fromkeys(self._owners.values()))

    @property
    def bystanders(self) -> list[str]:
        """The ids of those who were seen beside the person who is followed."""
        return sorted(self._people.bystanders)

    @property
    def doubt(self) -> str | None:
        """Why the frames that come out cannot give true forces, if their tracker is known to be at fault."""
        if self._route and self._route.stays_at_the_camera_s_height():
            return "the tracker keeps the pelvis at the camera's height, so the vertical forces lack its rise and fall"
        return None

    def read(self, message: Any, *, static: bool = False) -> list[PointFrame]:
        """Take a message from /tf, or from /tf_static, and return the instants that are now complete.

        Their labels are keys of `LANDMARK_OF_JOINT`. A joint is NaN at an instant for which a transform on the way
        to it did not come. A message of kinodyn's own visualizer is ignored.
        """
        transforms = message.transforms
        if are_our_own([transform.child_frame_id for transform in transforms]):
            if not self._tree.links:
                self.problem = "the only frames on /tf are kinodyn's own output, which is never followed"
            return []
        self._message_count += 1
        links = [self._tree.add(transform, self._message_count, is_static=static) for transform in transforms]
        if self._surveyed_version != self._tree.version:
            self._survey()
        self._hear(links)
        if self._routed != (self.person, self._tree.version):
            self._find_route()
        frames = self._complete_frames(is_final=False)
        self.problem = self._people.problem or self._why_no_route or self._instants.problem
        return frames

    def end(self) -> list[PointFrame]:
        """Return the instants that still wait for a transform, since no more will come."""
        return self._complete_frames(is_final=True)

    def choose_anew(self) -> None:
        """Follow whoever is there if the person is lost, even someone who was seen beside them."""
        self._people.choose_anew()

    def _survey(self) -> None:
        """Find the people in a tree that has changed."""
        self._surveyed_version = self._tree.version
        links = self._tree.links
        self._skeletons = defaultdict(lambda: defaultdict(list))
        for frame in dict.fromkeys([*links, *(link.parent for link in links.values())]):
            if joint := self._names.joint_at(frame):
                self._skeletons[joint.person][joint.name].append(frame)
        self._owners = {
            frame: person
            for person, skeleton in self._skeletons.items()
            if skeleton.keys() >= LEG_JOINTS
            for frames in skeleton.values()
            for frame in frames
        }
        self._people.keep_only(self._skeletons)

    def _hear(self, links: list[Link]) -> None:
        stamps = {self._owners.get(link.child): link.latest.stamp for link in links if not link.is_static}
        for person, stamp in stamps.items():
            if person is not None:
                self._people.hear(person, stamp)

    def _find_route(self) -> None:
        if self._routed[0] != self.person:
            self._instants = Instants()
        self._routed = (self.person, self._tree.version)
        try:
            self._route = Route(self._tree, self._frames_of_joints(), self._world_frame)
        except InvalidInput as error:
            self._route = None
            self._why_no_route = str(error)
            return
        self._why_no_route = None
        for link in (*self._route.limbs, *self._route.carriers):
            link.keep_history()

    def _frames_of_joints(self) -> dict[str, str]:
        skeleton = self._skeletons.get(self.person, {}) if self.person is not None else {}
        if not skeleton.keys() >= LEG_JOINTS:
            raise InvalidInput(self._why_no_skeleton())
        for joint, frames in skeleton.items():
            if len(frames) > 1:
                raise InvalidInput(f"both {frames[0]} and {frames[1]} are taken for the {joint}; map only one to it")
        return {joint: frames[0] for joint, frames in skeleton.items()}

    def _why_no_skeleton(self) -> str:
        fullest = max(self._skeletons.values(), key=lambda skeleton: len(LEG_JOINTS & skeleton.keys()), default={})
        missing = sorted(LEG_JOINTS - fullest.keys())
        if not missing:
            return "no frame of the skeleton has come on /tf"
        if len(missing) < len(LEG_JOINTS):
            return (
                f"the skeleton has no frame for its {', '.join(missing)}; hips, knees and ankles are required, "
                "and those of ROS4HRI's ankles come on /tf_static"
            )
        some = ", ".join(list(self._tree.links)[:_FRAMES_IN_A_MESSAGE])
        return f"no legs on /tf have {self._names.examples}; name their frames in `marker_map`. It has {some}"

    def _complete_frames(self, *, is_final: bool) -> list[PointFrame]:
        route = self._route
        if route is None:
            return []
        frames = []
        for stamp, placements in self._instants.take(route, is_final=is_final):
            points = route.points(placements)
            if np.count_nonzero(np.isfinite(points[:, 0])) >= _FEWEST_JOINTS:
                frames.append(PointFrame(stamp, route.labels, points))
        return frames
