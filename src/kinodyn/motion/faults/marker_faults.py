"""What single markers did wrong, and which of it the forces can feel."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import PARENTS, SEGMENTS
from kinodyn.motion.faults.fault import Fault
from kinodyn.motion.gaps import runs
from kinodyn.motion.inferred import Inferred

SWAPPED = "changed labels, and got them back"
HELD = "stuck"
DISPLACED = "jumped away and back"
STRAYED = "left the segment"
MISFIT = "lay far from the fitted person"
MADE_UP = "went in a straight line, as across a filled gap"
REPEATED_AT_THE_END = "repeat the last frame"

FEWEST_TO_STAND_IN = 2
"""The other markers with which a segment does as well without one."""

IS_LIGHT = np.array([name.endswith(("head", "shoulder", "arm", "hand", "toe")) for name in SEGMENTS])
"""The segments whose pose the forces hardly depend on, as a mask."""

_IS_LIMB = np.array([name.endswith(("leg", "foot")) for name in SEGMENTS])  # the next segment's markers point it too
_MOST_LABELS_NAMED = 4


def stand_ins(segments: np.ndarray) -> np.ndarray:
    """Tell which others place the segment of each of m markers that lie on these segments, shape (m, m)."""
    own = segments[:, None]
    others = (segments == own) | (_IS_LIMB[own] & (PARENTS[segments] == own))
    np.fill_diagonal(others, False)
    return others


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
        strays: Which of those are far from their places on the final poses, shape (n, m).
        posed: Which frames have a pose, shape (n,).
    """

    labels: Sequence[str]
    segments: np.ndarray
    seen: np.ndarray
    strays: np.ndarray
    posed: np.ndarray

    def needs(self, marker: int, frames: slice) -> np.ndarray:
        """Tell in which of some frames the forces depend on a marker, since too few others place its segment."""
        others = stand_ins(self.segments)[marker]
        sound = np.sum(self.seen[frames, others] & ~self.strays[frames, others], axis=1)
        return ~IS_LIGHT[self.segments[marker]] & (sound < FEWEST_TO_STAND_IN)

    def sound_frames(self) -> np.ndarray:
        """Tell which frames have a pose that suits the markers that matter, shape (n,)."""
        is_sound = self.posed.copy()
        for marker in np.flatnonzero(self.strays.any(axis=0)).tolist():
            is_sound &= ~(self.strays[:, marker] & self.needs(marker, slice(None)))
        return is_sound


def as_faults(marker_faults: Iterable[MarkerFault], time: np.ndarray, fitted: FittedMarkers) -> Inferred[list[Fault]]:
    """Turn what markers did wrong into faults, one for all that share a span.

    A marker that the pose does as well without is merely left out for a while, and named in a note.
    """
    is_sound = fitted.sound_frames()
    labels_by_span = defaultdict(list)
    frames_left_out: Counter[str] = Counter()
    for label, frames, what in marker_faults:
        if label is not None and label not in fitted.labels:
            continue
        matters = np.ones(frames.stop - frames.start, dtype=bool)
        if label is not None and what != SWAPPED:
            matters = fitted.needs(fitted.labels.index(label), frames)
            frames_left_out[label] += 0 if what == MISFIT else int(np.sum(~matters))
        is_mended = is_sound[frames] & (what != REPEATED_AT_THE_END)
        for repaired in (True, False):
            for run in runs(matters & (is_mended == repaired)):
                span = frames.start + run.start, frames.start + run.stop - 1
                labels_by_span[span, what, repaired].append(label or "all markers")

    faults = [
        Fault.around(time[first], time[last], f"{_listed(labels)} {what}", repaired=repaired)
        for ((first, last), what, repaired), labels in labels_by_span.items()
    ]
    counts = [f"{label} ({count})" for label, count in frames_left_out.most_common() if count]
    if not counts:
        return Inferred(faults)
    note = f"markers were left out in frames in which they stuck or left their place: {_listed(counts)}"
    return Inferred(faults, (note,))


def _listed(names: list[str]) -> str:
    if len(names) <= _MOST_LABELS_NAMED:
        return ", ".join(names)
    named = _MOST_LABELS_NAMED - 1
    return f"{', '.join(names[:named])} and {len(names) - named} more"
