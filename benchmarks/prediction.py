"""The surrogates against full solves, the solver's speed, and predicted against measured walking forces."""

import csv
from time import perf_counter

import numpy as np
from _common import best_of, recordings, table

import kinodyn
from kinodyn.api.recording import Labelled
from kinodyn.measurement.trials import read_trials
from kinodyn.motion.gaps import runs
from kinodyn.prediction.optimiser.solver import solve
from kinodyn.prediction.outcome import evenly
from kinodyn.prediction.surrogates.library import design_cases
from kinodyn.prediction.surrogates.model import fitted_for
from kinodyn.prediction.surrogates.regression import REGRESSIONS
from kinodyn.prediction.tasks import all_tasks
from kinodyn.prediction.trajectory import verify

UNSEEN, SEED = 25, 1
STANCE = np.linspace(0.0, 1.0, 101)


def outputs(plan, unknowns):
    """Return angles in rad, torques in N m, and the forces of the contacts that touch in N."""
    found = evenly(plan, unknowns)
    return (found.states[:, 0, 3:].ravel(), found.torques.ravel(), found.wrenches[found.touching][:, :3].ravel())


def errors(plan, guess, exact, inputs):
    row = []
    for found, true in zip(outputs(plan, guess), outputs(plan, exact), strict=True):
        unexplained = np.square(found - true).mean() / true.var()
        row += [np.abs(found - true).mean(), 1.0 - unexplained * (len(true) - 1) / (len(true) - inputs - 1)]
    return row


def centres(plan, unknowns):
    return evenly(plan, unknowns, 15).motion().positions / plan.person.height


def assess(task):
    fitted, cases = (
        fitted_for(task),
        np.vstack([task.space.complete(task.paper_tests), design_cases(task, "sobol", UNSEEN, SEED)]),
    )
    plans, solutions, times = [task.plan(case) for case in cases], [], []
    for plan in plans:
        start = perf_counter()
        solutions.append(solve(plan))
        times.append(perf_counter() - start)
    reports = [verify(plan, each.unknowns) for plan, each in zip(plans, solutions, strict=True)]
    valid = [at for at, report in enumerate(reports) if solutions[at].converged and not report.faults()]
    query = best_of(lambda: [fitted.weights("gp", cases[:1])[0] @ fitted.unknowns for _ in range(100)]) / 100
    header = [
        "median solve, s",
        "longest, s",
        "converged and valid",
        "valid in the library",
        "query, ms",
        "times a query",
    ]
    counts = (f"{len(valid)} of {len(cases)}", f"{len(fitted.points)} of {len(fitted.points) + len(fitted.rejected)}")
    table(
        f"{task.name}: speed",
        header,
        [[float(np.median(times)), max(times), *counts, 1e3 * query, float(np.median(times)) / query]],
    )
    table(f"{task.name}: the worst valid solve", reports[0]._fields, [np.max([reports[at] for at in valid], axis=0)])

    drifts = np.array([plan.drift for plan in plans])
    guesses = {name: drifts + fitted.weights(name, cases) @ fitted.unknowns for name in REGRESSIONS}
    guesses["library mean"] = drifts + fitted.unknowns.mean(axis=0)
    rows, unseen = [], [at for at in valid if at > 1]
    for label, group in (("paper's case 1", [0]), ("paper's case 2", [1]), (f"{len(unseen)} unseen", unseen)):
        for name, guess in guesses.items():
            mean = np.mean(
                [errors(plans[at], guess[at], solutions[at].unknowns, cases.shape[1]) for at in group], axis=0
            )
            rows.append(
                [label, name, *(f"{value:.4f}" if at % 2 or not at else value for at, value in enumerate(mean))]
            )
    table(
        f"{task.name}: MAE and adjusted R2",
        ["cases", "method", "angle, rad", "R2", "torque, N m", "R2", "force, N", "R2"],
        rows,
    )

    rows, order = [], np.random.default_rng(0).permutation(len(fitted.points))
    for size in (16, 32, 64, len(order)):
        own, row = order[:size], [size]
        for kind in REGRESSIONS.values():
            guess = (
                kind.fit(fitted.points[own], fitted.unknowns[own]).weights(task.space.to_unit(cases))
                @ fitted.unknowns[own]
            )
            row.append(
                np.mean([errors(plans[at], drifts[at] + guess[at], solutions[at].unknowns, 0)[0] for at in unseen])
            )
        rows.append(row)
    table(f"{task.name}: angle MAE in rad against the library's size", ["cases", *REGRESSIONS], rows)

    stored = np.array(
        [
            centres(plan := task.plan(case), plan.drift + each)
            for case, each in zip(task.space.from_unit(fitted.points), fitted.unknowns, strict=True)
        ]
    )
    rows = []
    for name in REGRESSIONS:
        direct = np.tensordot(fitted.weights(name, cases), stored, 1)
        misses = [
            plans[at].person.height
            * np.linalg.norm(
                [centres(plans[at], guesses[name][at]), direct[at]] - centres(plans[at], solutions[at].unknowns), axis=3
            )
            for at in unseen
        ]
        rows.append([name, *(1e3 * np.mean(misses, axis=(0, 2, 3)))])
    table(
        f"{task.name}: mean error of joint centres, in mm", ["method", "predicting angles", "predicting centres"], rows
    )


