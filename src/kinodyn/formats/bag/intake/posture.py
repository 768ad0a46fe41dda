"""The joints by which a pose is examined, as rows of its positions, and whether a bone is upright."""

import math

import numpy as np

from kinodyn.body.segments import INDEX

SIDES = ("left", "right")
PELVIS = INDEX["pelvis"]
NECK = INDEX["neck"]
HIPS = [INDEX[f"{side}_upper_leg"] for side in SIDES]
KNEES = [INDEX[f"{side}_lower_leg"] for side in SIDES]
FEET = [INDEX[f"{side}_foot"] for side in SIDES]
HANDS = [INDEX[f"{side}_hand"] for side in SIDES]

UPRIGHT = 0.9
"""The least cosine between an upright bone and the vertical."""


def cosine(vector: np.ndarray, component: float) -> float:
    """Return the cosine between a vector and the axis along which it has this component; 0 for a null vector."""
    length = math.hypot(*vector.tolist())
    return component / length if length else 0.0


def is_upright(bone: np.ndarray) -> bool:
    """Tell whether a vector in the world points up along Z."""
    return bool(cosine(bone, bone[2]) > UPRIGHT)
