"""Removing from measured forces what no motion can explain: the plates' clock offset, and an error in the mass.

A network that learns from plates which are out of step with the markers, each by another amount, learns to blur.
Part of a lag is the body's own, though: soft tissue trails the bones, by how much depends on the activity. So
every person is brought to the lag that is usual for the activity, which is the median over the laboratories.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kinodyn.dynamics.momentum import required_wrench_at
from kinodyn.measurement.alignment import shifted
from kinodyn.measurement.clock import LEAST_VARIATION, best_lag
from kinodyn.measurement.plates.forces import COP_THRESHOLD, sample
from kinodyn.sensing.signals import BALL, COM, FOOT_LEFTWARD, SPIN
from kinodyn.training.examples import COP, FORCE, Example, Origin

_ACCELERATION_SMOOTHING = 0.015  # s
_LARGEST_LAG = 0.04  # s
_LARGEST_OWN_LAG = 0.007  # s; more is not the body's
_STRAY_PRESSURE = 0.025  # leg lengths; most laboratories agree within half of this, but not all treadmills
_WEIGHING_TIME = 3.0  # s of measured force that it takes to tell a person's mass
_LARGEST_MASS_ERROR = 0.06  # of the mass; a greater mismatch has another cause


def reconciled(examples: Sequence[Example]) -> list[Example]:
    """Return the examples, with the forces of those that were measured on their motion's clock and in its weight."""
    measured = [example for example in examples if example.origin is Origin.MEASURED]
    others = [example for example in examples if example.origin is not Origin.MEASURED]
    return [*map(_weighed, _without_stray_pressure(_in_step(measured))), *others]


def _in_step(examples: Sequence[Example]) -> list[Example]:
    sessions = defaultdict(list)
    for example in examples:
        sessions[example.activity, example.laboratory, example.person].append(example)
    lags = {key: _lag_of(session) for key, session in sessions.items()}

    lags_by_laboratory: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (activity, laboratory, _), lag in lags.items():
        lags_by_laboratory[activity][laboratory].append(lag)
    own_lags = {}
    for activity, laboratories in lags_by_laboratory.items():
        usual = np.median([np.median(each) for each in laboratories.values()])
        own_lags[activity] = np.clip(usual, 0.0, _LARGEST_OWN_LAG)

    offsets = [lags[each.activity, each.laboratory, each.person] - own_lags[each.activity] for each in examples]
    return [_shifted(example, offset) for example, offset in zip(examples, offsets, strict=True)]


def _required(example: Example) -> np.ndarray:
    """Return the upward force that the motion requires in each frame, in body weights."""
    signals = example.views[0].signals
    com_and_spin = np.hstack([signals[:, COM], signals[:, SPIN]])
    return required_wrench_at(example.time, com_and_spin, example.time, _ACCELERATION_SMOOTHING)[:, 2]


def _supplied(example: Example) -> np.ndarray:
    return example.wrenches[..., 2].sum(axis=1)


def _lag_of(session: Sequence[Example]) -> float:
    """Return by how many seconds the plates trail the motion in all of one person's trials of an activity."""
    required = np.concatenate([_required(example) for example in session])
    if required.std() < LEAST_VARIATION:
        return 0.0

    def mismatch(lag: float) -> np.ndarray:
        supplied = [sample(example.time, _supplied(example), example.time + lag) for example in session]
        return (np.concatenate(supplied) - required)[:, None]

    return best_lag(mismatch, _LARGEST_LAG)


def _shifted(example: Example, lag: float) -> Example:
    wrenches = sample(example.time, example.wrenches, example.time + lag)
    wrenches[..., FORCE] = shifted(example.time, example.wrenches[..., FORCE], lag)
    return replace(example, wrenches=wrenches)


def _without_stray_pressure(examples: Sequence[Example]) -> list[Example]:
    """Forget the centres of pressure of trials in which they lie well to one side of where the others' do."""
    places = np.array([_outward_pressure(example) for example in examples])
    if np.isnan(places).all():
        return list(examples)
    kept = []
    for example, is_stray in zip(examples, np.abs(places - np.nanmedian(places)) > _STRAY_PRESSURE, strict=True):
        wrenches = example.wrenches.copy()
        wrenches[..., COP.start :] *= np.nan if is_stray else 1.0
        kept.append(replace(example, wrenches=wrenches))
    return kept


def _outward_pressure(example: Example) -> float:
    """Return how far the centres of pressure lie outside the soles' midlines on average, in leg lengths, or NaN."""
    view = example.views[0]
    from_ball = example.wrenches[..., COP] - view.signals[:, BALL]
    outward = (from_ball * view.signals[:, FOOT_LEFTWARD])[..., :2].sum(axis=2) * [1.0, -1.0]
    outward = outward[(example.wrenches[..., 2] > COP_THRESHOLD) & np.isfinite(outward)]
    return outward.mean() / view.size if len(outward) else np.nan


def _weighed(example: Example) -> Example:
    """Scale the forces so that on average they carry what the motion requires, if the trial is long enough."""
    supplied = _supplied(example)
    known = np.isfinite(supplied)
    if known.mean() * np.ptp(example.time) <= _WEIGHING_TIME:
        return example
    ratio = _required(example)[known].sum() / max(supplied[known].sum(), 1e-9)
    if abs(ratio - 1.0) >= _LARGEST_MASS_ERROR:
        return example
    wrenches = example.wrenches.copy()
    wrenches[..., FORCE] *= ratio
    return replace(example, wrenches=wrenches)
