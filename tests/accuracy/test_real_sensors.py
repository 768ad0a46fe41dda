"""The shipped model against real force plates and an instrumented bar, on people it was not trained on.

The scoring is that of docs/accuracy.md, written anew here so that a fault in the library's own cannot hide
one in the estimate. Each bound on an error lies 3 % above the better of what commit 546424d and the shipped
model measure, and each on the share of wrong contacts at least 0.2 points above.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

import kinodyn

pytestmark = pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")

FEET = slice(0, 2)
HANDS = slice(2, 4)
MODES = {"whole-file": False, "live": True}

INTERVAL_HALF_WIDTH = 1.645  # standard deviations of a 90 % interval
LEAST_FORCE_FOR_COP = 0.2  # body weights
MISSED_COP = 0.2  # m; what an absent or wild centre of pressure costs
LEAST_HAND_FORCE = 0.05  # body weights

FOOT_FIGURES = ("vertical_pct", "fore_aft_pct", "sideways_pct", "cop_mm", "wrong_contacts_pct")
FOOT_BOUNDS = {
    ("walk", "whole-file"): (4.25, 1.34, 0.77, 13.6, 1.2),
    ("walk", "live"): (4.23, 1.45, 0.85, 14.0, 1.1),
    ("run", "whole-file"): (6.32, 3.02, 1.41, 16.6, 0.8),
    ("run", "live"): (8.52, 3.06, 1.54, 17.7, 1.5),
    ("drop_jump", "whole-file"): (11.7, 4.44, 2.25, 25.4, 0.9),
    ("drop_jump", "live"): (12.6, 4.13, 2.48, 23.8, 0.7),
    ("stairs", "whole-file"): (5.88, 2.14, 1.25, 21.4, 6.0),
    ("stairs", "live"): (5.41, 1.76, 1.16, 22.6, 6.0),
}

# Here the shipped model errs more than the first release's, and its errors may not grow past these values.
KNOWN_FOOT_MISSES = {
    ("walk", "live"): {"wrong_contacts_pct": 1.2},
    ("drop_jump", "whole-file"): {"vertical_pct": 13.1, "sideways_pct": 2.3, "cop_mm": 31.0},
    ("drop_jump", "live"): {"vertical_pct": 12.9, "cop_mm": 29.1},
    ("stairs", "whole-file"): {"fore_aft_pct": 2.22},
    ("stairs", "live"): {"fore_aft_pct": 2.08},
}

# Each hand's RMSE in % of body weight.
HAND_DIRECTIONS = ("vertical", "horizontal")
HAND_BOUNDS = {
    ("pull_up", "whole-file", "vertical"): 8.12,
    ("pull_up", "whole-file", "horizontal"): 16.6,
    ("pull_up", "live", "vertical"): 8.34,
    ("pull_up", "live", "horizontal"): 16.6,
    ("vault", "whole-file", "vertical"): 7.59,
    ("vault", "whole-file", "horizontal"): 13.1,
    ("vault", "live", "vertical"): 10.7,
    ("vault", "live", "horizontal"): 17.0,
}

# The shipped model misses these bounds, and its errors may not grow past the values here.
KNOWN_HAND_MISSES = {
    ("pull_up", "whole-file", "vertical"): 9.43,
    ("pull_up", "live", "vertical"): 9.51,
    ("vault", "whole-file", "horizontal"): 14.0,
    ("vault", "live", "horizontal"): 17.5,
}

# In %, along each axis. The intervals are calibrated on harder trials than these.
FOOT_COVERAGE = (90.0, 97.0)

# The hands' intervals fall short of their nominal 90 % along x and y.
LEAST_HAND_COVERAGE = {"whole-file": (60.0, 70.0, 85.0), "live": (60.0, 70.0, 85.0)}
MOST_HAND_COVERAGE = 97.0


@dataclass(frozen=True)
class Comparison:
    """A trial's measured forces, and the estimate from its motion in each mode."""

    person: str
    activity: str
    measured: kinodyn.Result
    estimates: dict[str, kinodyn.ContactForces]


