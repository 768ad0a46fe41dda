"""From force plates to each foot's wrench, and the scores of an estimate against those."""

from dataclasses import replace

import numpy as np
import pytest

import kinodyn

FEET = slice(0, 2)
PLATE_RATE = 1000.0  # Hz
FILTER_ERROR = 4.0  # N; the low-pass filter rounds the corners of the simulated forces
WALKING = slice(100, 280)  # frames; the slow first lift and last landing pass for standing beside the plates


def plate_under(stroll, foot):
    """Return the columns of a plate that carries one foot throughout: force, centre of pressure and moment."""
    forces = stroll.forces
    return np.hstack([forces.force[:, foot], np.nan_to_num(forces.cop[:, foot]), forces.moment[:, foot]])


@pytest.fixture
def measure(stroll, walk_trc, tmp_path):
    """Measure the stroll with plates whose columns, a row for each frame, `spoil` may change at their own rate."""

    def run(plates=None, spoil=lambda time, table: None, **options):
        plates = plates or [plate_under(stroll, 0), plate_under(stroll, 1)]
        time = np.arange(0.0, stroll.motion.time[-1] + 1e-9, 1.0 / PLATE_RATE)
        table = np.column_stack([np.interp(time, stroll.motion.time, column) for column in np.hstack(plates).T])
        spoil(time, table)
        quantities = ("ground_force_v", "ground_force_p", "ground_torque_")
        names = [f"{number}_{name}{axis}" for number in range(len(plates)) for name in quantities for axis in "xyz"]
        path = tmp_path / "plates.mot"
        np.savetxt(path, np.column_stack([time, table]), header=" ".join(["endheader\ntime", *names]), comments="")
        return kinodyn.measure(walk_trc, 70.0, forces=path, **options)

    return run


def force_error(measured, stroll):
    """Return the feet's mean absolute error along x, y and z, in N."""
    return np.abs(measured.forces.force[WALKING, FEET] - stroll.forces.force[WALKING, FEET]).mean(axis=(0, 1))


@pytest.mark.parametrize(("feet", "letters"), [((0, 1), "LR"), ((1, 0), "RL")])
def test_each_plate_goes_to_the_foot_that_stands_on_it(measure, stroll, feet, letters):
    measured = measure([plate_under(stroll, foot) for foot in feet])
    truth = stroll.forces[WALKING]
    pressed = truth.force[:, FEET, 2] > 400.0
    assert measured.settings["plate_feet"] == letters
    assert force_error(measured, stroll).max() < FILTER_ERROR
    np.testing.assert_allclose(measured.forces.cop[WALKING, FEET][pressed], truth.cop[:, FEET][pressed], atol=0.01)


def test_what_an_unloaded_plate_reads_is_taken_off(measure, stroll):
    def offset(time, table):
        table[:, :3] += [10.0, -10.0, 25.0]

    assert force_error(measure(spoil=offset), stroll).max() < FILTER_ERROR


def test_a_plate_s_ringing_is_filtered_out(measure, stroll):
    def ringing(time, table):
        table[:, 0] += 0.1 * table[:, 2] * np.sin(2.0 * np.pi * 77.0 * time)

    assert force_error(measure(spoil=ringing), stroll).max() < FILTER_ERROR


def test_a_plate_s_free_moment_is_kept(measure, stroll):
    def twisted(time, table):
        table[:, 8] = 0.01 * table[:, 2]

    forces = measure(spoil=twisted).forces
    pressed = forces.force[:, 0, 2] > 600.0
    assert np.median(forces.moment[pressed, 0, 2] / forces.force[pressed, 0, 2]) == pytest.approx(0.01, rel=0.05)


def test_frames_in_which_a_foot_stands_beside_the_plates_are_unknown(measure, stroll):
    def whole_weight_at_first(time, table):
        table[time < 0.6, :3] *= 2.0  # so that no lack of force gives the right foot away

    measured = measure([plate_under(stroll, 0)], spoil=whole_weight_at_first).forces
    right_foot_force = stroll.forces.force[:, 1, 2]
    known = np.isfinite(measured.force[:, 0, 2])
    assert known.sum() > 20
    assert right_foot_force[known].max() < 0.02 * stroll.body.weight


def test_frames_in_which_the_plates_read_too_little_are_unknown(measure, stroll):
    def over_the_edge(time, table):
        table[time > 3.0, :3] *= 0.3

    known = np.isfinite(measure(spoil=over_the_edge).forces.force[:, 0, 2])
    assert known[100:270].all()
    assert not known[stroll.motion.time > 3.3].any()


def test_plates_are_corrected_only_on_request(measure, stroll):
    def pushing_forwards(time, table):
        table[:, 0] += 0.1 * table[:, 2]

    def excess_while_standing(**options):
        measured = measure(spoil=pushing_forwards, **options)
        return np.sum(measured.forces.force[30, FEET, 0] - stroll.forces.force[30, FEET, 0])

    raw = excess_while_standing()
    assert raw == pytest.approx(0.05 * stroll.body.weight, abs=FILTER_ERROR)
    assert abs(excess_while_standing(correct=True)) < 0.5 * raw


def test_forces_on_the_floor_instead_of_on_the_person_are_refused(measure):
    def opposite(time, table):
        table[:, [0, 1, 2, 9, 10, 11]] *= -1.0

    with pytest.raises(kinodyn.InvalidInput, match="what the floor applies to the person"):
        measure(spoil=opposite)


@pytest.mark.parametrize("options", [{}, {"live": True}, {"method": "min-l2"}])
def test_evaluate_scores_a_known_error_in_percent_of_body_weight(stroll, tmp_path, options):
    motion_file = tmp_path / "walk.bvh"
    replace(stroll, motion=stroll.motion[:40], forces=stroll.forces[:40]).save(motion_file)
    estimate = kinodyn.estimate(motion_file, 70.0, **options)
    estimate.forces.force[:, FEET] += estimate.body.weight * np.array([0.02, 0.01, 0.05])
    estimate.forces.cop[:, FEET, 0] += 0.03
    estimate.save(tmp_path / "forces.csv")
    table = tmp_path / "trials.csv"
    table.write_text("name,motion,mass_kg,forces,activity\nstill,walk.bvh,70,forces.csv,stand\n")

    figures = kinodyn.evaluate(table, jobs=1, **options)["stand"]
    expected = {"fore_aft": 2.0, "sideways": 1.0, "vertical": 5.0, "cop_mm": 30.0, "contact_pct": 100.0}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=0.01)
