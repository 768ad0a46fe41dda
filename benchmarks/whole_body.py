"""The cost of a frame in which more than the feet touch, against a frame of real running."""

from functools import partial

import numpy as np
from _common import best_of, recordings, table

from kinodyn import Body, Motion, Scene, Skeleton
from kinodyn.formats import read_motion
from kinodyn.motion.resampling import resample
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.synthetic.capture_errors import as_inertial
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import blend, pose

RUN = "hamner2013/stanford_run19/Run_3.trc"
MASS = 70.0  # kg
RATES = (60.0, 100.0, 240.0)  # Hz
KINDS = ("all-fours", "lie", "plank", "bar", "table")


def scripted(kind: str, rate: float) -> tuple[Motion, Scene]:
    """Return a script with a suit's simulated errors, which make the search for contacts work harder."""
    rng = np.random.default_rng(0)
    skeleton = Skeleton.from_height(1.75)
    keys, scene, _ = (SCRIPTS | FLOOR_SCRIPTS)[kind](skeleton, rng.uniform, np.array([True, True]))
    last_time, _ = keys[-1]
    time = np.arange(0.0, max(last_time, 4.0), 1.0 / rate)
    return as_inertial(pose(skeleton, time, blend(keys, time)), rng, rate=None), scene


def cost(motion: Motion, scene: Scene, *, live: bool) -> float:
    """Return the microseconds that the whole pipeline takes for a frame."""
    body = Body.from_skeleton(motion.skeleton, MASS)
    return 1e6 * best_of(partial(estimate_contacts, motion, body, scene=scene, live=live), 9) / len(motion)


if __name__ == "__main__":
    run = read_motion(recordings() / RUN)
    rows = []
    for live in (False, True):
        for rate in RATES:
            running = cost(resample(run, np.arange(run.time[0], run.time[-1], 1.0 / rate)), Scene(), live=live)
            ratios = [cost(*scripted(kind, rate), live=live) / running for kind in KINDS]
            rows.append(["live" if live else "whole file", round(rate), running, *ratios])
    table("A frame's cost, in frames of running", ["mode", "Hz", "running, microseconds", *KINDS], rows)
