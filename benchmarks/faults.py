"""Capture faults of every kind, at several sizes and places, put into real trials, as files and as live streams.

`python benchmarks/faults.py train.csv 0.2` takes another table, and a fifth of the cases.
"""

import sys
import warnings
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from _common import recordings, table

import kinodyn
from kinodyn import Flag
from kinodyn.body.segments import SEGMENTS
from kinodyn.formats import read_markers
from kinodyn.measurement.trials import read_trials
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.recognition import recognise
from kinodyn.parallel import parallel_map
from kinodyn.synthetic import capture_faults as put

TOLERANCE = 0.5  # body weights
FLAGGED = Flag.FILLED | Flag.SUSPECT | Flag.MISSING
ONE_FRAME = 0.0
TO_THE_END = np.inf
LEG = ("upper_leg", "lower_leg", "foot", "toe")


class Clean(NamedTuple):
    """A trial to put faults into, and a generator that picks where."""

    markers: object
    motion: kinodyn.Motion
    column_of: dict[str, int]  # by landmark
    segment_of: dict[int, str]  # by column
    rng: np.random.Generator

    def span(self, seconds):
        posed = np.flatnonzero(self.motion.valid)
        start = int(posed[int(self.rng.uniform(0.15, 0.7) * len(posed))])
        count = max(1, round(min(seconds * self.motion.rate, len(self.motion))))
        return slice(start, min(start + count, len(self.motion)))

    def direction(self):
        vector = self.rng.normal(size=3)
        return vector / np.linalg.norm(vector)

    def side(self):
        return self.rng.choice(["left_", "right_"])

    def on(self, *endings):
        return [column for column, segment in self.segment_of.items() if segment.endswith(endings)]

    def one_on(self, *endings):
        return [self.rng.choice(self.on(*endings) or list(self.segment_of))]

    def twins(self, *endings):
        """Return the columns of left markers on some segments, and those of their right twins."""
        pairs = [
            (column, self.column_of[name.replace("left_", "right_")])
            for name, column in self.column_of.items()
            if name.startswith("left_") and name.replace("left_", "right_") in self.column_of
            if column in self.on(*endings)
        ]
        return np.array(pairs, dtype=int).reshape(-1, 2).T.tolist()


def smeared_jump(clean, metres):
    frames = clean.span(TO_THE_END)
    elapsed = clean.motion.time[frames] - clean.motion.time[frames.start]
    progress = (1.0 - np.cos(np.pi * np.minimum(elapsed / 0.08, 1.0))) / 2.0
    return put.shifted(clean.motion, frames, metres * np.outer(progress, clean.direction()))


def marker_away(clean, seconds, metres):
    by = metres / clean.motion.unit * clean.direction()
    return put.displaced(clean.markers, clean.span(seconds), clean.one_on("pelvis", *LEG), by)


def marker_slides(clean, metres):
    frames = clean.span(TO_THE_END)
    elapsed = clean.motion.time[frames] - clean.motion.time[frames.start]
    by = metres / clean.motion.unit * np.outer(np.minimum(elapsed / 0.3, 1.0), clean.direction())
    return put.displaced(clean.markers, frames, clean.one_on("pelvis", *LEG), by)


def one_pair_swapped(clean, seconds):
    left, right = clean.twins("pelvis", *LEG)
    pair = clean.rng.integers(len(left))
    return put.swapped(clean.markers, clean.span(seconds), [left[pair]], [right[pair]])


def leg_jumps(clean, size):
    seconds, degrees = size
    segment = clean.side() + clean.rng.choice(LEG[:2])
    return put.turned(clean.motion, clean.span(seconds), segment, np.radians(degrees) * clean.direction())


DURATIONS = (ONE_FRAME, 0.1, 0.4)  # s
KINDS = {
    "the body jumps": (
        (0.02, 0.05, 0.1, 2.0),
        lambda clean, metres: put.shifted(clean.motion, clean.span(TO_THE_END), metres * clean.direction()),
    ),
    "it jumps and comes back": (
        DURATIONS,
        lambda clean, seconds: put.shifted(clean.motion, clean.span(seconds), 0.1 * clean.direction()),
    ),
    "it jumps over 80 ms": ((0.1, 0.5), smeared_jump),
    "the heading is reset": (
        (0.3, 2.0),
        lambda clean, angle: put.with_heading_reset(clean.motion, clean.span(TO_THE_END).start, angle),
    ),
    "a leg jumps and comes back": (((ONE_FRAME, 45), (0.1, 15), (0.4, 15), (0.4, 45)), leg_jumps),
    "the pose freezes": (DURATIONS, lambda clean, seconds: put.frozen(clean.motion, clean.span(seconds))),
    "the root freezes": (DURATIONS, lambda clean, seconds: put.with_frozen_root(clean.motion, clean.span(seconds))),
    "poses are lost": ((0.03, *DURATIONS), lambda clean, seconds: put.without_poses(clean.motion, clean.span(seconds))),
    "frames are skipped": (
        (ONE_FRAME, 0.03, 0.1),
        lambda clean, seconds: put.skipped(clean.motion, clean.span(seconds)),
    ),
    "all markers stick": (DURATIONS, lambda clean, seconds: put.held(clean.markers, clean.span(seconds))),
    "a foot's markers stick": (
        (0.1, 0.4, TO_THE_END),
        lambda clean, seconds: put.held(clean.markers, clean.span(seconds), clean.on(clean.side() + "foot")),
    ),
    "a pelvis marker sticks": (
        (0.1, 0.4, TO_THE_END),
        lambda clean, seconds: put.held(clean.markers, clean.span(seconds), clean.one_on("pelvis")),
    ),
    "a marker jumps and comes back": (
        ((ONE_FRAME, 0.2), (0.1, 0.05), (0.4, 0.05), (0.4, 0.2)),
        lambda clean, size: marker_away(clean, *size),
    ),
    "a marker falls off": ((0.15, 0.5), marker_slides),
    "two labels swap": ((*DURATIONS, TO_THE_END), one_pair_swapped),
    "the legs' labels swap": (
        DURATIONS,
        lambda clean, seconds: put.swapped(clean.markers, clean.span(seconds), *clean.twins(*LEG)),
    ),
    "markers' frames are skipped": (
        (ONE_FRAME, 0.03, 0.1),
        lambda clean, seconds: put.skipped(clean.markers, clean.span(seconds)),
    ),
}


