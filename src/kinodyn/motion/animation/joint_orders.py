"""Which joint is which in a clip of bare positions, whose columns have no names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.animation.joint_presets import (
    ALIASES,
    FAMILIES,
    FROM_DEPTH_CAMERAS,
    FROM_VIDEO,
    JOINT_COUNTS,
    LANDMARK_OF_JOINT,
    LEG_JOINTS,
    PRESETS,
    SIDES,
    JointOrder,
)


class _Span(NamedTuple):
    """Two joints, and the distances that a person's can have, in lengths of a thigh or shank."""

    start: str
    end: str
    shortest: float
    longest: float


class _Tolerance(NamedTuple):
    """How far a bone's length may vary, in the same unit.

    Attributes:
        percentile: That of its lengths over time which is taken as the shortest, and likewise from above.
        stretch: From the shortest to the longest.
        asymmetry: Between left and right.
    """

    percentile: float
    stretch: float
    asymmetry: float


_LEG_BONES = (
    _Span("hip", "knee", shortest=0.75, longest=1.25),
    _Span("knee", "ankle", shortest=0.75, longest=1.25),
)
_OTHER_BONES = (
    _Span("ankle", "toe", shortest=0.15, longest=0.6),
    _Span("ankle", "big_toe", shortest=0.15, longest=0.75),
    _Span("ankle", "small_toe", shortest=0.15, longest=0.7),
    _Span("ankle", "heel", shortest=0.02, longest=0.35),
    _Span("shoulder", "elbow", shortest=0.4, longest=1.0),
    _Span("elbow", "wrist", shortest=0.4, longest=0.9),
)
_TRUNK = _Span("hip", "shoulder", shortest=0.6, longest=2.0)
_WIDEST_HIPS = 1.0

_ANIMATED = _Tolerance(percentile=10.0, stretch=0.2, asymmetry=0.12)
_FILMED = _Tolerance(percentile=25.0, stretch=0.4, asymmetry=0.25)  # a camera may lose a limb for a long while


def find_joint_order(positions: np.ndarray, skeleton: str | Sequence[str | None] | None) -> JointOrder:
    """Find the columns of a clip's joints.

    Args:
        positions: Some frames of the clip, in any unit and axes, NaN where a joint was not seen, shape (k, j, 3).
        skeleton: A key of `PRESETS`, or a name for each joint with None for those not used. With
            None, the one preset that makes a person of these positions.

    Raises:
        InvalidInput: The skeleton is unknown, or none was given and the positions do not tell.
        UnusableMotion: The preset that was given does not make a person of the positions.
    """
    count = positions.shape[1]
    if skeleton is not None and not isinstance(skeleton, str):
        return _order_of_names(skeleton, count)

    fitting = {}
    for name, order in PRESETS.items():
        if max(order.values()) < count:
            seen = {joint: column for joint, column in order.items() if np.isfinite(positions[:, column]).any()}
            if _is_a_person(positions, seen, _FILMED if name in FROM_VIDEO else _ANIMATED):
                fitting[name] = seen

    guesses = {
        name: order for name, order in fitting.items() if name not in FROM_DEPTH_CAMERAS or JOINT_COUNTS[name] == count
    }
    if skeleton is None:
        return _fullest(guesses, positions)

    # A message may have room for more joints than it uses, as ZED's has for 70.
    names = presets_named(skeleton)
    names = tuple(name for name in names if JOINT_COUNTS[name] == count) or names
    if not fitting.keys() & names:
        advice = f"they fit {' and '.join(guesses)}" if guesses else "check their order"
        raise UnusableMotion(
            f"read as {' or '.join(names)}, the clip's {count} joints do not have a person's limbs; {advice}"
        )
    return _fullest({name: fitting[name] for name in names if name in fitting}, positions)


