"""Checking a recording's clock and scale against gravity: in flight, the centre of mass falls at 1 g."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks, peak_widths

from kinodyn.body.body import GRAVITY
from kinodyn.body.segments import INDEX
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.sites.table import FEET
from kinodyn.motion.axes import UP
from kinodyn.motion.faults.fault import reached
from kinodyn.motion.faults.watch import LASTING_DOUBTS
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion
from kinodyn.sensing.pipeline import RATE_RANGE
from kinodyn.sensing.whole_recording.tilt import measure_slopes
from kinodyn.sensing.whole_recording.verdict import Verdict

_LEAST_CLEARANCE = 0.025  # m by which the lower foot rises and falls again in a flight
_CLEARANCE_OF_A_JUMP = 0.08  # m; with less, a foot may be bobbing through a stance, unless the other takes over
_LEAST_SPLIT = 0.2  # body heights between the feet in a running flight; a walker's pass each other at the top
_SURELY_ALOFT = 0.6  # of that rise, from the top
_LONGEST_FLIGHT = 4.0  # s, in slow motion
_FEWEST_FRAMES = 4
_LARGEST_MISFIT = 0.08  # of the arc
_LARGEST_SWERVE = 0.4  # of the downward acceleration
_LEAST_ARC = 0.003  # m by which the centre of mass leaves a straight line; less tells nothing

# In g. Running without markers above the pelvis gives 0.77 to 1.18.
_CREDIBLE_GRAVITY = (0.62, 1.4)
_CREDIBLE_IN_ONE_FLIGHT = (0.55, 1.7)
_LEAST_EVIDENCE = 0.012  # m; the root of the sum of the squared arcs
_SAME_GRAVITY = 1.35  # flights agree within this factor
_LEAST_AGREEMENT = 0.75  # of the evidence

_USUAL_MISTAKES = (1 / 8, 1 / 4, 1 / 3, 1 / 2, 2.0, 3.0, 4.0, 8.0)  # slow motion, or frames left out on export
_FEWEST_TO_CORRECT = 2  # flights; one may be a swing that only looks like it
_SAME_RATE = 0.1  # relative

_ANKLES = [INDEX["left_foot"], INDEX["right_foot"]]
_BALLS = [INDEX["left_toe"], INDEX["right_toe"]]


class Flight(NamedTuple):
    """The middle of a spell in the air.

    Attributes:
        gravity: The downward acceleration of the centre of mass, in g.
        arc: How far its path rises above its chord, in m. The error of `gravity` falls as this grows.
    """

    gravity: float
    arc: float


def check_flight(motion: Motion, forces: ContactForces, *, may_correct: bool) -> Verdict:
    """Correct a frame rate that flight shows to be off by a plain factor, and doubt any other such recording."""
    found = flights(motion, forces)
    gravity = _agreed_gravity(found)
    weakest, strongest = _CREDIBLE_GRAVITY if len(found) > 1 else _CREDIBLE_IN_ONE_FLIGHT
    if gravity is None or weakest < gravity < strongest:
        return Verdict()

    finding = f"in flight the body falls at {gravity:.2f} g"
    rate_factor = 1.0 / math.sqrt(gravity)
    may_correct &= len(found) >= _FEWEST_TO_CORRECT
    for factor in _USUAL_MISTAKES:
        rate = factor * motion.rate
        if may_correct and abs(rate_factor / factor - 1.0) < _SAME_RATE and RATE_RANGE[0] <= rate <= RATE_RANGE[1]:
            note = f"{finding}, so its frame rate is not {motion.rate:.4g} Hz; read as {rate:.4g} Hz, with new times"
            return Verdict(partial(_retimed, rate_factor=factor), note=note)
    causes = (
        f"the frame rate may be {rate_factor * motion.rate:.3g} Hz and not {motion.rate:.4g}, "
        f"the scale may be wrong ({motion.skeleton.height:.2f} m tall), or the motion is animated"
    )
    return Verdict.doubting(finding, advice=causes)


def flights(motion: Motion, forces: ContactForces) -> list[Flight]:
    """Find the spells in which both feet leave the ground and nothing else touches, whatever the body then does."""
    # On a slope, and above all on a sloping treadmill, a planted foot would seem to rise.
    slopes = measure_slopes(motion, forces)
    normal = UP if slopes is None else np.append(slopes.floor, 1.0)
    heels_or_balls = np.minimum(
        motion.positions[:, _ANKLES] @ normal + motion.skeleton.heel[2],
        motion.positions[:, _BALLS] @ normal + motion.skeleton.toe_tip[2],
    )
    clearance = heels_or_balls.min(axis=1)
    split = np.linalg.norm(np.diff(motion.positions[:, _ANKLES, :2], axis=1)[:, 0], axis=1)
    lower_foot = heels_or_balls.argmin(axis=1)
    is_held = np.delete(forces.in_contact, FEET, axis=1).any(axis=1)  # also where that is unknown
    # A clock that runs fast makes every flight look like a surge or a stall, so such doubts do not count.
    local_faults = (fault for fault in motion.faults if fault.reason not in LASTING_DOUBTS.values())
    is_at_fault = reached(local_faults, motion.time, repaired=False)
    window = 2 * round(_LONGEST_FLIGHT * motion.rate / 2.0) + 1
    found = []
    for run in runs(~is_held & ~np.isnan(clearance) & ~is_at_fault):
        peaks, found_peaks = find_peaks(clearance[run], prominence=_LEAST_CLEARANCE, wlen=window)
        _, _, starts, ends = peak_widths(clearance[run], peaks, rel_height=_SURELY_ALOFT, wlen=window)
        for rise, start, end in zip(found_peaks["prominences"], starts, ends, strict=True):
            aloft = slice(run.start + math.ceil(start), run.start + math.floor(end) + 1)
            changes_feet = lower_foot[aloft.start - 1] != lower_foot[min(aloft.stop, run.stop - 1)]
            is_long_enough = aloft.stop - aloft.start >= _FEWEST_FRAMES
            is_running = changes_feet and is_long_enough and split[aloft].min() > _LEAST_SPLIT * motion.skeleton.height
            if is_long_enough and (is_running or rise > _CLEARANCE_OF_A_JUMP):
                found.append(_fit_parabola(motion.time[aloft], forces.com[aloft]))
    return [flight for flight in found if flight.arc > _LEAST_ARC]


def _agreed_gravity(found: list[Flight]) -> float | None:
    """Return the gravity, in g, that nearly all flights show; None if they disagree or are too slight to tell."""
    if math.hypot(*(flight.arc for flight in found)) < _LEAST_EVIDENCE:
        return None
    gravities, arcs = np.array(sorted(found)).T
    evidence = arcs**2 / np.sum(arcs**2)
    median = gravities[np.cumsum(evidence).searchsorted(0.5)]
    agrees = np.abs(np.log(gravities / median)) < math.log(_SAME_GRAVITY)
    if evidence[agrees].sum() < _LEAST_AGREEMENT:
        return None
    return float(np.average(gravities[agrees], weights=evidence[agrees]))


def _retimed(motion: Motion, rate_factor: float) -> Motion:
    faults = tuple(
        fault._replace(start=fault.start / rate_factor, end=fault.end / rate_factor) for fault in motion.faults
    )
    return replace(
        motion, time=motion.time / rate_factor, time_cut_off=motion.time_cut_off / rate_factor, faults=faults
    )


def _fit_parabola(time: np.ndarray, com: np.ndarray) -> Flight:
    """Fit the path of the centre of mass, shape (n, 3). One that is not ballistic gets no arc."""
    lag = time - time.mean()
    parabolas = np.polyfit(lag, com, deg=2)
    curvature = -float(parabolas[0, 2])
    arc = curvature * float(np.ptp(time)) ** 2 / 4.0
    is_parabola = np.std(com[:, 2] - np.polyval(parabolas[:, 2], lag)) < _LARGEST_MISFIT * arc
    falls_straight = np.linalg.norm(parabolas[0, :2]) < _LARGEST_SWERVE * curvature
    return Flight(gravity=2.0 * curvature / GRAVITY, arc=arc if is_parabola and falls_straight else 0.0)
