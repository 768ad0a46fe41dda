"""Cutting a live stream of poses into blocks of one frame.

A frame's block is ready once every frame up to 50 ms after it has come.
"""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.segments import SEGMENTS
from kinodyn.contact.forces import Flag
from kinodyn.dynamics.held.loads import NOTHING_HELD, HeldLoads, LoadSamples
from kinodyn.dynamics.momentum import new_integrator
from kinodyn.errors import InvalidInput
from kinodyn.motion.faults.fault import FAULT_REACH, REPAIR_REACH
from kinodyn.motion.faults.jumps import Jump
from kinodyn.motion.faults.watch import LASTING_DOUBTS, Gap, inspect, new_watch
from kinodyn.motion.motion import Motion
from kinodyn.motion.poses import pose_arrays
from kinodyn.sensing.blocks import Block, Poses
from kinodyn.sensing.signals import SIGNAL_COUNT, heel_and_ball, reduce_pose
from kinodyn.sensing.timing import LONGEST_GAP, LOOK_AHEAD, PERIOD, TICK, steps_until

_HISTORY = 0.4  # s, more than any filter reaches
_CAPACITY = 2048  # poses
_POSITIONS_SHAPE = (len(SEGMENTS), 3)
_ORIENTATIONS_SHAPE = (len(SEGMENTS), 4)
_THE_FRAME = slice(0, 1)

# Plain integers, because arithmetic on an IntFlag costs a microsecond.
_FILLED = int(Flag.FILLED)
_ONE_SIDED = int(Flag.ONE_SIDED)
_MISSING = int(Flag.MISSING)
_SUSPECT = int(Flag.SUSPECT)

_DOUBTED_BY_THE_SOURCE = "the source doubts its poses"
_FROZEN = LASTING_DOUBTS["is_stalled"]


class _WaitingFrame(NamedTuple):
    """A frame that waits for its look-ahead."""

    time: float
    flags: int
    contact_override: np.ndarray | None
    is_held: bool


