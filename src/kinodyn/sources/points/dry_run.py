"""A dry run of the fit, since loading its compiled code would otherwise hold up a stream's first seconds."""

from itertools import product

import numpy as np

from kinodyn.formats.bag.points.frame import PointFrame
from kinodyn.motion.animation.joint_presets import LANDMARK_OF_JOINT, SIDES
from kinodyn.motion.markers.landmarks import meanings
from kinodyn.motion.markers.model import average_model, relaxed_markers
from kinodyn.sources.points.capture import TiltFinder
from kinodyn.sources.points.followers import JointCalibrator
from kinodyn.sources.points.source import PointSource

_JOINTS = ("hip", "knee", "ankle", "toe", "shoulder", "elbow", "wrist")
_FRAME_COUNT = 24
_PERIOD = 40_000_000  # ns
_NOISE = 1e-4  # m
_JITTER = 1_000_000  # ns, so that the stamps are checked against the motion


def load_kernels(find_tilt: TiltFinder) -> None:
    """Calibrate on a still person's joints and follow them, with a wrist hidden at the end."""
    joints = tuple(f"{side}_{joint}" for side, joint in product(SIDES, _JOINTS))
    landmarks = meanings([LANDMARK_OF_JOINT[joint] for joint in joints])
    standing = relaxed_markers(average_model([options[0] for options in landmarks.values()]))
    points = standing + np.random.default_rng(0).normal(1.0, _NOISE, (_FRAME_COUNT, *standing.shape))
    points[-1, -1] = np.nan

    source = PointSource(JointCalibrator(), find_tilt)
    for frame, shown in enumerate(points, start=1):
        stamp = frame * _PERIOD + frame % 2 * _JITTER
        source.feed(PointFrame(stamp, joints, shown), received=stamp)
    source.end()
