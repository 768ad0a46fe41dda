"""Finding the segment that a marker rides on, from where it lies and how it moves.

A marker rides on a segment if it lies on that segment's skin, stays there, and travels with it. That
leaves out what stands in the room, what a model computes inside the body, and what is carried.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinodyn.body.segments import INDEX, MIRROR, OPPOSITE, SEGMENTS
from kinodyn.motion.markers.calibration import Calibration, marker_weights
from kinodyn.motion.markers.landmarks import TABLE_HEIGHT, Landmark
from kinodyn.motion.markers.rough_fit import usual


class _Skin(NamedTuple):
    """Where a segment's markers may be, in m at `TABLE_HEIGHT`: within two distances of a line in its frame."""

    start: tuple[float, float, float]
    end: tuple[float, float, float]
    nearest: float
    farthest: float  # allows for wands and plates
    overhang: float  # beyond the line's ends


_RIGHT_SKINS = {
    "pelvis": _Skin((-0.02, -0.06, 0.09), (-0.02, 0.06, 0.09), nearest=0.08, farthest=0.16, overhang=0.14),
    "l3": _Skin((0.0, 0.0, -0.04), (0.0, 0.0, 0.07), nearest=0.07, farthest=0.18, overhang=0.01),
    "t12": _Skin((0.0, 0.0, 0.0), (0.0, 0.0, 0.08), nearest=0.07, farthest=0.18, overhang=0.01),
    "t8": _Skin((0.0, 0.0, -0.05), (0.0, 0.0, 0.18), nearest=0.045, farthest=0.18, overhang=0.05),
    "head": _Skin((0.0, 0.0, 0.04), (0.0, 0.0, 0.10), nearest=0.05, farthest=0.16, overhang=0.13),
    "right_shoulder": _Skin((0.0, -0.11, 0.0), (0.0, -0.16, 0.0), nearest=0.03, farthest=0.10, overhang=0.04),
    "right_upper_arm": _Skin((0.0, -0.05, 0.0), (0.0, -0.283, 0.0), nearest=0.02, farthest=0.10, overhang=0.02),
    "right_forearm": _Skin((0.0, -0.02, 0.0), (0.0, -0.26, 0.0), nearest=0.015, farthest=0.08, overhang=0.02),
    "right_hand": _Skin((0.0, -0.04, 0.0), (0.0, -0.11, 0.0), nearest=0.0, farthest=0.06, overhang=0.03),
    "right_upper_leg": _Skin((0.0, 0.0, -0.02), (0.0, 0.0, -0.425), nearest=0.04, farthest=0.17, overhang=0.02),
    "right_lower_leg": _Skin((0.0, 0.0, -0.03), (0.0, 0.0, -0.425), nearest=0.025, farthest=0.14, overhang=0.02),
    "right_foot": _Skin((-0.04, 0.0, -0.04), (0.16, 0.0, -0.05), nearest=0.0, farthest=0.08, overhang=0.07),
}

_SPINE = [INDEX[name] for name in ("l3", "t12", "t8")]
_CHEST = [INDEX[name] for name in ("t12", "t8", "left_shoulder", "right_shoulder")]

_MOST_OF_THE_TIME = 0.8  # of the frames; the others may be faulty
_LARGEST_WOBBLE = 0.03  # m about its place on the segment
_LARGEST_RADIAL_WOBBLE = 0.02  # m towards and away from a joint
_UNPOSED_MARGIN = 0.06  # m, by which the skin of a segment without markers may be elsewhere
_UNPOSED_DOUBT = 0.3  # of the largest wobble; a distance stays the same more easily than a place
_SHORTEST_TRAVEL = 0.02  # m about its place in the room
_TRAVEL_PER_WOBBLE = 2.0
_NOISE = 0.01  # m of wobble that needs no travel to explain it
_SAME_POINT = 0.008  # m; two markers cannot be this close, so one is a copy
_EXACTLY = 0.0005  # m
_NEIGHBOURS = 30  # markers, among which a midpoint's two are sought
_RIGID = 0.002  # m; the distance between two markers on a prop varies no more
_PLACE_SPREAD = 0.04  # m
_RIDER = "_rider"  # after its segment's name


