"""A clean motion as an inertial suit or a video pose estimator would have reported it.

The errors are simulated. Their sizes are our assumptions about such systems, not measurements of one.
"""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, SEGMENTS, SUBTREES
from kinodyn.motion.motion import Motion
from kinodyn.motion.resampling import resample

INERTIAL_RATE = 60.0  # Hz
VIDEO_RATE = 30.0  # Hz


def smooth_noise(rng: np.random.Generator, frames: int, width: float, *shape: int) -> np.ndarray:
    """Return noise of unit variance, smoothed by a Gaussian of `width` frames, shape (frames, *shape)."""
    if width > 8.0:  # drawn coarsely, since a long filter is slow
        coarse = smooth_noise(rng, int(frames * 4.0 / width) + 8, 4.0, *shape)
        return make_interp_spline(np.arange(len(coarse)), coarse)(2.0 + np.arange(frames) * 4.0 / width)
    margin = int(4.0 * width) + 1
    noise = gaussian_filter1d(rng.standard_normal((frames + 2 * margin, *shape)), width, axis=0)
    return noise[margin:-margin] * max(2.0 * np.sqrt(np.pi) * width, 1.0) ** 0.5


def as_inertial(motion: Motion, rng: np.random.Generator, *, rate: float | None = INERTIAL_RATE) -> Motion:
    """Add a suit's errors, and sample at `rate` unless that is None.

    Per axis: each segment is misaligned by 1.5 degrees, wanders by 1 degree and jitters by 0.05. The root
    drifts by 2 cm/s and wanders by 3 cm, in height too. It also slips by 4 mm within a step, so feet slide.
    """
    motion = _sampled(motion, rate)
    frames = len(motion)
    hertz = motion.rate
    count = len(SEGMENTS)
    degrees = 1.5 * rng.standard_normal((count, 3)) + smooth_noise(rng, frames, 0.5 * hertz, count, 3)
    degrees += 0.05 * smooth_noise(rng, frames, 0.015 * hertz, count, 3)
    shift = np.outer(motion.time - motion.time[0], 0.02 * rng.standard_normal(3))
    shift += 0.03 * smooth_noise(rng, frames, 1.5 * hertz, 3) + 0.004 * smooth_noise(rng, frames, 0.15 * hertz, 3)
    return _disturbed(motion, degrees, shift, Rotation.identity())


def as_video(motion: Motion, rng: np.random.Generator, *, rate: float | None = VIDEO_RATE) -> Motion:
    """Add a pose estimator's errors, and sample at `rate` unless that is None.

    Per axis: each segment is off by 3 degrees and jitters by 0.7 from frame to frame. The root jitters by
    3 mm and wanders by 2 cm, so feet float and sink. The floor is tilted by 2 degrees.
    """
    motion = _sampled(motion, rate)
    frames = len(motion)
    hertz = motion.rate
    count = len(SEGMENTS)
    degrees = 3.0 * smooth_noise(rng, frames, 0.5 * hertz, count, 3) + 0.7 * rng.standard_normal((frames, count, 3))
    shift = 0.02 * smooth_noise(rng, frames, 0.5 * hertz, 3) + 0.003 * rng.standard_normal((frames, 3))
    about = rng.uniform(0.0, 2.0 * np.pi)
    tilt = Rotation.from_rotvec([2.0 * np.cos(about), 2.0 * np.sin(about), 0.0], degrees=True)
    return _disturbed(motion, degrees, shift, tilt)


def as_legs_only(motion: Motion) -> Motion:
    """Fix the upper body to the pelvis, in its mean posture, as a capture with no marker above the pelvis does."""
    valid = motion.valid
    orientations = motion.orientations.copy()
    pelvis = Rotation.from_quat(orientations[valid, 0])
    for segment in np.flatnonzero(SUBTREES[INDEX["l5"]]):
        on_pelvis = pelvis.inv() * Rotation.from_quat(orientations[valid, segment])
        orientations[valid, segment] = (pelvis * on_pelvis.mean()).as_quat()
    rotations = Rotation.from_quat(orientations[valid].reshape(-1, 4)).as_matrix().reshape(-1, len(SEGMENTS), 3, 3)
    positions = motion.positions.copy()
    positions[valid] = motion.skeleton.positions(positions[valid, 0], rotations)
    return replace(motion, positions=positions, orientations=orientations)


def _sampled(motion: Motion, rate: float | None) -> Motion:
    if rate is None:
        return motion
    return resample(motion, motion.time[0] + np.arange(int(np.ptp(motion.time) * rate + 1e-6) + 1) / rate)


def _disturbed(motion: Motion, degrees: np.ndarray, shift: np.ndarray, tilt: Rotation) -> Motion:
    """Turn each segment by a rotation vector in degrees, shift the root in m, and tilt the whole world."""
    valid = motion.valid
    positions = motion.positions.copy()
    orientations = motion.orientations.copy()
    errors = Rotation.from_rotvec(degrees[valid].reshape(-1, 3), degrees=True)
    turns = tilt * Rotation.from_quat(orientations[valid].reshape(-1, 4)) * errors
    orientations[valid] = turns.as_quat().reshape(-1, len(SEGMENTS), 4)
    root = tilt.apply(positions[valid, 0] + shift[valid])
    positions[valid] = motion.skeleton.positions(root, turns.as_matrix().reshape(-1, len(SEGMENTS), 3, 3))
    return replace(motion, positions=positions, orientations=orientations)
