"""What training does with its examples: reconciling them, weighing them, and comparing the network with them."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from kinodyn.measurement.alignment import shifted
from kinodyn.sensing.signals import FOOT_LEFTWARD
from kinodyn.synthetic.gait import walk
from kinodyn.training.batches import Sampler
from kinodyn.training.examples import COP, FORCE, Origin
from kinodyn.training.loss import loss
from kinodyn.training.odds import SHARES, odds_of
from kinodyn.training.reconciling import reconciled
from kinodyn.training.torch_decode import Priors
from kinodyn.training.unmeasured import unmeasured_examples


@pytest.fixture
def example(examples):
    return examples[0]


def lagging(example, person, laboratory, lag):
    wrenches = example.wrenches.copy()
    wrenches[..., FORCE] = shifted(example.time, wrenches[..., FORCE], -lag)
    return replace(example, person=person, laboratory=laboratory, wrenches=wrenches)


def force_difference(first, second):
    return np.sqrt(np.nanmean((first.wrenches - second.wrenches)[..., FORCE] ** 2))


def test_everyone_is_brought_to_the_median_laboratory_s_lag_however_many_people_another_has(example):
    lags = {"early": -0.012, "usual": 0.005, "late": 0.02}
    people = [("a", "early"), ("b", "usual"), ("c", "late"), ("d", "late"), ("e", "late")]
    recorded = [lagging(example, person, laboratory, lags[laboratory]) for person, laboratory in people]
    assert force_difference(recorded[0], recorded[1]) > 0.02
    for each in reconciled(recorded):
        assert force_difference(each, recorded[1]) < 0.003


def test_a_lag_that_no_body_has_is_removed_even_if_every_laboratory_has_it(example):
    (found,) = reconciled([lagging(example, "a", "late", 0.025)])
    assert force_difference(found, lagging(example, "a", "late", 0.007)) < 0.003


def test_simulated_forces_are_left_as_they_are(example):
    simulated = replace(lagging(example, "a", "late", 0.025), origin=Origin.SIMULATED)
    assert reconciled([simulated]) == [simulated]


def test_pressure_that_lies_beside_the_soles_is_forgotten_and_the_forces_are_kept(example):
    wrenches = example.wrenches.copy()
    wrenches[..., COP] += 0.04 * example.views[0].signals[:, FOOT_LEFTWARD] * [[1.0], [-1.0]]
    sound, _, stray = reconciled([example, example, replace(example, wrenches=wrenches)])
    assert np.isfinite(sound.wrenches[..., COP]).any()
    assert np.isnan(stray.wrenches[..., COP]).all()
    assert force_difference(stray, sound) == 0.0


def test_a_large_study_and_a_long_recording_count_with_a_root_of_their_size(example):
    study = [replace(example, person=f"runner {number}", laboratory="large") for number in range(16)]
    alone = replace(example, person="alone", laboratory="small")
    odds = odds_of([alone, *study])
    assert odds[1:].sum() == pytest.approx(4.0 * odds[0])
    odds = odds_of([study[0], *[study[1]] * 16])
    assert odds[1:].sum() == pytest.approx(2.0 * odds[0])


def test_simulations_get_their_share_however_many_there_are(example):
    simulated = [replace(example, person=str(seed), activity="cut", origin=Origin.SIMULATED) for seed in range(50)]
    odds = odds_of([example, *simulated])
    assert odds[1:].sum() / odds[0] == pytest.approx(SHARES[Origin.SIMULATED] / SHARES[Origin.MEASURED])


@pytest.fixture(scope="module")
def high_stepping(body):
    motion, forces = walk(body, steps=3, clearance=0.15)
    (example,) = unmeasured_examples("steps", motion, body, "someone", "walk")
    return example, forces


def test_without_forces_only_a_lifted_foot_s_is_known(high_stepping):
    example, forces = high_stepping
    is_known = np.isfinite(example.wrenches[..., 2])
    assert is_known.mean() > 0.05
    assert not example.wrenches[is_known][:, FORCE].any()
    assert not forces.in_contact[:, :2][is_known].any()


def test_only_clips_without_forces_come_with_a_required_wrench(examples, high_stepping):
    rng = np.random.default_rng(0)
    assert np.isnan(Sampler(examples, live=False).draw(3, rng).required).all()
    required = Sampler(high_stepping[:1], live=False).draw(10, rng).required
    np.testing.assert_allclose(np.nanmean(required, axis=(0, 1)), [0.0, 0.0, 1.0, 0.0, 0.0, 0.0], atol=0.03)


def loss_of(force, targets, required):
    """Return the loss of one clip in which the feet stand 0.1 m to either side, with forces of shape (steps, 2, 3)."""
    force = torch.tensor(force, dtype=torch.float32)[:, None]
    per_foot = torch.zeros(force.shape[:3])
    priors = Priors(
        force=force,
        cop=torch.zeros(*per_foot.shape, 2),
        free_moment=per_foot,
        contact_logit=per_foot,
        std=torch.ones(*per_foot.shape, 4),
        lever=torch.tensor([[0.0, 0.1, -1.0], [0.0, -0.1, -1.0]]).expand_as(force),
        moment_std=torch.ones(len(force), 1, 1),
        lacking_moment=torch.zeros(len(force), 1, 2),
    )
    return loss(priors, *(torch.tensor(each, dtype=torch.float32)[:, None] for each in (targets, required))).item()


def test_without_forces_the_loss_is_least_for_the_share_that_balances_the_moment():
    required = np.tile([0.0, 0.0, 1.0, 0.06, 0.0, 0.0], (30, 1))  # the lever rule gives the left foot 0.8
    unknown = np.full((30, 2, 6), np.nan)
    shares = np.linspace(0.0, 1.0, 11)
    losses = [loss_of(np.tile([[0, 0, share], [0, 0, 1 - share]], (30, 1, 1)), unknown, required) for share in shares]
    assert shares[np.argmin(losses)] == pytest.approx(0.8)


def test_an_error_of_timing_costs_less_than_another_of_its_size():
    phase = np.linspace(0.0, 4.0 * np.pi, 60)[:, None]
    targets = np.zeros((60, 2, 6))
    targets[..., 2] = 0.5 + 0.3 * np.sin(phase)

    def cost(error):
        force = targets[..., :3] + error[..., None] * [0.0, 0.0, 1.0]
        return loss_of(force, targets, np.full((60, 6), np.nan))

    exact = cost(0.0 * phase)
    assert cost(0.04 * np.cos(phase)) - exact < 0.5 * (cost(0.04 * np.sin(phase)) - exact)
