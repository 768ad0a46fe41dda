"""Measuring and learning the forces of sites other than feet, hands and seat."""

import numpy as np
import pytest

import kinodyn
from kinodyn.api.recording import Labelled
from kinodyn.contact.forces import SITES
from kinodyn.measurement.trials import Trial
from kinodyn.sensing.methods.default.model import Model
from tests.measurement.bags import readings_of, write_sensor_bag
from tests.measurement.floor import HANDS, SHINS, on_all_fours

PADS = [
    {"name": segment, "topic": f"/pads/{segment}", "segment": segment, "clock_offset": 0.0}
    for segment in ("left_lower_leg", "right_lower_leg", "left_hand", "right_hand")
]
MEASURED = [SITES.index(name) for name in SHINS + HANDS]


@pytest.fixture(scope="module")
def truth(body):
    return on_all_fours(body)


def bag_with_pads(truth, folder):
    topics = {pad["topic"]: readings_of(truth, pad) for pad in PADS}
    return write_sensor_bag(folder, truth, topics, {"sensors": PADS})


@pytest.mark.parametrize("forces", ["sensors", "forces.csv", "forces.mot"])
def test_a_trial_has_the_shins_forces_from_knee_pads_a_table_or_plates(truth, tmp_path, forces):
    bag = bag_with_pads(truth, tmp_path)
    truth.save(tmp_path / "forces.csv")
    truth.save(tmp_path / "forces.mot")
    measured = Labelled.read(Trial.single(bag, 70.0, tmp_path / forces)).truth
    np.testing.assert_allclose(measured.force[50:-50, MEASURED], truth.forces.force[50:-50, MEASURED], atol=15.0)


def test_fine_tuning_learns_how_someone_shares_their_weight_between_the_knees(truth, tmp_path):
    bag = bag_with_pads(truth, tmp_path)
    (tmp_path / "trials.csv").write_text(f"name,motion,mass_kg\nkneel,{bag},70\n")
    tuned = tmp_path / "tuned.safetensors"
    kinodyn.train(tmp_path / "trials.csv", tuned, fine_tune=True, rounds=1)

    def left_knee_s_excess(forces):
        left, right = forces.force[:, MEASURED[:2], 2].mean(axis=0)
        return left - right

    assert set(SHINS) <= set(Model.read(tuned).sites) - set(Model.read().sites)
    assert abs(left_knee_s_excess(kinodyn.estimate(bag).forces)) < 10.0
    learnt = left_knee_s_excess(kinodyn.estimate(bag, model=tuned).forces)
    assert learnt > 0.5 * left_knee_s_excess(truth.forces)
