"""Gathering the transforms of one instant, which may come in one message or in many."""

from collections import deque
from collections.abc import Iterator
from statistics import median

from kinodyn.formats.bag.points.tf.placement import UNKNOWN, Placement
from kinodyn.formats.bag.points.tf.route import Route
from kinodyn.formats.bag.points.tf.tree import Link, Sample

_SAME_INSTANT = 0.4  # of a period, for a sender that reads its clock anew for each transform
_FIRST_PERIOD = 5_000_000  # ns, until it is known
_PERIODS_KEPT = 15
_EXPECTED_FOR = 200_000_000  # ns after its last transform, for which a limb is waited for
_MOST_WAITING = 2  # instants that may begin while a limb is waited for
_LONGEST_WAIT = 250_000_000  # ns, for a transform that carries the skeleton


class Instants:
    """Uses up the transforms of a route's limbs, in order of time.

    Attributes:
        problem: What the latest instant waited for in vain.
    """

    def __init__(self) -> None:
        self._latest: int | None = None
        self._periods: deque[int] = deque(maxlen=_PERIODS_KEPT)
        self._spread = _SAME_INSTANT * _FIRST_PERIOD
        self._comes_in_one_message = True
        self.problem: str | None = None

    def take(self, route: Route, *, is_final: bool) -> Iterator[tuple[int, dict[Link, Placement]]]:
        """Yield the stamp and the transforms of each instant that is complete. If `is_final`, nothing is waited for."""
        self._follow_restart(route)
        while oldest := self._oldest(route):
            stamp = min(sample.stamp for sample in oldest.values())
            limbs = {link: sample for link, sample in oldest.items() if sample.stamp - stamp <= self._spread}
            messages = {sample.message for sample in limbs.values()}
            is_one_message = len(messages) == 1 and len(limbs) > 1
            if not (is_final or self._is_complete(route, limbs, stamp, is_one_message=is_one_message)):
                return
            has_waited = is_final or any(_has_waited(link) for link in limbs)
            carriers = self._carriers(route, stamp, max(messages), has_waited=has_waited)
            if carriers is None:
                return
            for link in limbs:
                link.samples.popleft()
            self._note(stamp)
            self._comes_in_one_message = is_one_message
            yield stamp, carriers | {link: sample.placement for link, sample in limbs.items()}

    def _follow_restart(self, route: Route) -> None:
        """Start afresh if the stamps have, without what is left of the lap before."""
        for limb in route.limbs:
            if limb.has_restarted:
                limb.has_restarted = False
                self._latest = None
                for link in (*route.limbs, *route.carriers):
                    link.forget_lap(limb.latest.stamp)

    def _oldest(self, route: Route) -> dict[Link, Sample]:
        """Return each limb's next transform, after dropping those of instants that are over."""
        oldest = {}
        for link in route.limbs:
            samples = link.samples
            while samples and self._latest and samples[0].stamp <= self._latest:
                if samples.popleft().stamp == self._latest:
                    self._comes_in_one_message = False
            if samples:
                oldest[link] = samples[0]
        return oldest

    def _is_complete(self, route: Route, limbs: dict[Link, Sample], stamp: int, *, is_one_message: bool) -> bool:
        if is_one_message and self._comes_in_one_message:
            return True
        if any(len(link.samples) > _MOST_WAITING for link in limbs):
            return True
        if self._latest is None:  # frames may still come that have never been seen
            return any(len(link.samples) > 1 for link in limbs)
        absent = (link for link in route.limbs if link not in limbs)
        return not any(0 <= stamp - link.latest.stamp < _EXPECTED_FOR for link in absent)

    def _carriers(self, route: Route, stamp: int, message: int, *, has_waited: bool) -> dict[Link, Placement] | None:
        """Return the transforms that carry the skeleton, or None while one may still come."""
        placements = {}
        for link in route.carriers:
            placement = self._carrier(
                link, stamp, message, may_be_fixed=not route.is_a_joint(link), has_waited=has_waited
            )
            if placement is None:
                return None
            placements[link] = placement
        self.problem = next((_lacks(link) for link, placement in placements.items() if placement is UNKNOWN), None)
        return placements

    def _carrier(
        self, link: Link, stamp: int, message: int, *, may_be_fixed: bool, has_waited: bool
    ) -> Placement | None:
        # Older programs repeat a fixed transform on /tf, such as a camera's place in the room.
        is_fixed = may_be_fixed and not link.has_moved and (has_waited or len(link.samples) > 1)
        if link.is_static or is_fixed:
            return link.latest.placement
        if link.latest.stamp == 0 == stamp:
            return link.as_of(message)
        placement = link.at(stamp)
        if placement is None and not has_waited and link.latest.message != message:
            return None
        if placement is None or placement is UNKNOWN:
            return link.nearest(stamp, self._spread)
        return placement

    def _note(self, stamp: int) -> None:
        if self._latest is not None and stamp > self._latest:
            self._periods.append(stamp - self._latest)
            self._spread = _SAME_INSTANT * median(self._periods)
        self._latest = stamp


def _has_waited(limb: Link) -> bool:
    samples = limb.samples
    return samples[-1].stamp - samples[0].stamp > _LONGEST_WAIT or len(samples) == samples.maxlen


def _lacks(link: Link) -> str:
    return (
        f"there is no transform from {link.parent} to {link.child} at the stamps of the skeleton's other frames; "
        "publish it on their clock, or set `world_frame` to a fixed frame below it"
    )
