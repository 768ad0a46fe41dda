"""Timing, printing and data, for the scripts beside this file."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

import kinodyn

FRAME_PERIOD = 0.01  # s
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@contextmanager
def one_core() -> Iterator[None]:
    """Confine this thread, and those that it starts, to one core. Polars would otherwise use them all."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def frame_times(frames: Iterable[Callable[[], object]], *, paced: bool) -> list[float]:
    """Return the seconds that each frame's call takes.

    Args:
        frames: The calls, in order.
        paced: Whether to make one call every `FRAME_PERIOD` and sleep in between, as a live stream does, so that
            the processor's caches go cold. Otherwise they follow each other in a hot loop.
    """
    times = []
    for frame in frames:
        if paced:
            sleep(FRAME_PERIOD - perf_counter() % FRAME_PERIOD)
        start = perf_counter()
        frame()
        times.append(perf_counter() - start)
    return times


def usual_microseconds(rounds: Sequence[Sequence[float]]) -> float:
    """Return the mean cost of a frame from several rounds of `frame_times` over the same frames.

    Each frame counts with its median over the rounds. That drops interruptions, but keeps the frames that are costly.
    """
    return 1e6 * float(np.median(rounds, axis=0).mean())


def best_of(function: Callable[[], object], repeats: int = 5) -> float:
    """Return the shortest time of several calls, in s, after one that warms caches and compiles."""
    function()
    times = []
    for _ in range(repeats):
        start = perf_counter()
        function()
        times.append(perf_counter() - start)
    return min(times)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table. Floats get three significant digits."""
    lines = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|", flush=True)


def _cell(value: object) -> str:
    if value != value:
        return ""
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100.0 else f"{value:#.3g}".rstrip(".")


def recordings() -> Path:
    """Return the folder of reference recordings, or end the script if it is absent."""
    folder = Path(os.environ.get("KINODYN_RECORDINGS", Path(__file__).parents[2] / "shared/recordings"))
    if not (folder / "test.csv").is_file():
        print("Skipped: set KINODYN_RECORDINGS to the folder of reference recordings.")
        sys.exit(0)
    return folder


def long_walk(seconds: float) -> kinodyn.Result:
    """Return a predicted walk of this length, at 100 Hz."""
    step = kinodyn.predict("walk", mass=70.0).summary.duration
    return kinodyn.predict("walk", mass=70.0, steps=round(seconds / step)).result