def over_stance(load):
    return np.interp(STANCE, np.linspace(0.0, 1.0, len(load)), load)


def measured_steps():
    """Yield the speed and the vertical force in body weights of each whole step of an adult."""
    for name in ("train", "test"):
        with (recordings() / f"{name}.csv").open() as file:
            chosen = {
                row["name"]
                for row in csv.DictReader(file)
                if row["activity"] == "walk" and not row["name"].startswith(("zoo", "bg_child"))
            }
        for trial in (each for each in read_trials(recordings() / f"{name}.csv") if each.name in chosen):
            known = Labelled.read(trial.model_copy(update={"measured_s": ((-1e9, 1e9),)}))
            time = known.motion.time - known.motion.time[0] + trial.first_frame_s
            trusted = np.any([(time >= low) & (time <= high) for low, high in trial.measured_s], axis=0)
            for foot, segment in enumerate(kinodyn.SEGMENTS.index(each) for each in ("left_toe", "right_toe")):
                touching = np.pad(known.truth.in_contact[:, foot], 1, constant_values=np.nan)
                for run in runs(touching[1:-1] == 1.0):
                    frames = np.arange(run.start, run.stop)
                    whole = touching[run.start] == touching[run.stop + 1] == 0.0 and trusted[run].mean() > 0.6
                    if whole and known.truth.force[run, foot, 2].mean() > 0.6 * known.body.weight:
                        ends = frames[[len(frames) // 5, 4 * len(frames) // 5]]
                        ahead = np.diff(
                            known.motion.positions[ends, 0] - known.motion.positions[ends, segment], axis=0
                        )[0, :2]
                        speed = np.linalg.norm(ahead) / np.ptp(known.motion.time[ends])
                        yield (trial.person, speed, over_stance(known.truth.force[run, foot, 2] / known.body.weight))


def against_measured_walking():
    steps, rows = list(measured_steps()), []
    for speed in (0.9, 1.1, 1.3, 1.5, 1.7):
        near = [(person, load) for person, own, load in steps if abs(own - speed) < 0.1]
        people = {person for person, _ in near}
        if people:
            mean = np.mean(
                [np.mean([load for who, load in near if who == person], axis=0) for person in people], axis=0
            )
            result = kinodyn.predict("walk", speed=speed, method="solve", time_step=0.002).result
            load = result.forces.force[:, 1, 2] / result.body.weight
            rows.append(
                [speed, len(people), len(near), 100.0 * np.sqrt(np.mean((over_stance(load[load > 0.05]) - mean) ** 2))]
            )
    table(
        "Vertical force over stance against the adults' mean",
        ["m/s", "people", "steps", "RMSE, % of body weight"],
        rows,
    )


if __name__ == "__main__":
    for each in all_tasks().values():
        assess(each)
    against_measured_walking()
