from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import Flag
from kinodyn.body.segments import MIRROR, OPPOSITE
from kinodyn.motion.resampling import resample
from kinodyn.sensing.blocks import whole_file_blocks
from kinodyn.sensing.describe import joint_dynamics
from kinodyn.sensing.methods.table import METHODS
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.synthetic.gait import walk

either_mode = pytest.mark.parametrize("live", [False, True])


@either_mode
def test_a_person_standing_still_is_carried_by_their_weight_under_their_centre_of_mass(body, live):
    forces = estimate_contacts(walk(body, steps=0)[0], body, live=live)[30:]
    np.testing.assert_allclose(forces.force.sum(axis=1) - [0.0, 0.0, body.weight], 0.0, atol=1.0)
    np.testing.assert_allclose(forces.force[:, 0, 2], forces.force[:, 1, 2], atol=1.0)
    np.testing.assert_allclose(forces.cop[:, :2, :2].mean(axis=1), forces.com[:, :2], atol=0.01)


@either_mode
def test_a_body_in_free_fall_touches_nothing(body, live):
    motion = walk(body, steps=0, pause=0.25)[0]
    rise = np.outer(2.4 * motion.time - 4.905 * motion.time**2, [0.0, 0.0, 1.0])
    forces = estimate_contacts(replace(motion, positions=motion.positions + rise[:, None]), body, live=live)
    assert not forces.in_contact[8:-8].any() and not forces.force[8:-8].any()


@either_mode
def test_place_heading_and_a_treadmill_make_no_difference(stroll, live):
    motion, turn = stroll.motion, Rotation.from_euler("z", 2.2)
    orientations = (turn * Rotation.from_quat(motion.orientations.reshape(-1, 4))).as_quat().reshape(-1, 23, 4)
    shift = np.outer(motion.time, [0.9, 0.3, 0.0]) + np.array([40.0, -7.0, 3.0])
    moved = replace(motion, positions=motion.positions @ turn.as_matrix().T + shift[:, None], orientations=orientations)
    found, expected = (estimate_contacts(each, stroll.body, live=live) for each in (moved, motion))
    np.testing.assert_allclose(found.force, expected.force @ turn.as_matrix().T, atol=0.1)


def test_a_mirrored_motion_swaps_the_feet(stroll):
    motion = stroll.motion
    mirrored = replace(
        motion,
        positions=motion.positions[:, OPPOSITE] * MIRROR,
        orientations=motion.orientations[:, OPPOSITE] * [-1, 1, -1, 1],
    )
    found, expected = (estimate_contacts(each, stroll.body) for each in (mirrored, motion))
    np.testing.assert_allclose(found.force[:, [1, 0]], expected.force[:, :2] * MIRROR, atol=0.05)


@either_mode
@pytest.mark.parametrize("rate", [25.0, 60.0, 240.0, 1000.0])
def test_any_rate_gives_a_row_for_each_frame_and_about_the_same_forces(stroll, live, rate):
    motion = resample(stroll.motion, np.arange(int(3.8 * rate)) / rate)
    forces = estimate_contacts(motion, stroll.body, live=live)
    truth = np.transpose([np.interp(motion.time, stroll.motion.time, each) for each in stroll.forces.force[:, :2, 2].T])
    assert np.sqrt(np.mean((forces.force[:, :2, 2] - truth) ** 2)) < 0.07 * stroll.body.weight
    assert forces.flags[0] == forces.flags[-1] == Flag.ONE_SIDED


@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_stairs_are_found_without_a_scene(body, rise):
    motion, truth = walk(body, steps=5, step_length=0.3, rise=rise, step_time=0.7)
    forces = estimate_contacts(motion, body)
    assert np.sqrt(np.mean((forces.force[:, :2, 2] - truth.force[:, :2, 2]) ** 2)) < 0.06 * body.weight
    assert np.nanmax(np.abs(forces.cop[:, :2, 2] - truth.cop[:, :2, 2])) < 0.04


def test_the_blocks_of_a_long_recording_leave_no_seam(body):
    motion = walk(body, steps=60, rate=60.0)[0]
    whole, part = estimate_contacts(motion, body), estimate_contacts(motion[1500:], body)
    np.testing.assert_allclose(whole.force[1700:1900], part.force[200:400], atol=5.0)


