"""The latest transforms of every frame."""

from bisect import bisect_left
from collections import deque
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.points.tf.placement import UNKNOWN, Placement, between

MOST_FRAMES = 5000

RESTART = 100_000_000
"""A stamp that falls by more than this many ns starts another lap. One that falls by less was overtaken."""

_SAMPLES_KEPT = 8  # of a frame that is not in use
_SAMPLES_KEPT_IN_USE = 2000
_LONG_STEP = 1.75  # usual steps
_STAMP = attrgetter("stamp")


class Sample(NamedTuple):
    """One transform, with its stamp in ns and the number of the message that it came in."""

    stamp: int
    placement: Placement
    message: int


class Link:
    """The transforms from one frame to its parent.

    Attributes:
        child: The frame's name.
        parent: Its parent's.
        is_static: Whether it came on /tf_static, and so holds at all times.
        samples: In order of their stamps.
        latest: The one that came last, which stays when `samples` are used up.
        has_moved: Whether any two of them have differed.
        has_restarted: Whether its stamps have started again, since this was last cleared.
    """

    def __init__(self, child: str, parent: str, first: Sample, *, is_static: bool) -> None:
        self.child = child
        self.parent = parent
        self.is_static = is_static
        self.samples = deque([first], _SAMPLES_KEPT)
        self.latest = first
        self.has_moved = False
        self.has_restarted = False
        self._newest_stamp: float = first.stamp

    def keep_history(self) -> None:
        """Keep enough samples to look back from a skeleton that comes late."""
        self.samples = deque(self.samples, _SAMPLES_KEPT_IN_USE)

    def forget_lap(self, stamp: int) -> None:
        """Drop the samples if they are of the lap before one that starts at this stamp."""
        if self._newest_stamp > stamp + RESTART:
            self.samples.clear()
            self._newest_stamp = -inf

    def add(self, sample: Sample) -> None:
        """Take a transform. One that repeats a stamp is dropped, unless the sender gives no stamps."""
        samples = self.samples
        if sample.stamp < self._newest_stamp - RESTART:
            self.forget_lap(sample.stamp)
            self.has_restarted = True
        if sample.stamp > self._newest_stamp:
            self._newest_stamp = sample.stamp
        self.has_moved = self.has_moved or sample.placement != self.latest.placement
        self.latest = sample
        if not samples or sample.stamp > samples[-1].stamp or sample.stamp == samples[-1].stamp == 0:
            samples.append(sample)
            return
        place = bisect_left(samples, sample.stamp, key=_STAMP)
        if samples[place].stamp != sample.stamp and len(samples) != samples.maxlen:
            samples.insert(place, sample)

    def at(self, stamp: int) -> Placement | None:
        """Interpolate the transform: `UNKNOWN` within a gap or before the first, and None if it is yet to come."""
        samples = self.samples
        if not samples or stamp > samples[-1].stamp:
            return None
        place = len(samples) - 1 if stamp == samples[-1].stamp else bisect_left(samples, stamp, key=_STAMP)
        later = samples[place]
        if later.stamp == stamp:
            return later.placement
        if place == 0:
            return UNKNOWN
        earlier = samples[place - 1]
        step = later.stamp - earlier.stamp
        usual_step = (samples[-1].stamp - samples[0].stamp) / (len(samples) - 1)
        if step > _LONG_STEP * usual_step:
            return UNKNOWN
        return between(earlier.placement, later.placement, (stamp - earlier.stamp) / step)

    def nearest(self, stamp: int, reach: float) -> Placement:
        """Return the transform whose stamp is nearest, or `UNKNOWN` if none is within this many ns."""
        place = bisect_left(self.samples, stamp, key=_STAMP)
        neighbours = [self.samples[at] for at in (place - 1, place) if 0 <= at < len(self.samples)]
        nearest = min(neighbours, key=lambda sample: abs(sample.stamp - stamp), default=None)
        return nearest.placement if nearest and abs(nearest.stamp - stamp) <= reach else UNKNOWN

    def as_of(self, message: int) -> Placement:
        """Return the transform that was the latest when a message came, for a sender that gives no stamps."""
        earlier = (sample for sample in reversed(self.samples) if sample.message <= message)
        return next(earlier, self.latest).placement


class Tree:
    """Every frame's link to its parent. Past `MOST_FRAMES`, those that have been silent longest are forgotten.

    Attributes:
        links: By the child's name, without a leading slash.
        version: Rises whenever a frame is new, gets another parent or is forgotten.
    """

    def __init__(self) -> None:
        self.links: dict[str, Link] = {}
        self.version = 0

    def add(self, stamped: Any, message: int, *, is_static: bool) -> Link:
        """Take a `TransformStamped` from the message of some number."""
        header = stamped.header
        time = header.stamp
        origin = stamped.transform.translation
        turn = stamped.transform.rotation
        placement = (origin.x, origin.y, origin.z, turn.x, turn.y, turn.z, turn.w)
        sample = Sample(time.sec * 10**9 + time.nanosec, placement, message)
        child = stamped.child_frame_id.lstrip("/")
        parent = header.frame_id.lstrip("/")

        link = self.links.get(child)
        if link is not None and link.parent == parent and link.is_static == is_static:
            link.add(sample)
            return link
        if len(self.links) >= MOST_FRAMES:
            self._forget_half()
        link = self.links[child] = Link(child, parent, sample, is_static=is_static)
        self.version += 1
        return link

    def lineage(self, frame: str) -> list[str]:
        """List the frames from the root of a frame's tree down to it.

        Raises:
            InvalidInput: The frame descends from itself.
        """
        upwards = {frame: None}
        while link := self.links.get(frame):
            frame = link.parent
            if frame in upwards:
                raise InvalidInput(f"the frame {frame} descends from itself; give each frame one parent, in no loop")
            upwards[frame] = None
        return list(reversed(upwards))

    def _forget_half(self) -> None:
        by_worth = sorted(self.links.values(), key=lambda link: (link.is_static, link.latest.message))
        for link in by_worth[: len(by_worth) // 2]:
            del self.links[link.child]