def fully_measured(row, time):
    """Tell which frames lie in a row's `measured_s`, the spans in which no foot stands beside the plates."""
    on_plates_clock = time - time[0] + float(row["first_frame_s"])
    inside = np.zeros(len(time), dtype=bool)
    for span in row["measured_s"].split():
        start, end = map(float, span.split("-"))
        inside |= (on_plates_clock > start - 1e-6) & (on_plates_clock < end + 1e-6)
    return inside


def compare_table(table):
    with table.open() as file:
        rows = list(csv.DictReader(file))
    comparisons = []
    for row in rows:
        mass = float(row["mass_kg"])
        sex = row.get("sex") or None
        scene = table.parent / row["scene"] if "scene" in row else None
        forces = table.parent / row["forces"]
        measured = kinodyn.measure(table.parent / row["motion"], mass, forces=forces, sex=sex, scene=scene)
        if "measured_s" in row:
            measured.forces.forget(~fully_measured(row, measured.motion.time))
        estimates = {
            mode: kinodyn.estimate(measured.motion, mass, sex=sex, scene=scene, live=live).forces
            for mode, live in MODES.items()
        }
        comparisons.append(Comparison(row["person"], row["activity"], measured, estimates))
    return comparisons


@pytest.fixture(scope="module")
def on_plates(recordings):
    return compare_table(recordings / "test.csv")


@pytest.fixture(scope="module")
def on_the_bar(recordings):
    return compare_table(recordings / "hands-test.csv")


def mean_over_people(comparisons, activity, score):
    """Average a score over each person's trials of an activity, and then over the people."""
    by_person = defaultdict(list)
    for comparison in comparisons:
        if comparison.activity == activity:
            by_person[comparison.person].append(score(comparison))
    assert by_person, f"the table has no trial of {activity}"
    return np.mean([np.mean(scores, axis=0) for scores in by_person.values()], axis=0)


def force_errors(comparison, mode):
    """Return the errors in % of body weight, NaN where not measured. An unknown estimate counts as no force."""
    measured = comparison.measured
    return 100.0 * (np.nan_to_num(comparison.estimates[mode].force) - measured.forces.force) / measured.body.weight


def foot_figures(comparison, mode):
    """Return a trial's `FOOT_FIGURES`."""
    estimate = comparison.estimates[mode]
    truth = comparison.measured.forces
    left_x, left_y = np.nanmean(comparison.measured.motion.rotations()[:, 0, :2, 1], axis=0)
    up_forward_left = np.array([[0.0, 0.0, 1.0], [left_y, -left_x, 0.0], [left_x, left_y, 0.0]])
    up_forward_left /= np.linalg.norm(up_forward_left, axis=1, keepdims=True)
    errors = force_errors(comparison, mode)[:, FEET] @ up_forward_left.T
    rmse = np.sqrt(np.nanmean(errors**2, axis=0)).mean(axis=0)

    pressed = truth.force[:, FEET, 2] > LEAST_FORCE_FOR_COP * comparison.measured.body.weight
    cop_errors = np.linalg.norm((estimate.cop - truth.cop)[:, FEET, :2], axis=2)
    cop_mm = 1000.0 * np.fmin(cop_errors[pressed], MISSED_COP).mean()

    known = np.isfinite(truth.in_contact[:, FEET])
    wrong = (estimate.in_contact != truth.in_contact)[:, FEET]
    return [*rmse, cop_mm, 100.0 * wrong[known].mean()]


def hand_figures(comparison, mode):
    """Sum the squared errors of all frames and divide by the loaded ones, so that a false contact counts."""
    measured = comparison.measured
    loaded = np.abs(measured.forces.force[:, HANDS, 2]).max(axis=1) > LEAST_HAND_FORCE * measured.body.weight
    x, y, z = np.square(force_errors(comparison, mode)[:, HANDS]).mean(axis=1).sum(axis=0) / loaded.sum()
    return [np.sqrt(z), np.sqrt(x + y)]


