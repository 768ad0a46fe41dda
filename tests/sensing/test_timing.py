"""Gaps, ends and rates: which frames are flagged, and what the frames beside them may depend on."""

from dataclasses import replace

import numpy as np
import pytest

from kinodyn import Flag
from kinodyn.synthetic.gait import walk
from tests.sensing.motions import FEET, either_mode, estimate, rms, shifted, without_poses


def frames_with(flag, forces):
    return np.flatnonzero(forces.flags & flag).tolist()


@pytest.fixture(scope="module")
def motion(stroll):
    """Two seconds of walking, at 100 Hz."""
    return stroll.motion[60:260]


@either_mode
def test_the_first_and_last_50_ms_are_one_sided(motion, live):
    forces = estimate(motion, live=live)
    assert frames_with(Flag.ONE_SIDED, forces) == [*range(5), *range(195, 200)]
    assert np.isfinite(forces.force).all()


@either_mode
def test_frames_that_were_interpolated_are_flagged_as_filled(motion, live):
    filled = np.isin(np.arange(len(motion)), [50, 51, 120])
    forces = estimate(replace(motion, filled=filled), live=live)
    assert frames_with(Flag.FILLED, forces) == [50, 51, 120]


@either_mode
def test_frames_without_a_pose_are_missing_and_their_neighbours_carry_on(motion, live):
    lost = [100, 101, 102]
    forces = estimate(without_poses(motion, lost), live=live)
    assert frames_with(Flag.MISSING, forces) == lost
    for unknown in (forces.force, forces.force_std, forces.in_contact, forces.com, forces.residual):
        assert np.isnan(unknown[lost]).all()
    neighbours = np.r_[90:100, 103:113]
    assert not forces.flags[neighbours].any()
    assert rms((forces.force - estimate(motion, live=live).force)[neighbours, FEET]) < 10.0


@either_mode
@pytest.mark.parametrize("method", ["default", "wbn-d"])
def test_each_side_of_a_long_gap_is_a_recording_of_its_own(motion, method, live):
    before = np.arange(60, 80)
    after = np.arange(100, 120)
    forces = estimate(motion[np.r_[before, after]], method=method, live=live)
    apart = [estimate(motion[frames], method=method, live=live) for frames in (before, after)]
    np.testing.assert_allclose(forces.force, np.concatenate([each.force for each in apart]), atol=0.01)
    assert frames_with(Flag.ONE_SIDED, forces) == [*range(5), *range(15, 25), *range(35, 40)]


@either_mode
def test_a_jump_in_place_during_a_long_gap_makes_no_force(body, live):
    standing, _ = walk(body, steps=0, pause=0.5)
    moved = shifted(standing, 1.0 * (standing.time > 0.5), direction=(2.0, 0.0, 0.5))
    forces = estimate(without_poses(moved, slice(40, 60)), live=live)
    np.testing.assert_allclose(forces.force[np.r_[:40, 60:100], :, 2].sum(axis=1), body.weight, rtol=0.01)


@either_mode
def test_a_lone_pose_between_long_gaps_gives_no_forces(motion, live):
    forces = estimate(motion[np.r_[:30, 60, 90:120]], live=live)
    assert frames_with(Flag.MISSING, forces) == [30]


@either_mode
def test_forces_glide_between_the_network_s_steps(body, live):
    """The network answers every 10 ms. Were its answers held, three of four frames at 400 Hz would stand still."""
    motion, truth = walk(body, steps=2, pause=0.3, rate=400.0)
    left_share = truth.force[:, 0, 2] / truth.force[:, FEET, 2].sum(axis=1)
    changing_feet = (np.abs(left_share - 0.5) < 0.3) & (np.abs(motion.time - 0.85) < 0.2)
    vertical = estimate(motion, live=live).force[changing_feet, 0, 2]
    assert rms(np.diff(vertical, 2)) < 0.3 * rms(np.diff(vertical))


@either_mode
def test_uneven_stamps_are_taken_at_their_word(body, live):
    dense, _ = walk(body, steps=2, pause=0.3, rate=400.0)
    frames = np.cumsum(np.random.default_rng(0).integers(2, 8, size=150))
    uneven = estimate(dense[frames], live=live)
    expected = estimate(dense, live=live)[frames]
    np.testing.assert_array_equal(uneven.time, expected.time)
    assert rms((uneven.force - expected.force)[:, FEET]) < 0.01 * body.weight


@either_mode
def test_the_clock_s_origin_makes_no_difference(motion, live):
    late = estimate(replace(motion, time=motion.time + 86400.003), live=live)
    np.testing.assert_allclose(late.force, estimate(motion, live=live).force, atol=0.1)


def test_a_whole_file_looks_further_ahead_than_live_does(motion):
    whole = estimate(motion)
    cut = estimate(motion[:100])
    assert np.abs(cut.force[80:90] - whole.force[80:90]).max() > 1.0


def test_a_live_stream_stays_the_same_however_long_it_has_run(body):
    """Its history has a fixed size, and must be renewed without a trace."""
    motion, _ = walk(body, steps=8, rate=500.0)
    whole = estimate(motion, live=True)
    recent = estimate(motion[500:], live=True)
    np.testing.assert_allclose(whole.force[1900:], recent.force[1400:], atol=2.0)