class Rider(NamedTuple):
    """A marker that rides on a segment.

    Attributes:
        landmark: Its segment, and its place scaled to `TABLE_HEIGHT`.
        place: In that segment's frame, in m, shape (3,).
        wobble: Its usual distance from there, in m.
    """

    landmark: Landmark
    place: np.ndarray
    wobble: float


def find_riders(
    person: Calibration, known: np.ndarray, unknown: np.ndarray, *, even_at_rest: bool = False
) -> dict[int, Rider]:
    """Find the markers that ride on a fitted person.

    Args:
        person: Fitted to k frames of m markers.
        known: Those frames, in m, shape (k, m, 3).
        unknown: The same frames of u other markers, shape (k, u, 3).
        even_at_rest: Whether to take a marker on a part that never moves, though it might be standing beside it.

    Returns:
        The riders, by position among the u markers.
    """
    in_segments = in_segment_frames(person, unknown)
    travels = spread(unknown)

    riders: dict[int, Rider] = {}
    off_the_body = []
    moves = travels > _SHORTEST_TRAVEL
    for marker in np.flatnonzero(moves | even_at_rest).tolist():
        rider = _best_seat(person, in_segments[:, marker])
        if rider is None:
            off_the_body.append(marker)
            continue
        others = np.concatenate([known, unknown.take(list(riders), axis=1)], axis=1)
        travels_along = travels[marker] + _NOISE > _TRAVEL_PER_WOBBLE * rider.wobble
        if travels_along and not _is_derived(unknown[:, marker], others):
            riders[marker] = rider

    carried = unknown[
        :, [marker for marker in off_the_body if moves[marker] and _is_clear_of_skin(person, in_segments[:, marker])]
    ]
    return {marker: rider for marker, rider in riders.items() if not _is_fixed_to(unknown[:, marker], carried)}


def in_segment_frames(person: Calibration, points: np.ndarray) -> np.ndarray:
    """Express u points of the calibration's k frames in each segment's frame, shape (k, u, 23, 3)."""
    from_origins = points[:, :, None] - person.posed.world.positions[:, None]
    return np.einsum("ksji,kusj->kusi", person.posed.segment_to_world, from_origins)


def rider_landmark(person: Calibration, segment: int, place: np.ndarray) -> Landmark:
    """Make a landmark of a place in a segment's frame, in m."""
    position = TABLE_HEIGHT / person.skeleton.height * place
    return Landmark(SEGMENTS[segment] + _RIDER, segment, position, np.full(3, _PLACE_SPREAD))


def is_on_skin(landmark: Landmark) -> bool:
    """Tell whether a marker could be stuck at a landmark's position."""
    return landmark.segment in _SKINS and _beyond(_SKINS[landmark.segment], landmark.position) == 0.0


def is_rider(landmark: Landmark) -> bool:
    """Tell whether a marker's place was found by `find_riders`, and not by its label."""
    return landmark.name.endswith(_RIDER)


def is_posed(person: Calibration, segment: int) -> bool:
    """Tell whether markers show how a segment is turned: its own, or for the spine those of the chest."""
    shown_by = _CHEST if segment in _SPINE else [segment]
    return bool(np.isin(person.model.segments, shown_by).any())


def with_riders(person: Calibration, riders: Sequence[Rider]) -> Calibration:
    """Add markers to a fitted person, after those that it has."""
    if not riders:
        return person
    landmarks = [rider.landmark for rider in riders]
    wobbles = np.array([rider.wobble for rider in riders])
    model = person.model._replace(
        segments=np.append(person.model.segments, [landmark.segment for landmark in landmarks]),
        places=np.vstack([person.model.places, *(rider.place for rider in riders)]),
    )
    return person._replace(
        model=model,
        weights=np.append(person.weights, marker_weights(landmarks, wobbles)),
        misfits=np.append(person.misfits, wobbles),
        displacements=np.append(person.displacements, np.zeros(len(riders))),
    )


