"""When an object is carried, from its own motion and its bearer's.

It is taken up when it leaves the height of its rest together with the hands. Being still does not end
that, since it may be held in the air. It has been set down once it is still in a way that only a support
explains: the person moves and it does not, or it is back where it has rested before.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kinodyn.body.carried import HAND_OVER

_SMOOTHING = 0.04  # s of the past over which places are averaged

# In m.
_STILL = 0.003  # an object that stays this near to a place has not moved
_LIFTED = 0.005  # above or below its rest
_PERSON_MOVES = 0.03
_SAME_HEIGHT = 0.01
_SAME_SUPPORT = 0.4  # sideways from an earlier rest
_REACH = 0.7  # from the grip to the centre of anything that is taken up
_SLIP = 0.3  # further from the grip than when it was taken up, it has been let go
_IN_THE_GRIP = 0.25
_LOW = 0.5  # above the ankles; what rests lower is taken to rest on the floor

# How long an object must be still, in s.
_STILL_AT_KNOWN_REST = 0.08
_STILL_ELSEWHERE = 0.25

_LEAST_FOLLOWING = 0.5  # the share of an object's step that the grip must take too
_LONGEST_LIFT_OFF = 0.5  # s from leaving a rest to being clear of it


class Sightings(NamedTuple):
    """The n frames that show both an object and the person. Places are in the world, in m.

    Attributes:
        time: In s, shape (n,).
        centre: Of the object, shape (n, 3).
        travel: The same but for an offset, and only ever moving as the object does, shape (n, 3).
        grip: The point of the body that would carry it, shape (n, 3).
        chest: Shape (n, 3).
        ankle_height: Of the lower ankle, shape (n,).
    """

    time: np.ndarray
    centre: np.ndarray
    travel: np.ndarray
    grip: np.ndarray
    chest: np.ndarray
    ankle_height: np.ndarray


class _Rest(NamedTuple):
    """A place at which the object was seen to be supported, from the frame `since` on."""

    since: int
    place: np.ndarray
    is_on_floor: bool


def held_spans(sightings: Sightings, *, live: bool) -> np.ndarray:
    """Find the spans during which an object is carried, as `Hold` takes them.

    Args:
        sightings: At least one.
        live: Begin each hand-over only once the frames so far show it. Otherwise taking up ends as the
            object lifts off, and setting down begins as it touches down.
    """
    seen = _smoothed(sightings)
    time = seen.time
    spells = list(_still_spells(seen.travel))
    rests = _Rests(seen, spells, live=live)

    changes = [-math.inf] if _starts_in_the_grip(seen) else []
    rest_height = seen.travel[0, 2]
    grip_distance = math.dist(seen.centre[0], seen.grip[0])
    for previous, spell in zip([spells[0], *spells], spells, strict=False):
        frame = spell.start
        distance = math.dist(seen.centre[frame], seen.grip[frame])
        is_held = len(changes) % 2 == 1
        is_off_rest = abs(seen.travel[frame, 2] - rest_height) > _LIFTED
        if is_held and distance > grip_distance + _SLIP:
            changes.append(time[frame] + HAND_OVER / 2.0)
        elif not is_held and is_off_rest and distance < _REACH and _grip_follows(seen, previous.start, frame):
            grip_distance = distance
            lift_off = _lift_off(seen, frame, rest_height)
            changes.append(time[frame] + HAND_OVER / 2.0 if live else lift_off - HAND_OVER / 2.0)

        proof = rests.first_proof(spell)
        if proof is not None:
            rest_height = seen.travel[proof, 2]
            if len(changes) % 2 == 1:
                changes.append(time[proof] + HAND_OVER / 2.0 if live else _touch_down(seen, proof) + HAND_OVER / 2.0)
    return _as_spans(changes)


class _Rests:
    """Tells the still spells in which an object is supported from those in which it may be held in the air."""

    def __init__(self, seen: Sightings, spells: list[slice], *, live: bool) -> None:
        self._seen = seen
        self._live = live
        self._known: list[_Rest] = []
        self._person_moves_at = {spell.start: self._person_moves(spell) for spell in spells}
        if not _starts_in_the_grip(seen):
            self._note(spells[0], self._still_for(spells[0], _STILL_AT_KNOWN_REST))
        for spell in spells:
            self._note(spell, self._person_moves_at[spell.start])

    def first_proof(self, spell: slice) -> int | None:
        """Return the first frame of a spell by which the object is known to be supported, if there is one."""
        settled = self._still_for(spell, _STILL_AT_KNOWN_REST)
        if settled is None:
            return None
        return settled if self._is_at_known_rest(settled) else self._person_moves_at[spell.start]

    def _note(self, spell: slice, proof: int | None) -> None:
        if proof is not None and not self._is_at_known_rest(proof):
            place = self._seen.centre[proof]
            is_on_floor = place[2] - self._seen.ankle_height[spell.start] < _LOW
            self._known.append(_Rest(proof, place, is_on_floor))

    def _is_at_known_rest(self, frame: int) -> bool:
        place = self._seen.centre[frame]
        return any(
            abs(place[2] - rest.place[2]) < _SAME_HEIGHT
            and (rest.is_on_floor or math.dist(place, rest.place) < _SAME_SUPPORT)
            for rest in self._known
            if rest.since <= frame or not self._live
        )

    def _still_for(self, spell: slice, duration: float) -> int | None:
        time = self._seen.time
        frame = int(time.searchsorted(time[spell.start] + duration))
        return frame if frame < spell.stop else None

    def _person_moves(self, spell: slice) -> int | None:
        settled = self._still_for(spell, _STILL_ELSEWHERE)
        if settled is None:
            return None
        has_moved = np.zeros(spell.stop - spell.start, bool)
        for path in (self._seen.grip[spell], self._seen.chest[spell]):
            has_moved |= np.linalg.norm(path - path[0], axis=1) > _PERSON_MOVES
        return max(spell.start + int(has_moved.argmax()), settled) if has_moved.any() else None


def _smoothed(sightings: Sightings) -> Sightings:
    time = sightings.time
    stops = np.arange(1, len(time) + 1)
    starts = time.searchsorted(time - _SMOOTHING)

    def averaged(path: np.ndarray) -> np.ndarray:
        sums = np.vstack([np.zeros(3), np.cumsum(path, axis=0)])
        return (sums[stops] - sums[starts]) / (stops - starts)[:, None]

    return sightings._replace(
        centre=averaged(sightings.centre),
        travel=averaged(sightings.travel),
        grip=averaged(sightings.grip),
        chest=averaged(sightings.chest),
    )


def _still_spells(travel: np.ndarray) -> Iterator[slice]:
    """Cut the frames wherever the object gets away from its place at the last cut."""
    places = travel.tolist()
    start = 0
    for frame, place in enumerate(places):
        if math.dist(place, places[start]) > _STILL:
            yield slice(start, frame)
            start = frame
    yield slice(start, len(places))


def _starts_in_the_grip(seen: Sightings) -> bool:
    is_near = math.dist(seen.centre[0], seen.grip[0]) < _IN_THE_GRIP
    return is_near and seen.centre[0, 2] - seen.ankle_height[0] > _LOW


def _grip_follows(seen: Sightings, before: int, now: int) -> bool:
    step = seen.travel[now] - seen.travel[before]
    return bool((seen.grip[now] - seen.grip[before]) @ step > _LEAST_FOLLOWING * step @ step)


def _lift_off(seen: Sightings, frame: int, rest_height: float) -> float:
    """Return when an object that is clear of its rest at a frame left it, in s."""
    earliest = seen.time[frame] - _LONGEST_LIFT_OFF
    while seen.time[frame] > earliest and abs(seen.travel[frame, 2] - rest_height) > _STILL / 2.0:
        frame -= 1
    return float(seen.time[frame]) - _SMOOTHING / 2.0


def _touch_down(seen: Sightings, frame: int) -> float:
    """Return when an object that rests at a frame arrived there, in s, or minus infinity if it always did."""
    rest = seen.travel[frame].tolist()
    while math.dist(seen.travel[frame], rest) <= _STILL:
        if frame == 0:
            return -math.inf
        frame -= 1
    return float(seen.time[frame + 1]) - _SMOOTHING / 2.0


def _as_spans(changes: list[float]) -> np.ndarray:
    """Pair takings up with settings down. A rest that is too short for two hand-overs is passed over."""
    spans: list[list[float]] = []
    for start, end in zip(changes[::2], [*changes[1::2], math.inf], strict=False):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(end, spans[-1][1])
        elif start < end:
            spans.append([start, end])
    return np.array(spans, float).reshape(-1, 2)
