"""The stamps of a replay, which keep rising from lap to lap and stay near a clock that it shares."""

LAP_GAP = 10**9
"""In ns between two laps. Sources and readers take a silence of over 0.5 s for the end of a stream."""

NEAR = 5 * 10**8
"""In ns. A replay that is so near the clock is left as it is, so that two that start together keep their stamps."""

_LAST_STAMP = 2**31 * 10**9 - 1  # ns; a message's seconds are an int32


class Timeline:
    """Moves all of a recording's stamps by one offset, which only ever grows once playing has begun.

    Args:
        frame_topic: The topic of the poses, or of whatever stands for them.
        first_stamp: The first one on that topic, as recorded, in ns.
        clock: The time at which to begin, in ns.
    """

    def __init__(self, frame_topic: str, first_stamp: int, clock: int) -> None:
        self._frame_topic = frame_topic
        self._offset = clock - first_stamp if abs(clock - first_stamp) > NEAR else 0
        self._first_recorded: dict[str, int] = {}
        self._latest_played: dict[str, int] = {}

    def stamp(self, topic: str, recorded: int) -> int:
        """Return the stamp with which to play the next message, given its recorded one, in ns."""
        latest = self._latest_played.get(topic, recorded + self._offset)
        if topic == self._frame_topic and recorded + self._offset < latest:  # the recording's clock was restarted
            self._offset = latest + LAP_GAP - recorded
        played = recorded + self._offset
        self._first_recorded.setdefault(topic, recorded)
        self._latest_played[topic] = max(latest, played)
        # A sensor that was stamped on another clock than the poses can be moved beyond what a message holds.
        return min(max(played, 0), _LAST_STAMP)

    def start_over(self) -> None:
        """Begin another lap, in which every topic follows on from its own last stamp."""
        offsets = [self._latest_played[topic] - first for topic, first in self._first_recorded.items()]
        self._offset = max(offsets, default=self._offset) + LAP_GAP

    def catch_up(self, recorded: int, clock: int) -> None:
        """Move the frame with this recorded stamp to the clock's time, if that has gone on without the replay."""
        if clock - (recorded + self._offset) > NEAR:
            self._offset = clock - recorded
