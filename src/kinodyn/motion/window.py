"""The part of a recording that the user asks for."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from kinodyn.errors import InvalidInput
from kinodyn.motion.gaps import FEWEST_FRAMES

if TYPE_CHECKING:
    from kinodyn.motion.markers.markers import Markers
    from kinodyn.motion.motion import Motion

Recording = TypeVar("Recording", "Markers", "Motion")

_ROUNDING = 1e-5  # s; a frame that is printed with the time of a limit lies within it


class Window(NamedTuple):
    """From `start` to `end`, both included, in s on the recording's own clock. None leaves an end open."""

    start: float | None = None
    end: float | None = None

    def holds(self, time: float) -> bool:
        """Tell whether an instant lies within the window."""
        return (self.start is None or time >= self.start) and (self.end is None or time <= self.end)

    def cut(self, recording: Recording) -> Recording:
        """Return the frames within the window, with their own times and numbers.

        Raises:
            InvalidInput: The window is reversed, or holds fewer than three frames.
        """
        if self.start is None and self.end is None:
            return recording
        start = -math.inf if self.start is None else self.start
        end = math.inf if self.end is None else self.end
        time = recording.time
        first = int(time.searchsorted(start - _ROUNDING))
        stop = int(time.searchsorted(end + _ROUNDING))
        extent = f"the recording's own clock runs from {time[0]:.3f} to {time[-1]:.3f} s"
        if not start < end:
            raise InvalidInput(f"the window from {start:g} to {end:g} s must start before it ends; {extent}")
        if stop - first < FEWEST_FRAMES:
            limits = {"from": self.start, "up to": self.end}
            span = " ".join(f"{word} {limit:g} s" for word, limit in limits.items() if limit is not None)
            raise InvalidInput(f"fewer than three frames lie {span}; {extent}")
        return replace(recording[first:stop], time_cut_off=recording.time_cut_off + float(time[first] - time[0]))
