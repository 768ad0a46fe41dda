"""The transforms that lie between one person's joints and the world."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points.tf.placement import IDENTITY, UNKNOWN, Placement, compose, inverse
from kinodyn.formats.bag.points.tf.tree import Link, Tree
from kinodyn.formats.limits import blank_unseen
from kinodyn.motion.animation.joint_presets import LANDMARK_OF_JOINT, LEG_JOINTS

_ORIGIN = IDENTITY[:3]
_UPWARDS: Placement = (0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_UPRIGHT = 0.9  # a cosine


class Route:
    """A skeleton hangs from its *hub*, the lowest frame above all of its joints.

    That is the pelvis of a nested tree, and the camera or the world of a flat one. The links below the hub come
    together, an instant at a time. Those that carry the hub may have stamps and rates of their own.

    Args:
        tree: All frames.
        frames: The person's, by joint. They include both legs. One in another tree than the legs is left out.
        world_frame: That of the positions; by default the root of the tree.

    Attributes:
        labels: The joints.
        limbs: The links below the hub that are not static.
        carriers: The links between the hub and the world.

    Raises:
        InvalidInput: The frames are not joined to each other or to the world.
    """

    def __init__(self, tree: Tree, frames: Mapping[str, str], world_frame: str | None) -> None:
        lineages = _joined_lineages(tree, frames)
        to_hub = _shared_start(list(lineages.values()))
        to_world = tree.lineage(world_frame or to_hub[0])
        _require_a_world(to_hub, to_world, frames)
        fork = len(_shared_start([to_hub, to_world]))

        self.labels = tuple(lineages)
        self._frames = [frames[joint] for joint in self.labels]
        self._hub = to_hub[-1]
        below_hub = dict.fromkeys(frame for lineage in lineages.values() for frame in lineage[len(to_hub) :])
        self._below_hub = [tree.links[frame] for frame in below_hub]
        self._down_to_hub = [tree.links[frame] for frame in to_hub[fork:]]
        self._down_to_world = [tree.links[frame] for frame in to_world[fork:]]
        self.limbs = [link for link in self._below_hub if not link.is_static]
        self.carriers = self._down_to_hub + self._down_to_world
        if not self.limbs:
            raise InvalidInput(f"the frames below {self._hub} come only on /tf_static; send those that move on /tf")

        is_flat = self._hub not in self._frames
        self._placed_by_hub = {link for link in self.limbs if is_flat and link.parent == self._hub}
        self._placed_by_hub -= {link for link in self.limbs if link.child not in self._frames}

    def is_a_joint(self, link: Link) -> bool:
        """Tell whether a link places one of the person's joints."""
        return link.child in self._frames

    def stays_at_the_camera_s_height(self) -> bool:
        """Tell whether the pelvis moves about at exactly Y = 0 of an optical frame, as ROS4HRI's trackers put it."""
        if not self._down_to_hub or not self.is_a_joint(root := self._down_to_hub[-1]):
            return False
        is_upright_along_y = abs(compose(root.latest.placement, _UPWARDS)[1]) > _UPRIGHT
        return root.has_moved and is_upright_along_y and not any(sample.placement[1] for sample in root.samples)

    def points(self, placements: Mapping[Link, Placement]) -> np.ndarray:
        """Place the joints in the world, shape (j, 3). One is NaN if a link that it hangs from is missing."""
        world_in_fork = _chained(self._down_to_world, placements)
        hub_in_fork = _chained(self._down_to_hub, placements)
        in_world = {self._hub: compose(inverse(world_in_fork), hub_in_fork)}
        for link in self._below_hub:
            placement = link.latest.placement if link.is_static else placements.get(link, UNKNOWN)
            if link in self._placed_by_hub and placement[:3] == _ORIGIN:  # no joint lies within the camera
                placement = UNKNOWN
            in_world[link.child] = compose(in_world[link.parent], placement)
        points = np.array([in_world[frame][:3] for frame in self._frames])
        blank_unseen(points)
        return points


def _joined_lineages(tree: Tree, frames: Mapping[str, str]) -> dict[str, list[str]]:
    lineages = {joint: tree.lineage(frames[joint]) for joint in LANDMARK_OF_JOINT if joint in frames}
    roots = sorted({lineages[joint][0] for joint in LEG_JOINTS})
    if len(roots) > 1:
        raise InvalidInput(f"the legs' frames hang from {' and '.join(roots)}, and no transform joins those")
    return {joint: lineage for joint, lineage in lineages.items() if lineage[0] == roots[0]}


def _require_a_world(to_hub: Sequence[str], to_world: Sequence[str], frames: Mapping[str, str]) -> None:
    root = to_hub[0]
    if to_world[0] != root:
        raise InvalidInput(f"no transform joins the world frame {to_world[-1]} to the skeleton's root, {root}")
    if on_the_body := [frame for frame in to_world if frame in frames.values()]:
        raise InvalidInput(
            f"the skeleton is given relative to its own {on_the_body[0]}, so the body's acceleration is lost; "
            "publish where that is in a fixed frame, and take that as the world"
        )


def _shared_start(lineages: Sequence[Sequence[str]]) -> list[str]:
    generations = zip(*lineages, strict=False)
    return [frames[0] for frames in takewhile(lambda frames: len(set(frames)) == 1, generations)]


def _chained(links: Sequence[Link], placements: Mapping[Link, Placement]) -> Placement:
    placement = IDENTITY
    for link in links:
        placement = compose(placement, placements[link])
    return placement
