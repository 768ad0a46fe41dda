"""Whom to follow, among people who come and go, and whose tracker may give them a new id."""

from collections.abc import Collection
from dataclasses import dataclass

_LOST = 300_000_000  # ns without a person's frames
_TOGETHER = 250_000_000  # ns; a tracker may send one person under an old id and a new one, but not for this long
_PEOPLE_IN_A_MESSAGE = 8


@dataclass
class _Visit:
    """A spell of one person's frames. The times are their own stamps in ns, since people need not share a clock.

    Attributes:
        first: When it began.
        latest: When they were last heard of.
        alone_since: When they were first heard of after the followed person last was.
        followed_count: How often the followed person had been heard of by then.
    """

    first: int
    latest: int
    alone_since: int
    followed_count: int


class People:
    """Follows the person who was chosen, or else the first to come.

    Once that one is lost, a newcomer is taken for the same person under a new id. Someone who was seen beside them
    is not, since the subject's mass would not be theirs, until `choose_anew` is called.

    Attributes:
        followed: The id, or None before anyone has come.
        bystanders: The ids of those who were seen beside the followed person.
        problem: Why nobody who is there is followed.
    """

    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen.strip() if chosen else None
        self._visits: dict[str, _Visit] = {}
        self._followed_count = 0
        self.followed: str | None = None
        self.bystanders: set[str] = set()
        self.problem: str | None = None

    def hear(self, person: str, stamp: int) -> None:
        """Note that frames of a whole skeleton came, with this stamp."""
        if self.followed is None and (self._chosen is None or self._chosen.casefold() == person.casefold()):
            self.followed = person
        if person == self.followed:
            self._followed_count += 1
            self.problem = None
            return

        visit = self._visit(person, stamp)
        if visit.alone_since - visit.first > _TOGETHER:
            self.bystanders.add(person)
        if self.followed is not None and stamp - visit.alone_since <= _LOST:
            return
        if self._chosen is not None:
            others = ", ".join(sorted(other or "one without an id" for other in self._visits)[:_PEOPLE_IN_A_MESSAGE])
            self.problem = f"the person {self._chosen!r} is not on /tf, which has {others}"
        elif person in self.bystanders:
            self.problem = f"{self.followed} is lost, and {person} is someone else; to follow them, call ~/recalibrate"
        else:
            self.followed = person
            self.problem = None
            del self._visits[person]

    def choose_anew(self) -> None:
        """Let anyone take the followed person's place. If that one is still there, they stay the followed one."""
        self._visits.clear()
        self.bystanders.clear()
        self.problem = None

    def keep_only(self, people: Collection[str]) -> None:
        """Forget everyone else."""
        self._visits = {person: visit for person, visit in self._visits.items() if person in people}
        self.bystanders.intersection_update(people)

    def _visit(self, person: str, stamp: int) -> _Visit:
        visit = self._visits.get(person)
        if visit is None or abs(stamp - visit.latest) > _LOST:
            visit = self._visits[person] = _Visit(stamp, stamp, stamp, self._followed_count)
        if visit.followed_count != self._followed_count:
            visit.alone_since = stamp
            visit.followed_count = self._followed_count
        visit.latest = stamp
        return visit
