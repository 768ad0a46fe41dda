"""Real trials sent frame by frame as markers, joints and a skeleton's frames, against their whole-file estimates.

`python benchmarks/live_sources.py train.csv 8` takes another table, and every eighth of its trials.
"""

import sys
import warnings
from collections import defaultdict
from dataclasses import replace

import numpy as np
from _common import recordings, table
from faults import KINDS, TOLERANCE, clean_trial

import kinodyn
from kinodyn import Flag
from kinodyn.contact.sites.table import FEET
from kinodyn.formats.bag.points.simulated import joint_positions
from kinodyn.formats.bag.points.tf.names import ROS4HRI
from kinodyn.measurement.trials import read_trials
from kinodyn.motion.animation.joint_presets import PRESETS
from kinodyn.motion.markers.markers import Markers
from kinodyn.parallel import parallel_map
from kinodyn.sources.points.followers import JointCalibrator, MarkerCalibrator
from kinodyn.synthetic import capture_faults as put
from kinodyn.synthetic.live_capture import forces_live, in_bursts

SETTLED = 2.5  # s
SHORTEST_TRIAL = 3.5  # s
LONGEST_TRIAL = 10.0  # s that are used
DOUBTED = Flag.SUSPECT | Flag.MISSING
FLAGGED = DOUBTED | Flag.FILLED | Flag.ONE_SIDED


def as_sent(points, _rng):
    return points, points.time


def occluded(points, rng):
    """Hide each point once, for 0.02 to 0.6 s."""
    for column in range(len(points.names)):
        start = rng.integers(len(points.time))
        stop = points.time.searchsorted(points.time[start] + rng.uniform(0.02, 0.6))
        points = put.displaced(points, slice(start, stop), [column], [np.nan] * 3)
    return points, points.time


def bursts_and_loss(points, rng):
    """Lose 2 % of the frames, and stamp the others as they arrive, every 33 ms."""
    kept = points[rng.random(len(points.time)) > 0.02]
    return kept, in_bursts(kept.time, 0.033)


def depth_camera(points, rng):
    """Take about 30 frames a second, with 5 mm of noise, so that the bones' lengths wobble."""
    slow = points[:: round(1.0 / (30.0 * np.median(np.diff(points.time))))]
    return replace(slow, points=slow.points + rng.normal(0.0, 0.005, slow.points.shape)), slow.time


def streams(clean):
    """Yield each source's name, its calibrator, its points and the conditions to try."""
    joints = joint_positions(clean.motion, "smpl")
    time = clean.motion.time
    numbers = tuple(map(str, range(joints.shape[1])))
    names = tuple(ROS4HRI.values())
    frames = joints[:, [PRESETS["smpl"][name] for name in names]]
    conditions = (as_sent, occluded, bursts_and_loss)
    yield "markers", MarkerCalibrator(), clean.markers, conditions
    yield "joints", JointCalibrator("smpl"), Markers(time, numbers, joints), (*conditions, depth_camera)
    yield "tf", JointCalibrator(), Markers(time, names, frames), (*conditions, depth_camera)


def differences(forces, whole):
    """Return each foot's force less the whole file's, in body weights, shape (n, 2, 3), and the flags, once settled."""
    rows = np.flatnonzero((forces.time > whole.forces.time[0] + SETTLED) & (forces.flags & Flag.ONE_SIDED == 0))
    whole_rows = whole.forces.time.searchsorted(forces.time[rows])
    return (forces.force[rows] - whole.forces.force[whole_rows])[:, FEET] / whole.body.weight, forces.flags[rows]


def play(job):
    seed, trial = job
    warnings.simplefilter("ignore", kinodyn.KinodynWarning)
    clean = clean_trial(trial, np.random.default_rng(seed), LONGEST_TRIAL)
    if np.ptp(clean.markers.time) < SHORTEST_TRIAL:
        return [], []
    whole = kinodyn.estimate(clean.motion, trial.mass_kg)
    scores = []
    for source, calibrator, points, conditions in streams(clean):
        for condition in conditions:
            sent, stamps = condition(points, clean.rng)
            try:
                errors, flags = differences(forces_live(sent, calibrator, trial.mass_kg, stamps=stamps), whole)
            except kinodyn.KinodynError as error:
                print(f"{trial.name}, {source}, {condition.__name__}: {error}")
                continue
            is_valid = flags & DOUBTED == 0
            rmse = np.sqrt(np.nanmean(errors[is_valid] ** 2, axis=(0, 1))).max() if is_valid.any() else np.nan
            scores.append((source, condition.__name__, trial.activity, 100.0 * rmse, 100.0 * is_valid.mean()))
    return scores, sweep_faults(clean, trial, whole.body.weight)


def sweep_faults(clean, trial, weight):
    """Return the largest unflagged change of a foot's force by each fault of markers, in body weights."""
    unharmed = forces_live(clean.markers, MarkerCalibrator(), trial.mass_kg)
    worst = []
    for kind, (sizes, make) in KINDS.items():
        for size in sizes:
            faulty = make(clean, size)
            if not isinstance(faulty, Markers) or len(faulty.time) < len(clean.markers.time):
                continue
            try:
                forces = forces_live(faulty, MarkerCalibrator(), trial.mass_kg)
            except kinodyn.KinodynError:
                worst.append((kind, np.nan))
                continue
            rows = np.minimum(unharmed.time.searchsorted(forces.time), len(unharmed) - 1)
            changes = np.linalg.norm(forces.force - unharmed.force[rows], axis=2)[forces.flags & FLAGGED == 0]
            worst.append((kind, np.nan_to_num(changes).max(initial=0.0) / weight))
    return worst


def print_scores(scores):
    groups = defaultdict(list)
    for source, condition, activity, *figures in scores:
        groups[source, condition.replace("_", " ")].append((activity == "run", *figures))
    rows = []
    for key, figures in groups.items():
        is_run, rmse, valid = np.array(figures).T
        runs = rmse[is_run == 1.0]
        rows.append([*key, len(rmse), np.nanmean(rmse), np.nanmax(rmse), np.nanmax(runs), valid.mean()])
    header = ["source", "condition", "trials", "mean", "worst", "worst run", "valid frames, %"]
    table(f"A foot's RMSE against the whole file after {SETTLED} s, worst axis, % of body weight", header, rows)


def print_faults(worst):
    groups = defaultdict(list)
    for kind, change in worst:
        groups[kind].append(change)
    rows = [
        [kind, len(changes), int(np.sum(np.array(changes) > TOLERANCE)), np.nanmax(changes), np.isnan(changes).sum()]
        for kind, changes in groups.items()
    ]
    header = ["fault", "cases", f"over {TOLERANCE}", "worst", "refused"]
    table("The largest unflagged change of a force by a fault of live markers, in body weights", header, rows)


if __name__ == "__main__":
    name, stride = (sys.argv[1], int(sys.argv[2])) if len(sys.argv) > 2 else ("test.csv", 1)
    jobs = list(enumerate(read_trials(recordings() / name)))[::stride]
    played = [result for _, result in sorted(parallel_map(play, jobs), key=lambda each: each[0])]
    print_scores([score for scores, _ in played for score in scores])
    print_faults([case for _, worst in played for case in worst])
