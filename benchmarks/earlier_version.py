"""The live step and whole files beside an earlier version: python earlier_version.py EARLIER/src

The two versions take turns on one core, and read the same files.
"""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from _common import frame_times, long_walk, table, usual_microseconds
from _live import live_frames
from _versions import SERVE, TODAY, Version, serve

import kinodyn

MASS = 70.0  # kg
STREAM_DURATION = 1.5  # s
FILES = (("bvh", 120.0), ("trc", 120.0), ("trc", 5.0))  # endings, and durations in s
HOT_ROUNDS = 21
PACED_ROUNDS = 5
FILE_ROUNDS = 3


def stream_times(path, paced):
    """Return the seconds of each live step over a recording."""
    motion = kinodyn.read_motion(path)
    body = kinodyn.Body.from_skeleton(motion.skeleton, MASS)
    return frame_times(live_frames(motion, body), paced=paced)


def file_time(path):
    """Return the processor's seconds from a recording to a CSV file of its forces."""
    start = process_time()
    kinodyn.estimate(path, MASS).save(Path(path).with_suffix(".csv"))
    return process_time() - start


def answer(job, **arguments):
    warnings.simplefilter("ignore", kinodyn.KinodynWarning)
    return {"stream": stream_times, "file": file_time}[job](**arguments)


def in_turn(versions, rounds, **request):
    """Return each version's answers to a request that is repeated."""
    answers = [[version.ask(**request) for version in versions] for _ in range(rounds)]
    return zip(*answers, strict=True)


def live_rows(versions, folder):
    path = str(folder / "stream.bvh")
    long_walk(STREAM_DURATION).save(path)
    in_turn(versions, 1, job="stream", path=path, paced=False)  # compiles
    for mode, rounds in (("hot", HOT_ROUNDS), ("paced", PACED_ROUNDS)):
        times = in_turn(versions, rounds, job="stream", path=path, paced=mode == "paced")
        now, before = map(usual_microseconds, times)
        yield f"Live step, {mode}, µs", now, before, now / before


def file_rows(versions, folder):
    for ending, nominal_duration in FILES:
        walk = long_walk(nominal_duration)
        duration = float(np.ptp(walk.motion.time))
        path = str(folder / f"walk.{ending}")
        walk.save(path)
        in_turn(versions, 1, job="file", path=path)  # compiles
        now, before = map(min, in_turn(versions, FILE_ROUNDS, job="file", path=path))
        job = f"{ending.upper()} of {nominal_duration:.0f} s to CSV, times real time"
        yield job, duration / now, duration / before, now / before


def compare(earlier_source):
    versions = [Version(__file__, source) for source in (TODAY, earlier_source)]
    with TemporaryDirectory() as scratch:
        rows = [*live_rows(versions, Path(scratch)), *file_rows(versions, Path(scratch))]
    table("Beside the earlier version", ["Job", "This version", "Earlier", "Times the earlier cost"], rows)


if __name__ == "__main__":
    if sys.argv[1:] == [SERVE]:
        serve(answer)
    elif len(sys.argv) == 2:
        compare(sys.argv[1])
    else:
        print("Skipped: name the folder src of an earlier version.")
