"""What single markers did wrong, and which of it the forces can feel."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.motion.faults.fault import Fault
from kinodyn.motion.inferred import Inferred

SWAPPED = "changed labels, and got them back"
HELD = "stuck"
DISPLACED = "jumped away and back"
STRAYED = "left the segment"
REPEATED_AT_THE_END = "repeat the last frame"

_FEWEST_TO_STAND_IN = 2  # other markers on the same segment
_IS_LIGHT = np.array([name.endswith(("head", "shoulder", "arm", "hand")) for name in SEGMENTS])
_MOST_LABELS_NAMED = 4


class MarkerFault(NamedTuple):
    """Frames in which a marker is not where the file has it. The label is None if that holds for all."""

    label: str | None
    frames: slice
    what: str


class FittedMarkers(NamedTuple):
    """The m markers that the fit used, in n frames.

    Attributes:
        labels: Theirs.
        segments: The segment that carries each, shape (m,).
        seen: Which counted in each frame, shape (n, m).
        is_sound: Whether each frame got a pose that suits all of those, shape (n,).
    """

    labels: Sequence[str]
    segments: np.ndarray
    seen: np.ndarray
    is_sound: np.ndarray


def as_faults(marker_faults: Iterable[MarkerFault], time: np.ndarray, fitted: FittedMarkers) -> Inferred[list[Fault]]:
    """Turn what markers did wrong into faults, one for all that share a span.

    A marker that the pose does as well without is merely left out for a while, and named in a note.
    """
    labels_by_span = defaultdict(list)
    frames_left_out: Counter[str] = Counter()
    for fault in marker_faults:
        label, frames, what = fault
        if label is not None and label not in fitted.labels:
            continue
        if label is not None and what != SWAPPED and _is_dispensable(fitted.labels.index(label), frames, fitted):
            frames_left_out[label] += frames.stop - frames.start
        else:
            labels_by_span[frames.start, frames.stop, what].append(label or "all markers")

    faults = []
    for (start, stop, what), labels in labels_by_span.items():
        repaired = what != REPEATED_AT_THE_END and bool(fitted.is_sound[start:stop].all())
        faults.append(Fault.around(time[start], time[stop - 1], f"{_listed(labels)} {what}", repaired=repaired))
    if not frames_left_out:
        return Inferred(faults)
    counts = [f"{label} ({count})" for label, count in frames_left_out.most_common()]
    note = f"markers were left out in frames in which they stuck or left their place: {_listed(counts)}"
    return Inferred(faults, (note,))


def _is_dispensable(marker: int, frames: slice, fitted: FittedMarkers) -> bool:
    if not fitted.is_sound[frames].all():
        return False
    segment = fitted.segments[marker]
    others = fitted.segments == segment
    others[marker] = False
    return bool(_IS_LIGHT[segment] or fitted.seen[frames, others].sum(axis=1).min() >= _FEWEST_TO_STAND_IN)


def _listed(names: list[str]) -> str:
    if len(names) <= _MOST_LABELS_NAMED:
        return ", ".join(names)
    named = _MOST_LABELS_NAMED - 1
    return f"{', '.join(names[:named])} and {len(names) - named} more"