@pytest.mark.parametrize(("name", "mass"), [("rushed_walk.bvh", 70.0), ("kick_v3.mvnx", 70.0)])
@either_mode
def test_real_xsens_files_are_carried_by_the_body_weight_inside_the_cones(samples, name, mass, live):
    forces = kinodyn.estimate(samples / name, mass, live=live).forces
    assert np.nanmean(forces.force[..., 2].sum(axis=1)) == pytest.approx(9.81 * mass, rel=0.03)
    feet = forces.force[forces.in_contact == 1.0]
    assert (np.linalg.norm(feet[:, :2], axis=1) <= feet[:, 2] + 1e-6).all()


@pytest.mark.parametrize("rate", [60.0, 100.0, 240.0])
def test_live_rows_do_not_depend_on_what_comes_over_50_ms_later(body, rate):
    motion = walk(body, steps=2, rate=rate)[0]
    whole, cut = (
        estimate_contacts(motion, body, live=True),
        estimate_contacts(motion[: round(1.5 * rate)], body, live=True),
    )
    early = np.flatnonzero(cut.time <= cut.time[-1] - 0.05)
    np.testing.assert_array_equal(cut.force[early], whole.force[early])
    assert np.isfinite(cut.force).all() and cut.flags[-1] & Flag.ONE_SIDED


@either_mode
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("field", ["positions", "orientations"])
def test_one_number_that_is_not_finite_costs_only_its_own_frame(stroll, field, value, live):
    motion = stroll.motion[np.arange(100, 160)]
    getattr(motion, field)[30, 6, 0] = value
    forces = estimate_contacts(motion, stroll.body, live=live)
    assert np.flatnonzero(np.isnan(forces.force).any(axis=(1, 2))).tolist() == [30]
    assert forces.flags[30] == Flag.MISSING


@pytest.mark.parametrize("method", METHODS)
def test_an_unknown_solver_is_refused(stroll, method):
    with pytest.raises(kinodyn.InvalidInput, match="newton or cvxpy"):
        kinodyn.estimate(stroll.motion[:10], 70.0, method=method, solver="simplex")


def test_a_frame_of_the_papers_methods_does_not_depend_on_its_block(stroll):
    motion = stroll.motion[np.r_[100:140, 149]]
    ((_, block),) = whole_file_blocks(motion, stroll.body)
    together = joint_dynamics(stroll.body, block.poses, block.frames)
    alone = joint_dynamics(stroll.body, block.poses, block.frames[-1:])
    np.testing.assert_allclose(together["required"][-1], alone["required"][0], atol=1e-6)


def test_cvxpy_gives_the_same_forces(stroll):
    fast, reference = (
        estimate_contacts(stroll.motion[120:190], stroll.body, solver=each) for each in ("newton", "cvxpy")
    )
    np.testing.assert_allclose(fast.force, reference.force, atol=0.1)


@pytest.mark.parametrize("method", list(METHODS)[1:])
def test_the_papers_methods_meet_the_balance_inside_the_friction_cones(stroll, method):
    forces = kinodyn.estimate(stroll.motion[100:220], 70.0, method=method).forces
    assert np.median(np.abs(forces.residual)) < 0.01 and np.abs(forces.residual).max() < 1.0
    assert (np.linalg.norm(forces.force[..., :2], axis=2) <= forces.force[..., 2] + 1e-3).all()


def test_a_contact_override_overrules_the_motion(body, tmp_path):
    (table := tmp_path / "contacts.csv").write_text("Contacts\nTime;Left foot contact\n0;1\n0,5;0\n1;\n")
    forces = kinodyn.estimate(walk(body, steps=0)[0], 70.0, contacts=table).forces
    assert forces.in_contact[[25, 75, 125], 0].tolist() == [1.0, 0.0, 1.0]
    assert forces.force[75, 1, 2] == pytest.approx(body.weight, abs=5.0)


def test_too_few_frames_or_too_low_a_rate_is_refused(stroll):
    for motion, message in ((stroll.motion[:2], "at least 3 frames"), (stroll.motion[::10], "10 frames a second")):
        with pytest.raises(kinodyn.UnusableMotion, match=message):
            estimate_contacts(motion, stroll.body)


@either_mode
def test_feet_that_are_said_to_be_off_carry_nothing_and_that_is_flagged(stroll, live):
    forces = estimate_contacts(stroll.motion[:50], stroll.body, live=live, contact_override=np.zeros((50, 5)))
    assert not forces.force.any() and (forces.flags & Flag.UNEXPLAINED).all()


def test_a_misspelt_contact_is_refused(stroll, tmp_path):
    (table := tmp_path / "contacts.csv").write_text("time,left_hand_contact,rigth_hand_contact\n0,1,1\n")
    with pytest.raises(kinodyn.InvalidInput, match="rigth_hand_contact"):
        kinodyn.estimate(stroll.motion, 70.0, contacts=table)
