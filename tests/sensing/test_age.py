"""Frames that have waited are dropped, and those that only seem old by their clocks are not."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from kinodyn.formats.bag.messages import PoseSample, PoseStatus
from kinodyn.sensing.age.hop import Delivery, Hop
from kinodyn.sensing.age.limit import AgeLimit
from kinodyn.sensing.age.source import SourceDelay

NOW = 1.8e9
TIME = 0.01 * np.arange(1500)
LIVE = NOW + TIME
STALL = (NOW + 3.0, NOW + 7.0)
UNSET = np.zeros_like(TIME)


def served(arrivals, cost, stall=(0.0, 0.0)):
    """Return when a queue that needs `cost` s for each frame takes them."""
    taken = [-np.inf]
    for arrival in arrivals:
        ready = max(arrival, taken[-1] + cost)
        taken.append(stall[1] if stall[0] < ready < stall[1] else ready)
    return np.array(taken[1:])


@dataclass
class Scenario:
    """When each pose was sent by our clock, and what the sender's own clocks said."""

    sent: np.ndarray
    stamp: np.ndarray = field(default_factory=TIME.copy)
    received: np.ndarray = field(default_factory=UNSET.copy)
    stream: np.ndarray = field(default_factory=UNSET.copy)
    clock_offset: np.ndarray | float = 0.0
    stall: tuple[float, float] = (0.0, 0.0)
    cost: float = 0.003

    def run(self, limit):
        """Return the indices of the frames that the first stage admits, and when it took them."""
        source, hop = SourceDelay(), Hop()
        taken = served(self.sent, self.cost, self.stall)
        reached = served(self.sent, 1e-5, self.stall)
        by_sender = self.sent + self.clock_offset
        admitted = {}
        for row, time in enumerate(TIME):
            stamp, received = round(1e9 * self.stamp[row]), round(1e9 * self.received[row])
            pose = PoseSample(stamp, int(self.stream[row]), row, time, PoseStatus.OK, received=received)
            delivery = Delivery(by_sender[row], reached[row], taken[row], 0.0 <= taken[row] - self.stall[1] < 5.0)
            for sample, age in source.feed(pose, delivery.sent):
                if limit.admit(hop.due(sample.stream, sample.time, delivery, age), delivery.taken, hop.backlog):
                    admitted[sample.sequence] = delivery.taken
        return np.array(list(admitted)), np.array(list(admitted.values()))


PAUSED = LIVE + 5.0 * (TIME > 3.0)
HELD_BACK = served(LIVE, 0.002, (NOW - 1.0, NOW + 3.0))
ON_TIME = {
    "live": Scenario(LIVE, LIVE, LIVE),
    "a start that is held back": Scenario(HELD_BACK, received=LIVE, cost=0.008),
    "and then waits behind other work": Scenario(HELD_BACK, received=LIVE, stall=(NOW + 2.9, NOW + 4.5)),
    "another computer's clock, behind": Scenario(LIVE, LIVE - 90.0, LIVE - 90.0, clock_offset=-90.0),
    "a clock that is set back": Scenario(LIVE, clock_offset=-0.9 * np.floor(TIME / 2.0)),
    "a slow replay": Scenario(NOW + 10.0 * TIME),
    "a slow replay into a source": Scenario(NOW + 2.0 * TIME, received=NOW + 2.0 * TIME),
    "a paused replay": Scenario(PAUSED, received=LIVE - 3600.0),
    "a paused replay whose stamps were the present": Scenario(PAUSED, stamp=LIVE),
    "a paused sender into a source": Scenario(PAUSED, received=PAUSED),
    "a whole recording at once": Scenario(NOW + 1e-4 * TIME, stamp=LIVE, cost=0.02),
    "a recording in two bursts": Scenario(NOW + 1e-4 * TIME + 4.0 * (TIME > 3.0), stamp=LIVE),
    "a fast replay with a hiccup": Scenario(NOW + TIME / 3.0, stall=(NOW + 1.5, NOW + 3.0)),
}


@pytest.mark.parametrize("case", ON_TIME)
def test_frames_that_are_on_time_all_pass_without_a_warning(case):
    limit = AgeLimit()
    admitted, _ = ON_TIME[case].run(limit)
    assert admitted.tolist() == list(range(len(TIME))) and limit.report()[1] is None


AFTER_A_STALL = served(LIVE, 0.001, STALL)
LATE = {
    "this node stalls": Scenario(LIVE, LIVE, LIVE, stall=STALL),
    "during a replay": Scenario(LIVE, stall=STALL),
    "while another stream begins": Scenario(LIVE, stream=TIME > 4.0, stall=STALL),
    "with the sender's clock ahead": Scenario(LIVE, clock_offset=90.0, stall=STALL),
    "with the sender's clock behind": Scenario(LIVE, clock_offset=-90.0, stall=STALL),
    "soon after a start that was held back": Scenario(HELD_BACK, received=LIVE, stall=(NOW + 4.5, NOW + 8.5)),
    "before the very first pose": Scenario(LIVE, stall=(NOW - 0.1, NOW + 3.9)),
    "the source stalls": Scenario(AFTER_A_STALL, received=LIVE),
    "and takes its input for new": Scenario(AFTER_A_STALL, received=AFTER_A_STALL),
    "and has only stamps": Scenario(AFTER_A_STALL, stamp=LIVE),
    "while its stream starts over": Scenario(AFTER_A_STALL, received=LIVE, stream=TIME > 4.0),
}


@pytest.mark.parametrize("case", LATE)
def test_a_stall_leaves_one_gap_and_no_old_frame(case):
    limit = AgeLimit()
    admitted, taken = LATE[case].run(limit)
    after = taken > NOW + 3.9
    assert (taken - LIVE[admitted])[after].max() < 1.0
    assert np.count_nonzero(np.diff(admitted, prepend=-1) > 1) == 1 and admitted[-1] == len(TIME) - 1
    figures, warning = limit.report()
    assert figures["dropped"] == len(TIME) - len(admitted) and figures["age_ms"] == pytest.approx(4000, abs=150)
    assert f" s late; {figures['dropped']} were dropped" in warning
    assert limit.report() == ({"age_ms": 0, "backlog": 0, "dropped": figures["dropped"]}, None)


def test_a_source_that_cannot_keep_pace_is_late():
    limit = AgeLimit()
    admitted, taken = Scenario(served(LIVE, 0.012), received=LIVE).run(limit)
    assert limit.dropped and (taken - LIVE[admitted]).max() <= 1.0


def test_without_a_largest_age_late_frames_pass_with_a_warning():
    limit = AgeLimit(0.0)
    admitted, _ = LATE["this node stalls"].run(limit)
    figures, warning = limit.report()
    assert len(admitted) == len(TIME) and "none was dropped" in warning
    assert figures["backlog"] == pytest.approx(400, abs=5)
