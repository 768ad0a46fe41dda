"""Which frames are too old, and what to tell of them."""

import math

DEFAULT_MAX_AGE = 1.0
"""In s. A laptop under load stays well within it."""

_CAUGHT_UP = 0.25  # of the largest age


class AgeLimit:
    """Drops frames from when one is too old until they are fresh again, so that one stall leaves one gap.

    Args:
        max_age: In s. With 0 nothing is dropped, and frames count as late past `DEFAULT_MAX_AGE`.

    Attributes:
        dropped: How many frames were, in all.
    """

    def __init__(self, max_age: float = DEFAULT_MAX_AGE) -> None:
        self.max_age = max_age or math.inf
        self.dropped = 0
        self._late_age = max_age or DEFAULT_MAX_AGE
        self._dropping_until = -math.inf
        self._oldest = 0.0  # since the last report
        self._longest_backlog = 0
        self._dropped_at_last_report = 0
        self._oldest_in_spell = 0.0  # since the last report without a warning
        self._dropped_before_spell = 0

    def admit(self, due: float, now: float, backlog: int = 0) -> bool:
        """Tell whether a frame is fresh enough to go on, and count it if not.

        Args:
            due: When the frame was, in s.
            now: On the same clock.
            backlog: How many frames wait behind it.
        """
        age = now - due
        self._oldest = max(self._oldest, age)
        self._longest_backlog = max(self._longest_backlog, backlog)
        if age > self.max_age:
            # The wait is bounded, for a node behind another that is steadily a little late.
            self._dropping_until = now + self.max_age
        elif age < _CAUGHT_UP * self.max_age:
            self._dropping_until = -math.inf
        if now < self._dropping_until:
            self.dropped += 1
            return False
        return True

    def report(self) -> tuple[dict[str, int], str | None]:
        """Return the worst figures since the last report, and a warning if frames were late in that time."""
        figures = {"age_ms": round(1e3 * self._oldest), "backlog": self._longest_backlog, "dropped": self.dropped}
        is_late = self.dropped > self._dropped_at_last_report or self._oldest > self._late_age
        self._oldest_in_spell = max(self._oldest_in_spell, self._oldest) if is_late else 0.0
        self._oldest = 0.0
        self._longest_backlog = 0
        self._dropped_at_last_report = self.dropped
        if not is_late:
            self._dropped_before_spell = self.dropped
            return figures, None
        count = self.dropped - self._dropped_before_spell
        outcome = f"{count} were dropped to catch up" if count else "`max_age` is 0, so none was dropped"
        return figures, f"frames were up to {self._oldest_in_spell:.1f} s late; {outcome}"
