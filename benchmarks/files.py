"""Whole files: speed, memory, refusals, and two cores against one: python files.py [PART...]

The parts are commands, refusals and cohort; by default all. The throughput always runs, since it writes their files.
"""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from timeit import repeat

import numpy as np
from _common import long_walk, one_core, table

import kinodyn

RUNS = (3, 2, 1)  # of each length, from the shortest, whose first run loads the compiled code
PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))"


def command(*words):
    """Return a run's seconds, its peak memory in MB and its message."""
    start, program = perf_counter(), f"{PEAK}; from kinodyn.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, *map(str, words)], capture_output=True, text=True)
    return (perf_counter() - start, int(done.stdout.split()[-1]) / 1024.0, done.stderr if done.returncode else "")


def estimate(path):
    return command("estimate", path, "--mass", 70, "-o", path.with_suffix(".csv"))


def seconds_of(job, recording, runs):
    """Return the least time of some runs."""
    return min(repeat(partial(job, recording), number=1, repeat=runs))


def throughput(folder):
    def to_csv(path):
        kinodyn.estimate(path, 70.0).save(folder / "out.csv")

    walks = {"short": long_walk(5.0), "1": long_walk(60.0), "10": long_walk(600.0)}
    durations = np.array([np.ptp(walk.motion.time) for walk in walks.values()])
    rows = []
    with one_core():
        jobs = {}
        for ending in ("bvh", "trc"):
            paths = [folder / f"{name}.{ending}" for name in walks]
            for walk, path in zip(walks.values(), paths, strict=True):
                walk.save(path)
            jobs[f"{ending.upper()} to CSV"] = to_csv, paths
        motions = [walk.motion for walk in walks.values()]
        jobs["`Motion` to forces"] = partial(kinodyn.estimate, mass=70.0), motions
        jobs["The same, `live=True`"] = partial(kinodyn.estimate, mass=70.0, live=True), motions
        for name, (job, recordings) in jobs.items():
            seconds = [seconds_of(job, recording, runs) for recording, runs in zip(recordings, RUNS, strict=True)]
            rows.append([name, *(durations / seconds)])
    table("Times real time at 100 Hz, on one core", ["Job", "Five seconds", "One minute", "Ten minutes"], rows)


def commands(folder):
    lines = (folder / "10.trc").read_text().splitlines()
    head, body = lines[:5], [line.split("\t", 2)[2] for line in lines[5:] if line.strip()]
    labels, fields = head[3].split(), head[2].split("\t")
    extra, knee = 52 - len(labels), 3 * (next(at for at, each in enumerate(labels) if "knee" in each.lower()) - 2)
    side = labels[knee // 3 + 2][0].upper()
    head[2] = "\t".join([*fields[:2], "360000", "50", *fields[4:]])
    head[3] = "\t".join(labels[:2]) + "".join(
        f"\t{each}\t\t" for each in [*labels[2:], *(f"{side}THI{at}" for at in range(extra))]
    )
    body = ["\t".join(cells + extra * cells[knee : knee + 3]) for cells in map(str.split, body)]
    with (folder / "hour.trc").open("w") as file:
        file.writelines(f"{line}\n" for line in head)
        file.writelines(f"{at + 1}\t{at / 100:.2f}\t{body[at % len(body)]}\n" for at in range(360_000))
    estimate(folder / "short.trc")
    markers = head[2].split("\t")[3]
    rows = [
        [name, *estimate(folder / file)]
        for name, file in (("5 s", "short.trc"), (f"one hour, {markers} markers", "hour.trc"))
    ]
    table("The command on a TRC, once compiled", ["", "s", "peak MB", "error"], rows)


def refusals(folder):
    trc, bvh = ((folder / name).read_text() for name in ("short.trc", "1.bvh"))
    lines = trc.splitlines()
    entities = "".join(f'<!ENTITY e{at} "{f"&e{at - 1};" * 10}">' for at in range(1, 10))
    files = {
        "markers.trc": trc.replace(lines[3], lines[3] + "".join(f"\tM{at}\t\t" for at in range(5000))),
        "frames.bvh": bvh[: bvh.index("Frames:")] + "Frames: 2000000\n" + bvh[bvh.index("Frame Time") :],
        "nesting.bvh": "HIERARCHY\nROOT a\n{\n"
        + "OFFSET 0 0 1\nCHANNELS 3 Xrotation Yrotation Zrotation\nJOINT b\n{\n" * 100_000,
        "nesting.mvnx": '<mvnx version="4">' + "<a>" * 1_000_000,
        "entities.mvnx": f'<!DOCTYPE mvnx [<!ENTITY e0 "x">{entities}]><mvnx version="4">&e9;</mvnx>',
        "size.c3d": "",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    os.truncate(folder / "size.c3d", 3 * 10**9)
    rows = [(name, *estimate(folder / name)) for name in files]
    table(
        "Files past the limits",
        ["", "s", "peak MB", "message"],
        [[*row[:3], row[3].partition(f"{row[0]}: ")[2][:60].strip()] for row in rows],
    )


def cohort(folder):
    (folder / "cohort").mkdir()
    for number in range(12):
        shutil.copy(folder / "10.bvh", folder / f"cohort/{number}.bvh")
    arguments = ("estimate", "--batch", folder / "cohort", "--mass", 70, "--overwrite", "-o", folder / "results")
    times = np.array([command(*arguments, "--jobs", jobs)[0] for jobs in (1, 2)])
    table("A batch of twelve ten-minute files", ["one core, s", "two, s", "ratio"], [[*times, times[0] / times[1]]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, refusals, cohort)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"there is no part named {min(unknown)}; choose from {', '.join(parts)}")
    chosen = [parts[name] for name in sys.argv[1:] or parts]
    with TemporaryDirectory() as scratch:
        for part in (throughput, *chosen):
            part(Path(scratch))