class LiveStream:
    """Takes poses at any rate, steady or not, and gives one block for each, in order.

    It checks the poses as they come. The forces stay in the coordinates of the latest poses, also after a jump.

    Args:
        body: The person, with what they carry throughout.
        held: The loads that come and go. `hold` replaces them.

    Attributes:
        doubt: The latest fault that can make frames SUSPECT, as a phrase for the user. It is empty until there is one.
    """

    def __init__(self, body: Body, held: HeldLoads = NOTHING_HELD) -> None:
        self.doubt = ""
        self._body = body
        self.hold(held)
        self._sole = heel_and_ball(body.skeleton)
        self._waiting: deque[_WaitingFrame] = deque()
        self._latest_time = self._latest_pose_time = -math.inf
        self._begin_watch()
        self._begin_stretch()

    def hold(self, held: HeldLoads) -> None:
        """Use these loads for every block that has not been given yet."""
        self._held = held
        self._steady_loads = LoadSamples.none(self._body.weight, held.always_held)

    def push(
        self,
        time: float,
        positions: np.ndarray,
        orientations: np.ndarray,
        *,
        filled: bool = False,
        suspect: bool = False,
        contact_override: np.ndarray | None = None,
    ) -> list[Block]:
        """Take one frame, and return the blocks that are now ready.

        A pose with NaN or a zero quaternion gives a MISSING block. After a long gap, or if time does not
        advance, a new stretch begins.

        Args:
            time: In s.
            positions: Of the segments' origins in the world, in m, shape (23, 3).
            orientations: Segment to world, xyzw, shape (23, 4).
            filled: Whether the pose was interpolated across a gap.
            suspect: Whether its source doubts it. The frames that look ahead to it are then SUSPECT too.
            contact_override: For each of `SITES`: 1 if it touches, 0 if not, NaN to let the motion tell.
        """
        if positions.shape != _POSITIONS_SHAPE or orientations.shape != _ORIENTATIONS_SHAPE:
            raise InvalidInput(f"a pose has shapes (23, 3) and (23, 4), not {positions.shape}, {orientations.shape}")
        if not math.isfinite(time):
            raise InvalidInput(f"a pose's time is {time}")
        ready = self.flush() if time <= self._latest_time else []
        has_finding = inspect(self._watch, time, positions, orientations)
        finding = self._watch["finding"][0] if has_finding else None
        if self._pose_count > 0 and time - self._latest_pose_time > LONGEST_GAP + TICK:
            ready += self._end_stretch()
        if finding is not None:
            ready += self._act_on(finding, time)

        if suspect:
            self._suspect(_DOUBTED_BY_THE_SOURCE, until=time)
        flags = (_FILLED if filled else 0) | (_SUSPECT if suspect else 0)
        is_held = finding is not None and finding["is_held"]
        if not is_held and not self._remember(time, positions, orientations):
            flags = _MISSING | (flags & _SUSPECT)
        self._waiting.append(_WaitingFrame(time, flags, contact_override, is_held))

        # A frame need not wait for a successor that would come after its horizon.
        next_time = time + max(self._frame_period(time) - TICK, TICK)
        self._latest_time = time
        while self._waiting and next_time > self._waiting[0].time + LOOK_AHEAD:
            ready.append(self._block(self._waiting.popleft()))
        return ready

    def flush(self) -> list[Block]:
        """End the stream, and return the blocks of the waiting frames, which lack some of their look-ahead."""
        ready = self._end_stretch()
        self._begin_watch()
        return ready

    def _begin_watch(self) -> None:
        self._watch = new_watch()
        self._filled_until = -math.inf
        self._suspect_until = -math.inf

    def _suspect(self, doubt: str, until: float) -> None:
        self.doubt = doubt
        self._suspect_until = max(self._suspect_until, until)

    def _act_on(self, finding: np.void, time: float) -> list[Block]:
        """Flag the waiting frames and those soon to come, and keep the filters from reaching across a jump."""
        kind = finding["jump"]
        if finding["gap"] == Gap.SHORT or kind == Jump.SHIFT:
            self._filled_until = time + REPAIR_REACH
        if doubt := _doubt_of(finding):
            self._suspect(doubt, until=time + FAULT_REACH)
        if kind == Jump.SHIFT:
            self._rejoin(finding["shift"], up_to=finding["jump_span"][0])
        elif kind != Jump.NONE and finding["is_break"]:
            return self._end_stretch()
        return []

    def _rejoin(self, shift: np.ndarray, up_to: float) -> None:
        """Begin the stretch anew with its recent poses, and move those up to a time by the shift that followed."""
        recent = self._history.part(slice(self._pose_count)).between(up_to - _HISTORY, math.inf)
        latest_time = self._latest_time
        self._begin_stretch()
        self._latest_time = latest_time
        for time, positions, orientations in zip(recent.time, recent.positions, recent.orientations, strict=True):
            self._remember(time, positions + shift if time <= up_to else positions, orientations)

    def _end_stretch(self) -> list[Block]:
        ready = [self._block(frame._replace(flags=frame.flags | _ONE_SIDED)) for frame in self._waiting]
        self._waiting.clear()
        self._begin_stretch()
        return ready

    def _begin_stretch(self) -> None:
        self._integrator = new_integrator(self._body)
        self._history = _room_for_poses()  # not the old arrays, which blocks still look at
        self._pose_count = 0
        self._step_count = 0
        self._start_time = 0.0
        self._latest_time = -math.inf
        self._latest_pose_time = -math.inf

    def _remember(self, time: float, positions: np.ndarray, orientations: np.ndarray) -> bool:
        """Add a pose to the history, or return False if it is none."""
        if self._pose_count == _CAPACITY:
            self._forget_old_poses(time)
        history = self._history
        row = self._pose_count
        if not reduce_pose(self._integrator, self._sole, positions, orientations, history.signals[row]):
            return False
        history.time[row] = time
        history.positions[row] = positions
        history.orientations[row] = orientations
        if row == 0:
            self._start_time = time
        self._latest_pose_time = time
        self._pose_count += 1
        return True

    def _forget_old_poses(self, now: float) -> None:
        first_recent = int(self._history.time.searchsorted(now - _HISTORY))
        kept = self._history.part(slice(max(first_recent, _CAPACITY // 4), None))
        self._history = _room_for_poses()
        self._pose_count = len(kept.time)
        for target, source in zip(self._history, kept, strict=True):
            target[: self._pose_count] = source

    def _frame_period(self, time: float) -> float:
        """Return the shorter of the last two periods, so that one lost frame does not pass for a lower rate."""
        count = self._pose_count
        if count < 2:
            return 0.0
        period = time - self._latest_time
        if count == 2:
            return period
        return min(period, self._history.time[count - 2] - self._history.time[count - 3])

    def _block(self, frame: _WaitingFrame) -> Block:
        flags = frame.flags
        if frame.time <= self._suspect_until:
            flags |= _SUSPECT
        if frame.is_held:
            if frame.time > self._suspect_until:
                self.doubt = _FROZEN
            if frame.time < self._start_time or abs(frame.time - self._latest_pose_time) > LOOK_AHEAD + TICK:
                return self._missing_block(frame.time, _SUSPECT)
            flags |= _FILLED if self._latest_pose_time > frame.time else _SUSPECT
        if flags & _MISSING or self._pose_count < 2:
            return self._missing_block(frame.time, _SUSPECT if frame.is_held else frame.flags & _SUSPECT)
        if frame.time <= self._filled_until:
            flags |= _FILLED
        elapsed = frame.time - self._start_time
        if elapsed < LOOK_AHEAD - TICK:
            flags |= _ONE_SIDED

        first_step = self._step_count
        self._step_count = steps_until(elapsed)
        steps = [self._start_time + PERIOD * step for step in range(first_step, self._step_count)]

        time = np.array([frame.time])
        pose_times = self._history.time[: self._pose_count]
        poses = self._history.part(slice(pose_times.searchsorted(frame.time + LOOK_AHEAD + TICK)))
        return Block(
            time=time,
            flags=np.array([flags]),
            contact_override=None if frame.contact_override is None else frame.contact_override[None],
            own=_THE_FRAME,
            poses=poses,
            loads=self._loads(poses, frame.time),
            frames=pose_times[: len(poses.time) - 1].searchsorted(time),  # a held frame takes the nearest pose
            steps=np.array(steps),
            latest_step=self._start_time + PERIOD * (self._step_count - 1),
            starts_stretch=first_step == 0,
        )

    def _loads(self, poses: Poses, time: float) -> LoadSamples:
        if not self._held.holds:
            return self._steady_loads
        recent = poses.between(time - _HISTORY, math.inf)
        return self._held.sample(self._body, recent.time, recent.positions, recent.orientations)

    def _missing_block(self, time: float, flags: int) -> Block:
        return Block(
            time=np.array([time]),
            flags=np.array([_MISSING | flags]),
            contact_override=None,
            own=_THE_FRAME,
            poses=self._history.part(slice(0)),
            loads=self._steady_loads,
            frames=np.empty(0, int),
            steps=np.empty(0),
            latest_step=math.nan,
            starts_stretch=False,
        )


def live_blocks(
    motion: Motion, body: Body, contact_override: np.ndarray | None = None, held: HeldLoads = NOTHING_HELD
) -> Iterator[tuple[slice, Block]]:
    """Play a recording through a `LiveStream`. The arguments and results are those of `whole_file_blocks`."""
    for row, block in enumerate(_play(motion, LiveStream(body, held), contact_override)):
        yield slice(row, row + 1), block


def _play(motion: Motion, stream: LiveStream, contact_override: np.ndarray | None) -> Iterator[Block]:
    positions, orientations = pose_arrays(motion)
    for row, time in enumerate(motion.time.astype(float).tolist()):
        override = None if contact_override is None else contact_override[row]
        filled = motion.filled[row]
        yield from stream.push(time, positions[row], orientations[row], filled=filled, contact_override=override)
    yield from stream.flush()


def _doubt_of(finding: np.void) -> str | None:
    """Say why a finding makes the frames around it suspect, if it does."""
    if finding["gap"] == Gap.LONG:
        return _FROZEN if finding["is_held"] else "frames are missing"
    if finding["jump"] not in (Jump.NONE, Jump.SHIFT):
        return "the pose jumps"
    return next((reason for doubt, reason in LASTING_DOUBTS.items() if finding[doubt]), None)


def _room_for_poses() -> Poses:
    return Poses(
        time=np.empty(_CAPACITY),
        positions=np.empty((_CAPACITY, *_POSITIONS_SHAPE)),
        orientations=np.empty((_CAPACITY, *_ORIENTATIONS_SHAPE)),
        signals=np.empty((_CAPACITY, SIGNAL_COUNT, 3)),
    )
