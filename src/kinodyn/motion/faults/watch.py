"""Watching poses, one at a time, for what no body can do.

A step from one pose to the next is judged twice. As it arrives, it is a *leap* if no acceleration
could have led to it from the step before. One frame later, the step after it is known too, and
a far smaller *jump* stands out. Neither test sees the future, so files and live streams share them.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.compiled import kernel
from kinodyn.motion.faults.holds import HOLDS, forget_steps, is_held
from kinodyn.motion.faults.jumps import Jump, kind_of, of_the_centre, of_the_legs
from kinodyn.motion.faults.stalls import STALL, is_stalled
from kinodyn.motion.faults.steps import jump
from kinodyn.motion.faults.surges import TRAIL, extend, is_surging, rejoin
from kinodyn.motion.gaps import LONGEST_FILLED_GAP
from kinodyn.motion.poses import is_pose
from kinodyn.motion.spatial import assign, norm, scaled, store, subtract, vector_at
from kinodyn.records import Record


class Limit(NamedTuple):
    """The largest jump that is no fault: a distance in m, and what an acceleration in m/s^2 adds over the step."""

    distance: float
    acceleration: float


# Each lies above what the training recordings and public clips of acrobatics show, but at their own faults.
_JUMP_OF_CENTRE = Limit(0.004, 11.0)
_JUMP_OF_LEG = Limit(0.02, 60.0)
_LEAP_OF_CENTRE = Limit(0.008, 70.0)
_LEAP_OF_LEG = Limit(0.04, 350.0)

_NOISE_MARGIN = 5.0  # a limit grows by this many times the usual jump
_NOISE_MEMORY = 1.0  # s
_TEACHABLE = 0.4  # of the limit without noise
_NOISE_GROWTH = 2.5

# Noise of the centre of mass that the filters turn into errors of about half a body weight.
_LARGEST_NOISE_DENSITY = 6e-4  # m times the root of s
_OWN_ACCELERATION = 4.0  # m/s^2; at a low rate, motion itself looks like noise
_SHORTEST_AVERAGE = 0.2  # s

_CLEAR_SHIFT = 2.0  # times the limit; a smaller one may be a jolt, and is not undone
_TURMOIL = 0.05  # s after any other fault in which a jump is a part of that, and no fault of its own
_BREAK = 0.12  # m; no filter may reach across a larger jump of the centre of mass

_MOST_LEAPS_IN_A_ROW = 2  # there and back; more are a change of velocity
_LEAST_STRAY = 0.05  # m; a leg that is off by less still shows what touches
_LONGEST_STRAY = 2.0  # s for which a leg that jumped is doubted, unless it jumps back

_GAP_IN_PERIODS = 1.75
_HARMLESS_GAP = 0.045  # s; the filters bridge a shorter one by themselves
_LONGEST_GAP = LONGEST_FILLED_GAP + 1e-5  # s; files round their times

_SEGMENT_COUNT = len(SEGMENTS)
_CENTRE = 0
_LEGS = 1


class Gap(IntEnum):
    """How long it has been since a pose that was measured."""

    NONE = 0
    SHORT = 1  # it can be bridged
    LONG = 2


FINDING = np.dtype(
    [
        ("is_held", bool),  # the pose repeats an earlier one, and must not be used
        ("is_astray", bool),  # a leg has jumped, and not yet back
        ("is_break", bool),  # the jump is so large that no filter may reach across it
        ("is_surging", bool),  # the poses up to this one need a force beyond any human
        ("is_stalled", bool),  # the whole body has come to rest faster than any can
        ("is_noisy", bool),  # the centre of mass shakes too much for forces
        ("gap", np.int64),  # a `Gap`, before this frame
        ("gap_start", float),  # the time of the pose before that gap, in s
        ("jump", np.int64),  # a `Jump`
        ("jump_span", float, 2),  # the times of the poses before and after it, in s
        ("shift", float, 3),  # how far it took the centre of mass, in m
    ],
    align=True,
)
"""What one frame shows. A jump may lie before the frame that came last."""

LASTING_DOUBTS = {
    "is_astray": "a limb jumps",
    "is_surging": "the motion needs a force that no human can exert",
    "is_stalled": "the capture is frozen",
    "is_noisy": "the capture is too noisy for forces",
}
"""The fields of a `FINDING` that make frames suspect for as long as they are true, each with its reason."""

WATCH = np.dtype(
    [
        ("finding", FINDING),  # of the latest frame
        ("holds", HOLDS),
        ("stall", STALL),
        ("trail", TRAIL),
        ("pose_count", np.int64),  # since the start, or since the steps before became meaningless
        ("times", float, 3),  # of the last three poses, the latest last
        ("positions", float, (_SEGMENT_COUNT, 3)),  # of the latest
        ("velocities", float, (3, _SEGMENT_COUNT, 3)),  # over the last three steps, the latest last
        ("jumps", float, (_SEGMENT_COUNT, 3)),  # of the step that is being judged
        ("noise", float, 2),  # the usual jump of the centre of mass and of the legs, in m
        ("noise_time", float),  # for how long that has been averaged, in s
        ("leaps_in_a_row", np.int64),
        ("latest_doubt", float),  # the time of the latest surge, stall, or jump that was no shift, in s
        ("astray_since", float),  # in s; NaN while no leg is
    ],
    align=True,
)
"""What `inspect` remembers."""


def new_watch() -> np.ndarray:
    """Return an array of one `WATCH` that has seen no pose, since a record can only live in an array."""
    watches = np.zeros(1, WATCH)
    watches["latest_doubt"] = np.nan
    watches["astray_since"] = np.nan
    return watches


@kernel
def inspect(watches: np.ndarray, time: float, positions: np.ndarray, orientations: np.ndarray) -> bool:
    """Take the next frame, and tell whether the watch's `finding` holds anything.

    Args:
        watches: From `new_watch`. It advances. If time does not, it starts afresh.
        time: In s.
        positions: Of the segments' origins in the world, in m, shape (23, 3). NaN for a frame without a pose.
        orientations: Segment to world, xyzw, shape (23, 4).
    """
    watch = watches[0]
    finding = watch.finding
    if watch.pose_count and time <= watch.times[2]:
        _start_afresh(watch)
        watch.holds.has_pose = False
    has_pose = is_pose(positions, orientations)
    finding.is_held = has_pose and is_held(watch.holds, positions, orientations)
    finding.gap = _gap(watch, time)
    finding.gap_start = watch.times[2]
    finding.jump = Jump.NONE
    finding.is_surging = False
    finding.is_stalled = False
    finding.is_noisy = False
    if has_pose and not finding.is_held:
        if finding.gap == Gap.LONG:
            _start_afresh(watch)
        extend(watch.trail, time, of_the_centre(positions))
        _take_step(watch, time, positions)
        if watch.pose_count >= 4:
            finding.is_stalled = is_stalled(watch.stall, watch.velocities, watch.times[1] - watch.times[0])
        finding.is_surging = is_surging(watch.trail, 2.0 * _NOISE_MARGIN * watch.noise[_CENTRE])
    is_unclear_jump = finding.jump != Jump.NONE and finding.jump != Jump.SHIFT
    if is_unclear_jump or finding.is_surging or finding.is_stalled:
        watch.latest_doubt = time
    finding.is_astray = time - watch.astray_since < _LONGEST_STRAY
    is_doubted = finding.is_held or finding.is_astray or finding.is_surging or finding.is_stalled or finding.is_noisy
    return is_doubted or finding.gap != Gap.NONE or finding.jump != Jump.NONE


@kernel
def inspect_all(time: np.ndarray, positions: np.ndarray, orientations: np.ndarray, watches: np.ndarray) -> np.ndarray:
    """Return the `FINDING` of each of n frames, whose arrays are stacked."""
    findings = np.empty(len(time), FINDING)
    for frame in range(len(time)):
        inspect(watches, time[frame], positions[frame], orientations[frame])
        findings[frame] = watches[0].finding
    return findings


@kernel
def _start_afresh(watch: Record) -> None:
    watch.pose_count = 0
    watch.stall.fading_speed = 0.0
    watch.stall.is_stalled = False
    watch.trail.count = 0
    forget_steps(watch.holds)
    watch.leaps_in_a_row = 0
    watch.latest_doubt = math.nan
    watch.astray_since = math.nan


@kernel
def _gap(watch: Record, time: float) -> Gap:
    elapsed = time - watch.times[2]
    if watch.pose_count > 0 and elapsed > _LONGEST_GAP:
        return Gap.LONG
    if watch.pose_count < 3:
        return Gap.NONE
    # The shorter of the last two steps, so that one gap does not pass for a lower rate.
    period = min(watch.times[2] - watch.times[1], watch.times[1] - watch.times[0])
    return Gap.SHORT if elapsed > max(_HARMLESS_GAP, _GAP_IN_PERIODS * period) else Gap.NONE


@kernel
def _take_step(watch: Record, time: float, positions: np.ndarray) -> None:
    """Remember a pose, and judge the step to it and the step before that."""
    duration = time - watch.times[2]
    earlier_span = (watch.times[1], watch.times[2])
    span = (watch.times[2], time)
    assign(watch.times, (watch.times[1], watch.times[2], time))
    for segment in range(_SEGMENT_COUNT):
        position = vector_at(positions, segment)
        step = subtract(position, vector_at(watch.positions, segment))
        store(watch.positions, segment, position)
        for age in range(2):
            store(watch.velocities[age], segment, vector_at(watch.velocities[age + 1], segment))
        store(watch.velocities[2], segment, scaled(step, 1.0 / duration))
    watch.pose_count += 1

    if watch.pose_count >= 3 and _leaps(watch, span):
        return
    watch.leaps_in_a_row = 0
    if watch.pose_count >= 4:
        _judge_jump(watch, earlier_span)


@kernel
def _leaps(watch: Record, span: tuple[float, float]) -> bool:
    """Judge the latest step by the one before it."""
    duration = span[1] - span[0]
    _measure_jumps(watch, 1, 2, 1, duration)
    time_to_accelerate = max(duration, span[0] - watch.times[0])
    centre_limit = _limit(_LEAP_OF_CENTRE, time_to_accelerate, 2.0 * watch.noise[_CENTRE])
    leg_limit = _limit(_LEAP_OF_LEG, time_to_accelerate, 2.0 * watch.noise[_LEGS])
    if norm(of_the_centre(watch.jumps)) < centre_limit and of_the_legs(watch.jumps) < leg_limit:
        return False

    watch.leaps_in_a_row += 1
    # The very first step has passed no test, so it may be the one at fault.
    if watch.pose_count == 3 or watch.leaps_in_a_row > _MOST_LEAPS_IN_A_ROW:
        _report(watch, Jump.CUT, span)
        watch.pose_count = 1
        watch.trail.count = 0
        watch.leaps_in_a_row = 0
        return True
    _report(watch, kind_of(watch.jumps, watch.velocities[1], leg_limit), span)
    _take_out_jumps(watch, 2, duration)
    return True


@kernel
def _judge_jump(watch: Record, span: tuple[float, float]) -> None:
    """Judge the step before the latest by those on either side of it."""
    duration = span[1] - span[0]
    _measure_jumps(watch, 0, 1, 2, duration)
    centre = norm(of_the_centre(watch.jumps))
    legs = of_the_legs(watch.jumps)
    centre_limit = _limit(_JUMP_OF_CENTRE, duration, watch.noise[_CENTRE])
    leg_limit = _limit(_JUMP_OF_LEG, duration, watch.noise[_LEGS])

    watch.noise_time = min(watch.noise_time + duration, _NOISE_MEMORY)
    share = duration / watch.noise_time
    _learn_noise(watch.noise, _CENTRE, centre, _limit(_JUMP_OF_CENTRE, duration, 0.0), share)
    _learn_noise(watch.noise, _LEGS, legs, _limit(_JUMP_OF_LEG, duration, 0.0), share)
    capture_noise = watch.noise[_CENTRE] - _OWN_ACCELERATION * duration**2
    has_averaged = watch.noise_time > _SHORTEST_AVERAGE
    watch.finding.is_noisy = has_averaged and capture_noise * math.sqrt(duration) > _LARGEST_NOISE_DENSITY

    if centre > centre_limit or legs > leg_limit:
        kind = kind_of(watch.jumps, watch.velocities[0], leg_limit)
        _report(watch, Jump.CUT if kind == Jump.SHIFT and centre < _CLEAR_SHIFT * centre_limit else kind, span)
        _take_out_jumps(watch, 1, duration)


@kernel
def _learn_noise(noise: np.ndarray, which: int, size: float, limit: float, share: float) -> None:
    """Average the jumps' sizes. Each counts only up to a little above the usual, so faults teach nothing."""
    noise[which] += share * (min(size, _TEACHABLE * limit + _NOISE_GROWTH * noise[which]) - noise[which])


