"""Telling a skeleton from its mirror image, in which the knees and toes point backwards."""

from typing import NamedTuple, get_args

import numpy as np

from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.axes import Mirrored

MIRROR_IMAGE = (
    "the knees or toes point backwards, so this is a mirror image: give --mirrored axes if the axes are "
    "left-handed, or --mirrored labels if left and right are exchanged"
)

_CLEAR_LEAD = 0.1  # a sine; straight knees without toes or a face give less either way


class Limbs(NamedTuple):
    """Joint positions in n frames, in any unit and axes, NaN where unknown. Each has shape (n, 2, 3): left, right.

    Attributes:
        toes: Any points well ahead of the ankles.
    """

    hips: np.ndarray
    knees: np.ndarray
    ankles: np.ndarray
    toes: np.ndarray


def needs_correction(limbs: Limbs, mirrored: Mirrored | None) -> bool:
    """Tell whether to correct a mirror image. Where the limbs leave it open, the user's word decides.

    Raises:
        UnusableMotion: They show one, and `mirrored` does not say what to correct.
    """
    if mirrored not in (None, *get_args(Mirrored)):
        raise InvalidInput(f"mirrored is {mirrored!r}; give axes or labels")
    lead = _forward_lead(limbs)
    if mirrored:
        return lead < _CLEAR_LEAD
    if lead < -_CLEAR_LEAD:
        raise UnusableMotion(MIRROR_IMAGE)
    return False


def _forward_lead(limbs: Limbs) -> float:
    """Measure how far the toes and the knees point along the forward direction that the hips and shanks imply.

    The toes alone do not tell, since those of a person who kneels or lies prone go on along the shanks.
    """
    leftwards = _directions(limbs.hips[:, :1] - limbs.hips[:, 1:])
    forwards = np.cross(leftwards, _directions(limbs.knees - limbs.ankles))
    toes_ahead = np.vecdot(forwards, _directions(limbs.toes - limbs.ankles))
    knees_ahead = np.vecdot(forwards, _directions(limbs.knees - limbs.hips))
    leads = np.nan_to_num(toes_ahead) + knees_ahead
    known = leads[np.isfinite(leads)]
    return float(known.mean()) if len(known) else 0.0


def _directions(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0.0, lengths, np.nan)
