"""Which markers of a frame to believe: not those that stick, nor those that jump or stray while others can stand in."""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.faults.marker_faults import FEWEST_TO_STAND_IN, IS_LIGHT
from kinodyn.motion.faults.steps import UNCHANGED, stops_dead
from kinodyn.motion.faults.strays import leeway
from kinodyn.motion.gaps import LONGEST_FILLED_GAP
from kinodyn.motion.markers.calibration import Calibration
from kinodyn.motion.spatial import Vector, assign, norm, plus, store, subtract, vector, vector_at
from kinodyn.records import Record

PROBATION = 2
"""The frames for which a marker must have been sound before it counts, so that a blend can refit them."""

NONE = -1
"""What `worst_offender` gives if there is none."""

# A slow marker may repeat its place because it is rounded or simulated, unless it has long been seen not to.
_SLOWEST_STOP = 0.2  # m/s
_LONG_ENOUGH = 1.5  # s
_SMALLEST_NOISE = 5e-6  # m
_ROUNDING_MARGIN = 2.5  # a step of one count along each axis is no motion

# A marker's error changes by no more than a distance in m, and what skin adds at a speed in m/s.
_LEAST_JUMP = 0.008
_SKIN_SPEED = 0.8

MARKER = np.dtype(
    [
        ("usual_misfit", float),  # in m
        ("leeway", float),  # beyond that, in m
        ("is_light", bool),  # the forces hardly depend on its segment
        ("point", float, 3),  # in the latest frame, in m; NaN if it was not seen
        ("steps", float, 2),  # the lengths of its last two steps that were no repeats, the latest last, in m
        ("rounding", float),  # the smallest change of any of its coordinates, in m
        ("moving_for", float),  # in s; minus infinity once it has repeated its place without being stuck
        ("is_sound", bool),  # in this frame, it is seen and nothing speaks against it
        ("sound_frames", np.int64),  # for how many posed frames before this one it has been
        ("last_sound_point", float, 3),  # in the latest of those, in m
        ("last_sound_time", float),  # in s
        ("counts", bool),  # in this frame's fit
        ("error", float, 3),  # from its place on the model, in this frame, in m
        ("previous_error", float, 3),  # the same in the posed frame before
    ],
    align=True,
)
"""What is known of each marker."""


def new_markers(person: Calibration) -> np.ndarray:
    """Return a `MARKER` for each of a person's, none of which has been seen yet."""
    segments = person.model.segments
    markers = np.zeros(len(segments), MARKER)
    markers["usual_misfit"] = person.misfits
    markers["leeway"] = leeway(segments)
    markers["is_light"] = IS_LIGHT[segments]
    markers["point"] = np.nan
    markers["rounding"] = np.inf
    markers["last_sound_time"] = -np.inf
    return markers


@kernel
def admit(markers: np.ndarray, points: np.ndarray, duration: float) -> None:
    """Take a frame's points, in m, shape (m, 3), which come `duration` s after the last. Say which of them count."""
    for index in range(len(markers)):
        marker = markers[index]
        point = vector_at(points, index)
        is_stuck = _sticks(marker, subtract(point, vector(marker.point)), duration)
        assign(marker.point, point)
        marker.is_sound = math.isfinite(norm(point)) and not is_stuck
        marker.counts = marker.is_sound and marker.sound_frames >= PROBATION


@kernel
def worst_offender(markers: np.ndarray, stand_ins: np.ndarray, duration: float) -> int:
    """Find the marker whose error is least believable, among those that the fit can do without.

    Args:
        markers: With their errors from a first fit.
        stand_ins: Which others place each one's segment, shape (m, m).
        duration: Since the posed frame before, in s.
    """
    worst = NONE
    worst_offence = 1.0
    for index in range(len(markers)):
        marker = markers[index]
        if not marker.is_sound:
            continue
        offence = strain(marker)
        if marker.sound_frames > 0:
            jump = norm(subtract(vector(marker.error), vector(marker.previous_error)))
            offence = max(offence, jump / (_LEAST_JUMP + _SKIN_SPEED * duration))
        if offence > worst_offence and _counted(markers, stand_ins[index]) >= FEWEST_TO_STAND_IN:
            worst = index
            worst_offence = offence
    return worst


@kernel
def fill_earlier_frames(markers: np.ndarray, times: np.ndarray, points: np.ndarray) -> bool:
    """Give markers that count while on probation a straight path through the frames before. Tell whether all have one.

    Args:
        markers: Before this frame is concluded.
        times: Of the earlier frames and of this one, which is the last, in s, shape (k,).
        points: In those frames, changed in place, shape (k, m, 3).
    """
    for index in range(len(markers)):
        marker = markers[index]
        if not marker.counts or marker.sound_frames >= PROBATION:
            continue
        gap = times[-1] - marker.last_sound_time
        if gap > LONGEST_FILLED_GAP:
            return False
        point = vector_at(points[-1], index)
        travel = subtract(point, vector(marker.last_sound_point))
        for frame in range(len(times) - 1):
            store(points[frame], index, plus(point, travel, (times[frame] - times[-1]) / gap))
    return True


@kernel
def has_misfits(markers: np.ndarray) -> bool:
    """Tell whether any marker that the forces rest on is far from its place."""
    for marker in markers:  # noqa: SIM110, since compiled code has no generators
        if marker.counts and not marker.is_light and strain(marker) > 1.0:
            return True
    return False


@kernel
def conclude(markers: np.ndarray, time: float) -> None:
    """Close a frame that got a pose."""
    for marker in markers:
        assign(marker.previous_error, vector(marker.error))
        marker.sound_frames = marker.sound_frames + 1 if marker.is_sound else 0
        if marker.is_sound:
            assign(marker.last_sound_point, vector(marker.point))
            marker.last_sound_time = time


@kernel
def strain(marker: Record) -> float:
    """Return a marker's error beyond its usual one, as a share of its leeway."""
    return (norm(vector(marker.error)) - marker.usual_misfit) / marker.leeway


@kernel
def _sticks(marker: Record, travel: Vector, duration: float) -> bool:
    """Take a marker's step, in m and NaN if it is unknown, and tell whether its system is holding it in place."""
    step = norm(travel)
    if math.isnan(step):
        assign(marker.steps, (0.0, 0.0))
        return False
    if step >= UNCHANGED:
        assign(marker.steps, (marker.steps[1], step))
        for change in travel:
            if abs(change) >= UNCHANGED:
                marker.rounding = min(marker.rounding, abs(change))
        marker.moving_for += duration
        return False
    least_step = _SLOWEST_STOP * duration
    if marker.moving_for > _LONG_ENOUGH:
        least_step = min(least_step, max(_SMALLEST_NOISE, _ROUNDING_MARGIN * marker.rounding))
    is_stuck = stops_dead(marker.steps[0], marker.steps[1], least_step)
    if not is_stuck:
        marker.moving_for = -math.inf
    return is_stuck


@kernel
def _counted(markers: np.ndarray, among: np.ndarray) -> int:
    count = 0
    for index in range(len(markers)):
        if among[index] and markers[index].counts:
            count += 1
    return count
