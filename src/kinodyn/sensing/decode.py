"""From the network's outputs to a prior wrench for each foot.

The network does not name forces outright. It says how to blend the three filters of the force that
the motion requires, what to add to that, and how the feet share it. So a person at rest is carried
by exactly their weight, and a motion that it has never seen still gets a total that physics supports.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.sensing.features import AGITATION, FORCES, SIZE
from kinodyn.sensing.network import affine

# Columns of the network's output, for a left foot or a mirrored right one.
TOUCH, SHARE = 0, 1  # logits
EXTRA, TO_SHARP, TO_BROAD = 2, 5, 8  # each x, y, z
DISTRUST = 11  # of the required horizontal force; x, y
SQUEEZE = 13  # the horizontal force of one foot against the other; x, y
PRESSURE, TWIST = 15, 17
SPREAD = 18  # logarithms of the standard deviations of the force and of the centre of pressure
OUTPUTS = 22

# Columns of a prior. Forces are in body weights and the heading frame.
FORCE = 0
COP = 3  # along and across the footprint, from its middle, in m
TORSION = 5  # in body weights times m
CHANCE = 6  # of contact
STD = 7  # of the force, then of the centre of pressure
NOVELTY = 11  # 0 for motion like that in training, towards 1 for any other
PRIOR_WIDTH = 12

EXTRA_SCALE = (0.05, 0.03, 0.15)
STD_SCALE = (0.02, 0.01, 0.04, 0.02)
SQUEEZE_SCALE, COP_SCALE, TWIST_SCALE = 0.2, (0.08, 0.02), 0.005
SURE = 1.02  # so that a near certainty of support counts as one


@kernel
def with_novelty(answers: np.ndarray, features: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    """Append how unfamiliar each step is, from the features' Mahalanobis distance to those in training."""
    out = np.empty((len(answers), 2, OUTPUTS + 1), np.float32)
    white = np.empty((2, whitening.shape[1]), np.float32)
    for step in range(len(answers)):
        affine(features[step], whitening, white)
        distance = 1e-9
        for foot in range(2):
            for column in range(OUTPUTS):
                out[step, foot, column] = answers[step, foot, column]
            for column in range(white.shape[1]):
                distance += 0.5 * white[foot, column] ** 2
        out[step, 0, OUTPUTS] = out[step, 1, OUTPUTS] = max(1.0 - 1.0 / distance, 0.0)
    return out


def decode_as_told(
    answers: np.ndarray, contexts: np.ndarray, widening: np.ndarray, told: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Decode, but overrule the network on which feet touch where `told`, shape (n, 2 or more), is not NaN.

    Also returns flags: UNEXPLAINED where both feet are told to be off although the body is carried.
    """
    answers, known, off = answers.copy(), np.isfinite(told[:, :2]), told[:, :2] == 0.0
    answers[..., TOUCH][known] = np.where(off[known], -40.0, 6.0)
    priors = decode(answers, contexts, widening)
    priors[off, FORCE : FORCE + 3] = 0.0
    return priors, int(Flag.UNEXPLAINED) * (off.all(axis=1) & (contexts[:, FORCES + 8] > 0.5))


@kernel
def _total(answer: np.ndarray, context: np.ndarray, axis: int) -> float:
    sharp, medium, broad = context[FORCES + axis], context[FORCES + 3 + axis], context[FORCES + 6 + axis]
    mirror = -1.0 if axis == 1 else 1.0
    total = medium + 0.5 * (answer[0, TO_SHARP + axis] + answer[1, TO_SHARP + axis]) * (sharp - medium)
    total += 0.5 * (answer[0, TO_BROAD + axis] + answer[1, TO_BROAD + axis]) * (broad - medium)
    if axis < 2:
        total -= 0.5 * (answer[0, DISTRUST + axis] + answer[1, DISTRUST + axis]) * broad * context[AGITATION]
    extra = answer[0, EXTRA + axis] + mirror * answer[1, EXTRA + axis]
    return total + EXTRA_SCALE[axis] * context[AGITATION] * extra


@kernel
def _logistic(x: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-x, 60.0)))


@kernel
def decode(answers: np.ndarray, contexts: np.ndarray, widening: np.ndarray) -> np.ndarray:
    """Read outputs with their novelty, shape (n, 2, OUTPUTS + 1), as priors, shape (n, 2, PRIOR_WIDTH).

    `widening` multiplies the four standard deviations, to suit people and laboratories not seen in training.
    """
    priors = np.empty((len(answers), 2, PRIOR_WIDTH))
    for row in range(len(answers)):
        answer, context, prior = answers[row], contexts[row], priors[row]
        chances = _logistic(answer[0, TOUCH]), _logistic(answer[1, TOUCH])
        # Whatever the network thinks, a body that all three filters see carried is not in flight.
        carried = min(context[FORCES + 2], context[FORCES + 5], context[FORCES + 8])
        support = min(max(SURE * (1.0 - (1.0 - chances[0]) * (1.0 - chances[1])), 5.0 * (carried - 0.75)), 1.0)
        left = _logistic(math.log(chances[0] / chances[1]) + answer[0, SHARE] - answer[1, SHARE])
        total = _total(answer, context, 0), _total(answer, context, 1), max(_total(answer, context, 2), 0.0)
        novelty, size = answer[0, OUTPUTS], context[SIZE]
        for foot in range(2):
            sign, share = 1.0 - 2.0 * foot, 1.0 - left if foot else left
            for axis in range(3):
                prior[foot, FORCE + axis] = support * share * total[axis]
            squeeze = sign * SQUEEZE_SCALE * support * left * (1.0 - left) * total[2]
            prior[foot, FORCE] += squeeze * (answer[0, SQUEEZE] - answer[1, SQUEEZE])
            prior[foot, FORCE + 1] += squeeze * (answer[0, SQUEEZE + 1] + answer[1, SQUEEZE + 1])
            prior[foot, COP] = COP_SCALE[0] * size * answer[foot, PRESSURE]
            prior[foot, COP + 1] = sign * COP_SCALE[1] * size * answer[foot, PRESSURE + 1]
            prior[foot, TORSION] = sign * TWIST_SCALE * size * answer[foot, TWIST] * prior[foot, FORCE + 2]
            prior[foot, CHANCE], prior[foot, NOVELTY] = chances[foot], novelty
            for which in range(4):
                spread = math.exp(min(max(answer[foot, SPREAD + which], -3.0), 3.0))
                prior[foot, STD + which] = STD_SCALE[which] * widening[which] * spread * (1.0 + novelty)
    return priors
