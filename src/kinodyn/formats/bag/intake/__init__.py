"""`SegmentPoses` as anyone publishes them, made into what the pipeline relies on.

Every node and reader that takes such messages passes them through a `PoseIntake`. What it makes of a
message does not depend on when it joined the stream, so they all agree on its stamp and its sequence.
"""

from dataclasses import replace

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.formats.bag.intake.clock import LONGEST_STEP, Clock
from kinodyn.formats.bag.intake.geometry import Geometry, has_pose, stand_in_skeleton
from kinodyn.formats.bag.intake.pinning import PinningWatch
from kinodyn.formats.bag.intake.steadying import Steadier
from kinodyn.formats.bag.intake.up_axis import UpAxisWatch
from kinodyn.formats.bag.messages import BODY, USABLE, PoseSample, PoseStatus

_SETTLED = 0.5  # s for which another skeleton must come unchanged, before it replaces the one in use
_STEADIED = "the stamps are uneven, so a steady rate is assumed"


class PoseIntake:
    """Accepts what is clear in one topic's poses, and names the fault otherwise.

    The samples that it gives are in m and s, with Z up, unit xyzw quaternions, a stamp, a sequence that tells
    neighbours apart, and a skeleton. That is the very same array for as long as the person's scale holds.
    The first message after a break in time waits for the second, since only a step shows which clock runs.
    If only the stamps do, the first half second waits, to find whether they are steady.

    Attributes:
        problem: Why the latest message gives no valid forces and what to change, or None.
    """

    def __init__(self) -> None:
        self.problem: str | None = None
        self._held: PoseSample | None = None
        self._latest: PoseSample | None = None
        self._clock: Clock | None = None
        self._steadier: Steadier | None = None
        self._geometry: Geometry | None = None
        self._up_axis = UpAxisWatch()
        self._pinning = PinningWatch()
        self._skeleton = stand_in_skeleton()
        self._offered_skeleton = b""
        self._offered_since = np.inf

    @property
    def assumptions(self) -> list[str]:
        """How the latest messages were read, where that is not as `SegmentPoses` defines them."""
        made = [sentence for part in (self._clock, self._geometry) if part for sentence in part.assumptions]
        return [*made, _STEADIED] if self._steadier and self._steadier.moves_times else made

    def feed(self, sample: PoseSample) -> list[PoseSample]:
        """Take the next message, and return the samples that are now complete.

        A pose that cannot be read is UNUSABLE, and a message that cannot be timed is left out. Both set `problem`.
        """
        if sample.status == PoseStatus.END:
            return [*self.flush(), self._ending(sample)]
        if self._clock and self._latest:
            timed = self._clock.read(sample)
            if timed.stream == self._latest.stream and 0.0 < timed.time - self._latest.time < LONGEST_STEP:
                return self._steadied(self._placed(timed))
            self._clock = None
        return self._begin(sample)

    def flush(self) -> list[PoseSample]:
        """Return the messages that still wait for their successors. Whatever follows is examined anew."""
        flushed = self._steadier.flush() if self._steadier else []
        flushed += [self._placed(self._held)] if self._held else []
        self._steadier = None
        self._held = None
        self._clock = None
        self._geometry = None
        return flushed

    def _begin(self, sample: PoseSample) -> list[PoseSample]:
        first = self._held
        if first is None or first.stream != sample.stream:
            flushed = self.flush()
            self._held = sample
            return flushed
        self._held = sample
        try:
            self._clock = Clock.of(first, sample)
        except InvalidInput as error:
            self.problem = str(error)
            return []
        self._held = None
        self._up_axis = UpAxisWatch()
        self._pinning = PinningWatch()
        has_only_stamps = self._clock.time_unit is None and not self._clock.problem
        self._steadier = Steadier() if has_only_stamps else None
        samples = [self._placed(self._clock.read(each)) for each in (first, sample)]
        self.problem = self.problem or self._clock.problem
        return [steadied for each in samples for steadied in self._steadied(each)]

    def _steadied(self, sample: PoseSample) -> list[PoseSample]:
        if not self._steadier:
            return [sample]
        steadied = self._steadier.feed(sample)
        self.problem = self.problem or self._steadier.problem
        return steadied

    def _ending(self, sample: PoseSample) -> PoseSample:
        """Give the end of a stream the time of its last pose, whatever its sender filled in."""
        is_of_latest = self._latest is not None and self._latest.stream == sample.stream
        return replace(sample, time=self._latest.time) if self._latest and is_of_latest else sample

    def _placed(self, sample: PoseSample) -> PoseSample:
        self.problem = None
        self._latest = self._with_body(sample)
        return self._latest

    def _with_body(self, sample: PoseSample) -> PoseSample:
        if sample.status == PoseStatus.NO_POSE or not has_pose(sample):
            return self._without_forces(sample, PoseStatus.NO_POSE if sample.status in USABLE else sample.status)
        if self._geometry is None or self._has_another_skeleton(sample):
            try:
                self._examine(sample)
            except InvalidInput as error:
                self.problem = str(error)
                return self._without_forces(sample, PoseStatus.UNUSABLE)
        assert self._geometry
        placed = self._geometry.read(sample, self._skeleton)
        if placed.received or placed.status not in USABLE:  # our live sources have settled their world
            return placed
        self.problem = self._up_axis.problem(placed) or self._pinning.problem(placed)
        return replace(placed, status=PoseStatus.SUSPECT) if self.problem else placed

    def _without_forces(self, sample: PoseSample, status: PoseStatus) -> PoseSample:
        """Pass on a sample that has no pose to estimate, with a skeleton that any reader can take."""
        return replace(sample, status=status, skeleton=self._skeleton)

    def _examine(self, sample: PoseSample) -> None:
        self._geometry = None
        self._offered_skeleton = sample.skeleton.tobytes()
        self._offered_since = np.inf
        self._geometry = Geometry.of(sample.positions[:BODY], sample.orientations[:BODY], sample.skeleton)
        if not np.array_equal(self._geometry.skeleton, self._skeleton):
            self._skeleton = self._geometry.skeleton

    def _has_another_skeleton(self, sample: PoseSample) -> bool:
        """Tell whether the sender has settled on another skeleton. One that wobbles never does."""
        offered = sample.skeleton.tobytes()
        if offered != self._offered_skeleton:
            self._offered_skeleton = offered
            self._offered_since = sample.time
        return sample.time - self._offered_since >= _SETTLED
