"""Checking the person's weight: against their size, and against the force that carries them on average."""

import numpy as np

from kinodyn.body.body import GRAVITY
from kinodyn.contact.forces import ContactForces
from kinodyn.errors import InvalidInput
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion
from kinodyn.sensing.whole_recording.verdict import Verdict

_KG_PER_POUND = 0.45359237

# Body mass indices, in kg/m^2. People outside the first range exist, but a slip is likelier.
_USUAL_INDEX = (12.0, 42.0)
_LARGEST_INDEX = 80.0

_SHORTEST_AVERAGE = 1.0  # s
_FASTEST_RISE_OR_FALL = 4.0  # m/s; by how much a person's upward speed may differ between a stretch's ends
_LARGEST_IMBALANCE = 0.12  # body weights


def check_mass_suits(mass: float, height: float) -> str | None:
    """Return a note if a mass in kg is unlikely for a height in m.

    Raises:
        InvalidInput: Nobody of that height is so heavy.
    """
    leanest, heaviest = _USUAL_INDEX
    index = mass / height**2
    if leanest <= index <= heaviest:
        return None
    finding = f"{mass:g} kg does not suit a person of {height:.2f} m (a body mass index of {index:.0f})"
    if leanest <= _KG_PER_POUND * index <= heaviest:
        finding += f"; if that is in pounds, give {_KG_PER_POUND * mass:.1f}"
    else:
        finding += "; check the mass, and the recording's scale"
    if index > _LARGEST_INDEX:
        raise InvalidInput(finding)
    return finding


def check_mean_force(motion: Motion, forces: ContactForces, weight: np.ndarray) -> Verdict:
    """Doubt a recording in which the contacts do not carry the weight, given for each frame in N.

    Over each stretch of motion, their mean upward force is the weight plus the change in momentum.
    """
    upward = forces.force[..., 2].sum(axis=1) / weight
    lacking = forces.residual[:, 2] / weight
    duration = 0.0
    impulse = 0.0
    for run in runs(~np.isnan(upward) & ~motion.suspect):
        seconds = (run.stop - run.start) / motion.rate
        required = (np.mean(upward[run] + lacking[run]) - 1.0) * seconds
        largest = _FASTEST_RISE_OR_FALL / GRAVITY
        impulse += (np.mean(upward[run]) - 1.0) * seconds - np.clip(required, -largest, largest)
        duration += seconds
    if duration < _SHORTEST_AVERAGE or abs(impulse / duration) < _LARGEST_IMBALANCE:
        return Verdict()
    finding = f"on average the contacts carry {1.0 + impulse / duration:.2f} of what the person weighs"
    return Verdict.doubting(finding, advice="check the up axis, and whether a scene must name a support")
