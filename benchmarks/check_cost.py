"""What the check stage adds to the time of a file and of a live step."""

import warnings
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from _common import long_walk, table

import kinodyn
from kinodyn.motion.markers import fit
from kinodyn.sensing import live
from kinodyn.sensing.whole_recording import estimate

CHECKS = {
    fit: ("checked_markers", "find_strays", "as_faults"),
    estimate: ("checked", "live_faults", "check_flight", "check_tilt", "check_mean_force"),
    live: ("inspect",),
}
REPEATS = 5


def share_added(run):
    """Return the time in the checks, in % of the rest, and the whole time in ms, of the fastest of some runs."""
    in_checks = []

    def timed(check):
        def call(*arguments, **keywords):
            start = perf_counter()
            found = check(*arguments, **keywords)
            in_checks.append(perf_counter() - start)
            return found

        return call

    runs = []
    with ExitStack() as stack:
        for module, names in CHECKS.items():
            for name in names:
                stack.enter_context(patch.object(module, name, timed(getattr(module, name))))
        for _ in range(REPEATS):
            in_checks.clear()
            start = perf_counter()
            run()
            runs.append((perf_counter() - start, sum(in_checks)))
    whole, checks = min(runs)
    return 100.0 * checks / (whole - checks), 1e3 * whole


warnings.simplefilter("ignore", kinodyn.KinodynWarning)
rows = []
with TemporaryDirectory() as folder:
    for seconds in (3, 60):
        walk = long_walk(seconds)
        for ending in ("trc", "bvh"):
            path = Path(folder, f"{seconds}.{ending}")
            walk.save(path)
            rows.append(
                [f"{ending.upper()}, {seconds} s", *share_added(lambda path=path: kinodyn.estimate(path, 70.0))]
            )
    rows.append(["poses in memory, 60 s", *share_added(lambda: kinodyn.estimate(walk.motion, 70.0))])
    rows.append(["live, 10 s", *share_added(lambda: kinodyn.estimate(walk.motion[:1000], 70.0, live=True))])
table("A walk at 100 Hz", ["", "% added by the checks", "ms in all"], rows)
