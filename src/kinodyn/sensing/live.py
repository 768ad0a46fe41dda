"""The three stages of live sensing. The nodes and `--live` call these same objects.

A frame's result comes out once every frame up to 50 ms after it has gone in.
"""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.body.segments import SEGMENTS
from kinodyn.contact.cone.program import Solver
from kinodyn.contact.forces import SITES, ContactForces, Flag
from kinodyn.contact.scene import Scene
from kinodyn.errors import InvalidInput
from kinodyn.sensing.bearing import BearingFinder, Stretch
from kinodyn.sensing.bearing_correction import correct_bearing, with_shares
from kinodyn.sensing.correction import correct
from kinodyn.sensing.decode import PRIOR_WIDTH, decode, decode_as_told
from kinodyn.sensing.features import CONTEXT_WIDTH, FORCES, LONGEST_GAP, LOOK_AHEAD, PERIOD, TICK, WIDTH, observe
from kinodyn.sensing.frames import CentroidalFrame, WrenchPrior
from kinodyn.sensing.impulse import keep_impulse_live, no_past
from kinodyn.sensing.model import Method, Model
from kinodyn.sensing.paper import Instant, PaperInference, nearest, write_paper_row
from kinodyn.sensing.signals import COUNT, Build, advance

_KEPT = 0.4  # s of history, more than any filter reaches
_CAPACITY = 2048  # frames
_NOTHING = np.empty(0)
_MISSING, _ONE_SIDED, _FILLED = int(Flag.MISSING), int(Flag.ONE_SIDED), int(Flag.FILLED)


