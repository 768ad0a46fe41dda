"""What a set of markers can and cannot show: body parts, usable frames, unit and up axis."""

from collections.abc import Sequence

import numpy as np

from kinodyn.body.segments import INDEX, SEGMENTS
from kinodyn.errors import UnusableMotion
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.markers.landmarks import Landmark

_METRIC = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_SHOWN_LABELS = 60


def _on(landmarks: Sequence[Landmark], *prefixes: str) -> np.ndarray:
    return np.array([SEGMENTS[landmark.segment].startswith(prefixes) for landmark in landmarks], dtype=bool)


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(labels[:_SHOWN_LABELS]) + (", ..." if len(labels) > _SHOWN_LABELS else "") or "none"


def require_legs(landmarks: Sequence[Landmark], known: Sequence[str], labels: Sequence[str]) -> None:
    """Refuse a set that cannot place the pelvis, the legs and the feet."""
    hips = sum(landmark.name.endswith("trochanter") for landmark in landmarks)
    missing = [] if _on(landmarks, "pelvis").sum() + hips >= 2 else ["the pelvis (such as LASI, RASI, SACR)"]
    for side in ("left", "right"):
        letter = side[0].upper()
        if _on(landmarks, f"{side}_upper_leg", f"{side}_lower_leg").sum() < 2:
            missing.append(f"the {side} leg (such as {letter}KNE, {letter}ANK)")
        if not _on(landmarks, f"{side}_foot", f"{side}_toe").any():
            missing.append(f"the {side} foot (such as {letter}HEE, {letter}TOE)")
    if missing:
        raise UnusableMotion(
            f"markers are missing for {'; '.join(missing)}. Recognised: {_listed(known)}. "
            f"Not recognised, or never seen: {_listed([label for label in labels if label not in known])}. "
            "Name them in a marker map"
        )


def absences(landmarks: Sequence[Landmark]) -> list[str]:
    """Say which parts have no markers, and what is assumed of them."""
    assumptions = {
        "the trunk, so it follows the pelvis": ("t12", "t8", "left_shoulder", "right_shoulder"),
        "the head, so it follows the trunk": ("head",),
        **{
            f"the {side} arm, so it hangs still": (f"{side}_upper_arm", f"{side}_forearm", f"{side}_hand")
            for side in ("left", "right")
        },
    }
    return [f"no markers on {part}" for part, segments in assumptions.items() if not _on(landmarks, *segments).any()]


def usable_frames(landmarks: Sequence[Landmark], seen: np.ndarray) -> np.ndarray:
    """Tell the frames that show enough of the trunk, both legs and both feet; `seen` has shape (n, m)."""

    def shown(*prefixes: str, least: int) -> np.ndarray:
        return seen[:, _on(landmarks, *prefixes)].sum(axis=1) >= least

    hips = seen[:, [landmark.name.endswith("trochanter") for landmark in landmarks]].all(axis=1)
    trunk = ("pelvis", "t12", "t8", "left_shoulder", "right_shoulder")
    usable = shown(*trunk, least=2) if _on(landmarks, *trunk).sum() >= 2 else hips
    for side in ("left", "right"):
        foot = (f"{side}_foot", f"{side}_toe")
        usable &= shown(*foot, least=1) & shown(f"{side}_upper_leg", f"{side}_lower_leg", *foot, least=3)
    if usable.sum() < 3:
        raise UnusableMotion("fewer than three frames show the pelvis, both legs and both feet at once")
    return np.asarray(usable)


def find_unit(height: float, stated: float | None) -> tuple[float, list[str]]:
    """Return metres per unit for a person about `height` units tall, and a note if the file is wrong."""
    if stated and 0.5 <= stated * height <= 2.6:
        return stated, []
    for name, unit in _METRIC.items():
        if 0.9 <= unit * height <= 2.4:
            wrong = f"the file's unit would make the person {(stated or 0) * height:.3g} m tall; read as {name}"
            return unit, [wrong] if stated else []
    raise UnusableMotion(
        f"the person is about {height:.3g} units tall, which fits none of m, cm and mm; state the unit in the file"
    )


def find_up_axis(origins: np.ndarray) -> str:
    """Return the axis along which the person mostly stands, from sample poses of shape (k, 23, 3) in m."""
    feet = origins[:, [INDEX["left_foot"], INDEX["right_foot"]]]
    upwards = ((origins[:, INDEX["pelvis"]] + origins[:, INDEX["t8"]]) / 2.0 - feet.mean(axis=1)).mean(axis=0)
    cosines = {axis: turn[2] @ upwards / np.linalg.norm(upwards) for axis, turn in TO_Z_UP.items()}
    best = max(cosines, key=cosines.__getitem__)

    def rests_on_zero(axis: str) -> bool:
        return bool((np.abs((origins @ TO_Z_UP[axis][2]).min(axis=1) - 0.05) < 0.1).all())

    # A plank looks like standing along a horizontal axis, but for where the floor is.
    feet_still = np.linalg.norm(feet.std(axis=0), axis=1).max() < 0.05
    lying = feet_still and not rests_on_zero(best) and any(map(rests_on_zero, {"y", "z"} - {best}))
    if cosines[best] < 0.8 or lying:
        raise UnusableMotion("the person is not upright enough to tell which axis is up; give the up axis")
    return best
