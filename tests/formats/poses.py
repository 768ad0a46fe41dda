"""A motion as the segment poses of Theia3D and of Motive."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX
from tests.formats.c3d_files import c3d_bytes

PARTS = ("upper_leg", "lower_leg", "foot", "toe", "upper_arm", "forearm", "hand")
THEIA = {"pelvis_4X4": "pelvis", "torso_4X4": "t8", "head_4X4": "head"} | {
    f"{side[0]}_{name}_4X4": f"{side}_{part}"
    for side in ("left", "right")
    for name, part in zip(("thigh", "shank", "foot", "toes", "uarm", "larm", "hand"), PARTS, strict=True)
}
MOTIVE = {"Hip": "pelvis", "Chest": "t8", "Head": "head"} | {
    f"{side[0].upper()}{name}": f"{side}_{part}"
    for side in ("left", "right")
    for name, part in zip(("Thigh", "Shin", "Foot", "Toe", "UArm", "FArm", "Hand"), PARTS, strict=True)
}
RIGHT_FORWARD_UP = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
LEFT_UP_FORWARD = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]


def segment_poses(motion, names, our_axes_in_theirs):
    """Return origins in mm and rotation matrices by a format's names, given our segment for each."""
    rotations = motion.rotations() @ np.transpose(our_axes_in_theirs)
    return {
        name: (1e3 * motion.positions[:, INDEX[segment]], rotations[:, INDEX[segment]])
        for name, segment in names.items()
    }


def write_theia(path, poses):
    matrices = np.zeros((len(poses["pelvis_4X4"][0]), len(poses), 4, 4))
    for at, (origin, rotation) in enumerate(poses.values()):
        matrices[:, at, :3, 3] = origin
        matrices[:, at, :3, :3] = rotation
    path.write_bytes(c3d_bytes({"ROTATION:LABELS": list(poses)}, np.zeros((len(matrices), 0, 3)), poses=matrices))
    return path


def bone_tracks(motion, skeleton="Ann", hip="Hip"):
    tracks = []
    for bone, (origin, rotation) in segment_poses(motion, MOTIVE, LEFT_UP_FORWARD).items():
        name = f"{skeleton}:{hip if bone == 'Hip' else bone}"
        tracks += [("Bone", name, "Rotation", Rotation.from_matrix(rotation).as_quat())]
        tracks += [("Bone", name, "Position", origin)]
    return tracks