class FeatureStage:
    """From poses at any rate, steady or not, to centroidal features."""

    def __init__(self, body: Body, scene: Scene | None = None, method: Method = "default") -> None:
        scene = scene or Scene()
        body = with_loads(body, scene.loads)
        shapes = (), (len(SEGMENTS), 3), (len(SEGMENTS), 4), (COUNT, 3)
        self._history = Stretch(*(np.empty((_CAPACITY, *shape)) for shape in shapes))
        self._time, self._signals = self._history.time, self._history.signals
        self._finder, self._friction, self._for_paper = (
            BearingFinder(body, scene),
            scene.floor_friction,
            method != "default",
        )
        self._memory = np.zeros((len(SEGMENTS) + 1, 7))
        self._waiting: deque[tuple[float, int, np.ndarray | None]] = deque()
        self._count = self._steps = 0
        self._start, self._latest, self._posed = 0.0, -math.inf, -math.inf
        self._build, self._size, self._weight = Build.of(body), body.skeleton.leg_length, body.weight

    @property
    def scene(self) -> Scene:
        """The scene, with its surfaces where they are now believed to be."""
        return self._finder.touches.scene

    def step(
        self,
        time: float,
        positions: np.ndarray,
        orientations: np.ndarray,
        *,
        filled: bool = False,
        touching: np.ndarray | None = None,
    ) -> list[CentroidalFrame]:
        """Take one pose, shapes (23, 3) and (23, 4), and return the frames that are now ready, in order.

        A pose with NaN or a zero quaternion gives a MISSING frame. After a long gap, or if time does
        not advance, the stream starts afresh. `touching` says of each of `SITES` that it touches (1),
        does not (0), or leaves that to the motion (NaN).
        """
        if positions.shape != (len(SEGMENTS), 3) or orientations.shape != (len(SEGMENTS), 4):
            raise InvalidInput(f"a pose has shapes (23, 3) and (23, 4), not {positions.shape}, {orientations.shape}")
        if not math.isfinite(time):
            raise InvalidInput(f"a pose's time is {time}")
        broken = time <= self._latest or (self._count and time - self._posed > LONGEST_GAP + TICK)
        ready = self.flush() if broken else []
        period, self._latest = time - self._latest, time
        if self._count == _CAPACITY:
            self._forget(time)
        posed = advance(*self._build, positions, orientations, self._memory, self._signals[self._count])
        if posed:
            self._start = self._start if self._count else time
            self._time[self._count] = self._posed = time
            self._history.positions[self._count], self._history.orientations[self._count] = (positions, orientations)
            self._count += 1
        self._waiting.append((time, _FILLED * bool(filled) if posed else _MISSING, touching))
        if self._count > 2:  # the shorter of two steps, so that one lost frame does not pass for a lower rate
            period = min(period, self._time[self._count - 2] - self._time[self._count - 3])
        elif self._count < 2:
            period = 0.0
        while self._waiting and time + max(period - TICK, TICK) > self._waiting[0][0] + LOOK_AHEAD:
            ready.append(self._describe(*self._waiting.popleft()))
        return ready

    def flush(self) -> list[CentroidalFrame]:
        """End the stream: return the waiting frames, which lack some of their look-ahead."""
        ready = [
            self._describe(time, flags | _ONE_SIDED * (not flags & _MISSING), told)
            for time, flags, told in self._waiting
        ]
        self._waiting.clear()
        self._finder.touches.restart()
        self._memory[:], self._count, self._steps, self._latest = 0.0, 0, 0, -math.inf
        return ready

    def _forget(self, now: float) -> None:
        first = max(int(np.searchsorted(self._time, now - _KEPT)), _CAPACITY // 4)
        self._count = _CAPACITY - first
        for values in self._history:
            values[: self._count] = values[first:]

    def _describe(self, time: float, flags: int, told: np.ndarray | None) -> CentroidalFrame:
        if flags & _MISSING or self._count < 2:
            nothing = np.empty((0, 2, WIDTH), np.float32), 0.0, False, _NOTHING
            return CentroidalFrame(
                time, _MISSING, self._weight, self._friction, np.full(CONTEXT_WIDTH, np.nan), None, None, *nothing
            )
        done, self._steps = self._steps, math.ceil((time - self._start - TICK) / PERIOD) + 1
        instants = [self._start + PERIOD * step for step in range(done, self._steps)]
        early = self._start + PERIOD * (self._steps - 1) - time
        if early > TICK or not instants:
            instants.append(time)
        horizon, stamps = time + LOOK_AHEAD, self._time[: self._count]
        seen, frame = (self._history.part(slice(stamps.searchsorted(horizon + TICK))), stamps.searchsorted([time]))
        features, contexts = observe(
            seen.time, seen.signals, self._size, np.array(instants), np.array([horizon] * len(instants))
        )
        found = self._finder.step(seen, frame, contexts[-1:, FORCES + 5], None if told is None else told[None])
        return CentroidalFrame(
            time,
            flags | _ONE_SIDED * (time - self._start < LOOK_AHEAD - TICK),
            self._weight,
            self._friction,
            contexts[-1],
            found.get(0),
            Instant.at(self._finder.body, seen, frame[0]) if self._for_paper else None,
            features=features[: self._steps - done],
            lag=early / PERIOD if early > TICK else 0.0,
            first=not done,
            told=_NOTHING if told is None else told,
        )


class InferenceStage:
    """From centroidal features to prior wrenches, through the networks."""

    def __init__(self, model: Model | None = None) -> None:
        self.model = model or Model.load(live=True)
        if not self.model.live:
            raise InvalidInput("this network looks ahead freely; load the model with live=True")
        self._state, self._paper = self.model.weights.rest(), PaperInference(self.model.paper)
        self._before = self._newest = _NOTHING
        self._impulse = no_past()

    def restart(self) -> None:
        """Forget the past."""
        self._state[:], self._newest, self._impulse = 0.0, _NOTHING, no_past()
        self._paper.restart()

    def step(self, frame: CentroidalFrame) -> WrenchPrior:
        if frame.first:
            self.restart()
        if len(frame.features):
            answers = self.model.answer(frame.features.astype(np.float32, copy=False), self._state)
            self._before = self._newest if len(answers) == 1 and len(self._newest) else answers[-2:][:1]
            self._newest = answers[-1:]
        common = frame.weight, frame.friction, frame.context
        if frame.flags & _MISSING or not len(self._newest):
            return WrenchPrior(frame.time, _MISSING, *common, None, None, np.full((2, PRIOR_WIDTH), np.nan), _NOTHING)
        answer = self._newest + np.float32(frame.lag) * (self._before - self._newest) if frame.lag else self._newest
        reading, flags = (answer, frame.context[None], self.model.widening), frame.flags
        if len(frame.told):
            feet, doubts = decode_as_told(*reading, frame.told[None])
            flags |= int(doubts[0])
        else:
            feet = decode(*reading)
        keep_impulse_live(frame.time, flags, frame.context[None], feet, self._impulse)
        bearing = frame.bearing and with_shares(frame.bearing, self.model.sharing)
        prior = WrenchPrior(frame.time, flags, *common, bearing, None, feet[0], _NOTHING)
        if self.model.method == "default":
            return prior
        if frame.instant is None:
            raise InvalidInput(f"the features were not made for {self.model.method}; give each stage that method")
        touches = frame.instant.touches(CorrectionStage().step(prior), 0)
        return replace(prior, instant=frame.instant, raw=self._paper.step(frame.instant, touches, len(frame.features)))


class CorrectionStage:
    """From prior wrenches to physical ones, through the cone program."""

    def __init__(self, solver: Solver = "newton") -> None:
        self._solver = solver

    def step(self, prior: WrenchPrior) -> ContactForces:
        """Return one row."""
        time, flags = np.array([prior.time]), np.array([prior.flags])
        if prior.flags & _MISSING:
            return replace(ContactForces.unknown(time, SITES), flags=flags)
        solver = self._solver if prior.instant is None else "newton"  # as in inference, to find the same touches
        row = correct(time, prior.context[None], prior.feet[None], flags, prior.weight, prior.friction, solver)
        if prior.bearing:
            correct_bearing(row, 0, prior.bearing, prior.weight, solver)
        if prior.instant and not row.flags[0] & Flag.UNKNOWN_CONTACT:
            touches = prior.instant.touches(row, 0)
            write_paper_row(row, 0, prior.instant, touches, nearest(prior.instant, touches, prior.raw), prior.weight)
        return row
