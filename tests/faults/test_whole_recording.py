"""A tilted vertical, a wrong clock and a wrong weight."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import Flag, KinodynWarning
from kinodyn.body.body import GRAVITY
from kinodyn.formats import read_markers
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.sensing.whole_recording.weight import check_mean_force
from kinodyn.synthetic import capture_faults as put

RUN = "hamner2013/stanford_run01/Run_3.trc"
EVERY_FRAME = slice(None)


def tilted(motion, degrees):
    turn = Rotation.from_rotvec(degrees, degrees=True)
    orientations = (turn * Rotation.from_quat(motion.orientations.reshape(-1, 4))).as_quat()
    positions = motion.positions @ turn.as_matrix().T
    return replace(motion, positions=positions, orientations=orientations.reshape(motion.orientations.shape))


def on_another_clock(motion, rate_factor):
    return replace(motion, time=motion.time / rate_factor)


@pytest.fixture(scope="module")
def standing(stroll):
    time = np.arange(400) / 100.0
    pose = stroll.motion
    return kinodyn.Motion(time, pose.positions[[0] * 400], pose.orientations[[0] * 400], pose.skeleton)


@pytest.fixture(scope="module")
def hopping(standing):
    """A stiff body that flies for half a second at a time, and bounces off a springy floor."""
    flight, stance = 0.5, 0.2
    speed = GRAVITY * flight / 2.0
    phase = standing.time % (flight + stance)
    aloft = speed * phase - GRAVITY * phase**2 / 2.0
    sunk = -speed * stance / np.pi * np.sin(np.pi * (phase - flight) / stance)
    return put.shifted(standing, EVERY_FRAME, np.outer(np.where(phase < flight, aloft, sunk), (0.0, 0.0, 1.0)))


@pytest.mark.parametrize("degrees", [(0, 8, 0), (-9, 0, 0), (6, -12, 0)])
def test_a_tilted_walk_is_turned_upright(stroll, compare, degrees):
    with pytest.warns(KinodynWarning, match="tilted by .* turned upright"):
        found = compare(tilted(stroll.motion, degrees), stroll.motion)
    assert not found.has(Flag.SUSPECT)
    assert np.percentile(found.errors, 95) < 0.12  # of a tilt across the path, about 2 degrees are left


def test_a_tilted_walk_in_a_scene_is_doubted_and_left_in_the_scene_s_axes(stroll, tmp_path):
    (tmp_path / "scene.yaml").write_text("surfaces: [{kind: plane, name: wall, point: [9, 0, 0], normal: [-1, 0, 0]}]")
    motion = tilted(stroll.motion, (0, 8, 0))
    result = kinodyn.estimate(motion, 70.0, scene=tmp_path / "scene.yaml")
    assert result.suspect.all()
    np.testing.assert_array_equal(result.motion.positions, motion.positions)


@pytest.mark.parametrize("slope", [-0.15, 0.15])
def test_a_ramp_is_no_tilt(stroll, slope):
    positions = stroll.motion.positions.copy()
    positions[..., 2] += slope * positions[..., 0]
    result = kinodyn.estimate(replace(stroll.motion, positions=positions), 70.0)
    assert result.motion.notes == ()


def test_a_real_walk_on_tilted_axes_is_turned_upright(cases, compare):
    markers = read_markers(cases / "walk_clean.trc")
    turn = Rotation.from_rotvec((0, 0, 10), degrees=True).as_matrix()
    found = compare(fit_markers(replace(markers, points=markers.points @ turn.T)), fit_markers(markers))
    assert "tilted by 10 degrees" in found.result.motion.notes[-1]
    assert found.errors.max() < 0.15


def test_true_flight_raises_no_doubt(hopping):
    result = kinodyn.estimate(hopping, 70.0)
    assert not any("flight" in note for note in result.motion.notes)


@pytest.mark.parametrize("rate_factor", [0.5, 2.0])
def test_flight_corrects_a_rate_that_is_off_by_a_plain_factor(hopping, rate_factor):
    with pytest.warns(KinodynWarning, match="in flight .* read as 100 Hz"):
        result = kinodyn.estimate(on_another_clock(hopping, rate_factor), 70.0)
    np.testing.assert_allclose(result.forces.time, hopping.time)
    np.testing.assert_allclose(result.forces.force, kinodyn.estimate(hopping, 70.0).forces.force, atol=1e-3)


def test_flight_doubts_a_rate_that_is_off_by_any_other(hopping):
    faulty = on_another_clock(hopping, 1.4)
    with pytest.warns(KinodynWarning, match="falls at 1.96 g.* may be 100 Hz"):
        result = kinodyn.estimate(faulty, 70.0)
    assert result.suspect.all()
    np.testing.assert_array_equal(result.forces.time, faulty.time)


@pytest.mark.parametrize("rate_factor", [0.5, 2.0])
def test_a_real_run_gets_its_rate_back(recordings, rate_factor):
    result = kinodyn.estimate(on_another_clock(kinodyn.read_motion(recordings / RUN), rate_factor), 70.0)
    assert result.motion.rate == pytest.approx(100.0)
    assert not result.suspect.any()


def test_a_mass_in_pounds_is_pointed_out(stroll):
    with pytest.warns(KinodynWarning, match="154 kg does not suit .* pounds, give 69.9"):
        kinodyn.estimate(stroll.motion, 154.0)
    with pytest.raises(kinodyn.KinodynError, match=r"pounds, give 117\.9"):
        kinodyn.estimate(stroll.motion, 260.0)


@pytest.mark.parametrize("mass", [40.0, 70.0, 125.0])
def test_a_lean_or_heavy_person_is_no_mistake(stroll, mass):
    assert kinodyn.estimate(stroll.motion, mass).motion.notes == ()


def test_forces_that_do_not_carry_the_weight_are_doubted(stroll):
    weight = stroll.weight()
    assert check_mean_force(stroll.motion, stroll.forces, weight).doubt is None
    weak = replace(stroll.forces, force=0.8 * stroll.forces.force, residual=stroll.forces.residual.copy())
    weak.residual[:, :3] = 0.2 * stroll.forces.force.sum(axis=1)
    assert "carry 0.80" in check_mean_force(stroll.motion, weak, weight).doubt


def test_a_body_that_keeps_sinking_faster_is_doubted(standing):
    sinking = put.shifted(standing, EVERY_FRAME, np.outer(-0.25 * GRAVITY * standing.time**2, (0.0, 0.0, 1.0)))
    with pytest.warns(KinodynWarning, match="on average the contacts carry"):
        assert kinodyn.estimate(sinking, 70.0).suspect.all()


def test_a_person_who_stands_tilted_throughout_is_doubted(standing):
    with pytest.warns(KinodynWarning, match="leans by .* and does not fall"):
        assert kinodyn.estimate(tilted(standing, (0, 10, 0)), 70.0).suspect.all()


@pytest.mark.parametrize("degrees", [-15, 8])
def test_a_person_who_stands_rolled_sideways_is_turned_upright(standing, compare, degrees):
    found = compare(tilted(standing, (degrees, 0, 0)), standing)
    assert f"tilted by {abs(degrees)} degrees" in found.result.motion.notes[-1]
    assert found.errors.max() < 0.05


def test_a_walk_down_a_sloping_treadmill_is_no_flight(recordings):
    motion = kinodyn.read_motion(next((recordings / "wang2023").rglob("walk45.trc")))[:1000]
    forward = motion.rotations()[:, 0, :, 0].mean(axis=0) * [1.0, 1.0, 0.0]
    ahead = (motion.positions - motion.positions[:, :1]) @ forward
    sloping = replace(motion, positions=motion.positions - 0.18 * ahead[..., None] * [0.0, 0.0, 1.0])
    notes = kinodyn.estimate(sloping, 58.0).motion.notes
    assert not any("flight" in note or "tilted" in note for note in notes)


def test_a_walk_that_leans_over_a_level_floor_is_doubted(stroll):
    positions = stroll.motion.positions.copy()
    positions[..., 0] += 0.25 * positions[..., 2]
    with pytest.warns(KinodynWarning, match="leans by .* inclined treadmill"):
        assert kinodyn.estimate(replace(stroll.motion, positions=positions), 70.0).suspect.all()
