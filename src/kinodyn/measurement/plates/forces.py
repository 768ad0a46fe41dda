"""Force plates to one wrench per site."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import butter, sosfiltfilt

from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.contact.sites.table import FEET
from kinodyn.errors import InvalidInput
from kinodyn.formats.plates import PRESSED, Plates
from kinodyn.measurement.plates.files import has_stated_sign, read_plate_file
from kinodyn.motion.axes import TO_Z_UP

CUTOFF = 15.0  # Hz
CONTACT_THRESHOLD = 0.05  # body weights of measured force, above which a site touches
COP_THRESHOLD = 0.2  # body weights of normal force, above which a centre of pressure is scored and learnt
NOISE = 20.0  # N; under it a centre of pressure means nothing
_LARGEST_OFFSET = 50.0  # N; a plate that never reads less is never empty
_EMPTY_PERCENTILE = 10  # of a plate's vertical force, taken as what it reads while empty
_FEWEST_SAMPLES = 10


def read_plates(path: Path, up_axis: str | None = None) -> Plates:
    """Read any file of plates, turn Z up and subtract what each plate reads while empty.

    Without `up_axis`, up is where the mean force points.
    """
    plates = read_plate_file(path)
    if len(plates.time) < _FEWEST_SAMPLES:
        raise InvalidInput(f"{path} has {len(plates.time)} samples; at least {_FEWEST_SAMPLES} are needed")
    if up_axis and not has_stated_sign(path):
        plates = _pushing_up(plates, TO_Z_UP[up_axis][2])
    mean = np.nan_to_num(plates.force).sum(axis=1).mean(axis=0)
    force_axis = max(TO_Z_UP, key=lambda axis: TO_Z_UP[axis][2] @ mean)
    if up_axis not in (None, force_axis) and np.linalg.norm(mean) > _LARGEST_OFFSET:
        raise InvalidInput(
            f"{path}: the forces point along {force_axis}, but up is {up_axis}. They must be what the "
            "floor applies to the person; if their axes differ from the motion's, give the trial an up_axis"
        )
    turn = TO_Z_UP[up_axis or force_axis].T
    force = plates.force @ turn
    vertical = low_pass(plates.time, np.nan_to_num(force[..., 2]))
    for plate, lightest in enumerate(np.percentile(vertical, _EMPTY_PERCENTILE, axis=0)):
        if lightest < _LARGEST_OFFSET:
            while_empty = force[vertical[:, plate] < lightest + NOISE, plate]
            force[:, plate] -= np.median(np.nan_to_num(while_empty), axis=0)
    return replace(plates, force=force, cop=plates.cop @ turn, moment=plates.moment @ turn)


def _pushing_up(plates: Plates, up: np.ndarray) -> Plates:
    """Reverse the wrench of each plate that reads what the person applies to it. A floor cannot pull."""
    vertical = low_pass(plates.time, np.nan_to_num(plates.force) @ up)
    is_reversed = -vertical.min(axis=0) > np.maximum(vertical.max(axis=0), PRESSED)
    sign = np.where(is_reversed, -1.0, 1.0)[:, None]
    return replace(plates, force=sign * plates.force, moment=sign * plates.moment)


def low_pass(time: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """Filter along the first axis at `CUTOFF` without lag. A slower signal is returned as it is."""
    rate = 1.0 / np.diff(time).mean()
    if rate <= 2.0 * CUTOFF:
        return signal
    return sosfiltfilt(butter(2, CUTOFF, fs=rate, output="sos"), signal, axis=0)


def sample(time: np.ndarray, signal: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Interpolate along the first axis. NaN more than one step beyond the ends."""
    columns = signal.reshape(len(time), -1).T
    values = np.column_stack([np.interp(at, time, column) for column in columns])
    step = 1.001 * np.median(np.diff(time))
    values[(at < time[0] - step) | (at > time[-1] + step)] = np.nan
    return values.reshape(len(at), *signal.shape[1:])


def site_forces(plates: Plates, shares: np.ndarray, at: np.ndarray, weight: float) -> ContactForces:
    """Sum each site's plates, low-pass them and sample them at the times `at`.

    A site other than a foot stays unknown unless it is on a plate at some time. While a site shares a plate,
    its centre of pressure and its moment are unknown.

    Args:
        plates: Z up.
        shares: Each site's share of each plate at each of the times `at`, or NaN, shape (n, p, sites).
        at: On the plates' clock, in s.
        weight: The person's, in N.
    """
    result = ContactForces.unknown(at, SITES)
    frames = np.clip(np.searchsorted(at, plates.time), 0, len(at) - 1)
    filter_length = 2 * round(1.0 / CUTOFF / np.diff(plates.time).mean()) + 1  # the samples that a lost one spoils

    def smoothed(per_plate: np.ndarray) -> np.ndarray:
        return sample(plates.time, low_pass(plates.time, np.nan_to_num(per_plate).sum(axis=1)), at)

    for site in {*FEET, *np.flatnonzero((shares > 0.0).any(axis=(0, 1)))}:
        share = shares[frames, :, site, None]
        force = np.where(share == 0.0, 0.0, share * plates.force)
        pressed = (force[..., 2:] > NOISE) & np.isfinite(plates.cop).all(axis=2, keepdims=True)
        normal_force = np.where(pressed, force[..., 2:], 0.0)
        total = smoothed(force)
        dropped_out = maximum_filter1d(np.isnan(force).any(axis=(1, 2)), filter_length)
        total[sample(plates.time, dropped_out.astype(float), at) > 0.0] = np.nan
        cop = smoothed(normal_force * plates.cop) / np.maximum(smoothed(normal_force), 1.0)
        about_origin = smoothed(pressed * (np.cross(plates.cop, force) + np.nan_to_num(plates.moment)))
        free_moment = about_origin - np.cross(cop, smoothed(pressed * force))
        touching = total[:, 2] > CONTACT_THRESHOLD * weight
        result.force[:, site] = total
        result.in_contact[:, site] = np.where(np.isnan(total[:, 2]), np.nan, touching)
        result.cop[touching, site] = cop[touching]
        result.moment[np.isfinite(total[:, 2]), site] = 0.0
        result.moment[touching, site, 2] = free_moment[touching, 2] if np.isfinite(plates.moment).any() else np.nan
        is_shared = ((shares[..., site] > 0.0) & (shares[..., site] < 1.0)).any(axis=1)
        result.cop[is_shared, site] = np.nan
        result.moment[is_shared, site] = np.nan
    return result
