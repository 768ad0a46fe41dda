"""The 90 % intervals of whole-body frames hold for simulated people who differ from the model of them."""

from functools import cache

import numpy as np
import pytest

from kinodyn.contact.forces import INTERVAL
from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD
from kinodyn.sensing.methods.default.error_bars import std_of_blend
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.sensing.proposal import PROPOSED_CONTACT
from kinodyn.synthetic.multi_contact.strangers import simulate_stranger

KINDS = ("kneel", "forearm-plank", "lie")  # the shortest scripts
SEEDS = range(300, 304)  # neither trained nor fitted on


@cache
def errors_and_stds(capture):
    """Return both in body weights, wherever a site bears and is found to touch, shape (m, 3)."""
    errors = []
    stds = []
    for kind in KINDS:
        for seed in SEEDS:
            motion, body, scene, truth = simulate_stranger(kind, capture, seed)
            forces = estimate_contacts(motion, body, scene=scene)
            bears = np.linalg.norm(truth.force, axis=2) > CONTACT_THRESHOLD * body.weight
            counts = bears & (forces.in_contact == 1.0)
            errors.append((forces.force - truth.force)[counts] / body.weight)
            stds.append(forces.force_std[counts] / body.weight)
    return np.concatenate(errors), np.concatenate(stds)


@pytest.mark.parametrize("capture", ["suit", "camera"])
def test_the_intervals_hold_along_each_axis_and_are_not_needlessly_wide(capture):
    errors, stds = errors_and_stds(capture)
    covered = (np.abs(errors) <= INTERVAL * stds).mean(axis=0)
    assert covered.min() > 0.8
    assert np.median(stds) < 1.5 * np.sqrt(np.mean(errors**2))


def test_a_jittery_capture_gets_wider_error_bars():
    _, with_suit = errors_and_stds("suit")
    _, with_camera = errors_and_stds("camera")
    assert np.median(with_camera) > 1.4 * np.median(with_suit)


def test_a_contact_that_may_or_may_not_have_arrived_has_the_deviation_of_such_a_draw():
    absent, arrived = np.zeros(2, PROPOSED_CONTACT)
    arrived["touching"] = 1.0
    arrived["rotation"] = np.eye(3)
    arrived["wrench"][:3] = (-0.1, 0.0, 0.8)
    one_in_four = np.outer([0.0, 0.0, 0.0, 1.0], arrived["wrench"][:3])
    np.testing.assert_allclose(std_of_blend(absent, arrived, 0.25), one_in_four.std(axis=0))
