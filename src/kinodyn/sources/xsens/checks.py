"""Whether an Xsens pose is one, and whether a stream of them can give forces."""

import numpy as np

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.sources.xsens.mxtp import FROM_Y_UP

_BODY = len(SEGMENTS)
_THIGH = INDEX["right_upper_leg"]
_SHANK = INDEX["right_lower_leg"]
_FEET = [INDEX["left_foot"], INDEX["right_foot"]]
_FARTHEST = 1e6

UPPER_BODY = "MVN sends an upper-body set-up, which cannot give ground forces; configure a full body"
FIXED_PELVIS = (
    "the pelvis stays at one height while the feet move, which cannot give forces; "
    "in MVN, free the pelvis and choose a single-level or multi-level scenario"
)
FROZEN = "MVN repeats one pose; check the suit's battery and radio link"


def clean_pose(positions: np.ndarray, orientations: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool] | None:
    """Return a pose Z-up and in m, and whether it came Y-up; or None for zeros, NaN or nonsense.

    No header field tells that MVN was switched to Y-up, but the knee's place in the thigh's own
    frame does, whatever the posture. A prop or a finger that is not tracked becomes a row of NaN.
    """
    norms = np.einsum("si,si->s", orientations, orientations)
    is_tracked = (np.abs(positions).max(axis=1) < _FARTHEST) & (np.abs(norms - 1.0) < 0.1)
    if not is_tracked[:_BODY].all():
        return None
    if len(positions) > _BODY:
        is_tracked[_BODY:] &= positions[_BODY:].any(axis=1)  # zero Euler angles make a sound quaternion
        positions = np.where(is_tracked[:, None], positions, np.nan)
        orientations = np.where(is_tracked[:, None], orientations, np.nan)
    x, y, z, w = orientations[_THIGH].tolist()
    knee = positions[_SHANK] - positions[_THIGH]
    along_y = knee @ (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w))
    length = float(knee @ knee) ** 0.5
    if 10.0 < length < 100.0:  # the specification says cm, though MVN has only been seen to send m
        positions = positions / 100.0
    elif not 0.1 < length < 1.0:
        return None
    if along_y < -0.8 * length:
        return positions[:, FROM_Y_UP], orientations[:, [*FROM_Y_UP, 3]], True
    return positions, orientations, False


class SetupCheck:
    """Watches a stream for what a real body never does: hold a number to the last bit as it moves."""

    def __init__(self) -> None:
        self._level = self._previous = np.full((_BODY, 3), np.nan)
        self._level_for = self._repeats = 0
        self._fixed = self._was_moving = False

    def problem(self, positions: np.ndarray, orientations: np.ndarray, period: float) -> str | None:
        """Take the next pose, and return why it cannot give forces, if it cannot."""
        positions = positions[:_BODY]
        step = np.abs(positions - self._previous).max()
        self._previous = positions
        if step == 0.0:
            self._repeats += 1
        else:
            self._repeats = 0
            self._was_moving = bool(step > 0.2 * period)

        if abs(positions[0, 2] - self._level[0, 2]) < 1e-7:
            self._level_for += 1
            if self._level_for * period > 0.15:
                self._fixed |= bool(np.abs(positions[_FEET] - self._level[_FEET]).max() > 0.02)
        else:
            self._level = positions
            self._level_for = 0
            self._fixed = False

        if abs(positions[0, 2]) < 1e-3 and abs(orientations[_THIGH] @ orientations[_SHANK]) > 1.0 - 1e-5:
            return UPPER_BODY
        if self._repeats >= 3 and self._was_moving:
            return FROZEN
        return FIXED_PELVIS if self._fixed else None
