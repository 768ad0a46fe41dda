"""Noticing positions that are relative to the pelvis, in which the body's acceleration is lost.

No captured pelvis is ever exactly still. A simulated one may be, but then a foot, a hand or a seat holds it.
"""

import math

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.formats.bag.messages import BODY, PoseSample

_SIDES = ("left", "right")
_PELVIS = INDEX["pelvis"]
_NECK = INDEX["neck"]
_HIPS = [INDEX[f"{side}_upper_leg"] for side in _SIDES]
_KNEES = [INDEX[f"{side}_lower_leg"] for side in _SIDES]
_FEET = [INDEX[f"{side}_foot"] for side in _SIDES]
_HANDS = [INDEX[f"{side}_hand"] for side in _SIDES]

_ROUNDING = 1e-5  # m
_MOVED_FOOT = 0.05  # m
_SHORTEST_PINNING = 0.25  # s; a capture may freeze for a moment
_UPRIGHT = 0.9  # a cosine

RELATIVE_TO_THE_PELVIS = (
    "the pelvis stays exactly in place while both feet move; give positions in the world, not relative to the pelvis"
)


class PinningWatch:
    """Follows one stream, from its first pose."""

    def __init__(self) -> None:
        self._anchor: PoseSample | None = None
        self._has_stood = False
        self._is_pinned = False

    def problem(self, sample: PoseSample) -> str | None:
        """Take the next pose, and name the fault from when it shows until the pelvis moves."""
        anchor = self._anchor
        if anchor is None or not _has_same_root(anchor.positions, sample.positions):
            self._anchor = sample
            self._has_stood = False
            self._is_pinned = False
        elif not self._is_pinned:
            self._has_stood = self._has_stood or _is_standing(sample.positions)
            has_lasted = sample.time - anchor.time > _SHORTEST_PINNING
            self._is_pinned = self._has_stood and has_lasted and _has_let_go(anchor.positions, sample.positions)
        return RELATIVE_TO_THE_PELVIS if self._is_pinned else None


def _has_same_root(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Tell whether the pelvis has stayed in place, or the point between the hips, which some take for it."""
    if math.dist(earlier[_PELVIS].tolist(), later[_PELVIS].tolist()) < _ROUNDING:
        return True
    left, right = _HIPS
    hips_shift = (later[left] + later[right] - earlier[left] - earlier[right]) / 2.0
    return math.hypot(*hips_shift.tolist()) < _ROUNDING


def _is_standing(positions: np.ndarray) -> bool:
    """Tell whether the trunk and a thigh are upright, as they are not in sitting or lying."""
    trunk = positions[_NECK] - positions[_PELVIS]
    thighs = positions[_HIPS] - positions[_KNEES]
    return _is_upright(trunk) and any(map(_is_upright, thighs))


def _is_upright(bone: np.ndarray) -> bool:
    return bool(bone[2] > _UPRIGHT * np.linalg.norm(bone))


def _has_let_go(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Tell whether both feet have moved, and no hand has stayed in place to hold the body."""
    distances = np.linalg.norm(later[:BODY] - earlier[:BODY], axis=1)
    return bool(distances[_FEET].min() > _MOVED_FOOT and distances[_HANDS].min() > _ROUNDING)
