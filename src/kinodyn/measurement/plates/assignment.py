"""Which site presses on which plate, and when the plates measure it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d

from kinodyn.body.body import GRAVITY, Body
from kinodyn.contact.sites.geometry import extremity_points
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import UnusableMotion
from kinodyn.formats.plates import Plates
from kinodyn.measurement.plates.floor_work import IS_FOOT, Contour, floor_work_shares, to_line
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
        shares: Each site's share of each plate at each frame, from 0 to 1 or NaN, shape (n, p, sites).
        plate_feet: The foot that presses on each plate most, as in a trial table, such as `RL-`.
        measured: Whether the plates take all that a site bears, shape (n, sites).
    """

    shares: np.ndarray
    plate_feet: str
    measured: np.ndarray


def assign_plates(plates: Plates, motion: Motion, body: Body) -> Assignment:
    """Give each step on a plate to the foot above its centre of pressure, and find partly measured steps.

    A frame is not measured while a foot stands on no plate of its own, or while the plates
    read less than the motion calls for, as under a foot on a plate's edge or a person on a chair.
    While more than the feet are near the floor, `floor_work_shares` gives out the plates frame by frame.
    A site that then rests beside the plates is not measured, but the others are.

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
    floor_work = floor_work_shares(Contour.of(motion), plate_forces, cop)
    on_feet = ~floor_work.is_floor_work
    segment_heights = motion.positions[..., 2] + np.einsum("nsj,sj->ns", rotations[:, :, 2], body.coms)
    com_height = bridged(segment_heights @ body.masses / body.mass)
    has_readings = valid & np.isfinite(plate_forces).all(axis=1)
    plate_forces = np.nan_to_num(plate_forces)

    step_forces = on_feet[:, None] * plate_forces
    owners = np.column_stack(
        [_owners(step_forces[:, plate], cop[:, plate], soles, valid) for plate in range(step_forces.shape[1])]
    )
    step_shares = owners[..., None] == np.arange(len(IS_FOOT))
    foot_forces = np.einsum("np,nps->ns", step_forces, step_shares[..., FEET])
    steps_measured = has_readings & on_feet & ~_stands_off_plates(motion, soles, foot_forces, on_feet)
    steps_measured &= ~_falls_short(motion, com_height, foot_forces.sum(axis=1), steps_measured)

    has_owner = floor_work.is_on.any(axis=2) | (plate_forces < _LIGHTEST_STEP)
    floor_measured = has_readings & floor_work.is_floor_work & has_owner.all(axis=1)
    falls_short = _falls_short(motion, com_height, plate_forces.sum(axis=1), floor_measured)
    floor_work = floor_work.without_slight_ones(falls_short)
    floor_measured &= ~falls_short | floor_work.is_beside_plates.any(axis=1)

    shares = step_shares + floor_work.of_plates
    by_site = np.nan_to_num(shares) * plate_forces[..., None]
    measured = steps_measured | floor_measured
    for span in runs(measured):
        long_enough = span.stop - span.start >= _SHORTEST_SPAN * motion.rate
        measured[span] = long_enough and by_site[span].any()
    plate_feet = "".join("LR"[each.argmax()] if each.any() else "-" for each in by_site[..., FEET].sum(axis=0))
    return Assignment(shares, plate_feet, measured[:, None] & ~floor_work.is_beside_plates)


def _owners(normal_force: np.ndarray, cop: np.ndarray, soles: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Give each step on one plate to the foot whose line from heel to toe is nearest to the centre of pressure."""
    to_soles = to_line(cop[:, None, :2], soles[:, :, _HEEL, :2], soles[:, :, _TOE_TIP, :2])
    distance = np.linalg.norm(to_soles, axis=2)
    owners = np.full(len(normal_force), _NO_FOOT)
    for step in runs(normal_force > CONTACT_THRESHOLD):
        votes = np.where(valid[step] & np.isfinite(distance[step, 0]), normal_force[step] ** 2, 0.0)
        if votes.max() > _LIGHTEST_STEP**2:
            mean = np.average(np.nan_to_num(distance[step]), axis=0, weights=votes)
            owners[step] = mean.argmin() if mean.min() < _FARTHEST else _NO_FOOT
    return owners


def _stands_off_plates(motion: Motion, soles: np.ndarray, normal_forces: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """Find, among the `judged` frames, those in which a foot rests although no plate reads a force under it."""
    smoothed = gaussian_filter1d(soles, _SOLE_SMOOTHING * motion.rate, axis=0, mode="nearest")
    velocity = np.gradient(smoothed, motion.time, axis=0)
    planted = normal_forces > _PLANTED_FORCE
    belt_velocity = np.zeros(3)
    if planted.any():
        belt_velocity[:2] = np.median(velocity[:, :, _BALL, :2][planted], axis=0)
    speed = np.linalg.norm(velocity - belt_velocity, axis=3).min(axis=2)
    off = np.zeros(len(motion), dtype=bool)
    for foot in range(2):
        for spell in runs((speed[:, foot] < _STANCE_SPEED) & (normal_forces[:, foot] == 0.0) & judged):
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