def presets_named(skeleton: str) -> tuple[str, ...]:
    """Return the keys of `PRESETS` that a name may stand for, whatever its case and punctuation.

    Raises:
        InvalidInput: There is none.
    """

    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name.lower())

    presets = {bare(name): name for name in PRESETS} | ALIASES
    if bare(skeleton) in presets:
        return (presets[bare(skeleton)],)
    if bare(skeleton) in FAMILIES:
        return FAMILIES[bare(skeleton)]
    raise InvalidInput(f"the skeleton is {skeleton!r}; give one of {', '.join([*PRESETS, *FAMILIES])}")


def on_both_sides(positions: np.ndarray, order: JointOrder, joint: str) -> np.ndarray:
    """Pick a joint such as "knee" from positions of shape (n, j, 3): left and then right, shape (n, 2, 3).

    One that the order lacks is NaN.
    """
    pair = np.full((len(positions), len(SIDES), 3), np.nan)
    for index, side in enumerate(SIDES):
        if f"{side}_{joint}" in order:
            pair[:, index] = positions[:, order[f"{side}_{joint}"]]
    return pair


def _fullest(fitting: dict[str, JointOrder], positions: np.ndarray) -> JointOrder:
    """Choose among the presets that fit. A set that begins with a smaller one fits as both, with the same legs."""
    legs = {tuple(order[joint] for joint in LEG_JOINTS) for order in fitting.values()}
    if len(legs) == 1:
        return max(fitting.values(), key=len)
    count = positions.shape[1]
    if fitting:
        raise InvalidInput(f"the clip's {count} joints fit {' and '.join(fitting)}; give its skeleton")
    unseen = np.isnan(positions).all(axis=(0, 2)).sum()
    advice = (
        f"{unseen} are never seen, and both legs must be"
        if unseen
        else "give its skeleton, and check that its bones keep their lengths"
    )
    raise InvalidInput(f"the clip's {count} joints fit none of {', '.join(PRESETS)}; {advice}")


def _order_of_names(names: Sequence[str | None], count: int) -> JointOrder:
    used = [name.lower() for name in names if name]
    has_repeats = len(set(used)) < len(used)
    if len(names) != count or has_repeats or not LEG_JOINTS <= set(used) <= set(LANDMARK_OF_JOINT):
        raise InvalidInput(
            f"the skeleton must list all {count} joints of the clip, each as None or, once, as one of "
            f"{', '.join(LANDMARK_OF_JOINT)}; hips, knees and ankles are required"
        )
    return {name.lower(): column for column, name in enumerate(names) if name}


def _is_a_person(positions: np.ndarray, order: JointOrder, tolerance: _Tolerance) -> bool:
    """Tell whether the limbs keep their lengths, match left to right and have human proportions."""

    def lengths(span: _Span) -> np.ndarray:
        """Return those of the left and the right, in the frames that show both, shape (k, 2)."""
        vectors = on_both_sides(positions, order, span.end) - on_both_sides(positions, order, span.start)
        return np.linalg.norm(vectors[np.isfinite(vectors).all(axis=(1, 2))], axis=2)

    legs = [lengths(bone) for bone in _LEG_BONES]
    if not all(len(bone) for bone in legs) or not (unit := np.median(np.vstack(legs))):
        return False
    hips = on_both_sides(positions, order, "hip")
    if np.nanmedian(np.linalg.norm(hips[:, 0] - hips[:, 1], axis=1)) > _WIDEST_HIPS * unit:
        return False

    percentiles = [tolerance.percentile, 50.0, 100.0 - tolerance.percentile]
    for span in (*_LEG_BONES, *_OTHER_BONES, _TRUNK):
        measured = lengths(span)
        if not len(measured):
            continue
        short, usual, long = np.percentile(measured, percentiles, axis=0) / unit
        is_in_proportion = ((usual > span.shortest) & (usual < span.longest)).all()
        is_a_bone = (long - short).max() < tolerance.stretch and np.ptp(usual) < tolerance.asymmetry
        if not is_in_proportion or not (is_a_bone or span is _TRUNK):
            return False
    return True
