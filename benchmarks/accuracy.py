"""Errors against force plates on the test tables: by mode, by kind of capture, and beside simpler rules."""

import csv
import warnings

import numpy as np
from _common import recordings, table

import kinodyn
from kinodyn.api.recording import Labelled
from kinodyn.contact.labels import sole_points
from kinodyn.dynamics.joints.loads import joint_loads
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD, read_plates, sample
from kinodyn.measurement.scores import by_activity, score
from kinodyn.measurement.trials import read_trials
from kinodyn.measurement.truth import measure
from kinodyn.motion.gaps import runs
from kinodyn.synthetic.capture_errors import as_inertial, as_video

FIGURES = ("vertical", "fore_aft", "sideways", "cop_mm", "contact_pct", "covered_pct")


def estimate(known, motion=None, **options):
    return kinodyn.estimate(motion or known.motion, known.body.mass, sex=known.body.sex, **options).forces


def smooth_transition(known):
    """Ren et al. 2008: the trailing foot's force decays through double support. It is told the true contacts."""
    total, touching = (
        required_wrench(known.motion, known.body, width=0.025)[1][:, :3],
        known.truth.in_contact[:, :2] == 1.0,
    )
    forces = kinodyn.ContactForces.unknown(known.motion.time, kinodyn.SITES)
    forces.force[:, :2] = total[:, None] * (touching / np.maximum(touching.sum(axis=1, keepdims=True), 1))[..., None]
    for run in runs(touching.all(axis=1)):
        before, after = touching[run.start - 1], touching[min(run.stop, len(total) - 1)]
        if before.sum() == 1 or after.sum() == 1:
            trailing = before.argmax() if before.sum() == 1 else after.argmin()
            half = np.linspace(0.0, 2.0, run.stop - run.start + 2)[1:-1]
            decay, push = (
                np.exp(-(half**3)),
                np.exp(4.0 / 9.0 - (half - 2.0 / 3.0) ** 2) - half / 2.0 * np.exp(-4.0 / 3.0),
            )
            start = total[run.start - 1] if before.sum() == 1 else total[run.start]
            forward = np.r_[known.motion.rotations()[run.start, 0, :2, 0], 0.0]
            own = np.outer(decay, start) + np.outer((push - decay) * (start @ forward), forward)
            forces.force[run, trailing], forces.force[run, 1 - trailing] = own, total[run] - own
    return forces


def degraded(capture, **options):
    def run(trial, known, seed):
        motion = capture(known.motion, np.random.default_rng(seed))
        return estimate(known, motion, **options), measure(trial, motion, known.body).forces, motion

    return run


def plain(method):
    return lambda trial, known, seed: (method(known), known.truth, known.motion)


METHODS = {
    "inertial-style errors": degraded(as_inertial),
    "inertial-style errors, live": degraded(as_inertial, live=True),
    "video-style errors": degraded(as_video),
    "smooth transition, true contacts": plain(smooth_transition),
    "minimum norm, true contacts": plain(
        lambda known: estimate(known, method="min-l2", contacts=known.truth.in_contact)
    ),
}


def against_plates(name):
    rows = []
    for mode, live in (("whole file", False), ("live", True)):
        as_recorded, aligned = (
            kinodyn.evaluate(recordings() / f"{name}.csv", live=live, align=align) for align in (False, True)
        )
        for activity in aligned:
            cells = [f"{aligned[activity][key]:.2f} ({as_recorded[activity][key]:.2f})" for key in FIGURES]
            rows.append([mode, activity, *cells])
    title = f"RMSE per foot in % of body weight on {name}.csv, with the clocks aligned (and as recorded)"
    table(title, ["mode", "activity", *FIGURES], rows)


def compare_methods(trials):
    rows = []
    for name, method in METHODS.items():
        scores = []
        for seed, (trial, known) in enumerate(trials):
            forces, truth, motion = method(trial, known, seed)
            scores.append((trial.activity, trial.person, score(forces, truth, motion, known.body.weight)))
        shown = 3 if "true" in name else 5
        for activity, figures in by_activity(scores).items():
            rows.append([name, activity, *(figures[key] if at < shown else "" for at, key in enumerate(FIGURES))])
    table("RMSE per foot in % of body weight", ["method", "activity", *FIGURES], rows)


