"""Recordings reduced to what training needs: the signals of a motion, and the feet's true wrenches."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.body.segments import INDEX
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.errors import UnusableMotion
from kinodyn.formats import MARKER_READERS, read_markers
from kinodyn.measurement.plates.floor_work import IS_FOOT, unmeasured_support
from kinodyn.measurement.trials import Trial
from kinodyn.motion.gaps import runs
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.landmarks import identify
from kinodyn.motion.motion import Motion
from kinodyn.sensing.signals import signals
from kinodyn.synthetic.capture_errors import INERTIAL_RATE, VIDEO_RATE, as_inertial, as_legs_only, as_video

# The columns of a foot's true wrench, in the world.
FORCE = slice(0, 3)  # body weights
COP = slice(3, 6)  # m
FREE_MOMENT = 6  # body weights times m

_SHORTEST = 0.4  # s

# How often training sees each kind of capture.
_ORIGINAL_ODDS = 0.35
_FEWER_MARKERS_ODDS = 0.5
_LEGS_ONLY_ODDS = 0.1  # where there are no markers to fit again
_INERTIAL_ODDS = 0.1
_VIDEO_ODDS = 0.05
_SIMULATED_VIEWS = 3  # of the suit, and of the camera

# Sparser marker sets, each as the share of markers dropped and the segments that lose all theirs.
_ARMS_AND_HEAD = range(INDEX["head"], INDEX["left_hand"] + 1)
_ABOVE_THE_PELVIS = range(INDEX["l5"], INDEX["left_hand"] + 1)
_SPARSER_SETS = (
    (0.0, _ABOVE_THE_PELVIS),
    (0.3, _ABOVE_THE_PELVIS),
    (0.2, _ARMS_AND_HEAD),
    (0.35, range(0)),
    (0.35, range(0)),
)
_REFIT_ATTEMPTS = 15


class View(NamedTuple):
    """One way that a motion might have been captured, and how often training should see it so.

    Attributes:
        signals: As `kinodyn.sensing.signals.signals` gives them, at the motion's own rate.
        size: The leg length, in m.
        rate: To which clips are thinned, in Hz; None for optical capture.
        odds: Relative to those of the example's other views.
    """

    signals: np.ndarray
    size: float
    rate: float | None
    odds: float


class _Capture(NamedTuple):
    """A whole motion as one system might have captured it. The rate and the odds are those of its views."""

    motion: Motion
    rate: float | None
    odds: float

    def view(self, frames: slice, body: Body) -> View:
        skeleton = self.motion.skeleton
        if skeleton is not body.skeleton:
            body = Body.from_skeleton(skeleton, body.mass, sex=body.sex)
        return View(signals(self.motion[frames], body), skeleton.leg_length, self.rate, self.odds)


class Origin(Enum):
    """Where an example's forces come from."""

    MEASURED = auto()
    SIMULATED = auto()
    UNMEASURED = auto()  # real motion, of which only a lifted foot's force is known


@dataclass(frozen=True, eq=False)
class Example:
    """An unbroken stretch of one trial. Its first view is the capture as it is.

    Attributes:
        wrenches: Shape (n, 2, 7), NaN where not measured.
    """

    person: str
    activity: str
    time: np.ndarray
    views: tuple[View, ...]
    wrenches: np.ndarray
    laboratory: str = ""
    origin: Origin = Origin.MEASURED

    @property
    def seconds(self) -> float:
        """For how long it can be learnt from."""
        return float(self.measured.mean() * np.ptp(self.time))

    @property
    def measured(self) -> np.ndarray:
        """The frames in which a foot's force is known, or all of them if the example has no forces."""
        if self.origin is Origin.UNMEASURED:
            return np.ones(len(self.time), bool)
        return np.isfinite(self.wrenches[..., 2]).any(axis=1)


def trial_examples(trial: Trial, motion: Motion, body: Body, scene: Scene, forces: ContactForces) -> list[Example]:
    """Reduce one trial, leaving out the frames in which more than the feet carry the body."""
    rng = np.random.default_rng(zlib.crc32(trial.name.encode()))
    body = with_loads(body, scene.loads)
    forces = forces[np.arange(len(forces))]  # a copy, which leaves the caller's whole
    others_touch = (forces.in_contact[:, ~IS_FOOT] == 1.0).any(axis=1)
    forces.forget(others_touch | unmeasured_support(motion, forces))
    refitted = [] if scene.loads or trial.marker_map else list(_with_fewer_markers(trial, motion, rng))
    examples = examples_of(motion, body, forces, rng, trial.person, trial.activity, refitted)
    return [replace(example, laboratory=trial.laboratory) for example in examples]


def examples_of(
    motion: Motion,
    body: Body,
    forces: ContactForces,
    rng: np.random.Generator,
    person: str,
    activity: str,
    refitted: Sequence[Motion] = (),
    origin: Origin = Origin.MEASURED,
) -> list[Example]:
    """Cut a motion at its gaps, and add views of it with a suit's and a camera's errors."""
    captures = [_Capture(motion, None, _ORIGINAL_ODDS)]
    if not refitted:
        captures.append(_Capture(as_legs_only(motion), None, _LEGS_ONLY_ODDS))
    for sparser in refitted:
        captures.append(_Capture(sparser, None, _FEWER_MARKERS_ODDS / len(refitted)))
    draws = _SIMULATED_VIEWS if origin is Origin.MEASURED else 1  # other motion is plentiful
    for _ in range(draws):
        captures.append(_Capture(as_inertial(motion, rng, rate=None), INERTIAL_RATE, _INERTIAL_ODDS / draws))
        captures.append(_Capture(as_video(motion, rng, rate=None), VIDEO_RATE, _VIDEO_ODDS / draws))

    columns = [forces.force[:, :2] / body.weight, forces.cop[:, :2], forces.moment[:, :2, 2:] / body.weight]
    wrenches = np.concatenate(columns, axis=2)
    examples = []
    for run in runs(motion.valid):
        can_teach = origin is Origin.UNMEASURED or np.isfinite(wrenches[run, :, 2]).any()
        if can_teach and np.ptp(motion.time[run]) >= _SHORTEST:
            views = tuple(capture.view(run, body) for capture in captures if capture.motion[run].valid.all())
            examples.append(Example(person, activity, motion.time[run], views, wrenches[run], origin=origin))
    return examples


def _with_fewer_markers(trial: Trial, motion: Motion, rng: np.random.Generator) -> Iterator[Motion]:
    """Fit the skeleton again as a lab with a sparser marker set would have to."""
    if trial.motion.suffix.lower() not in MARKER_READERS:
        return
    markers = read_markers(trial.motion)
    landmarks = identify(markers.names)
    wanted = list(_SPARSER_SETS)
    for _ in range(_REFIT_ATTEMPTS):
        share, bare_segments = wanted[0]
        kept = [at for at, each in landmarks.items() if rng.random() > share and each.segment not in bare_segments]
        fewer = replace(markers, names=tuple(markers.names[at] for at in kept), points=markers.points[:, kept])
        try:
            yield fit_markers(fewer, up_axis=motion.up_axis)
        except UnusableMotion:
            continue
        wanted.pop(0)
        if not wanted:
            return
