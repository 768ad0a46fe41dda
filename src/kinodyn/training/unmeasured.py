"""Examples from real motion without forces. The network learns from them by the laws of mechanics alone."""

import zlib
from dataclasses import replace

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces
from kinodyn.contact.sites.table import FEET
from kinodyn.measurement.plates.floor_work import IS_FOOT
from kinodyn.motion.motion import Motion
from kinodyn.sensing.signals import BALL, HEEL, signals
from kinodyn.sensing.whole_recording.estimate import checked_estimate
from kinodyn.training.examples import Example, Origin, examples_of

_FLOOR_PERCENTILE = 20.0  # of the lower sole's heights
_LIFTED = 0.09  # leg lengths over the floor; on tiptoe the ball of a foot is about half as high


def unmeasured_examples(name: str, motion: Motion, body: Body, person: str, activity: str) -> list[Example]:
    """Reduce a motion on a level floor. Frames that are suspect, or in which more than the feet touch, are left out."""
    motion, estimate = checked_estimate(motion, body)
    is_unusable = motion.suspect | (estimate.in_contact[:, ~IS_FOOT] != 0.0).any(axis=1)
    if is_unusable.all():
        return []
    motion = replace(motion, positions=np.where(is_unusable[:, None, None], np.nan, motion.positions))

    forces = ContactForces.unknown(motion.time)
    feet = forces.force[:, FEET]
    feet[motion.valid] = np.where(_is_lifted(motion, body)[..., None], 0.0, np.nan)
    forces.force[:, FEET] = feet
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    return examples_of(motion, body, forces, rng, person, activity, origin=Origin.UNMEASURED)


def _is_lifted(motion: Motion, body: Body) -> np.ndarray:
    """Tell which feet are surely off the floor, shape (valid frames, 2)."""
    heights = signals(motion, body)[..., 2]
    soles = np.minimum(heights[:, HEEL], heights[:, BALL])
    floor = np.percentile(soles.min(axis=1), _FLOOR_PERCENTILE)
    return soles - floor > _LIFTED * body.skeleton.leg_length
