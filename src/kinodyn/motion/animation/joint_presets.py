"""The orders in which animation tools and pose estimators list a person's joints."""

from collections.abc import Sequence

JointOrder = dict[str, int]
"""The column of each joint that is used, by a key of `LANDMARK_OF_JOINT`."""

SIDES = ("left", "right")

_LEG = ("hip", "knee", "ankle", "toe")
_ARM = ("shoulder", "elbow", "wrist")

LANDMARK_OF_JOINT = {
    "left_hip": "left_hip_centre",
    "left_knee": "left_knee_centre",
    "left_ankle": "left_ankle_centre",
    "left_toe": "left_forefoot",
    "left_shoulder": "left_shoulder_centre",
    "left_elbow": "left_elbow_centre",
    "left_wrist": "left_wrist_centre",
    "right_hip": "right_hip_centre",
    "right_knee": "right_knee_centre",
    "right_ankle": "right_ankle_centre",
    "right_toe": "right_forefoot",
    "right_shoulder": "right_shoulder_centre",
    "right_elbow": "right_elbow_centre",
    "right_wrist": "right_wrist_centre",
    "left_heel": "left_heel",
    "left_big_toe": "left_toe_tip",
    "left_small_toe": "left_small_toe",
    "left_ear": "left_ear",
    "right_heel": "right_heel",
    "right_big_toe": "right_toe_tip",
    "right_small_toe": "right_small_toe",
    "right_ear": "right_ear",
    "nose": "nose",
    "pelvis": "pelvis_centre",
    # Skeletons disagree on where these two lie, so their places are found as a cluster marker's are.
    "neck": "trunk_cluster",
    "head": "head_cluster",
}
"""The joints that are used, and the landmark as which each is fitted."""

LEG_JOINTS = frozenset(f"{side}_{joint}" for side in SIDES for joint in ("hip", "knee", "ankle"))
"""Those that every skeleton must have."""

_LIMB_SEGMENTS = ("upper_leg", "lower_leg", "foot", "toe", "upper_arm", "forearm", "hand")

SEGMENT_OF_JOINT = {"pelvis": "pelvis", "neck": "neck", "head": "head"} | {
    f"{side}_{joint}": f"{side}_{segment}"
    for side in SIDES
    for joint, segment in zip(_LEG + _ARM, _LIMB_SEGMENTS, strict=True)
}
"""The segment that starts at a joint. The other points, such as the nose, are on the skin."""


def _order(
    *,
    neck: int,
    head: int,
    left_leg: Sequence[int],
    right_leg: Sequence[int],
    left_arm: Sequence[int],
    right_arm: Sequence[int],
) -> JointOrder:
    """Number a skeleton that starts with its pelvis. A limb's columns go from the trunk outwards."""
    order = {"pelvis": 0, "neck": neck, "head": head}
    order.update(zip([f"left_{joint}" for joint in _LEG], left_leg, strict=True))
    order.update(zip([f"right_{joint}" for joint in _LEG], right_leg, strict=True))
    order.update(zip([f"left_{joint}" for joint in _ARM], left_arm, strict=True))
    order.update(zip([f"right_{joint}" for joint in _ARM], right_arm, strict=True))
    return order


def _pairs(**columns: tuple[int, int]) -> JointOrder:
    """Number joints that are given as the left one's column and the right one's."""
    return {
        f"{side}_{joint}": column for joint, pair in columns.items() for side, column in zip(SIDES, pair, strict=True)
    }


_ANIMATION = {
    "smpl": _order(
        neck=12,
        head=15,
        left_leg=(1, 4, 7, 10),
        right_leg=(2, 5, 8, 11),
        left_arm=(16, 18, 20),
        right_arm=(17, 19, 21),
    ),
    "smpl-mujoco": _order(
        neck=12,
        head=13,
        left_leg=(1, 2, 3, 4),
        right_leg=(5, 6, 7, 8),
        left_arm=(15, 16, 17),
        right_arm=(20, 21, 22),
    ),
    "smplh-mujoco": _order(
        neck=12,
        head=13,
        left_leg=(1, 2, 3, 4),
        right_leg=(5, 6, 7, 8),
        left_arm=(15, 16, 17),
        right_arm=(34, 35, 36),
    ),
    "lafan1": _order(
        neck=12,
        head=13,
        left_leg=(1, 2, 3, 4),
        right_leg=(5, 6, 7, 8),
        left_arm=(15, 16, 17),
        right_arm=(19, 20, 21),
    ),
    "holosoma-mocap": _order(
        neck=3,
        head=4,
        left_leg=(43, 44, 45, 46),
        right_leg=(47, 48, 49, 50),
        left_arm=(6, 7, 8),
        right_arm=(25, 26, 27),
    ),
    "xsens": _order(
        neck=5,
        head=6,
        left_leg=(19, 20, 21, 22),
        right_leg=(15, 16, 17, 18),
        left_arm=(12, 13, 14),
        right_arm=(8, 9, 10),
    ),
}

