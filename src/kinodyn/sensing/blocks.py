"""The blocks of frames that the pipeline works on, and how a whole recording is cut into them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.forces import Flag
from kinodyn.dynamics.held.loads import NOTHING_HELD, HeldLoads, LoadSamples
from kinodyn.motion.gaps import FEWEST_FRAMES
from kinodyn.motion.motion import Motion
from kinodyn.sensing.signals import COM, SPIN, signals
from kinodyn.sensing.timing import LONGEST_GAP, LOOK_AHEAD, PERIOD, TICK, steps_until

_BLOCK_DURATION = 30.0  # s; it bounds the memory
_MARGIN = 1.0  # s described on either side, so that a method that smooths its forces leaves no seam
_RUN_UP_STEPS = 150  # that a network takes before and after the margin
_FILTER_REACH = 0.3  # s


class Poses(NamedTuple):
    """Consecutive poses of one stretch of motion, as C-contiguous arrays. A stretch has no long gap.

    Attributes:
        time: In s, shape (p,).
        positions: Of the segments' origins in the world, in m, shape (p, 23, 3).
        orientations: Segment to world, xyzw, shape (p, 23, 4).
        signals: See `kinodyn.sensing.signals`. Shape (p, 14, 3).
    """

    time: np.ndarray
    positions: np.ndarray
    orientations: np.ndarray
    signals: np.ndarray

    def part(self, frames: slice) -> Self:
        """Return a view of some of the poses."""
        return type(self)(self.time[frames], self.positions[frames], self.orientations[frames], self.signals[frames])

    def between(self, start: float, end: float) -> Self:
        """Return a view of the poses from one time to another, in s."""
        return self.part(_between(self.time, start, end))

    def com_and_spin(self) -> np.ndarray:
        """Return those two signals side by side, shape (p, 6)."""
        return np.hstack([self.signals[:, COM], self.signals[:, SPIN]])


class Block(NamedTuple):
    """The n frames that go through the pipeline together, with all that may be seen of the motion around them.

    Attributes:
        time: Of the frames, in s, shape (n,).
        flags: Bits of `Flag`, shape (n,). A frame that is MISSING is alone in its block, and has no poses.
        contact_override: For each site 1, 0 or NaN, as `estimate_contacts` takes it, shape (n, sites).
        own: The frames that get their forces from this block. The others are a margin.
        poses: They end at the block's horizon.
        loads: What is borne at those poses, as far back as the filters reach.
        frames: Each frame's index among the poses, shape (n,).
        steps: The times at which a network steps for this block, in s, shape (m,). Live, they are the
            steps that no earlier block took, and there may be none.
        latest_step: The time of the stretch's latest step so far, in s.
        starts_stretch: Whether the past must be forgotten.
    """

    time: np.ndarray
    flags: np.ndarray
    contact_override: np.ndarray | None
    own: slice
    poses: Poses
    loads: LoadSamples
    frames: np.ndarray
    steps: np.ndarray
    latest_step: float
    starts_stretch: bool


def whole_file_blocks(
    motion: Motion, body: Body, contact_override: np.ndarray | None = None, held: HeldLoads = NOTHING_HELD
) -> Iterator[tuple[np.ndarray, Block]]:
    """Cut a recording into blocks, in order. Frames that cannot have forces are in none.

    Args:
        motion: The recording.
        body: The person, with what they carry throughout.
        contact_override: One row for each frame of `motion`.
        held: The loads that come and go.

    Yields:
        The indices in `motion` of a block's own frames, and the block.
    """
    for rows, stretch_signals in _stretches(motion, body):
        time = motion.time[rows].astype(float)
        flags = _flags(time, motion.filled[rows])
        for own in _spans(time):
            described = _widened(time, own, _MARGIN)
            seen = _widened(time, own, _MARGIN + _RUN_UP_STEPS * PERIOD + _FILTER_REACH)
            poses = Poses(
                time=time[seen],
                positions=np.ascontiguousarray(motion.positions[rows[seen]], float),
                orientations=np.ascontiguousarray(motion.orientations[rows[seen]], float),
                signals=stretch_signals[seen],
            )
            steps = _steps(time[described], stretch_start=time[0], last_seen=poses.time[-1])
            block = Block(
                time=time[described],
                flags=flags[described],
                contact_override=None if contact_override is None else contact_override[rows[described]],
                own=slice(own.start - described.start, own.stop - described.start),
                poses=poses,
                loads=held.sample(body, poses.time, poses.positions, poses.orientations),
                frames=np.arange(described.start, described.stop) - seen.start,
                steps=steps,
                latest_step=steps[-1],
                starts_stretch=own.start == 0,
            )
            yield rows[own], block


def _stretches(motion: Motion, body: Body) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the frames and the signals of each stretch that is long enough for forces."""
    posed = np.flatnonzero(motion.valid)
    breaks = np.flatnonzero(np.diff(motion.time[posed]) > LONGEST_GAP + TICK) + 1
    all_signals = signals(motion, body)
    for rows, stretch_signals in zip(np.split(posed, breaks), np.split(all_signals, breaks), strict=True):
        if len(rows) >= FEWEST_FRAMES:
            yield rows, stretch_signals


def _flags(time: np.ndarray, filled: np.ndarray) -> np.ndarray:
    to_nearer_end = np.minimum(time - time[0], time[-1] - time)
    one_sided = to_nearer_end < LOOK_AHEAD - TICK
    return int(Flag.ONE_SIDED) * one_sided + int(Flag.FILLED) * filled


def _spans(time: np.ndarray) -> list[slice]:
    """Divide a stretch's frames among blocks."""
    cuts = np.arange(time[0] + _BLOCK_DURATION, time[-1], _BLOCK_DURATION)
    edges = [0, *np.searchsorted(time, cuts).tolist(), len(time)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _steps(time: np.ndarray, *, stretch_start: float, last_seen: float) -> np.ndarray:
    """Return the times of the steps that cover some frames, with a run-up on either side."""
    first_step = max(round((time[0] - stretch_start) / PERIOD) - _RUN_UP_STEPS, 0)
    start = stretch_start + first_step * PERIOD
    end = min(time[-1] + _RUN_UP_STEPS * PERIOD, last_seen)
    return start + PERIOD * np.arange(steps_until(end - start))


def _widened(time: np.ndarray, frames: slice, by: float) -> slice:
    return _between(time, time[frames.start] - by, time[frames.stop - 1] + by)


def _between(time: np.ndarray, start: float, end: float) -> slice:
    return slice(int(time.searchsorted(start)), int(time.searchsorted(end)))
