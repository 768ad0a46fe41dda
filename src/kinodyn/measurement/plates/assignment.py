"""Which foot stands on which plate, and when every contact is on a plate."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d

from kinodyn.body.body import GRAVITY, Body
from kinodyn.contact.sites.geometry import extremity_points
from kinodyn.errors import UnusableMotion
from kinodyn.formats.c3d.plates import Plates
from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD, low_pass, sample
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion

_NO_FOOT = -1
_HEEL = 0  # among a sole's points
_BALL = 1
_TOE_TIP = 2
_FEWEST_FRAMES = 3
_SHORTEST_SPAN = 0.15  # s of measured frames that are worth keeping

# Which foot a step belongs to.
_LIGHTEST_STEP = 0.15  # body weights; a plate that never reaches it in a spell was only shaken or brushed
_FARTHEST = 0.25  # m, from a centre of pressure to the foot that makes it

# Whether a foot stands beside the plates.
_SOLE_SMOOTHING = 0.015  # s
_PLANTED_FORCE = 0.5  # body weights; a foot that presses so hard moves with the ground or the belt
_STANCE_SPEED = 0.35  # m/s over the ground or the belt
_REST_SPEED = 0.15  # m/s; a slow swing or the top of a jump does not stay under it
_SHORTEST_REST = 0.05  # s
_ROLL_OFF = 0.04  # s for which a foot that has started to move still presses

# Whether the plates read less than the motion calls for.
_SHORTFALL = 0.12  # body weights
_UNRELIABLE_ENDS = 0.05  # s at either end of a motion, where its acceleration is not known well
_ACCELERATION_SMOOTHING = 0.02  # s
_SHORTFALL_SMOOTHING = 0.15  # s


@dataclass(frozen=True, eq=False)
class Assignment:
    """Plates matched to a motion.

    Attributes:
        owners: The foot on each plate (0 left, 1 right, -1 neither) at each frame, shape (n, p).
        plate_feet: The foot that presses on each plate most, as in a trial table, such as `RL-`.
        measured: The frames in which the plates take all that carries the person, shape (n,).
    """

    owners: np.ndarray
    plate_feet: str
    measured: np.ndarray


def assign_plates(plates: Plates, motion: Motion, body: Body) -> Assignment:
    """Give each step on a plate to the foot above its centre of pressure, and find partly measured steps.

    A frame is not measured while a foot stands on no plate of its own, or while the plates
    read less than the motion calls for, as under a foot on a plate's edge or a person on a chair.

    Args:
        plates: Z up, on the motion's clock.
        motion: The poses.
        body: The person.
    """
    time = motion.time
    valid = motion.valid
    rotations = motion.rotations()
    if valid.sum() < _FEWEST_FRAMES:
        raise UnusableMotion("the motion has too few frames to match its feet to the plates")

    def bridged(signal: np.ndarray) -> np.ndarray:
        return np.nan_to_num(sample(time[valid], signal[valid], time))

    soles = bridged(extremity_points(body.skeleton, motion.positions, rotations)[:, :2])
    vertical = low_pass(plates.time, np.nan_to_num(plates.force[..., 2]))
    plate_forces = sample(plates.time, vertical, time) / body.weight
    cop = sample(plates.time, plates.cop, time)
    plate_count = plate_forces.shape[1]
    owners = np.column_stack(
        [_owners(plate_forces[:, plate], cop[:, plate], soles, valid) for plate in range(plate_count)]
    )
    by_foot = np.stack([np.where(owners == foot, np.nan_to_num(plate_forces), 0.0) for foot in range(2)], axis=1)
    impulses = by_foot.sum(axis=0).T
    plate_feet = "".join("LR"[each.argmax()] if each.any() else "-" for each in impulses)

    segment_heights = motion.positions[..., 2] + np.einsum("nsj,sj->ns", rotations[:, :, 2], body.coms)
    com_height = bridged(segment_heights @ body.masses / body.mass)
    foot_forces = by_foot.sum(axis=2)
    measured = valid & np.isfinite(plate_forces).all(axis=1) & ~_stands_off_plates(motion, soles, foot_forces)
    measured &= ~_falls_short(motion, com_height, foot_forces.sum(axis=1), measured)
    for span in runs(measured):
        long_enough = span.stop - span.start >= _SHORTEST_SPAN * motion.rate
        measured[span] = long_enough and foot_forces[span].any()
    return Assignment(owners, plate_feet, measured)


def _owners(normal_force: np.ndarray, cop: np.ndarray, soles: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Give each step on one plate to the foot whose line from heel to toe is nearest to the centre of pressure."""
    heel = soles[:, :, _HEEL, :2]
    along = soles[:, :, _TOE_TIP, :2] - heel
    to_cop = cop[:, None, :2] - heel
    share = np.clip(np.sum(to_cop * along, axis=2) / (np.sum(along**2, axis=2) + 1e-9), 0.0, 1.0)
    distance = np.linalg.norm(to_cop - share[..., None] * along, axis=2)
    owners = np.full(len(normal_force), _NO_FOOT)
    for step in runs(normal_force > CONTACT_THRESHOLD):
        votes = np.where(valid[step] & np.isfinite(distance[step, 0]), normal_force[step] ** 2, 0.0)
        if votes.max() > _LIGHTEST_STEP**2:
            mean = np.average(np.nan_to_num(distance[step]), axis=0, weights=votes)
            owners[step] = mean.argmin() if mean.min() < _FARTHEST else _NO_FOOT
    return owners


def _stands_off_plates(motion: Motion, soles: np.ndarray, normal_forces: np.ndarray) -> np.ndarray:
    """Find the frames in which a foot rests although no plate reads a force under it."""
    smoothed = gaussian_filter1d(soles, _SOLE_SMOOTHING * motion.rate, axis=0, mode="nearest")
    velocity = np.gradient(smoothed, motion.time, axis=0)
    planted = normal_forces > _PLANTED_FORCE
    belt_velocity = np.zeros(3)
    if planted.any():
        belt_velocity[:2] = np.median(velocity[:, :, _BALL, :2][planted], axis=0)
    speed = np.linalg.norm(velocity - belt_velocity, axis=3).min(axis=2)
    off = np.zeros(len(motion), dtype=bool)
    for foot in range(2):
        for spell in runs((speed[:, foot] < _STANCE_SPEED) & (normal_forces[:, foot] == 0.0)):
            off[spell] |= np.sum(speed[spell, foot] < _REST_SPEED) >= _SHORTEST_REST * motion.rate
    return binary_dilation(off, iterations=max(1, round(_ROLL_OFF * motion.rate)))


def _falls_short(motion: Motion, com_height: np.ndarray, normal_force: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """Find the frames around which the plates read less, in body weights, than the centre of mass calls for."""

    def smooth(signal: np.ndarray, seconds: float) -> np.ndarray:
        return gaussian_filter1d(signal, seconds * motion.rate, mode="nearest")

    acceleration = np.gradient(np.gradient(com_height, motion.time), motion.time)
    to_nearest_end = np.minimum(motion.time - motion.time[0], motion.time[-1] - motion.time)
    judged = judged & (to_nearest_end > _UNRELIABLE_ENDS)
    missing = smooth(1.0 + acceleration / GRAVITY - normal_force, _ACCELERATION_SMOOTHING)
    judged_share = np.maximum(smooth(1.0 * judged, _SHORTFALL_SMOOTHING), 1e-9)
    shortfall = smooth(judged * missing, _SHORTFALL_SMOOTHING) / judged_share
    return shortfall > _SHORTFALL
