"""The difference between two clocks, of which only a passing change means something."""

_WINDOW = 0.5  # s
_PAUSE = 0.25  # s without a reading, after which the window begins anew
_LEAST_FALL = 0.1  # s in each s


class Drift:
    """Follows a difference between two clocks, and the value that is usual for it.

    While frames come faster than real time, the difference falls. Whenever it has not for half a second, they
    come at their own pace, and its value is the usual one: a clock was set, or the sender runs slowly.

    Attributes:
        usual: In s. Its owner may move it too.
    """

    def __init__(self, usual: float, at: float) -> None:
        self.usual = usual
        self._at_window_start = usual
        self._window_start = at
        self._latest_at = at

    def see(self, difference: float, at: float) -> None:
        """Take the difference at an instant."""
        elapsed = at - self._window_start
        is_continuous = 0.0 <= at - self._latest_at < _PAUSE
        self._latest_at = at
        if is_continuous and elapsed < _WINDOW:
            return
        if is_continuous and self._at_window_start - difference < _LEAST_FALL * elapsed:
            self.usual = difference
        self._at_window_start = difference
        self._window_start = at
