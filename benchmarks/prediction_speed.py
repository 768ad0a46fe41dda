"""What predictions cost, as ratios within one run: python prediction_speed.py [EARLIER/src]

With the source folder of an earlier version, that version answers the same requests in turn with this one.
"""

import sys
from contextlib import suppress
from time import perf_counter

import numpy as np
from _common import table
from _versions import SERVE, TODAY, Version, serve

import kinodyn

QUICK_REQUESTS = 100
SLOW_REQUESTS = 8
SEED = 5
FIVE_METRES = 5.0


def milliseconds_of(**request):
    """Time a whole call of `predict`. A refusal counts as an answer."""
    start = perf_counter()
    with suppress(kinodyn.Infeasible):
        kinodyn.predict(**request)
    return 1e3 * (perf_counter() - start)


def random_parameters(name, count):
    """Draw from the fitted ranges, but leave the strength alone, which not every version has."""
    from kinodyn.prediction.tasks import find_task

    task = find_task(name)
    cases = task.space.from_unit(np.random.default_rng(SEED).random((count, len(task.space.names))))
    requests = [task.values(case) for case in cases]
    for parameters in requests:
        del parameters["strength"]
        if name == "walk-to":
            bearing = np.arctan2(parameters["goal_y"], parameters["goal_x"])
            parameters.update(goal_x=FIVE_METRES * np.cos(bearing), goal_y=FIVE_METRES * np.sin(bearing))
    return requests


def times(versions, jobs, count):
    """Time jobs, each a task and a method, in turn: by job, shape (count, versions)."""
    requests = {job: random_parameters(job[0], count) for job in jobs}
    found = {job: [] for job in jobs}
    for index in (0, *range(count)):  # the first warms up
        for task, method in jobs:
            request = {"task": task, "method": method, "parameters": requests[task, method][index]}
            found[task, method].append([version.ask(**request) for version in versions])
    return {job: np.array(rows[1:]) for job, rows in found.items()}


def usual_stride(versions):
    """Time a walk of the default body, whose blend mostly needs no correction: shape (count, versions)."""
    speeds = np.linspace(1.0, 1.6, QUICK_REQUESTS).tolist()
    return np.array([[each.ask(task="walk", speed=speed) for each in versions] for speed in speeds])


def beside_earlier(today, earlier):
    found = times([today, earlier], [("walk", "gp")], QUICK_REQUESTS)
    found["walk, default body", "gp"] = usual_stride([today, earlier])
    found |= times([today, earlier], [("walk", "solve"), ("box-jump", "solve")], SLOW_REQUESTS)
    rows = []
    for (task, method), milliseconds in found.items():
        now, before = np.median(milliseconds, axis=0).tolist()
        mean_now, mean_before = milliseconds.mean(axis=0).tolist()
        rows.append([task, method, now, before, before / now, mean_before / mean_now])
    table(
        "Beside the earlier version", ["task", "method", "median, ms", "earlier", "times as fast", "by the means"], rows
    )


def among_tasks(today):
    from kinodyn.prediction.tasks import TASKS

    defaults = times([today], [(task.name, "gp") for task in TASKS], QUICK_REQUESTS)
    solves = times([today], [(task.name, "solve") for task in TASKS], SLOW_REQUESTS)
    stride = np.median(defaults["walk", "gp"])
    rows = []
    for task in TASKS:
        default = defaults[task.name, "gp"]
        median = float(np.median(default))
        solve = float(np.median(solves[task.name, "solve"]))
        rows.append([task.name, median, float(default.mean()), median / stride, solve, median / solve])
    header = ["task", "default: median, ms", "mean", "median in strides", "solve, ms", "default over solve"]
    table("Each task; walk-to goes 5 m", header, rows)


if __name__ == "__main__":
    if sys.argv[1:] == [SERVE]:
        serve(milliseconds_of)
    else:
        today = Version(__file__, TODAY)
        for folder in sys.argv[1:]:
            beside_earlier(today, Version(__file__, folder))
        among_tasks(today)
