"""The part of a recording that the user asks for."""

import math
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from kinodyn.errors import InvalidInput

if TYPE_CHECKING:
    from kinodyn.motion.markers.markers import Markers
    from kinodyn.motion.motion import Motion

Recording = TypeVar("Recording", "Markers", "Motion")

_FEWEST_FRAMES = 3  # for an acceleration
_ROUNDING = 1e-5  # s; a frame that is printed with the time of a limit lies within it


class Window(NamedTuple):
    """From `start` to `end`, both included, in s on the recording's own clock. None leaves an end open."""

    start: float | None = None
    end: float | None = None

    def cut(self, recording: Recording) -> Recording:
        """Return the frames within the window, with their own times and numbers.

        Raises:
            InvalidInput: The window holds fewer than three frames.
        """
        if self.start is None and self.end is None:
            return recording
        start = -math.inf if self.start is None else self.start
        end = math.inf if self.end is None else self.end
        time = recording.time
        first = int(time.searchsorted(start - _ROUNDING))
        stop = int(time.searchsorted(end + _ROUNDING))
        if not start < end or stop - first < _FEWEST_FRAMES:
            raise InvalidInput(
                f"fewer than three frames lie from {start:g} to {end:g} s; "
                f"the recording's own clock runs from {time[0]:.3f} to {time[-1]:.3f} s"
            )
        return recording[first:stop]
