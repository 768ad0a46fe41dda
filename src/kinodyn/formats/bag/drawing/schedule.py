"""When a live scene's markers are sent."""

from math import inf

_REPEAT_PERIOD = 2.0  # s, at least
_REPEAT_BANDWIDTH = 20e3  # bytes a second, for a scene that has not changed
_CHANGE_BANDWIDTH = 400e3  # bytes a second, for one that has
_RESET_DELAY = 0.5  # s for RViz to notice that its clock has jumped back, and to clear its markers


class SceneSchedule:
    """Has a scene sent when it changes, and again from time to time, since RViz forgets it at each reset.

    A mesh can take 1.4 MB, and the recorder keeps each message. So the larger a scene is, the rarer it is sent.
    All times are in s, on one steady clock.

    Attributes:
        due_at: When to send the scene next.
    """

    def __init__(self) -> None:
        self.due_at = inf
        self._sent_at = -inf
        self._size = 0

    def note_change(self) -> None:
        """Take note that the scene is another."""
        self.due_at = min(self.due_at, self._sent_at + self._size / _CHANGE_BANDWIDTH)

    def note_reset(self, now: float) -> None:
        """Take note that the stamps have jumped back."""
        if self._size:
            self.due_at = min(self.due_at, now + _RESET_DELAY)

    def note_sent(self, now: float, size: int, *, is_empty: bool) -> None:
        """Take note that a message of `size` bytes was sent. One without surfaces needs no repeating."""
        self._sent_at = now
        self._size = size
        self.due_at = inf if is_empty else now + max(_REPEAT_PERIOD, size / _REPEAT_BANDWIDTH)
