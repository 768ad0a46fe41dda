"""Recordings that show a mirror image of a person.

Left-handed axes give one, and so do exchanged left and right labels. The markers cannot tell which it was.
"""

import re
from collections.abc import Sequence
from typing import get_args

import numpy as np

from kinodyn.body.segments import INDEX, SUBTREES
from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.axes import Mirrored
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.calibration import calibrate
from kinodyn.motion.markers.checks import LEGS
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.posture import strains
from kinodyn.motion.markers.rough_fit import Snapshots

_UPPER_BODY = SUBTREES[INDEX["l5"]]
_PELVIS = ~(LEGS | _UPPER_BODY)
_FEWEST_MIRRORED_PARTS = 2
_ABOUT_THE_HIPS = [INDEX[name] for name in ("pelvis", "left_upper_leg", "right_upper_leg")]
_NEAR_ZERO = 0.15  # of the markers' standard deviation along the body

_HEEL = re.compile(r"heel\b|heel_sole")
_BALL_OF_FOOT = re.compile(r"forefoot|metatarsal|toe")
_SURE_LEAD = 15.0  # in a rough fit's cost
_CLEARLY_LESS_ODD = 20.0


def with_knees_bent_forwards(landmarks: list[Landmark], cost: float, snapshots: Snapshots) -> list[Landmark]:
    """Exchange all sides if calibration shows a mirror image that a rough fit cannot tell from the original.

    Heels and toes show where the front is. Without them, only the way the knees bend may do so.

    Args:
        landmarks: Of the m markers.
        cost: Of their rough fit.
        snapshots: Of those markers.
    """
    names = " ".join(landmark.name for landmark in landmarks)
    if _HEEL.search(names) and _BALL_OF_FOOT.search(names):
        return landmarks
    opposites = [landmark.opposite() for landmark in landmarks]
    if snapshots.fit(opposites).cost > cost + _SURE_LEAD:
        return landmarks
    gain = _oddness(landmarks, snapshots) - _oddness(opposites, snapshots)
    return opposites if gain > _CLEARLY_LESS_ODD else landmarks


def is_mirror_image(labelled: Sequence[Landmark], found: Sequence[Landmark]) -> bool:
    """Tell whether the sides are exchanged in the body as a whole, and not just in a part of it.

    They are if that holds for most markers on two of the legs, the pelvis and the upper body. Where the
    upper body has none, the legs alone decide.

    Args:
        labelled: The landmarks that the labels name.
        found: Those that the same markers lie on.
    """
    segments = np.array([landmark.segment for landmark in labelled])
    has_side = np.array([landmark.side is not None for landmark in labelled])
    exchanged = np.array([said.side != seen.side for said, seen in zip(labelled, found, strict=True)])

    def shows_sides(part: np.ndarray) -> bool:
        return bool((part[segments] & has_side).any())

    def is_mirrored(part: np.ndarray) -> bool:
        return shows_sides(part) and exchanged[part[segments] & has_side].mean() > 0.5

    if not (shows_sides(_UPPER_BODY) and shows_sides(_PELVIS)):
        return is_mirrored(LEGS)
    return sum(map(is_mirrored, (LEGS, _PELVIS, _UPPER_BODY))) >= _FEWEST_MIRRORED_PARTS


def require_cause(mirrored: Mirrored | None, *, is_mirrored: bool) -> Inferred[Mirrored | None]:
    """Return what is to be corrected, given the user's word on a mirror image and whether there is one.

    Raises:
        UnusableMotion: There is one, and the user has not said what caused it.
    """
    if mirrored not in (None, *get_args(Mirrored)):
        raise InvalidInput(f"mirrored is {mirrored!r}; give axes or labels")
    if not is_mirrored:
        unneeded = ("the markers show no mirror image, so --mirrored changed nothing",)
        return Inferred(None, unneeded if mirrored else ())
    if mirrored is None:
        raise UnusableMotion(
            "the markers show a mirror image of a person: either the file's axes are left-handed, or its left "
            "and right labels are swapped. The markers cannot tell which; give --mirrored axes or --mirrored labels"
        )
    if mirrored == "labels":
        return Inferred(mirrored, ("the markers show a mirror image, so left and right labels were exchanged",))
    return Inferred(mirrored)


def right_handed_axes(landmarks: Sequence[Landmark], sample: np.ndarray) -> Inferred[np.ndarray]:
    """Choose a horizontal axis to reverse, so that the file's up axis stays what it is.

    That is the axis across the hips, which keeps the direction of travel. Where the person's side is at
    zero on it, they may be lying on the floor, so X is reversed, which is hardly ever up.

    Args:
        landmarks: Of the m markers.
        sample: Some frames of them, shape (k, m, 3).

    Returns:
        The factor of each coordinate, shape (3,).
    """
    points = np.ma.masked_invalid(sample)
    about_the_hips = np.array([landmark.segment in _ABOUT_THE_HIPS for landmark in landmarks])
    sides = np.array([landmark.side for landmark in landmarks])
    left, right = (points[:, about_the_hips & (sides == side)].mean(axis=1) for side in ("left", "right"))
    axis = int(np.abs(left - right).mean(axis=0).argmax())
    size = points.std(axis=1).mean(axis=0).max()
    may_lie_on_a_side = abs(points[..., axis].min()) < _NEAR_ZERO * size
    if may_lie_on_a_side:
        axis = 0
    signs = np.ones(3)
    signs[axis] = -1.0
    return Inferred(signs, (f"the markers show a mirror image, so the file's {'xyz'[axis]} axis was reversed",))


def _oddness(landmarks: Sequence[Landmark], snapshots: Snapshots) -> float:
    """Calibrate a person, and sum the squared standard deviations of their markers' places and their legs' joints."""
    person = calibrate(landmarks, snapshots.points, TABLE_HEIGHT)
    leg_strains = strains(person.posed.local.joint_to_parent)[:, LEGS]
    return float(np.square(person.displacements).sum() + leg_strains.mean(axis=0).sum())