@kernel
def _measure_jumps(watch: Record, before: int, step: int, after: int, duration: float) -> None:
    """Fill the watch's `jumps` for one of the last three steps, each given by its place in `velocities`."""
    velocities = watch.velocities
    for segment in range(_SEGMENT_COUNT):
        own = vector_at(velocities[step], segment)
        neighbours = vector_at(velocities[before], segment), vector_at(velocities[after], segment)
        store(watch.jumps, segment, jump(neighbours[0], own, neighbours[1], duration))


@kernel
def _take_out_jumps(watch: Record, step: int, duration: float) -> None:
    """Leave a step with the velocities that it would have had, so that it can be a measure for the next."""
    for segment in range(_SEGMENT_COUNT):
        for axis in range(3):
            watch.velocities[step, segment, axis] -= watch.jumps[segment, axis] / duration


@kernel
def _limit(limit: Limit, duration: float, noise: float) -> float:
    return limit.distance + limit.acceleration * duration**2 + _NOISE_MARGIN * noise


@kernel
def _report(watch: Record, kind: Jump, span: tuple[float, float]) -> None:
    finding = watch.finding
    is_in_turmoil = span[1] - watch.latest_doubt < _TURMOIL
    if kind == Jump.SHIFT and is_in_turmoil:
        kind = Jump.CUT
    finding.jump = kind
    assign(finding.jump_span, span)
    shift = of_the_centre(watch.jumps)
    assign(finding.shift, shift)
    finding.is_break = kind != Jump.SHIFT and norm(shift) > _BREAK
    forget_steps(watch.holds)
    rejoin(watch.trail, shift, span[0])
    if kind == Jump.LIMB and of_the_legs(watch.jumps) > _LEAST_STRAY:
        if span[1] - watch.astray_since < _LONGEST_STRAY:
            watch.astray_since = math.nan
        elif not is_in_turmoil:
            watch.astray_since = span[1]
