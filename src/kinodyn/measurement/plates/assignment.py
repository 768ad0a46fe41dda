"""Which foot stands on which plate, and when every contact is on a plate."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d

from kinodyn.body.body import GRAVITY, Body
from kinodyn.contact.sites.geometry import site_points
from kinodyn.errors import UnusableMotion
from kinodyn.formats.c3d.plates import Plates
from kinodyn.measurement.plates.forces import CONTACT_LOAD, low_pass, sample
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion

_STEP_LOAD = 0.15  # body weights; a plate that never reaches it in a spell was only shaken or brushed
_FARTHEST = 0.25  # m, from a centre of pressure to the foot that makes it
_STANCE_SPEED = 0.35  # m/s over the ground or the belt
_REST_SPEED = 0.15  # m/s; a slow swing or the top of a jump does not stay under it
_SHORTEST_REST = 0.05  # s
_ROLL_OFF = 0.04  # s for which a foot that has started to move is still loaded
_SHORTFALL = 0.12  # body weights
_SHORTEST_SPAN = 0.15  # s


@dataclass(frozen=True, eq=False)
class Assignment:
    """Plates matched to a motion.

    Attributes:
        owners: The foot on each plate (0 left, 1 right, -1 neither) at each frame, shape (n, p).
        plate_feet: The foot that loads each plate most, as in a trial table, such as `RL-`.
        measured: The frames in which the plates take all that carries the person, shape (n,).
    """

    owners: np.ndarray
    plate_feet: str
    measured: np.ndarray


def assign_plates(plates: Plates, motion: Motion, body: Body) -> Assignment:
    """Give each step on a plate to the foot above its centre of pressure, and find partly measured steps.

    A frame is not measured while a foot stands without loading a plate of its own, or while the plates
    read less than the motion calls for, as under a foot on a plate's edge or a person on a chair.

    Args:
        plates: Z up, on the motion's clock.
    """
    time, valid, rotations = motion.time, motion.valid, motion.rotations()
    if valid.sum() < 3:
        raise UnusableMotion("the motion has too few frames to match its feet to the plates")

    def bridged(signal: np.ndarray) -> np.ndarray:
        return np.nan_to_num(sample(time[valid], signal[valid], time))

    soles = bridged(site_points(body.skeleton, motion.positions, rotations)[:, :2])
    load = sample(plates.time, low_pass(plates.time, np.nan_to_num(plates.force[..., 2])), time) / body.weight
    cop = sample(plates.time, plates.cop, time)
    owners = np.column_stack([_owners(load[:, p], cop[:, p], soles, valid) for p in range(load.shape[1])])
    by_foot = np.stack([np.where(owners == foot, np.nan_to_num(load), 0.0) for foot in range(2)], axis=1)
    impulses = by_foot.sum(axis=0).T
    plate_feet = "".join("LR"[each.argmax()] if each.any() else "-" for each in impulses)

    centres = motion.positions[..., 2] + np.einsum("nsj,sj->ns", rotations[:, :, 2], body.coms)
    com_height = bridged(centres @ body.masses / body.mass)
    foot_loads = by_foot.sum(axis=2)
    measured = valid & np.isfinite(load).all(axis=1) & ~_stands_off_plates(motion, soles, foot_loads)
    measured &= ~_falls_short(motion, com_height, foot_loads.sum(axis=1), measured)
    for span in runs(measured):
        measured[span] = span.stop - span.start >= _SHORTEST_SPAN * motion.rate and foot_loads[span].any()
    return Assignment(owners, plate_feet, measured)


def _owners(load: np.ndarray, cop: np.ndarray, soles: np.ndarray, valid: np.ndarray) -> np.ndarray:
    heel, along = soles[:, :, 0, :2], soles[:, :, 2, :2] - soles[:, :, 0, :2]
    to_cop = cop[:, None, :2] - heel
    share = np.clip(np.sum(to_cop * along, axis=2) / (np.sum(along**2, axis=2) + 1e-9), 0.0, 1.0)
    distance = np.linalg.norm(to_cop - share[..., None] * along, axis=2)
    owners = np.full(len(load), -1)
    for step in runs(load > CONTACT_LOAD):
        votes = np.where(valid[step] & np.isfinite(distance[step, 0]), load[step] ** 2, 0.0)
        if votes.max() > _STEP_LOAD**2:
            mean = np.average(np.nan_to_num(distance[step]), axis=0, weights=votes)
            owners[step] = mean.argmin() if mean.min() < _FARTHEST else -1
    return owners


def _stands_off_plates(motion: Motion, soles: np.ndarray, loads: np.ndarray) -> np.ndarray:
    velocity = np.gradient(gaussian_filter1d(soles, 0.015 * motion.rate, axis=0, mode="nearest"), motion.time, axis=0)
    carrying = loads > 0.5
    belt = np.median(velocity[:, :, 1][carrying], axis=0) * [1.0, 1.0, 0.0] if carrying.any() else np.zeros(3)
    speed = np.linalg.norm(velocity - belt, axis=3).min(axis=2)
    off = np.zeros(len(motion), dtype=bool)
    for foot in range(2):
        for spell in runs((speed[:, foot] < _STANCE_SPEED) & (loads[:, foot] == 0.0)):
            off[spell] |= np.sum(speed[spell, foot] < _REST_SPEED) >= _SHORTEST_REST * motion.rate
    return binary_dilation(off, iterations=max(1, round(_ROLL_OFF * motion.rate)))


def _falls_short(motion: Motion, com_height: np.ndarray, load: np.ndarray, judged: np.ndarray) -> np.ndarray:
    def smooth(signal: np.ndarray, seconds: float) -> np.ndarray:
        return gaussian_filter1d(signal, seconds * motion.rate, mode="nearest")

    acceleration = np.gradient(np.gradient(com_height, motion.time), motion.time)
    judged = judged & (np.minimum(motion.time - motion.time[0], motion.time[-1] - motion.time) > 0.05)
    missing = smooth(1.0 + acceleration / GRAVITY - load, 0.02)
    shortfall = smooth(judged * missing, 0.15) / np.maximum(smooth(1.0 * judged, 0.15), 1e-9)
    return shortfall > _SHORTFALL
