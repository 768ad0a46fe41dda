"""The cost of a frame in which more than the feet touch, against a frame of real running."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np
from _common import recordings, table

from kinodyn import Body, Motion, Scene, Skeleton
from kinodyn.formats import read_motion
from kinodyn.motion.resampling import resample
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.synthetic.capture_errors import as_inertial
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS
from kinodyn.synthetic.posing import blend, pose

RUN = "hamner2013/stanford_run19/Run_3.trc"
CRAWL = "../cases/floor/crawl.npz"
MASS = 70.0  # kg
RATES = (60.0, 100.0, 240.0)  # Hz
KINDS = ("all-fours", "plank", "lie", "bar")
DURATION = 4.4  # s of each script
ROUNDS = 15


def recorded(name: str, rate: float) -> tuple[Motion, Scene]:
    motion = read_motion(recordings() / name)
    return resample(motion, np.arange(motion.time[0], motion.time[-1], 1.0 / rate)), Scene()


def scripted(kind: str, rate: float) -> tuple[Motion, Scene]:
    """Return a script with a suit's simulated errors, which make the search for contacts work harder."""
    rng = np.random.default_rng(0)
    skeleton = Skeleton.from_height(1.75)
    keys, scene, _ = (SCRIPTS | FLOOR_SCRIPTS)[kind](skeleton, rng.uniform, np.array([True, True]))
    time = np.arange(0.0, DURATION, 1.0 / rate)
    return as_inertial(pose(skeleton, time, blend(keys, time)), rng, rate=None), scene


def pipeline(motion: Motion, scene: Scene, *, live: bool) -> Callable[[], object]:
    """Return a call of the whole pipeline, with its model already read."""
    body = Body.from_skeleton(motion.skeleton, MASS)
    return partial(estimate_contacts, motion, body, method=DefaultMethod(live=live), scene=scene, live=live)


def costs(cases: list[tuple[Motion, Scene]], *, live: bool) -> np.ndarray:
    """Return each case's least microseconds a frame. They take turns, so that a busy spell slows all alike."""
    calls = [pipeline(motion, scene, live=live) for motion, scene in cases]
    seconds = np.empty((ROUNDS, len(cases)))
    for turn, case in np.ndindex(seconds.shape):
        start = perf_counter()
        calls[case]()
        seconds[turn, case] = perf_counter() - start
    return 1e6 * seconds.min(axis=0) / [len(motion) for motion, _ in cases]


if __name__ == "__main__":
    rows = []
    for live in (False, True):
        for rate in RATES:
            cases = [recorded(RUN, rate), *(scripted(kind, rate) for kind in KINDS), recorded(CRAWL, rate)]
            running, *others = costs(cases, live=live)
            rows.append(["live" if live else "whole file", round(rate), running, *(others / running)])
    table("A frame's cost, in frames of running", ["mode", "Hz", "running, microseconds", *KINDS, "belly crawl"], rows)