def coverage_pct(comparisons, mode, sites):
    """Return how many of the loaded frames' measured forces lie in the 90 % interval, along x, y and z."""
    inside = []
    for comparison in comparisons:
        estimate = comparison.estimates[mode]
        truth = comparison.measured.forces
        within = np.abs(estimate.force - truth.force) <= INTERVAL_HALF_WIDTH * estimate.force_std
        inside.append(within[:, sites][truth.in_contact[:, sites] == 1.0])
    return 100.0 * np.concatenate(inside).mean(axis=0)


@pytest.mark.parametrize(("activity", "mode"), FOOT_BOUNDS)
def test_the_feet_s_forces_and_centres_of_pressure_are_near_the_plates(on_plates, activity, mode):
    found = mean_over_people(on_plates, activity, lambda comparison: foot_figures(comparison, mode))
    known_misses = KNOWN_FOOT_MISSES.get((activity, mode), {})
    missed = []
    for name, value, bound in zip(FOOT_FIGURES, found, FOOT_BOUNDS[activity, mode], strict=True):
        assert value < known_misses.get(name, bound), name
        if value >= bound:
            missed.append(f"{name} is {value:.2f}, and the bound is {bound}")
    if missed:
        pytest.xfail("; ".join(missed))


@pytest.mark.parametrize("case", HAND_BOUNDS, ids="-".join)
def test_the_hands_forces_are_near_the_sensors_in_the_bar(on_the_bar, case):
    activity, mode, direction = case
    errors = mean_over_people(on_the_bar, activity, lambda comparison: hand_figures(comparison, mode))
    error = errors[HAND_DIRECTIONS.index(direction)]
    if case in KNOWN_HAND_MISSES and error >= HAND_BOUNDS[case]:
        assert error < KNOWN_HAND_MISSES[case]
        pytest.xfail(f"errs by {error:.2f} % of body weight, and the bound is {HAND_BOUNDS[case]}")
    assert error < HAND_BOUNDS[case]


@pytest.mark.parametrize("mode", MODES)
def test_the_feet_s_90_percent_intervals_are_neither_too_narrow_nor_too_wide(on_plates, mode):
    covered = coverage_pct(on_plates, mode, FEET)
    least, most = FOOT_COVERAGE
    np.testing.assert_array_less(least, covered)
    np.testing.assert_array_less(covered, most)


@pytest.mark.parametrize("mode", MODES)
def test_the_hands_intervals_cover_no_less_than_they_are_known_to_and_are_not_too_wide(on_the_bar, mode):
    covered = coverage_pct(on_the_bar, mode, HANDS)
    np.testing.assert_array_less(LEAST_HAND_COVERAGE[mode], covered)
    np.testing.assert_array_less(covered, MOST_HAND_COVERAGE)


@pytest.mark.parametrize("trial", ["kv03_PKLP", "sv03_PKLP"])
def test_without_a_scene_the_hands_of_a_vault_are_found_and_flagged(recordings, trial):
    """Hands that are left without any force err by 22 to 25 % of body weight in these trials."""
    with (recordings / "hands-train.csv").open() as file:
        (row,) = (row for row in csv.DictReader(file) if row["name"] == trial)
    mass = float(row["mass_kg"])
    measured = kinodyn.measure(recordings / row["motion"], mass, forces=recordings / row["forces"])
    forces = kinodyn.estimate(measured.motion, mass).forces
    vertical, _ = hand_figures(Comparison(row["person"], "vault", measured, {"whole-file": forces}), "whole-file")
    assert vertical < 8.0
    assert (forces.flags[forces.in_contact[:, HANDS].any(axis=1)] & kinodyn.Flag.ASSUMED_CONTACT).all()
