"""Recordings reduced to what training needs: the signals of a motion, and the feet's true wrenches."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body.body import GRAVITY, Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.scene import Scene
from kinodyn.errors import UnusableMotion
from kinodyn.formats import MARKER_READERS, read_markers
from kinodyn.measurement.clock import find_lag
from kinodyn.measurement.plates.forces import sample
from kinodyn.measurement.trials import Trial
from kinodyn.motion.derivatives import derivatives
from kinodyn.motion.gaps import runs
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.landmarks import identify
from kinodyn.motion.motion import Motion
from kinodyn.sensing.signals import COM, signals
from kinodyn.synthetic.capture_errors import INERTIAL_RATE, VIDEO_RATE, as_inertial, as_video

FORCE, COP, TWIST = slice(0, 3), slice(3, 6), 6
"""Columns of a foot's true wrench: body weights, m and their product, in the world."""

_SHORTEST = 0.4  # s
_LAG_REACH, _SOFT_TISSUE_LAG = 0.04, 0.007  # s
_WEIGHING_TIME, _MASS_ERROR = 3.0, 0.06
_ARMS_AND_HEAD = range(6, 15)


class View(NamedTuple):
    """One way that a motion might have been captured, and how often training should see it so."""

    signals: np.ndarray
    size: float
    rate: float | None
    odds: float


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
    simulated: bool = False

    @property
    def measured(self) -> np.ndarray:
        """The frames in which a foot's force is known."""
        return np.isfinite(self.wrenches[..., 2]).any(axis=1)

    def reconciled(self) -> Self:
        """Remove what no motion can explain: the plates' lag behind the markers, and an error in the mass."""
        height = np.ascontiguousarray(self.views[0].signals[:, COM, 2:])
        required = 1.0 + derivatives(self.time, height, self.time, 0.015)[:, 2, 0] / GRAVITY
        lag = find_lag(self.time, required, self.wrenches[..., 2].sum(axis=1), _LAG_REACH)
        excess = lag - np.clip(lag, -_SOFT_TISSUE_LAG, _SOFT_TISSUE_LAG)
        wrenches = sample(self.time, self.wrenches, self.time + excess)
        load = wrenches[..., 2].sum(axis=1)
        known = np.isfinite(load)
        if known.mean() * np.ptp(self.time) > _WEIGHING_TIME:
            ratio = required[known].sum() / max(load[known].sum(), 1e-9)
            wrenches[..., FORCE] *= ratio if abs(ratio - 1.0) < _MASS_ERROR else 1.0
        return replace(self, wrenches=wrenches)


def trial_examples(trial: Trial, motion: Motion, body: Body, scene: Scene, forces: ContactForces) -> list[Example]:
    """Reduce one trial, leaving out the frames in which a hand or the seat bears load."""
    rng, body = np.random.default_rng(zlib.crc32(trial.name.encode())), with_loads(body, scene.loads)
    forces = forces[np.arange(len(forces))]
    forces.forget((forces.in_contact[:, 2:] == 1.0).any(axis=1))
    refitted = [] if scene.loads or trial.marker_map else list(_with_fewer_markers(trial, motion, rng))
    examples = examples_of(motion, body, forces, rng, trial.person, trial.activity, refitted)
    return [example.reconciled() for example in examples]


def examples_of(
    motion: Motion,
    body: Body,
    forces: ContactForces,
    rng: np.random.Generator,
    person: str,
    activity: str,
    refitted: Sequence[Motion] = (),
) -> list[Example]:
    """Cut a motion at its gaps, and add views of it with a suit's and a camera's errors."""
    captures: list[tuple[Motion, float | None, float]] = [(motion, None, 0.35)]
    captures += [(each, None, 0.4 / len(refitted)) for each in refitted]
    captures += [(as_inertial(motion, rng, rate=None), INERTIAL_RATE, 0.17 / 4) for _ in range(4)]
    captures += [(as_video(motion, rng, rate=None), VIDEO_RATE, 0.08 / 4) for _ in range(4)]
    feet = [forces.force[:, :2] / body.weight, forces.cop[:, :2], forces.moment[:, :2, 2:] / body.weight]
    wrenches, examples = np.concatenate(feet, axis=2), []
    for run in runs(motion.valid):
        if np.ptp(motion.time[run]) >= _SHORTEST and np.isfinite(wrenches[run, :, 2]).any():
            views = []
            for capture, rate, odds in captures:
                if capture[run].valid.all():
                    seen = (
                        body
                        if capture.skeleton is body.skeleton
                        else Body.from_skeleton(capture.skeleton, body.mass, sex=body.sex)
                    )
                    views.append(View(signals(capture[run], seen), capture.skeleton.leg_length, rate, odds))
            examples.append(Example(person, activity, motion.time[run], tuple(views), wrenches[run]))
    return examples


def _with_fewer_markers(trial: Trial, motion: Motion, rng: np.random.Generator) -> Iterator[Motion]:
    """Fit the skeleton again as a lab with a sparser marker set would have to."""
    if trial.motion.suffix.lower() not in MARKER_READERS:
        return
    markers = read_markers(trial.motion)
    landmarks, wanted = identify(markers.names), [(0.35, False), (0.35, False), (0.2, True)]
    for _ in range(15):
        share, armless = wanted[-1]
        kept = [
            at
            for at, each in landmarks.items()
            if rng.random() > share and not (armless and each.segment in _ARMS_AND_HEAD)
        ]
        fewer = replace(markers, names=tuple(markers.names[at] for at in kept), points=markers.points[:, kept])
        try:
            yield fit_markers(fewer, up_axis=motion.up_axis)
        except UnusableMotion:
            continue
        wanted.pop()
        if not wanted:
            return
