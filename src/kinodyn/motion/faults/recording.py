"""Checking the poses of a whole recording, and repairing them with what came before and after."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kinodyn.body.segments import INDEX
from kinodyn.errors import UnusableMotion
from kinodyn.motion.faults.fault import Fault
from kinodyn.motion.faults.fills import dead_start, straight_lines
from kinodyn.motion.faults.jumps import Jump
from kinodyn.motion.faults.marker_faults import MADE_UP
from kinodyn.motion.faults.watch import LASTING_DOUBTS, Gap, inspect_all, new_watch
from kinodyn.motion.gaps import FEWEST_FRAMES, LONGEST_FILLED_GAP, runs
from kinodyn.motion.motion import Motion
from kinodyn.motion.poses import pose_arrays
from kinodyn.motion.resampling import resample

_PELVIS = INDEX["pelvis"]
_LONGEST_OPENING = 10.0  # s in which a repeated first pose is looked for

_FROZEN = LASTING_DOUBTS["is_stalled"]
_REASONS = {
    Jump.SKIP: "frames seem to have been dropped or inserted",
    Jump.LIMB: LASTING_DOUBTS["is_astray"],
    Jump.CUT: "the pose jumps",
}


def checked(motion: Motion) -> Motion:
    """Find the faults in a motion's poses, and repair those whose answer is clear.

    A body that was shifted is rejoined, and poses that were held for a moment are bridged. Those held for
    longer are emptied, as are those beside a large jump, so that no filter reaches across it.

    Args:
        motion: It is left untouched.

    Returns:
        The motion, with what was found added to its `faults`.

    Raises:
        UnusableMotion: Too few poses are left.
    """
    time = motion.time
    findings = _inspect(motion)
    held = findings["is_held"]
    jumps = findings[findings["jump"] != Jump.NONE]
    faults = [*_faults_but_holds(motion, findings), *_fill_faults(motion)]
    if not held.any() and not len(jumps):
        return motion.with_faults(faults)

    repaired = replace(
        motion,
        positions=motion.positions.astype(float),
        orientations=motion.orientations.astype(float),
        object_markers={label: path.astype(float) for label, path in motion.object_markers.items()},
    )
    _rejoin(repaired, jumps[jumps["jump"] == Jump.SHIFT])
    replaced = held & ~_is_brief_last_hold(time, held)
    _empty(repaired, replaced)
    _bridge(repaired, replaced)
    faults += _hold_faults(time, held, bridged=replaced & repaired.valid)
    for before, after in jumps["jump_span"][jumps["is_break"]]:
        middle = (before + after) / 2.0
        _empty(
            repaired, slice(*time.searchsorted([middle - LONGEST_FILLED_GAP / 2.0, middle + LONGEST_FILLED_GAP / 2.0]))
        )
    if repaired.valid.sum() < FEWEST_FRAMES <= motion.valid.sum():
        raise UnusableMotion(f"the capture is at fault throughout, so no forces are left: {faults[0].reason}")
    return repaired.with_faults(faults)


def live_faults(motion: Motion) -> list[Fault]:
    """List the faults that a live stream of these poses meets, and deals with by itself."""
    findings = _inspect(motion)
    holds = _hold_faults(motion.time, findings["is_held"], bridged=findings["gap"] != Gap.LONG)
    return [*_faults_but_holds(motion, findings), *holds]


def _inspect(motion: Motion) -> np.ndarray:
    return inspect_all(np.require(motion.time, float, ["C", "W"]), *pose_arrays(motion), new_watch())


def _faults_but_holds(motion: Motion, findings: np.ndarray) -> list[Fault]:
    jumps = findings[findings["jump"] != Jump.NONE]
    return [*_gap_faults(motion, findings), *map(_jump_fault, jumps), *_lasting_faults(motion.time, findings)]


def _gap_faults(motion: Motion, findings: np.ndarray) -> Iterator[Fault]:
    """Yield each gap that ends, but for those that a hold or a fault of the markers accounts for."""
    is_explained = findings["is_held"] | (motion.suspect & ~motion.valid)
    ends_gap = (findings["gap"] != Gap.NONE) & motion.valid & ~findings["is_held"]
    for frame in np.flatnonzero(ends_gap):
        if not is_explained[frame - 1]:
            is_short = bool(findings["gap"][frame] == Gap.SHORT)
            start = findings["gap_start"][frame]
            yield Fault.around(start, motion.time[frame], "frames are missing", repaired=is_short)


def _jump_fault(finding: np.void) -> Fault:
    before, after = finding["jump_span"]
    if finding["jump"] == Jump.SHIFT:
        reason = f"the whole body jumps by {100.0 * np.linalg.norm(finding['shift']):.0f} cm, and was rejoined"
        return Fault.around(before, after, reason, repaired=True)
    return Fault.around(before, after, _REASONS[Jump(finding["jump"])], repaired=False)


def _lasting_faults(time: np.ndarray, findings: np.ndarray) -> Iterator[Fault]:
    for doubt, reason in LASTING_DOUBTS.items():
        for run in runs(findings[doubt]):
            yield Fault.around(time[run.start], time[run.stop - 1], reason, repaired=False)


def _fill_faults(motion: Motion) -> Iterator[Fault]:
    """Yield the frames that an exporter seems to have made up."""
    time = motion.time
    for run in straight_lines(time, motion.positions[:, _PELVIS]):
        yield Fault.around(time[run.start], time[run.stop - 1], f"the pelvis {MADE_UP}", repaired=False)
    opening = motion.positions[: time.searchsorted(time[0] + _LONGEST_OPENING)]
    steps = np.linalg.norm(np.diff(opening, axis=0, prepend=np.nan), axis=2).max(axis=1)
    if first_frames := dead_start(time, steps):
        yield Fault.around(time[0], time[first_frames.stop - 1], _FROZEN, repaired=False)


def _hold_faults(time: np.ndarray, held: np.ndarray, bridged: np.ndarray) -> Iterator[Fault]:
    for run in runs(held):
        is_bridged = bool(bridged[run].all())
        reason = "frames are repeated, and were bridged" if is_bridged else _FROZEN
        yield Fault.around(time[run.start], time[run.stop - 1], reason, repaired=is_bridged)


def _is_brief_last_hold(time: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Mark the few repeats with which many clips end. They keep their poses, as nothing could bridge them."""
    last_measured = time[~held][-1]
    return (time > last_measured) & (time[-1] - last_measured <= LONGEST_FILLED_GAP)


def _rejoin(motion: Motion, shifts: np.ndarray) -> None:
    """Undo the shifts, in place. The longest piece between them stays where it was captured."""
    starts = motion.time.searchsorted(shifts["jump_span"][:, 1])
    lengths = np.diff(starts, prepend=0, append=len(motion))
    offsets = np.cumsum(np.vstack([np.zeros(3), shifts["shift"]]), axis=0)
    offsets -= offsets[lengths.argmax()]
    offsets = np.repeat(offsets, lengths, axis=0)
    motion.positions[:] -= offsets[:, None]
    for path in motion.object_markers.values():
        path -= offsets


def _empty(motion: Motion, frames: np.ndarray | slice) -> None:
    motion.positions[frames] = np.nan
    motion.orientations[frames] = np.nan


def _bridge(motion: Motion, frames: np.ndarray) -> None:
    """Interpolate the poses of some empty frames, in place, where their gap is short."""
    if frames.any():
        bridged = resample(motion[motion.valid], motion.time[frames])
        motion.positions[frames] = bridged.positions
        motion.orientations[frames] = bridged.orientations
