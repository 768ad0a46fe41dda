"""Whether a set of markers shows enough of a person, and what is assumed where it does not."""

from collections.abc import Sequence

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.errors import UnusableMotion
from kinodyn.motion.inferred import Inferred
from kinodyn.motion.markers.landmarks import Landmark

_SIDES = ("left", "right")
_CHEST = ("t12", "t8", "left_shoulder", "right_shoulder")
_TRUNK = ("pelvis", *_CHEST)
_ARM = {side: (f"{side}_upper_arm", f"{side}_forearm", f"{side}_hand") for side in _SIDES}
_LEG = {side: (f"{side}_upper_leg", f"{side}_lower_leg") for side in _SIDES}
_FOOT = {side: (f"{side}_foot", f"{side}_toe") for side in _SIDES}
_FEET = _FOOT["left"] + _FOOT["right"]

# The fewest markers that place a part, given its joints with the others and the relaxed posture.
_FEWEST_ON_TRUNK = 2
_FEWEST_ON_LEG = 2
_FEWEST_ON_LEG_AND_FOOT = 3
_FEWEST_FRAMES = 3  # for an acceleration

_STRAY = 0.06  # m; a marker that misses its place by more is not where its label says
_MOST_STRAYS = 0.25  # of the markers; beyond that the fit itself is wrong
_LABELS_IN_A_MESSAGE = 60


def require_legs(landmarks: Sequence[Landmark], known: Sequence[str], labels: Sequence[str]) -> None:
    """Refuse a set that cannot place the pelvis, the legs and the feet.

    Args:
        landmarks: Those that the file's markers were recognised as.
        known: The labels of those markers, for the message.
        labels: All of the file's labels, for the message.
    """
    missing = []
    on_pelvis = _lie_on(landmarks, ("pelvis",)) | _are_trochanters(landmarks)
    if on_pelvis.sum() < _FEWEST_ON_TRUNK:
        missing.append("the pelvis (such as LASI, RASI, SACR)")
    for side in _SIDES:
        letter = side[0].upper()
        if _lie_on(landmarks, _LEG[side]).sum() < _FEWEST_ON_LEG:
            missing.append(f"the {side} leg (such as {letter}KNE, {letter}ANK)")
        if not _place_foot(landmarks, side).any():
            missing.append(f"the {side} foot (such as {letter}HEE, {letter}TOE)")
    if missing:
        unknown = [label for label in labels if label not in known]
        raise UnusableMotion(
            f"markers are missing for {'; '.join(missing)}. Recognised: {_listed(known)}. "
            f"Not recognised, or never seen: {_listed(unknown)}. Name them in a marker map"
        )


def usable_frames(landmarks: Sequence[Landmark], seen: np.ndarray) -> np.ndarray:
    """Tell which frames show enough of the trunk, both legs and both feet.

    Args:
        landmarks: Of the m markers.
        seen: Whether each frame shows each marker, shape (n, m).

    Returns:
        A mask of shape (n,).

    Raises:
        UnusableMotion: Fewer than three frames do.
    """
    on_trunk = _lie_on(landmarks, _TRUNK)
    if on_trunk.sum() >= _FEWEST_ON_TRUNK:
        usable = seen[:, on_trunk].sum(axis=1) >= _FEWEST_ON_TRUNK
    else:
        usable = seen[:, _are_trochanters(landmarks)].all(axis=1)
    for side in _SIDES:
        on_limb = _lie_on(landmarks, _LEG[side] + _FOOT[side])
        usable &= seen[:, _place_foot(landmarks, side)].any(axis=1)
        usable &= seen[:, on_limb].sum(axis=1) >= min(_FEWEST_ON_LEG_AND_FOOT, on_limb.sum())
    if usable.sum() < _FEWEST_FRAMES:
        raise UnusableMotion("fewer than three frames show the pelvis, both legs and both feet at once")
    return np.asarray(usable)


def find_strays(misfits: np.ndarray, labels: Sequence[str]) -> Inferred[np.ndarray]:
    """Tell which markers do not follow the segment that their label names.

    Args:
        misfits: Each marker's usual distance from its place on the fitted person, in m, shape (m,).
        labels: Of those markers.

    Returns:
        A mask of shape (m,).

    Raises:
        UnusableMotion: So many stray that the markers cannot be one person's.
    """
    strays = np.isnan(misfits) | (misfits > _STRAY)
    if not strays.any():
        return Inferred(strays)
    names = ", ".join(np.array(labels)[strays])
    if strays.mean() > _MOST_STRAYS:
        raise UnusableMotion(
            f"the markers do not move like one person's ({names} are far from where their labels "
            "belong); check the labelling, and that the axes are right-handed"
        )
    note = f"markers that do not follow the segment their label names were left out: {names}"
    return Inferred(strays, (note,))


def absences(landmarks: Sequence[Landmark]) -> list[str]:
    """Say which parts of the body have no markers and what is assumed of them, a note each."""
    notes = []
    if not _lie_on(landmarks, _CHEST).any():
        notes.append("no markers on the trunk, so it follows the pelvis")
    if not _lie_on(landmarks, ("head",)).any():
        notes.append("no markers on the head, so it follows the trunk")
    for side in _SIDES:
        if not _lie_on(landmarks, _ARM[side]).any():
            notes.append(f"no markers on the {side} arm, so it hangs still")
    if not _lie_on(landmarks, _FEET).any():
        notes.append("no markers on the feet, so each stays square to its shank and the centres of pressure are rough")
    return notes


def _lie_on(landmarks: Sequence[Landmark], segments: tuple[str, ...]) -> np.ndarray:
    return np.array([SEGMENTS[landmark.segment] in segments for landmark in landmarks], dtype=bool)


def _place_foot(landmarks: Sequence[Landmark], side: str) -> np.ndarray:
    """Tell which markers show where a foot is: its own, or the ankle's in a set that has none on either foot."""
    if _lie_on(landmarks, _FEET).any():
        return _lie_on(landmarks, _FOOT[side])
    return np.array([landmark.name.startswith(f"{side}_ankle") for landmark in landmarks], dtype=bool)


def _are_trochanters(landmarks: Sequence[Landmark]) -> np.ndarray:
    """These lie on the thighs, but so near the hip joints that they can stand in for the pelvis's markers."""
    return np.array([landmark.name.endswith("trochanter") for landmark in landmarks], dtype=bool)


def _listed(labels: Sequence[str]) -> str:
    shown = list(labels[:_LABELS_IN_A_MESSAGE])
    if len(labels) > len(shown):
        shown.append("...")
    return ", ".join(shown) or "none"
