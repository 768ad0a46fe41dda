"""Noticing positions that are relative to the pelvis, in which the body's acceleration is lost.

No captured pelvis is ever exactly still. A simulated one may be, but then a foot, a hand or a seat holds it.
"""

import math

import numpy as np

from kinodyn.formats.bag.intake.posture import FEET, HANDS, HIPS, KNEES, NECK, PELVIS, is_upright
from kinodyn.formats.bag.messages import BODY, PoseSample

_ROUNDING = 1e-5  # m
_MOVED_FOOT = 0.05  # m
_SHORTEST_PINNING = 0.25  # s; a capture may freeze for a moment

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
    if math.dist(earlier[PELVIS].tolist(), later[PELVIS].tolist()) < _ROUNDING:
        return True
    left, right = HIPS
    hips_shift = (later[left] + later[right] - earlier[left] - earlier[right]) / 2.0
    return math.hypot(*hips_shift.tolist()) < _ROUNDING


def _is_standing(positions: np.ndarray) -> bool:
    """Tell whether the trunk and a thigh are upright, as they are not in sitting or lying."""
    trunk = positions[NECK] - positions[PELVIS]
    thighs = positions[HIPS] - positions[KNEES]
    return is_upright(trunk) and any(map(is_upright, thighs))


def _has_let_go(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Tell whether both feet have moved, and no hand has stayed in place to hold the body."""
    distances = np.linalg.norm(later[:BODY] - earlier[:BODY], axis=1)
    return bool(distances[FEET].min() > _MOVED_FOOT and distances[HANDS].min() > _ROUNDING)
