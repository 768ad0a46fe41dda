"""Worn and held force sensors to contact wrenches (Pham et al., Section III-A)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.ndimage import binary_erosion, gaussian_filter1d

from kinodyn.contact.forces import SITES, ContactForces
from kinodyn.measurement.clock import best_lag
from kinodyn.measurement.rig import Sensor
from kinodyn.motion.gaps import runs
from kinodyn.motion.motion import Motion

LARGEST_OFFSET = 0.5  # s
_LOST = 0.15  # s without a reading
_CLEAR = 0.15  # s that a sensor must be away from any contact to count as free of force
_LARGEST_BIAS = 100.0  # N; more is a contact that the motion did not show
_PASSES = 3  # each site's clock is found against the others' wrenches, which improve with each pass
_NARROWEST_FILTER = 1e-3  # samples; scipy refuses a width of zero


@dataclass(eq=False)
class SensorChannel:
    """One sensor's readings, with what has been found out about it.

    Attributes:
        stamps: Shape (m,).
        readings: Force and torque, shape (m, 6).
        offset: What to add to the stamps to get the motion's time, in s.
        bias: What it read too much at each frame of the motion, shape (n, 6).
    """

    sensor: Sensor
    stamps: np.ndarray
    readings: np.ndarray
    offset: float = 0.0
    bias: np.ndarray = field(default_factory=lambda: np.zeros(6))

    def sort_and_smooth(self, smoothing: float) -> None:
        """Order the readings, drop repeated stamps, and apply a Gaussian filter of `smoothing` seconds."""
        self.stamps, order = np.unique(self.stamps, return_index=True)
        width = smoothing / np.median(np.diff(self.stamps))
        self.readings = gaussian_filter1d(self.readings[order], max(width, _NARROWEST_FILTER), axis=0, mode="nearest")

    def at(self, time: np.ndarray, offset: float) -> np.ndarray:
        """Interpolate the readings. NaN where the sensor was silent."""
        wanted = time - offset
        values = np.column_stack([np.interp(wanted, self.stamps, each, np.nan, np.nan) for each in self.readings.T])
        after = np.clip(np.searchsorted(self.stamps, wanted), 1, len(self.stamps) - 1)
        values[self.stamps[after] - self.stamps[after - 1] > _LOST] = np.nan
        return values


def sensor_wrenches(
    channels: Sequence[SensorChannel], motion: Motion, estimate: ContactForces, smoothing: float
) -> np.ndarray:
    """Find each channel's clock offset and bias, and sum the channels of each site.

    Args:
        channels: The readings. They are smoothed in place, and given the offsets and biases found.
        motion: The poses of the person who wears or holds the sensors.
        estimate: From the motion alone. It tells when a sensor touches nothing, and what the motion requires.
        smoothing: Standard deviation of a Gaussian filter, in s.

    Returns:
        For each of `SITES`, force and moment about the centre of mass, in the world, shape (n, sites, 6).
        NaN where it is not measured.
    """
    rotations = motion.rotations()
    poses = {channel: channel.sensor.pose(motion.positions, rotations) for channel in channels}
    for channel in channels:
        channel.sort_and_smooth(smoothing)
        channel.offset = channel.sensor.clock_offset or 0.0

    def wrench(channel: SensorChannel, offset: float) -> np.ndarray:
        origin, sensor_to_world = poses[channel]
        own = channel.sensor.to_world(channel.at(motion.time, offset) - channel.bias, sensor_to_world)
        return np.hstack([own[:, :3], own[:, 3:] + np.cross(origin - estimate.com, own[:, :3])])

    def mismatch(group: list[SensorChannel], wanted: np.ndarray, offset: float) -> np.ndarray:
        """Compare shapes, not sizes: a person may press harder than the estimate expects."""
        gaps = np.sum([wrench(each, offset) for each in group], axis=0)
        seen = np.isfinite(gaps + wanted).all(axis=1)
        if seen.any():
            shape = wanted - wanted[seen].mean(axis=0)
            gaps -= shape * (gaps * shape)[seen].sum(axis=0) / (np.square(shape[seen]).sum(axis=0) + 1e-9)
        return gaps

    known = estimate.about_com()
    required = known.sum(axis=1) + estimate.residual
    measured = np.full_like(known, np.nan)
    for _ in range(_PASSES):
        for site in sorted({channel.sensor.site for channel in channels}):
            own = [channel for channel in channels if channel.sensor.site == site]
            unsynchronised = [channel for channel in own if channel.sensor.clock_offset is None]
            if unsynchronised:
                left_over = required - known.sum(axis=1) + known[:, site]
                left_over -= sum(wrench(each, each.offset) for each in own if each not in unsynchronised)
                offset = best_lag(partial(mismatch, unsynchronised, left_over), LARGEST_OFFSET)
                for channel in unsynchronised:
                    channel.offset = offset
            for channel in own:
                _, sensor_to_world = poses[channel]
                idle = channel.sensor.to_reading(np.zeros((len(motion), 6)), sensor_to_world)
                excess = channel.at(motion.time, channel.offset) - idle
                channel.bias = _bias(motion, excess, estimate.in_contact[:, site])
            measured[:, site] = sum(wrench(each, each.offset) for each in own)
            known[:, site] = np.where(np.isnan(measured[:, site]), known[:, site], measured[:, site])
    return measured


def sensor_touching(channels: Sequence[SensorChannel], wrenches: np.ndarray) -> np.ndarray:
    """Tell whether each site's force passes its threshold, shape (n, sites): 1, 0, or NaN if not measured."""
    thresholds = np.full(len(SITES), np.inf)
    for channel in channels:
        thresholds[channel.sensor.site] = min(thresholds[channel.sensor.site], channel.sensor.threshold)
    magnitude = np.linalg.norm(wrenches[..., :3], axis=2)
    return np.where(np.isnan(magnitude), np.nan, magnitude > thresholds)


def _bias(motion: Motion, excess: np.ndarray, in_contact: np.ndarray) -> np.ndarray:
    """Interpolate between the medians of what a sensor reads in each second or so away from any contact."""
    clear = binary_erosion(in_contact == 0.0, iterations=max(round(_CLEAR * motion.rate), 1), border_value=1)
    knots = []
    values = []
    for run in runs(clear & np.isfinite(excess).all(axis=1)):
        frames = np.arange(run.start, run.stop)
        for part in np.array_split(frames, max(round(len(frames) / motion.rate), 1)):
            median = np.median(excess[part], axis=0)
            if np.linalg.norm(median[:3]) < _LARGEST_BIAS:
                knots.append(motion.time[part].mean())
                values.append(median)
    if not knots:
        return np.zeros_like(excess)
    return np.column_stack([np.interp(motion.time, knots, each) for each in np.transpose(values)])
