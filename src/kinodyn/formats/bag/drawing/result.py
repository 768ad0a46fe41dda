"""A whole result, drawn as the visualizer would draw it."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from kinodyn.body.urdf.description import to_urdf
from kinodyn.body.urdf.joints import hinge_angles
from kinodyn.contact.scene import Scene
from kinodyn.errors import KinodynWarning, UnreadableFile
from kinodyn.formats.bag.drawing.body import Links, joint_state
from kinodyn.formats.bag.drawing.forces import ForceMarkers, estimate_strokes
from kinodyn.formats.bag.drawing.scene import scene_markers
from kinodyn.formats.bag.messages import WORLD
from kinodyn.formats.bag.recording import stamp_of
from kinodyn.formats.bag.storage import BAG
from kinodyn.motion.gaps import SAME_INSTANT
from kinodyn.result import Result

_DISPLAY_RATE = 30.0  # Hz


def drawings(result: Result) -> Iterator[tuple[int, str, Any]]:
    """Yield the stamp, the topic and the message of the URDF, the scene, and about 30 frames a second."""
    motion = result.motion
    first_stamp = stamp_of(motion, float(motion.time[0]))
    yield first_stamp, "robot_description", BAG.type("std_msgs/msg/String")(to_urdf(result.body))
    yield first_stamp, "scene_markers", _readable_scene_markers(result.scene)

    links = Links(motion.skeleton)
    force_markers = ForceMarkers(estimate_strokes)
    has_pose = motion.valid
    angles = None
    for row in _displayed_rows(motion.time):
        stamp = stamp_of(motion, float(motion.time[row]))
        header = BAG.header(stamp, WORLD)
        if has_pose[row]:
            orientations = motion.orientations[row]
            angles = hinge_angles(orientations, near=angles)
            yield stamp, "tf", links.transforms(header, motion.positions[row, 0], orientations[0], angles)
            yield stamp, "joint_states", joint_state(header, angles)
        yield stamp, "markers", force_markers.draw(header, result.forces[row : row + 1])


def _displayed_rows(time: np.ndarray) -> list[int]:
    """Return the first frame of each period of the display."""
    periods = np.floor((time - time[0] + SAME_INSTANT) * _DISPLAY_RATE)
    return np.unique(periods, return_index=True)[1].tolist()


def _readable_scene_markers(scene: Scene) -> Any:
    """Draw a scene. That a mesh's file has gone since the estimate is no reason to lose the result."""
    try:
        return scene_markers(scene)
    except UnreadableFile as error:
        warnings.warn(f"the bag shows no meshes: {error}", KinodynWarning, stacklevel=2)
        others = tuple(surface for surface in scene.surfaces if surface.kind != "mesh")
        return scene_markers(scene.model_copy(update={"surfaces": others}))
