"""Allowing for plates and markers that are some milliseconds out of step, which no estimate can know of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from kinodyn.contact.forces import ContactForces
from kinodyn.contact.sites.table import FEET
from kinodyn.measurement.plates.forces import sample
from kinodyn.motion.gaps import runs

_LAGS = np.array(sorted(range(-15, 16), key=abs)) * 1e-3  # s; of two that fit alike, the first is taken


def shifted(time: np.ndarray, signal: np.ndarray, lag: float) -> np.ndarray:
    """Return what a smooth signal, shape (n, ...), is `lag` s after each time.

    A cubic spline keeps its peaks. What is NaN stays so, and the ends of each known stretch are held.
    """
    result = signal.copy()
    for column in np.ndindex(signal.shape[1:]):
        values = result[:, *column]
        for run in runs(np.isfinite(values)):
            known = time[run]
            if len(known) > 1:
                values[run] = CubicSpline(known, values[run])(np.clip(known + lag, known[0], known[-1]))
    return result


def aligned(estimates: Sequence[ContactForces], truths: Sequence[ContactForces]) -> list[ContactForces]:
    """Shift all of one person's measured forces by the one lag, of up to 15 ms, that suits the feet's estimates best.

    Args:
        estimates: One for each of the person's trials.
        truths: The measured forces of the same frames.
    """
    misfits = np.zeros(len(_LAGS))
    for estimate, truth in zip(estimates, truths, strict=True):
        estimated = np.nan_to_num(estimate.force[:, FEET, 2])
        measured = truth.force[:, FEET, 2]
        is_known = np.isfinite(measured)
        for index, lag in enumerate(_LAGS if is_known.any() else ()):
            errors = estimated - shifted(truth.time, measured, lag)
            misfits[index] += np.sqrt(np.mean(errors[is_known] ** 2))
    best = _LAGS[misfits.argmin()]
    return [_later(truth, best) for truth in truths]


def _later(truth: ContactForces, lag: float) -> ContactForces:
    """Return the forces and centres of pressure of `lag` s later. Contacts stay, since a frame outlasts most lags."""
    cop = sample(truth.time, truth.cop, truth.time + lag)
    return replace(truth, force=shifted(truth.time, truth.force, lag), cop=np.where(np.isnan(cop), truth.cop, cop))
