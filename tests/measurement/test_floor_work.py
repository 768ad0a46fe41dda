"""Force plates under more than the feet."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kinodyn
from kinodyn.body.segments import INDEX
from kinodyn.contact.forces import SITES
from kinodyn.contact.scene import Scene
from kinodyn.measurement.scores import score
from kinodyn.measurement.trials import Trial
from kinodyn.measurement.truth import measure
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import KeyPose, blend, pose
from kinodyn.training.examples import trial_examples
from tests.measurement.floor import FEET, HANDS, SHINS, TIME, held, on_all_fours, pair, pressing


@pytest.fixture(scope="module")
def climber(body):
    """A mountain climber: in a plank, each foot in turn comes forward to within 0.5 m of the hands."""
    _, plank = SCRIPTS["plank"](body.skeleton, lambda low, high: high, np.array([True, True])).keys[0]
    paths = blend([(0.0, plank), (TIME[-1], plank)], TIME)
    swing = np.sin(2.0 * np.pi * TIME / 1.5)
    lift = np.maximum(np.column_stack([swing, -swing]), 0.0) ** 2
    paths["ankles"] = paths["ankles"] + lift[..., None] * [0.35, 0.0, 0.2]
    paths["pelvis"] = paths["pelvis"] + np.array([0.0, 0.0, 0.1])
    paths["pitch"] = paths["pitch"] + 0.25
    on_left = np.clip(0.5 - 2.0 * swing, 0.0, 1.0)
    shares = {"left_hand": 0.34 + 0.08 * swing, "right_hand": 0.34 - 0.08 * swing}
    shares |= {"left_foot": 0.32 * on_left, "right_foot": 0.32 * (1.0 - on_left)}
    return pressing(pose(body.skeleton, TIME, paths), body.weight, shares)


@pytest.fixture(scope="module")
def all_fours(body):
    return on_all_fours(body)


@pytest.fixture(scope="module")
def supine(body):
    """On the back, with the hips and the hands lifted off the floor."""
    key_pose = KeyPose(
        pelvis=np.array([0.0, 0.0, 0.4]),
        ankles=pair(0.45, 0.1, 0.074),
        wrists=pair(-0.4, 0.2, 0.65),
        pitch=np.array([-2.3, -2.0]),
    )
    motion = held(body, key_pose)
    motion.orientations[:, [INDEX["neck"], INDEX["head"]]] = [0.0, 0.0, 0.0, 1.0]
    motion = replace(motion, positions=body.skeleton.positions(motion.positions[:, 0], motion.rotations()))
    return pressing(motion, body.weight, {"trunk": 0.6, "left_foot": 0.2, "right_foot": 0.2})


@pytest.fixture
def on_plates(tmp_path):
    """Measure a result with a plate under each of some groups of sites."""

    def run(truth, *groups):
        columns = {"time": TIME}
        for number, group in enumerate(groups):
            sites = [SITES.index(name) for name in group]
            force = truth.forces.force[:, sites]
            total = force.sum(axis=1)
            cop = (force[..., 2:] * truth.forces.cop[:, sites]).sum(axis=1) / np.maximum(total[:, 2:], 1e-9)
            for quantity, values in (("v", total), ("p", cop)):
                columns |= {f"{number}_force_{quantity}{axis}": values[:, at] for at, axis in enumerate("xyz")}
        path = tmp_path / "plates.mot"
        np.savetxt(path, np.column_stack(list(columns.values())), header="endheader\n" + " ".join(columns), comments="")
        return measure(Trial.single(path, 70.0, path), truth.motion, truth.body).forces

    return run


def vertical(forces, names):
    return forces.force[..., 2][:, [SITES.index(name) for name in names]]


@pytest.mark.parametrize(
    ("posture", "sites"), [("climber", FEET + HANDS), ("all_fours", HANDS + SHINS), ("supine", ("trunk", *FEET))]
)
def test_a_plate_goes_to_the_site_that_presses_on_it(on_plates, request, posture, sites):
    truth = request.getfixturevalue(posture)
    with warnings.catch_warnings(action="error"):
        measured = on_plates(truth, *([name] for name in reversed(sites)))
    errors = np.abs(vertical(measured, sites) - vertical(truth.forces, sites))
    assert np.isnan(errors).mean() < 0.05  # a foot that has just let go still seems to rest
    assert np.nanmean(errors, axis=0).max() < 5.0
    pressed = truth.forces.force[..., 2] > 130.0
    np.testing.assert_allclose(measured.cop[pressed], truth.forces.cop[pressed], atol=0.01)
    assert not np.nan_to_num(vertical(measured, set(SITES) - set(sites))).any()


@pytest.mark.parametrize(("posture", "legs"), [("climber", FEET), ("all_fours", SHINS)])
def test_two_sites_on_one_plate_share_it_by_the_lever_rule(on_plates, request, posture, legs):
    truth = request.getfixturevalue(posture)
    with pytest.warns(kinodyn.KinodynWarning, match="plate . of plates.mot is shared by left_.*their sum is measured"):
        measured = on_plates(truth, HANDS, legs)
    for sites in (HANDS, legs):
        errors = vertical(measured, sites) - vertical(truth.forces, sites)
        assert np.abs(errors.sum(axis=1)).max() < 1.0
        assert np.abs(errors).mean() < 0.02 * truth.body.weight
    assert np.isnan(measured.cop[:, SITES.index("left_hand")]).all()


@pytest.mark.filterwarnings("ignore:plate . of")
def test_a_mountain_climber_on_two_plates_is_scored_by_pairs(on_plates, climber):
    estimate = climber.forces[np.arange(len(TIME))]
    for sites, error in ((HANDS, 0.05), (FEET, -0.03)):
        estimate.force[:, [SITES.index(name) for name in sites], 2] += error * climber.body.weight
    figures = score(estimate, on_plates(climber, HANDS, FEET), climber.motion, climber.body.weight)
    assert (figures["both_hands"], figures["both_feet"]) == pytest.approx((10.0, 6.0), abs=0.05)
    assert (figures["hands"], figures["vertical"]) == pytest.approx((5.0, 3.0), abs=1.0)
    assert np.isnan(figures["other_sites"])


@pytest.mark.filterwarnings("ignore:plate . of")
def test_a_foot_that_slides_under_weight_shares_the_plate_of_one_that_rests(on_plates, climber):
    positions = np.tile(climber.motion.positions[0], (len(TIME), 1, 1))
    positions[:, [INDEX["left_foot"], INDEX["left_toe"]], 0] += 0.15 * np.sin(2.0 * np.pi * TIME)[:, None]
    orientations = np.tile(climber.motion.orientations[0], (len(TIME), 1, 1))
    sliding = replace(climber.motion, positions=positions, orientations=orientations)
    truth = pressing(sliding, climber.body.weight, dict.fromkeys(HANDS, 0.3) | dict.fromkeys(FEET, 0.2))
    errors = vertical(on_plates(truth, HANDS, FEET), FEET) - vertical(truth.forces, FEET)
    assert np.abs(errors).mean() < 0.04 * truth.body.weight


def test_other_sites_are_scored_where_they_were_measured_to_touch(all_fours):
    estimate = all_fours.forces[np.arange(len(TIME))]
    estimate.force[:, SITES.index("left_shin"), 2] += 0.08 * all_fours.body.weight
    figures = score(estimate, all_fours.forces, all_fours.motion, all_fours.body.weight)
    assert figures["other_sites"] == pytest.approx(4.0)


def test_sites_that_rest_beside_the_plates_are_unknown_and_the_others_measured(on_plates, all_fours):
    with warnings.catch_warnings(action="error"):
        measured = on_plates(all_fours, ["left_hand"], ["left_shin"])
    on_a_plate = ("left_hand", "left_shin")
    np.testing.assert_allclose(vertical(measured, on_a_plate), vertical(all_fours.forces, on_a_plate), atol=1.0)
    assert np.isnan(vertical(measured, ["right_hand", "right_shin"])).all()


def test_the_feet_s_network_does_not_learn_from_a_plank_whose_hands_were_not_measured(on_plates, climber):
    measured = on_plates(climber, ["left_foot"], ["right_foot"])
    assert np.isfinite(vertical(measured, FEET)).mean() > 0.9
    trial = Trial.single(Path("climber.bvh"), 70.0, None)
    assert not trial_examples(trial, climber.motion, climber.body, Scene(), measured)


def test_the_forces_of_four_sites_on_one_plate_are_unknown(on_plates, all_fours):
    with (
        pytest.warns(kinodyn.KinodynWarning, match="left_hand, right_hand, left_shin, right_shin: .* unknown"),
        pytest.raises(kinodyn.InvalidInput, match="measures no frame"),
    ):
        on_plates(all_fours, HANDS + SHINS)


def test_a_hand_s_plate_never_goes_to_a_foot_that_passes_over_it(on_plates, all_fours):
    positions = all_fours.motion.positions.copy()
    foot = [INDEX["left_foot"], INDEX["left_toe"]]
    positions[:, foot, :2] += positions[:, [INDEX["left_hand"]], :2] - positions[:, foot[:1], :2]
    truth = replace(all_fours, motion=replace(all_fours.motion, positions=positions))
    measured = on_plates(truth, *([name] for name in HANDS + SHINS))
    assert not vertical(measured, FEET).any()
    np.testing.assert_allclose(vertical(measured, HANDS), vertical(truth.forces, HANDS), atol=1.0)
