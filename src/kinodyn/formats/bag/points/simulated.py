"""What a capture system would see of a motion: markers on the skin, joints, or the frames of ROS4HRI."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.formats.bag.points.tf.names import ROS4HRI
from kinodyn.motion.animation.joint_orders import presets_named
from kinodyn.motion.animation.joint_presets import JOINT_COUNTS, LANDMARK_OF_JOINT, PRESETS, SEGMENT_OF_JOINT
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, identify
from kinodyn.motion.markers.markers import Markers
from kinodyn.motion.motion import Motion

_ON_THE_MIDLINE = ("C7", "T10", "CLAV", "STRN")
_ON_A_LEG = ("ASI", "PSI", "THI", "KNE", "KNM", "TIB", "ANK", "MED", "HEE", "TOE", "MT1", "MT5", "HLX")
_ON_AN_ARM = ("SHO", "UPA", "ELB", "ELM", "FRM", "WRA", "WRB", "FIN")
_ON_THE_HEAD = ("FHD", "BHD")

MARKER_LABELS = (*_ON_THE_MIDLINE, *(side + name for side in "LR" for name in _ON_A_LEG + _ON_AN_ARM + _ON_THE_HEAD))
"""Plug-in Gait's full-body set, with medial markers and more on the feet: 50 in all."""

ROS4HRI_PARENTS = {"body": None, "waist": "body", "torso": "waist", "head": "torso"} | {
    f"{side}_{child}": parent.format(side)
    for side in "lr"
    for child, parent in {
        "shoulder": "torso",
        "elbow": "{}_shoulder",
        "wrist": "{}_elbow",
        "hip": "body",
        "knee": "{}_hip",
        "ankle": "{}_knee",
    }.items()
}
"""The tree of REP-155, each frame after its parent."""


def worn_markers(motion: Motion) -> Markers:
    """Stick `MARKER_LABELS` on the body, each on its landmark."""
    return Markers(motion.time, MARKER_LABELS, _on_landmarks(motion, MARKER_LABELS), unit=1.0)


def joint_positions(motion: Motion, skeleton: str) -> np.ndarray:
    """Return the joints in a preset's order, in m, shape (n, j, 3). Those that no fit uses are NaN."""
    preset = presets_named(skeleton)[-1]
    order = PRESETS[preset]
    on_the_skin = [joint for joint in order if joint not in SEGMENT_OF_JOINT]
    positions = np.full((len(motion), JOINT_COUNTS[preset], 3), np.nan)
    landmarks = [LANDMARK_OF_JOINT[joint] for joint in on_the_skin]
    positions[:, [order[joint] for joint in on_the_skin]] = _on_landmarks(motion, landmarks)
    for joint in order.keys() & SEGMENT_OF_JOINT.keys():
        positions[:, order[joint]] = motion.positions[:, INDEX[SEGMENT_OF_JOINT[joint]]]
    positions[~motion.valid] = np.nan
    return positions


def ros4hri_placements(motion: Motion) -> np.ndarray:
    """Return the origin and xyzw quaternion of each of `ROS4HRI_PARENTS` in its parent, shape (n, 16, 7).

    Each frame has the axes of the segment that starts there. The motion must have a pose in every frame.
    """
    segments = {frame: INDEX[SEGMENT_OF_JOINT[joint]] for frame, joint in ROS4HRI.items()}
    origins = {frame: motion.positions[:, segment] for frame, segment in segments.items()}
    to_world = {frame: Rotation.from_quat(motion.orientations[:, segment]) for frame, segment in segments.items()}
    origins["waist"] = origins["body"]
    to_world["waist"] = to_world["torso"] = Rotation.from_quat(motion.orientations[:, INDEX["t8"]])

    placements = np.empty((len(motion), len(ROS4HRI_PARENTS), 7))
    for column, (frame, parent) in enumerate(ROS4HRI_PARENTS.items()):
        world_to_parent = to_world[parent].inv() if parent else Rotation.identity()
        placements[:, column, :3] = world_to_parent.apply(origins[frame] - (origins[parent] if parent else 0.0))
        placements[:, column, 3:] = (world_to_parent * to_world[frame]).as_quat()
    return placements


def _on_landmarks(motion: Motion, labels: Sequence[str]) -> np.ndarray:
    """Return the paths of labelled landmarks in the world, in m, shape (n, m, 3)."""
    scales = _segment_scales(motion.skeleton)
    rotations = motion.rotations()
    points = np.empty((len(motion), len(labels), 3))
    for column, landmark in identify(labels).items():
        place = scales[landmark.segment] * landmark.position
        points[:, column] = motion.positions[:, landmark.segment] + rotations[:, landmark.segment] @ place
    return points


def _segment_scales(skeleton: Skeleton) -> np.ndarray:
    """Compare each segment with the table's person: a limb's by its length, and any other by the body's height."""
    average = Skeleton.from_height(TABLE_HEIGHT)
    scales = np.full(len(SEGMENTS), skeleton.height / TABLE_HEIGHT)
    for child in SEGMENTS:
        if child.endswith(("lower_leg", "foot", "upper_arm", "forearm", "hand")):
            scales[PARENTS[INDEX[child]]] = skeleton.length(child) / average.length(child)
    return scales
