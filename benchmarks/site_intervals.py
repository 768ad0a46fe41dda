"""How often the 90 % intervals hold where more than the feet bear, in simulation and on the training tables."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np
from _common import recordings, table

import kinodyn
from kinodyn.api.recording import Labelled
from kinodyn.contact.forces import INTERVAL, SITES
from kinodyn.contact.scene import Box, Scene
from kinodyn.contact.sites.table import FEET, HANDS, SEAT
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD
from kinodyn.measurement.trials import Trial, read_trials
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.multi_contact.strangers import Capture, simulate_stranger

SEEDS = range(200, 218)  # the error bars were fitted on 100 to 114
CAPTURES = get_args(Capture)
PARTS = np.array([name.split("_")[-1] for name in SITES])
SMOOTHING = 0.05  # s, of the force that the seat and the feet must supply
SEATED = 0.25  # body weights on the seat, well above what the plates leave unexplained in standing
SITTING = 0.055  # body heights from the seat up to the pelvis
CHAIR_WIDTH = 0.4  # m
ALL_THE_TIME = ((0.0, 1e6),)  # s


class Case(NamedTuple):
    """A motion, and its true forces in N, which are NaN where they do not count, shape (n, sites, 3)."""

    known: Labelled
    force: np.ndarray


class Outcome(NamedTuple):
    """For each of m times that a site truly bears: the error and its bar in body weights, and if it was missed."""

    error: np.ndarray
    std: np.ndarray
    is_missed: np.ndarray


def simulated() -> Iterator[tuple[str, Case]]:
    """Yield each script's people with the name of their capture. Frames in which only feet bear do not count."""
    for kind in SCRIPTS | FLOOR_SCRIPTS:
        for seed in SEEDS:
            capture = CAPTURES[seed % len(CAPTURES)]
            known = Labelled(str(seed), kind, *simulate_stranger(kind, capture, seed))
            force = known.truth.force.copy()
            others_load = np.linalg.norm(np.delete(force, FEET, axis=1), axis=2).max(axis=1)
            force[others_load <= CONTACT_THRESHOLD * known.body.weight] = np.nan
            yield capture, Case(known, force)


def on_the_bar(trial: Trial) -> Case:
    """Keep the hands' vertical forces, since the others are not trusted."""
    known = Labelled.read(trial)
    force = np.full_like(known.truth.force, np.nan)
    force[:, HANDS, 2] = known.truth.force[:, HANDS, 2]
    return Case(known, force)


def seated(trial: Trial) -> Case:
    """Give the seat what the plates under the feet leave of the required force, and keep the frames of sitting."""
    known = Labelled.read(trial.model_copy(update={"measured_s": ALL_THE_TIME}))
    _, required = required_wrench(known.motion, known.body, width=SMOOTHING)
    force = known.truth.force.copy()
    force[:, SEAT] = required[:, :3] - force[:, FEET].sum(axis=1)
    force[~(force[:, SEAT, 2] > SEATED * known.body.weight)] = np.nan
    return Case(replace(known, activity="sitting, no scene"), force)


def with_a_chair(case: Case) -> Case:
    """Put a box under the place where the pelvis sits."""
    motion = case.known.motion
    is_seated = np.isfinite(case.force[:, SEAT, 2])
    x, y, z = np.median(motion.positions[is_seated, 0], axis=0)
    top = z - SITTING * motion.skeleton.height
    chair = Box(name="chair", center=(x, y, top / 2.0), size=(CHAIR_WIDTH, CHAIR_WIDTH, top))
    return case._replace(known=replace(case.known, activity="sitting, chair given", scene=Scene(surfaces=(chair,))))


def outcomes(case: Case, method: DefaultMethod) -> Iterator[tuple[str, Outcome]]:
    """Yield each part of the body that bears, with how its forces were estimated."""
    known = case.known
    weight = known.body.weight
    forces = estimate_contacts(known.motion, known.body, method=method, scene=known.scene, live=method.live)
    bears = np.linalg.norm(np.nan_to_num(case.force), axis=2) > CONTACT_THRESHOLD * weight
    error = (forces.force - case.force) / weight
    for part in dict.fromkeys(PARTS):
        counts = bears & (part == PARTS) & known.motion.valid[:, None]
        if counts.any():
            yield part, Outcome(error[counts], forces.force_std[counts] / weight, forces.in_contact[counts] == 0.0)


def pooled(several: list[Outcome]) -> Outcome:
    return Outcome(*map(np.concatenate, zip(*several, strict=True)))


def covered(outcome: Outcome) -> str:
    """Return the % of forces within their interval along x, y and z. A dash stands for an axis without a truth."""
    shares = (np.abs(outcome.error) <= INTERVAL * outcome.std).mean(axis=0)
    is_known = np.isfinite(outcome.error).all(axis=0)
    return " / ".join(f"{100.0 * share:.0f}" if known else "-" for share, known in zip(shares, is_known, strict=True))


def report(title: str, heading: str, groups: dict[tuple[str, str], dict[bool, list[Outcome]]]) -> None:
    rows = []
    for names, by_mode in groups.items():
        whole_file = pooled(by_mode[False])
        live = pooled(by_mode[True])
        missed = 100.0 * whole_file.is_missed.mean()
        rmse = 100.0 * np.sqrt(np.mean(whole_file.error[:, 2] ** 2))
        std = 100.0 * np.median(whole_file.std[:, 2])
        rows.append([*names, covered(whole_file), covered(live), *(f"{each:.0f}" for each in (missed, rmse, std))])
    header = [heading, "site", "covered x / y / z, %", "live", "missed, %", "RMSE z, % BW", "median std z, % BW"]
    table(title, header, rows)


def no_groups() -> dict[tuple[str, str], dict[bool, list[Outcome]]]:
    return defaultdict(lambda: defaultdict(list))


def report_simulated(methods: list[DefaultMethod]) -> None:
    by_activity = no_groups()
    by_capture = no_groups()
    for capture, case in simulated():
        for method in methods:
            for part, outcome in outcomes(case, method):
                by_activity[case.known.activity, part][method.live].append(outcome)
                by_capture[capture, "all"][method.live].append(outcome)
    report("Simulated people, by activity", "activity", by_activity)
    report("Simulated people, by capture", "capture", by_capture)


def report_measured(methods: list[DefaultMethod]) -> None:
    sitting = [seated(trial) for trial in read_trials(recordings() / "train.csv") if trial.activity == "sit_to_stand"]
    hanging = [on_the_bar(trial) for trial in read_trials(recordings() / "hands-train.csv")]
    groups = no_groups()
    for case in (*hanging, *map(with_a_chair, sitting), *sitting):
        for method in methods:
            for part, outcome in outcomes(case, method):
                groups[case.known.activity, part][method.live].append(outcome)
    report("Measured people, whom the networks have learnt from", "activity", groups)


if __name__ == "__main__":
    warnings.simplefilter("ignore", kinodyn.KinodynWarning)
    both_modes = [DefaultMethod(live=live) for live in (False, True)]
    report_simulated(both_modes)
    report_measured(both_modes)
