"""Faults of a suit or an animation, put into a simulated walk at 100 Hz."""

from dataclasses import replace

import numpy as np
import pytest

import kinodyn
from kinodyn import Flag
from kinodyn.motion.faults.recording import checked
from kinodyn.motion.resampling import resample
from kinodyn.synthetic import capture_faults as put

FROM_MID_WALK = slice(180, None)


@pytest.fixture
def walk(stroll):
    return stroll.motion


@pytest.mark.parametrize("rate", [15.0, 30.0, 100.0, 1000.0])
def test_a_walk_that_starts_and_ends_at_rest_has_no_fault(walk, rate):
    motion = resample(walk, np.arange(walk.time[0], walk.time[-1], 1.0 / rate))
    assert checked(motion).faults == ()


def test_slight_noise_at_a_low_rate_is_no_fault(walk):
    motion = walk[::3]
    noise = np.random.default_rng(0).normal(scale=0.005, size=motion.positions.shape)
    assert checked(replace(motion, positions=motion.positions + noise)).faults == ()


@pytest.mark.parametrize("shift", [(0, 0, 0.1), (2.0, 0, 0), (0, 0.012, 0), (0, 0, -0.5)])
def test_a_body_that_jumps_is_rejoined(walk, compare, live, shift):
    found = compare(put.shifted(walk, FROM_MID_WALK, shift), walk, live)
    assert found.errors.max() < 0.15
    assert found.flags[180] & Flag.FILLED
    assert not found.has(Flag.SUSPECT | Flag.MISSING)
    assert found.seconds_flagged < 0.25
    assert f"jumps by {100 * np.linalg.norm(shift):.0f} cm" in found.reasons


def test_the_longest_piece_of_a_file_stays_where_it_was_captured(walk):
    faulty = put.shifted(walk, slice(0, 120), (2.0, 0.0, 0.0))
    before = faulty.positions.copy()
    np.testing.assert_allclose(checked(faulty).positions, walk.positions, atol=1e-3)
    np.testing.assert_array_equal(faulty.positions, before)


def test_live_forces_follow_the_poses_to_where_they_jumped(walk):
    clean = kinodyn.estimate(walk, 70.0, live=True).forces
    jumped = kinodyn.estimate(put.shifted(walk, FROM_MID_WALK, (2.0, 0.0, 0.0)), 70.0, live=True).forces
    np.testing.assert_allclose(jumped.com[190:], clean.com[190:] + np.array([2.0, 0.0, 0.0]), atol=1e-3)


@pytest.mark.parametrize("frame", [0, 1, 2, 180, 379, 380])
def test_one_misplaced_frame_costs_only_its_neighbours(walk, compare, live, frame):
    found = compare(put.shifted(walk, slice(frame, frame + 1), (0.0, 0.0, 0.3)), walk, live)
    assert found.flagged[frame]
    assert found.worst_unflagged < 0.1
    assert found.seconds_flagged < 0.4


def test_a_short_freeze_is_bridged(walk, compare, live):
    found = compare(put.frozen(walk, slice(180, 183)), walk, live)
    assert found.errors.max() < 0.1
    assert (found.flags[180:183] == Flag.FILLED).all()
    assert "repeated" in found.reasons


def test_a_capture_whose_every_frame_is_doubled_gives_the_same_forces(walk, compare, live):
    moving = walk[100:280]
    doubled = np.arange(len(moving)) // 2 * 2
    faulty = replace(moving, positions=moving.positions[doubled], orientations=moving.orientations[doubled])
    assert compare(faulty, moving, live).errors[10:-10].max() < 0.1


@pytest.mark.parametrize("freeze", [put.frozen, put.with_frozen_root])
def test_a_long_freeze_is_left_empty(walk, compare, live, freeze):
    found = compare(freeze(walk, slice(160, 200)), walk, live)
    assert (found.flags[166:200] & Flag.SUSPECT).all()
    assert np.isnan(found.result.forces.force[166:200]).all()
    assert found.worst_unflagged < 0.1
    assert found.seconds_flagged < 0.8
    assert "frozen" in found.reasons


def test_a_leg_whose_sensors_freeze_is_suspect(walk, compare, live):
    positions = walk.positions.copy()
    leg = [kinodyn.SEGMENTS.index(f"left_{part}") for part in ("upper_leg", "lower_leg", "foot", "toe")]
    from_hip = positions[159, leg] - positions[159, leg[0]]
    positions[160:200, leg] = positions[160:200, leg[:1]] + from_hip
    found = compare(replace(walk, positions=positions), walk, live)
    assert (found.flags[160:200] & Flag.SUSPECT).all()


def test_a_leg_that_jumps_is_suspect_until_it_jumps_back(walk, compare, live):
    found = compare(put.turned(walk, slice(140, 220), "left_upper_leg", (0.3, 0.0, 0.0)), walk, live)
    assert (found.flags[140:220] & Flag.SUSPECT).all()
    assert not found.flagged[:120].any() and not found.flagged[240:].any()
    assert found.worst_unflagged < 0.1


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda walk: put.skipped(walk, slice(180, 184)), "dropped"),
        (lambda walk: put.with_heading_reset(walk, 180, 1.0), "the pose jumps"),
        (
            lambda walk: put.shifted(walk, FROM_MID_WALK, np.outer(np.tanh(np.arange(201) / 4) ** 2, (0, 0, 0.1))),
            "force",
        ),
    ],
    ids=["skipped frames", "reset heading", "smeared jump"],
)
def test_a_fault_without_a_clear_repair_is_suspect_and_no_more(walk, compare, live, fault, reason):
    found = compare(fault(walk), walk, live)
    assert found.flags[182] & Flag.SUSPECT
    assert reason in found.reasons
    assert found.seconds_flagged < 0.5


