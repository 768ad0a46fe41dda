"""Simulated motions for the tests of sensing, and their estimate through the public interface."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.contact.forces import SITES
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import blend, pose

MASS = 70.0  # kg, that of the fixture `body`
FEET = slice(0, 2)
HANDS = slice(2, 4)

either_mode = pytest.mark.parametrize("live", [False, True], ids=["whole-file", "live"])


def estimate(motion, **options):
    """Return the contact forces. What the warnings say is in their flags too."""
    with warnings.catch_warnings(action="ignore", category=kinodyn.KinodynWarning):
        return kinodyn.estimate(motion, MASS, **options).forces


def sites(*parts):
    """Return the indices of the sites whose names end in any of the `parts`, such as "shin"."""
    return [index for index, name in enumerate(SITES) if name.endswith(parts)]


def rms(values, axis=None):
    return np.sqrt(np.mean(np.square(values), axis=axis))


def script(body, kind):
    """Return one of the multi-contact scripts, with both hands and in the middle of its ranges."""
    return (SCRIPTS | FLOOR_SCRIPTS)[kind](body.skeleton, lambda low, high: (low + high) / 2.0, np.array([True, True]))


def through(body, keys, start, end, rate=40.0):
    """Return the motion through timed key poses, from `start` to `end` s."""
    time = np.arange(start, end, 1.0 / rate)
    return pose(body.skeleton, time, blend(keys, time))


def holding(body, key_pose, duration=0.5, rate=40.0):
    return through(body, [(0.0, key_pose), (duration, key_pose)], 0.0, duration, rate)


def leaning_on_a_table(body):
    """Return half a second in which the hands carry more and more, and the scene."""
    table = script(body, "table")
    return through(body, table.keys, 2.5, 3.0), table.scene


def shifted(motion, distance, direction):
    """Move the whole body along `direction`, by a `distance` in m for each frame."""
    return replace(motion, positions=motion.positions + np.outer(distance, direction)[:, None])


def turned(motion, angle, axis):
    """Turn the whole body about an `axis` through the origin, by an `angle` in rad for each frame."""
    turns = Rotation.from_rotvec(np.outer(angle, axis))
    segments = range(len(kinodyn.SEGMENTS))
    positions = [turns.apply(motion.positions[:, segment]) for segment in segments]
    orientations = [(turns * Rotation.from_quat(motion.orientations[:, segment])).as_quat() for segment in segments]
    return replace(motion, positions=np.stack(positions, axis=1), orientations=np.stack(orientations, axis=1))


def without_poses(motion, frames):
    positions = motion.positions.copy()
    orientations = motion.orientations.copy()
    positions[frames] = np.nan
    orientations[frames] = np.nan
    return replace(motion, positions=positions, orientations=orientations)
