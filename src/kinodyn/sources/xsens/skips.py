"""Which of the counters that a stream lacks were lost, and which MVN never sent.

MVN counts at the capture rate, and sends at its Stream rate or as fast as it can. Its counter may thus step
by 2 and 3 in turn, or by anything from 1 to 10, and no datagram says so. Only the stream's own habit can tell.
"""

from collections import Counter, deque

from kinodyn.motion.gaps import LONGEST_FILLED_GAP

_STEPS_KEPT = 300
_FEWEST_STEPS = 50  # from which a habit can be told
_USUAL = (0.1, 0.85)  # the quantiles of the shortest and the longest usual step


class Skips:
    """Watches the steps of one stream's counter.

    Args:
        counts: It adds to `skipped` every counter that is absent, to `lost` the poses that a steady stream should
            have had, and to `gaps` each step that is too long for forces to be estimated across it.
    """

    def __init__(self, counts: Counter[str]) -> None:
        self._counts = counts
        self._steps: deque[int] = deque(maxlen=_STEPS_KEPT)

    @property
    def mean_step(self) -> float:
        """How many of MVN's samples there have lately been for each that came."""
        steps = self._steps.copy()
        return sum(steps) / len(steps) if steps else 1.0

    def see(self, step: int, period: float) -> None:
        """Take the counter's next step, and the duration of one count in s."""
        if step > 1:
            self._counts["skipped"] += step - 1
            self._counts["lost"] += self._lost_in(step)
            self._counts["gaps"] += step * period > LONGEST_FILLED_GAP
        if step > 0:
            self._steps.append(step)

    def _lost_in(self, step: int) -> int:
        if len(self._steps) < _FEWEST_STEPS:
            return 0
        steps = sorted(self._steps)
        shortest, longest = (steps[int(quantile * len(steps))] for quantile in _USUAL)
        is_steady = longest - shortest <= 1
        if not is_steady or step <= longest or step < 2 * shortest:
            return 0
        return max(1, round(step / self.mean_step) - 1)