def _both_sides() -> dict[int, _Skin]:
    skins = {}
    for name, skin in _RIGHT_SKINS.items():
        mirrored = skin._replace(start=tuple(MIRROR * skin.start), end=tuple(MIRROR * skin.end))
        skins[int(OPPOSITE[INDEX[name]])] = mirrored
        skins[INDEX[name]] = skin
    return skins


_SKINS = _both_sides()


def _best_seat(person: Calibration, in_segments: np.ndarray) -> Rider | None:
    """Return the segment on whose skin a marker stays best, from its path in each one's frame, shape (k, 23, 3)."""
    scale = person.skeleton.height / TABLE_HEIGHT
    places = usual(in_segments)
    wobbles = spread(in_segments)
    # Without markers of its own a segment does not turn as it should, and only the distance from its joint tells.
    radial_wobbles = spread(np.linalg.norm(in_segments, axis=2, keepdims=True))

    seats = {}
    for segment, skin in _SKINS.items():
        beyond_skin = _beyond(skin, places[segment] / scale)
        if is_posed(person, segment):
            unrest = wobbles[segment] / _LARGEST_WOBBLE
            is_in_reach = beyond_skin == 0.0
            doubt = 0.0
        else:
            unrest = radial_wobbles[segment] / _LARGEST_RADIAL_WOBBLE
            is_in_reach = beyond_skin < _UNPOSED_MARGIN
            doubt = _UNPOSED_DOUBT
        if is_in_reach and unrest < 1.0:
            seats[segment] = unrest + doubt + beyond_skin / _UNPOSED_MARGIN
    if not seats:
        return None

    segment = min(seats, key=seats.__getitem__)
    place = places[segment]
    wobble = usual(np.linalg.norm(in_segments[:, segment] - place, axis=1))
    return Rider(rider_landmark(person, segment, place), place, float(wobble))


def _beyond(skin: _Skin, place: np.ndarray) -> float:
    """Return how far a place is outside the skin, in m, or infinity if it is inside the body."""
    line = np.subtract(skin.end, skin.start)
    length = np.linalg.norm(line)
    along = (place - skin.start) @ line / length
    along_the_line = np.clip(along, 0.0, length)
    distance = np.linalg.norm(place - skin.start - along_the_line * line / length)
    if distance < skin.nearest:
        return np.inf
    return float(max(distance - skin.farthest, abs(along - along_the_line) - skin.overhang, 0.0))


def _is_clear_of_skin(person: Calibration, in_segments: np.ndarray) -> bool:
    places = usual(in_segments) * TABLE_HEIGHT / person.skeleton.height
    return all(0.0 < _beyond(skin, places[segment]) < np.inf for segment, skin in _SKINS.items())


def _is_derived(path: np.ndarray, other_paths: np.ndarray) -> bool:
    """Tell whether a point is a copy of another, or the midpoint of two."""
    to_all = other_paths - path[:, None]
    nearest = usual(np.linalg.norm(to_all, axis=2)).argsort()[:_NEIGHBOURS]
    to_others = to_all[:, nearest]
    from_midpoints = np.linalg.norm(to_others[:, :, None] + to_others[:, None], axis=3) / 2.0
    is_there = from_midpoints < np.where(np.eye(len(nearest)), _SAME_POINT, _EXACTLY)
    return bool(is_there.mean(axis=0).max() > 0.5)


def _is_fixed_to(path: np.ndarray, other_paths: np.ndarray) -> bool:
    distances = np.linalg.norm(other_paths - path[:, None], axis=2, keepdims=True)
    return bool((spread(distances) < _RIGID).any())


def spread(paths: np.ndarray) -> np.ndarray:
    """Return how near to its usual place a point stays for most of the time, from paths of shape (k, ..., d)."""
    distances = np.linalg.norm(paths - usual(paths), axis=-1)
    return usual(distances, share=_MOST_OF_THE_TIME)