class Outcome(NamedTuple):
    """Of one fault in one trial. A refusal has NaN for its figures."""

    kind: str
    live: bool
    case: str
    worst: float  # the largest unflagged difference of a contact's force from the clean one, in body weights
    flagged: float  # s, beyond those of the clean trial


def is_flagged(result):
    return (result.forces.flags & FLAGGED) != 0


def compare(faulty, clean):
    rows = clean.motion.frame_numbers.searchsorted(faulty.motion.frame_numbers)
    differences = np.linalg.norm(faulty.forces.force - clean.forces.force[rows], axis=2) / clean.body.weight
    unflagged = np.nan_to_num(differences[~is_flagged(faulty)])
    return unflagged.max(initial=0.0), np.sum(is_flagged(faulty) & ~is_flagged(clean)[rows]) / clean.motion.rate


def turned_back(result, heading):
    """A reset heading turns the forces with it, which is right. Only their vertical parts can be compared."""
    if heading:
        result = kinodyn.Result(result.motion, result.body, result.forces[np.arange(len(result.forces))])
        result.forces.force[..., :2] = 0.0
    return result


def clean_trial(trial, rng, seconds=TO_THE_END):
    markers = read_markers(trial.motion)
    markers = markers[markers.time - markers.time[0] < seconds]
    found = recognise(markers)
    columns = [markers.names.index(label) for label in found.labels]
    column_of = {landmark.name: column for landmark, column in zip(found.landmarks, columns, strict=True)}
    segment_of = {column: SEGMENTS[landmark.segment] for landmark, column in zip(found.landmarks, columns, strict=True)}
    return Clean(markers, fit_markers(markers), column_of, segment_of, rng)


def sweep(job):
    seed, trial, share = job
    warnings.simplefilter("ignore", kinodyn.KinodynWarning)
    rng = np.random.default_rng(seed)
    clean = clean_trial(trial, rng)
    twins = {live: kinodyn.estimate(clean.motion, trial.mass_kg, live=live) for live in (False, True)}

    outcomes = []
    for kind, (sizes, make) in KINDS.items():
        for size in sizes:
            faulty = make(clean, size)
            if rng.random() > share:
                continue
            for live, twin in twins.items():
                try:
                    faulty = faulty if isinstance(faulty, kinodyn.Motion) else fit_markers(faulty)
                    result = kinodyn.estimate(faulty, trial.mass_kg, live=live)
                    figures = compare(*(turned_back(each, "heading" in kind) for each in (result, twin)))
                except kinodyn.KinodynError:
                    figures = np.nan, np.nan
                outcomes.append(Outcome(kind, live, f"{trial.name}, size {size}", *figures))
    new_flags = [newly_flagged(twin) for twin in twins.values()]
    return outcomes, (trial.activity, len(clean.motion), *new_flags)


def newly_flagged(result):
    """Count the frames that the check stage flags."""
    reached = (result.forces.flags & Flag.SUSPECT) != 0
    for fault in result.motion.faults:
        reached[fault.frames(result.motion.time)] = True
    return int(np.sum(reached & is_flagged(result)))


def print_faults(outcomes):
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.kind, outcome.live].append((outcome.worst, outcome.flagged))
    rows = []
    for kind in KINDS:
        row = [kind, len(groups[kind, False])]
        for live in (False, True):
            worst, flagged = np.array(groups[kind, live]).T
            row += [int(np.sum(worst > TOLERANCE)), float(np.nanmax(worst)), float(np.nanmedian(flagged))]
        rows.append([*row, int(np.isnan(worst).sum())])
    figures = [f"over {TOLERANCE}", "worst", "median s flagged"]
    header = ["fault", "cases", *figures, *(f"live: {name}" for name in figures), "refused"]
    table("The largest unflagged difference from the clean estimate, in body weights", header, rows)
    misses = [[each.kind, each.case, each.live, each.worst] for each in outcomes if each.worst > TOLERANCE]
    table("The cases that are over", ["fault", "case", "live", "worst"], misses)


def print_clean(counts):
    totals = defaultdict(lambda: np.zeros(3))
    for activity, *frames in counts:
        totals[activity] += frames
        totals["all"] += frames
    rows = [[name, int(total[0]), *(100.0 * total[1:] / total[0]).tolist()] for name, total in sorted(totals.items())]
    table("Frames of the clean trials that the check flags", ["activity", "frames", "%", "live: %"], rows)


if __name__ == "__main__":
    name, share = (sys.argv[1], float(sys.argv[2])) if len(sys.argv) > 2 else ("test.csv", 1.0)
    jobs = [(seed, trial, share) for seed, trial in enumerate(read_trials(recordings() / name))]
    swept = [result for _, result in sorted(parallel_map(sweep, jobs), key=lambda each: each[0])]
    print_faults([outcome for outcomes, _ in swept for outcome in outcomes])
    print_clean([counts for _, counts in swept])