# A neck or a pelvis that an estimator derives from the shoulders or the hips tells nothing new, and is left out.
_COCO = {"nose": 0} | _pairs(
    ear=(3, 4), shoulder=(5, 6), elbow=(7, 8), wrist=(9, 10), hip=(11, 12), knee=(13, 14), ankle=(15, 16)
)
_VIDEO = {
    "coco": _COCO,
    "coco-wholebody": _COCO | _pairs(big_toe=(17, 20), small_toe=(18, 21), heel=(19, 22)),
    "halpe": _COCO | _pairs(big_toe=(20, 21), small_toe=(22, 23), heel=(24, 25)),
    "mediapipe": {"nose": 0}
    | _pairs(ear=(7, 8), shoulder=(11, 12), elbow=(13, 14), wrist=(15, 16))
    | _pairs(hip=(23, 24), knee=(25, 26), ankle=(27, 28), heel=(29, 30), big_toe=(31, 32)),
    "openpose": {"nose": 0}
    | _pairs(ear=(18, 17), shoulder=(5, 2), elbow=(6, 3), wrist=(7, 4), hip=(12, 9), knee=(13, 10), ankle=(14, 11))
    | _pairs(big_toe=(19, 22), small_toe=(20, 23), heel=(21, 24)),
    "h36m": {"neck": 8, "head": 10}
    | _pairs(shoulder=(11, 14), elbow=(12, 15), wrist=(13, 16), hip=(4, 1), knee=(5, 2), ankle=(6, 3)),
}

_KINECT = (
    {"neck": 3, "head": 26, "nose": 27}
    | _pairs(ear=(29, 31), shoulder=(5, 12), elbow=(6, 13), wrist=(7, 14))
    | _pairs(hip=(18, 22), knee=(19, 23), ankle=(20, 24), toe=(21, 25))
)
_DEPTH_CAMERAS = {
    "azure-kinect": _KINECT,
    "zed-18": {"nose": 0}
    | _pairs(ear=(17, 16), shoulder=(5, 2), elbow=(6, 3), wrist=(7, 4), hip=(11, 8), knee=(12, 9), ankle=(13, 10)),
    "zed-34": _KINECT | _pairs(heel=(32, 33)),
    "zed-38": {"neck": 4, "nose": 5}
    | _pairs(ear=(8, 9), shoulder=(12, 13), elbow=(14, 15), wrist=(16, 17))
    | _pairs(hip=(18, 19), knee=(20, 21), ankle=(22, 23), big_toe=(24, 25), small_toe=(26, 27), heel=(28, 29)),
}

PRESETS = _ANIMATION | _VIDEO | _DEPTH_CAMERAS
"""Where each skeleton keeps the joints that are used. Further ones may follow, as SMPL-X's follow SMPL's."""

JOINT_COUNTS = {
    "smpl": 22,
    "smpl-mujoco": 24,
    "smplh-mujoco": 52,
    "lafan1": 22,
    "holosoma-mocap": 53,
    "xsens": 23,
    "coco": 17,
    "coco-wholebody": 133,
    "halpe": 26,
    "mediapipe": 33,
    "openpose": 25,
    "h36m": 17,
    "azure-kinect": 32,
    "zed-18": 18,
    "zed-34": 34,
    "zed-38": 38,
}
"""How many joints each skeleton has, with those that are not used."""

FROM_VIDEO = frozenset(_VIDEO | _DEPTH_CAMERAS)
"""The presets of pose estimators, whose bones do not keep their lengths."""

FROM_DEPTH_CAMERAS = frozenset(_DEPTH_CAMERAS)
"""The presets that are not guessed for a clip with further joints, since their makers add none."""

FAMILIES = {"zed": ("zed-18", "zed-34", "zed-38")}
"""The names that stand for several presets, among which the number of joints decides."""

ALIASES = {
    "azure": "azure-kinect",
    "azurekinectdk": "azure-kinect",
    "blazepose": "mediapipe",
    "body18": "zed-18",
    "body25": "openpose",
    "body34": "zed-34",
    "body38": "zed-38",
    "coco17": "coco",
    "coco18": "zed-18",
    "coco133": "coco-wholebody",
    "freemocap": "mediapipe",
    "halpe26": "halpe",
    "halpe136": "halpe",
    "k4a": "azure-kinect",
    "k4abt": "azure-kinect",
    "kinect": "azure-kinect",
    "kinectazure": "azure-kinect",
    "lafan": "lafan1",
    "smplh": "smpl",
    "smplx": "smpl",
    "zedbody18": "zed-18",
    "zedbody34": "zed-34",
    "zedbody38": "zed-38",
}
"""Other names of presets, without punctuation."""