def opensimrt_stride(trials):
    trial, known = next(each for each in trials if each[0].name.endswith("subject01_walk1"))
    plates, time = (
        read_plates(trial.forces, trial.up_axis),
        known.motion.time - known.motion.time[0] + trial.first_frame_s,
    )
    stride, forces = (time > 0.5999) & (time < 1.8301), estimate(known, live=True)
    truth = sample(plates.time, plates.force[:, [trial.plate_feet.index(side) for side in "rl"]], time)
    errors = (
        100.0 * np.sqrt(np.mean((forces.force[:, [1, 0], 2] - truth[..., 2])[stride] ** 2, axis=0)) / known.body.weight
    )
    rows = [["kinodyn, live", *errors], ["OpenSimRT, as published", 10.3, 11.3]]
    table("Vertical RMSE against unfiltered plates on OpenSimRT's stride", ["", "right", "left"], rows)


def labels(trials):
    wrong = []
    for _, known in trials:
        soles = np.stack([sole_points(known.motion, foot) for foot in kinodyn.CONTACTS[:2]], axis=1)
        speed = np.linalg.norm(np.gradient(soles, known.motion.time, axis=0), axis=3)
        usual = ((speed < 0.15) & (soles[..., 2] - np.nanmin(soles[..., 2]) < 0.1)).any(axis=2)
        truth = known.truth.in_contact[:, :2]
        wrong.append(np.stack([estimate(known).in_contact[:, :2] != truth, usual != truth], axis=2)[np.isfinite(truth)])
    rows = zip(
        ("kinodyn", "heel or ball under 0.15 m/s and 0.1 m"), 100.0 * np.concatenate(wrong).mean(axis=0), strict=True
    )
    table("Wrong contact labels on overground trials", ["rule", "% of frames"], rows)


def joint_moments(trials):
    scores = []
    for trial, known in trials:
        plates = known.truth[np.arange(len(known.truth))]
        plates.in_contact[:, 2:], plates.moment[:] = 0.0, np.nan_to_num(plates.moment)
        estimated, measured = (
            joint_loads(known.motion, known.body, each).moment[..., 0] for each in (estimate(known), plates)
        )
        errors = np.sqrt(np.nanmean((estimated - measured) ** 2, axis=0)) / known.body.mass
        sides = {
            joint: [kinodyn.JOINTS.index(f"{side}_{joint}") for side in ("left", "right")]
            for joint in ("hip", "knee", "ankle")
        }
        scores.append((trial.activity, trial.person, {joint: errors[at].mean() for joint, at in sides.items()}))
    rows = [[activity, *figures.values()] for activity, figures in by_activity(scores).items()]
    table(
        "RMSE of flexion moments against those from the plates, in N m/kg",
        ["activity", "hip", "knee", "ankle", "people"],
        rows,
    )


def hands(trials):
    scores = []
    for trial, known in trials:
        measured = known.truth.force[:, 2:4, 2]
        result = kinodyn.estimate(trial.motion, trial.mass_kg, scene=trial.scene)
        squares = np.square(np.nan_to_num(result.forces.force[:, 2:4, 2]) - measured).mean(axis=1)
        loaded = (np.abs(measured) > CONTACT_THRESHOLD * result.body.weight).any(axis=1)
        error = 100.0 * np.sqrt(squares.sum() / loaded.sum()) / result.body.weight
        scores.append((trial.activity, trial.person, {"vertical": error}))
    rows = [[activity, *figures.values()] for activity, figures in by_activity(scores).items()]
    table("RMSE per hand in % of body weight", ["activity", "vertical", "people"], rows)


def plate_assignment(trials):
    agreed = [
        measure(trial.model_copy(update={"plate_feet": None}), known.motion, known.body).plate_feet.lower()
        == trial.plate_feet
        for trial, known in trials
    ]
    table("Automatic plate assignment, on both tables", ["trials", "as in the table"], [[len(agreed), sum(agreed)]])


if __name__ == "__main__":
    warnings.simplefilter("ignore", kinodyn.KinodynWarning)
    test, train, hands_test = (
        [(each, Labelled.read(each)) for each in read_trials(recordings() / f"{name}.csv")]
        for name in ("test", "train", "hands-test")
    )
    with (recordings() / "test.csv").open() as file:
        overground = {row["name"] for row in csv.DictReader(file) if row["treadmill"] == "0"}
    against_plates("test")
    against_plates("test-clinics")
    compare_methods(test)
    opensimrt_stride(test)
    labels([each for each in test if each[0].name in overground])
    joint_moments(test)
    hands(hands_test)
    plate_assignment(test + train)