def test_a_root_that_shakes_is_too_noisy(walk, compare, live):
    shaking = np.random.default_rng(0).normal(scale=0.005, size=(len(walk), 3))
    found = compare(put.shifted(walk, slice(None), shaking), walk, live)
    assert (found.flags[30:] & Flag.SUSPECT).all()
    assert "too noisy" in found.reasons


def test_a_freeze_with_a_little_noise_is_still_one(walk, compare, live):
    noise = np.random.default_rng(0).normal(scale=5e-5, size=(len(walk), 3))
    found = compare(put.shifted(put.frozen(walk, slice(160, 200)), slice(None), noise), walk, live)
    assert (found.flags[160:200] & Flag.SUSPECT).all()


def test_a_person_who_sways_is_no_longer_taken_for_frozen(walk, compare, live):
    stopped = put.frozen(walk, slice(160, None))
    sway = 0.004 * np.sin(4.0 * np.maximum(walk.time - walk.time[160], 0.0))
    heights = stopped.positions[..., 2:]
    positions = stopped.positions + sway[:, None, None] * heights * np.array([1.0, 1.0, 0.0])
    found = compare(replace(stopped, positions=positions), walk, live)
    assert found.flags[162] & Flag.SUSPECT
    assert max(fault.end for fault in found.result.motion.faults if "frozen" in fault.reason) < 2.6


@pytest.mark.parametrize("frames", [1, 2])
def test_a_clip_of_a_frame_or_two_is_refused(walk, frames):
    with pytest.raises(kinodyn.KinodynError, match="at least 3 frames"):
        kinodyn.estimate(walk[:frames], 70.0)


def test_poses_that_were_filled_in_a_straight_line_are_suspect(walk, compare):
    positions = walk.positions.copy()
    positions[150:191] = np.linspace(positions[150], positions[190], 41)
    found = compare(replace(walk, positions=positions), walk)
    assert (found.flags[151:190] & Flag.SUSPECT).all()
    assert "straight line" in found.reasons


def test_a_first_pose_that_was_repeated_backwards_is_suspect(walk, compare):
    moving = walk[120:]
    source = np.maximum(np.arange(len(moving)), 40)
    found = compare(
        replace(moving, positions=moving.positions[source], orientations=moving.orientations[source]), moving
    )
    assert (found.flags[:40] & Flag.SUSPECT).all()


def test_a_carried_object_is_rejoined_with_the_body(walk):
    faulty = put.shifted(walk, FROM_MID_WALK, (0.5, 0.0, 0.0))
    repaired = checked(replace(faulty, object_markers={"box": faulty.positions[:, 0] + 0.3}))
    np.testing.assert_allclose(repaired.object_markers["box"], repaired.positions[:, 0] + 0.3)


def test_the_frames_beside_lost_poses_are_flagged(walk, compare, live):
    found = compare(put.without_poses(walk, slice(180, 190)), walk, live)
    assert (found.flags[[179, 191]] == Flag.FILLED).all()
    assert not compare(put.without_poses(walk, slice(180, 181)), walk, live).has(Flag.FILLED | Flag.SUSPECT)


def test_a_live_row_does_not_depend_on_a_fault_beyond_its_horizon(walk):
    clean = kinodyn.estimate(walk, 70.0, live=True).forces
    faulty = kinodyn.estimate(
        put.frozen(put.shifted(walk, slice(180, 200), (0, 0, 1)), slice(190, 220)), 70.0, live=True
    )
    np.testing.assert_array_equal(faulty.forces.force[:175], clean.force[:175])
    np.testing.assert_array_equal(faulty.forces.flags[:175], clean.flags[:175])


@pytest.mark.parametrize("seed", range(8))
def test_no_force_beyond_a_human_goes_out_unflagged(walk, live, seed):
    rng = np.random.default_rng(seed)
    start = rng.integers(5, 300)
    frames = slice(start, start + rng.integers(1, 60))
    wander = np.cumsum(rng.normal(scale=10.0 ** rng.uniform(-2.5, 0.5), size=(frames.stop - start, 3)), axis=0)
    result = kinodyn.estimate(put.shifted(walk, frames, wander), 70.0, live=live)
    unflagged = (result.forces.flags & (Flag.SUSPECT | Flag.FILLED | Flag.MISSING)) == 0
    assert np.linalg.norm(result.forces.force[unflagged], axis=2).max() < 3.0 * result.body.weight


def test_a_suspect_frame_stays_so_through_a_bag(walk, tmp_path):
    result = kinodyn.estimate(put.skipped(walk, slice(180, 182)), 70.0)
    result.save(tmp_path / "walk.mcap")
    assert result.suspect.any()
    assert kinodyn.read_motion(tmp_path / "walk.mcap").suspect.tolist() == result.suspect.tolist()


def test_a_broken_capture_is_less_plausible_than_a_clean_one(walk):
    faulty = (put.shifted(walk, FROM_MID_WALK, (0, 0, 0.1)), put.frozen(walk, slice(160, 200)))
    clean, rejoined, frozen = (kinodyn.estimate(motion, 70.0).plausibility() for motion in (walk, *faulty))
    assert clean > rejoined > frozen
