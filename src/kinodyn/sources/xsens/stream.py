"""One character of MVN's stream, as timed and checked poses. No socket is involved."""

from collections import Counter

import numpy as np

from kinodyn.body.segments import SEGMENTS
from kinodyn.formats.bag.messages import PoseSample, PoseStatus
from kinodyn.sources.network import LOOPBACK
from kinodyn.sources.receiver import Sender
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.checks import SetupCheck, clean_pose
from kinodyn.sources.xsens.clock import SampleClock
from kinodyn.sources.xsens.samples import Assembler, Instant
from kinodyn.sources.xsens.scale import Scale
from kinodyn.sources.xsens.senders import Senders
from kinodyn.sources.xsens.skips import Skips

WARM_UP = 250  # ms of a new stream that are held back to find its period
_REORDERED = 0.25  # s; a sample further back than this may be MVN starting over
_MOST_WAITING = 1000
_THIS_COMPUTER = Sender(LOOPBACK)

NO_POSE = "MVN sends poses of zeros or NaN; calibrate the suit"
NO_CLOCK = "MVN's sample counter and clock do not advance together at 10 to 2000 Hz; restart its streamer"
HALF_POSE = "no poses in the stream; in MVN's network streamer, tick Position + Orientation (Quaternion)"


class XsensStream:
    """Turns datagrams into `PoseSample`s, as a `PoseSource`.

    A sample that does not continue the stream waits. If more follow on from it, MVN has started
    over and they become a new stream; if the old one goes on, they were strays.

    Args:
        character: MVN's id of the person to follow.
        sender: Whose datagrams alone to take. By default it is the first computer that sends that person.

    Attributes:
        counts: Of samples, and of each kind of fault.
        characters: The ids seen on the port.
        heard: When the latest datagram of its motion came, in ns.
        name: The character's, if MVN has sent it.
        problem: Why the latest samples give no forces, and what to do about it.
    """

    def __init__(self, character: int = 0, *, sender: Sender | None = None) -> None:
        self.character = character
        self.counts: Counter[str] = Counter()
        self.characters: set[int] = set()
        self.name = ""
        self.heard = 0
        self.problem: str | None = None
        self.scale = Scale()
        self.senders = Senders(sender)
        self.skips = Skips(self.counts)
        self.clock: SampleClock | None = None
        self._assembler = Assembler(self.counts)
        self._check = SetupCheck()
        self._waiting: dict[int, Instant] = {}
        self._latest: PoseSample | None = None
        self._origin = self._sequence = self._stride = 0

    def feed(self, data: bytes, received: int, sender: Sender = _THIS_COMPUTER) -> list[PoseSample]:
        """Take any bytes, when they came in ns, and from whom. Return the samples that are now complete."""
        if not self.senders.admit(sender, received):
            self.counts["other_senders"] += 1
            return []
        try:
            datagram = mxtp.parse(data)
            self.characters.add(datagram.character)
            if datagram.character != self.character:
                self.counts["other_characters"] += 1
            elif datagram.kind in mxtp.FLOATS:
                instants = self._assembler.add(datagram, received)
                self.heard = received
                self.senders.follow(sender, datagram.kind, received)
                return [sample for instant in instants for sample in self._take(instant)]
            elif datagram.kind == mxtp.METADATA:
                self.name = mxtp.decode_metadata(datagram.payload).get("name", "")
            elif datagram.kind == mxtp.SCALE:
                self.scale.update(*mxtp.decode_scale(datagram.payload))
            else:
                self.counts["other_types"] += 1
        except mxtp.BadDatagram:
            self.counts["malformed"] += 1
        return []

    def end(self) -> list[PoseSample]:
        """Close the stream after a silence. Whatever comes next starts another."""
        samples = [sample for instant in self._assembler.flush() for sample in self._take(instant)]
        samples += self._start()
        self._assembler = Assembler(self.counts)
        self._waiting = {}
        self.senders.release()
        return samples + self._close()

    def _take(self, instant: Instant) -> list[PoseSample]:
        if instant.rows.keys() in ({mxtp.LINEAR}, {mxtp.ANGULAR}):
            self.problem = self.problem if self.clock else HALF_POSE
            return []
        step = self.clock.step_to(instant.counter, instant.milliseconds) if self.clock else None
        if self.clock and step is not None and step > 0.0:
            self.counts["strays"] += len(self._waiting)
            self._waiting.clear()
            return [self._sample(instant, self.clock)]
        if step is not None and step > -_REORDERED and not self._waiting:
            self.counts["late"] += 1
            return []
        self._waiting = {
            counter: each
            for counter, each in self._waiting.items()
            if abs(each.milliseconds - instant.milliseconds) <= 2 * WARM_UP
        }
        self._waiting[instant.counter] = instant
        times = [each.milliseconds for each in self._waiting.values()]
        ready = (max(times) - min(times) >= WARM_UP and len(times) > 2) or len(times) > _MOST_WAITING
        if ready and not (samples := self._start()):
            self.problem = NO_CLOCK
            self._waiting.clear()
        return samples if ready else []

    def _start(self) -> list[PoseSample]:
        instants = [self._waiting[counter] for counter in sorted(self._waiting)]
        counters = [each.counter for each in instants]
        times = [each.milliseconds for each in instants]
        if not instants or not (clock := SampleClock.fit(counters, times)):
            return []
        ending = self._close()
        # The sample that was delayed least ties MVN's clock to ours. Stamps never run backwards.
        self._origin = max(
            min(each.received - round((each.counter - counters[0]) * clock.period * 1e9) for each in instants),
            self._latest.stamp + 1 if self._latest else 0,
        )
        self.clock = clock
        self.skips = Skips(self.counts)
        self._check = SetupCheck()
        self._waiting = {}
        self._sequence = 0
        self._stride = int(np.diff(counters).min())
        self.counts["streams"] += 1
        self.scale.restart()
        samples = [self._sample(instant, clock) for instant in instants]
        # What the warm-up as a whole shows about the set-up holds for its first samples too.
        for sample in samples:
            if samples[-1].status == PoseStatus.UNUSABLE and sample.status == PoseStatus.OK:
                sample.status = PoseStatus.UNUSABLE
        return ending + samples

    def _close(self) -> list[PoseSample]:
        running = self.clock
        self.clock = None
        return [self._latest.ending()] if running and self._latest else []

    def _sample(self, instant: Instant, clock: SampleClock) -> PoseSample:
        self.counts["samples"] += 1
        self.skips.see(instant.counter - clock.counter, clock.period)
        time = clock.advance(instant.counter, instant.milliseconds)
        sent = mxtp.pose_of(instant.rows)
        if cleaned := sent and clean_pose(*sent):
            positions, orientations, y_up = cleaned
            self.scale.see(positions, orientations)
            self.problem = self._check.problem(positions, orientations, clock.period * self._stride)
            status = PoseStatus.UNUSABLE if self.problem else PoseStatus.OK
        else:
            positions = np.full((len(SEGMENTS), 3), np.nan)
            orientations = np.full((len(SEGMENTS), 4), np.nan)
            self.problem = NO_POSE
            status = PoseStatus.NO_POSE
            y_up = False
            self.counts["empty_poses"] += 1
        extras = len(positions) - len(SEGMENTS)
        fingers = instant.fingers if instant.fingers <= extras else 0
        self._latest = PoseSample(
            stamp=self._origin + round(time * 1e9),
            stream=self._origin,
            sequence=self._sequence,
            time=time,
            status=status,
            skeleton=self.scale.rows,
            positions=positions,
            orientations=orientations,
            linear=_rates(instant.rows.get(mxtp.LINEAR), y_up, positions),
            angular=_rates(instant.rows.get(mxtp.ANGULAR), y_up, positions),
            received=instant.received,
            device_counter=instant.counter,
            device_milliseconds=instant.milliseconds,
            props=min(extras - fingers, 255),
            fingers=fingers,
        )
        self._sequence += 1
        return self._latest


def _rates(rows: np.ndarray | None, y_up: bool, positions: np.ndarray) -> np.ndarray:
    """Return velocity and acceleration, the last six numbers of types 21 and 22; NaN for a segment without a pose."""
    if rows is None:
        return np.empty((0, 6))
    rates = rows[:, -6:].copy()
    rates[: len(positions)][np.isnan(positions[: len(rates), 0])] = np.nan
    return rates.reshape(-1, 2, 3)[..., mxtp.FROM_Y_UP].reshape(-1, 6) if y_up else rates
