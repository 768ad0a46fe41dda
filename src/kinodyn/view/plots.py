"""The running plots, as SVG.

viser's own charts draw a line straight across NaN, which would pass a gap off as a force.
"""

from collections.abc import Iterator, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from kinodyn.contact.forces import ContactForces, Flag
from kinodyn.motion.gaps import LONGEST_FILLED_GAP, SAME_INSTANT
from kinodyn.report.colours import colour_of
from kinodyn.view.content import Curves, Subject, clock_reading

WIDTH = 1000
"""Of each plot's drawing area, in the units of its SVG."""

_MOST_POINTS = 600  # of one curve; more are thinned to the extremes of their neighbourhoods
_MOST_TICKS = 4
_FAR_OUTSIDE = 10_000  # units of the SVG


class _Layout(NamedTuple):
    """One plot: the force's axis in the world, and the least range that it shows in body weights."""

    title: str
    axis: int
    height: int
    least_range: tuple[float, float]


_LAYOUTS = (
    _Layout("Vertical force", axis=2, height=380, least_range=(0.0, 1.3)),
    _Layout("Along X", axis=0, height=170, least_range=(-0.25, 0.25)),
    _Layout("Along Y", axis=1, height=170, least_range=(-0.25, 0.25)),
)


class Line(NamedTuple):
    """A curve: its colour, the `d` of its SVG path, and whether it was measured."""

    colour: str
    path: str
    is_measured: bool


class Plot(NamedTuple):
    """One component of the forces over time. A tick is its distance from the top and its label."""

    title: str
    height: int
    ticks: list[tuple[int, str]]
    lines: list[Line]


def round_number(at_most: float) -> float:
    """Return the largest 1, 2 or 5 times a power of ten that does not exceed a positive number."""
    power = 10.0 ** floor(log10(at_most))
    return power * max((factor for factor in (2, 5) if factor * power <= at_most), default=1)


def across(curves: Curves, time: np.ndarray | float) -> np.ndarray:
    """Return how far from the plots' left edge some times lie, in the units of the SVG."""
    share = (np.asarray(time) - curves.start) / (curves.end - curves.start)
    return np.rint(WIDTH * np.clip(share, 0.0, 1.0)).astype(int)


def time_ticks(curves: Curves) -> list[tuple[int, str]]:
    """Return the place and the label of each whole second."""
    seconds = np.arange(ceil(curves.start), floor(curves.end) + 1)
    return [(int(across(curves, second)), clock_reading(second, 0)) for second in seconds.tolist()]


def plots(curves: Curves, sites: Sequence[str], subject: Subject) -> Iterator[Plot]:
    """Lay out each component of the force at some sites. A curve is broken wherever its force is unknown."""
    sources = [(curves.forces, False)]
    if curves.measured is not None:
        sources.append((curves.measured, True))
    trusted = np.concatenate([_trusted_forces(forces) for forces, _ in sources])
    traces = [
        (site, is_measured, *_trace(curves, forces, site))
        for forces, is_measured in sources
        for site in sites
        if site in forces.names
    ]
    for layout in _LAYOUTS:
        levels = _levels(trusted[:, layout.axis], subject.weight * np.array(layout.least_range))
        per_force = layout.height / (levels[-1] - levels[0])
        lines = [
            Line(colour_of(site), _path(x, per_force * (levels[-1] - force[:, layout.axis])), is_measured)
            for site, is_measured, x, force in traces
        ]
        ticks = [(round(per_force * (levels[-1] - level)), f"{level:g}") for level in levels.tolist()]
        yield Plot(layout.title, layout.height, ticks, lines)


def _trusted_forces(forces: ContactForces) -> np.ndarray:
    """Return the forces that may set a plot's range, shape (n, 3). A suspect peak would flatten all the others."""
    return forces.force[forces.flags & int(Flag.SUSPECT) == 0].reshape(-1, 3)


def _levels(values: np.ndarray, least_range: np.ndarray) -> np.ndarray:
    """Return round, evenly spaced levels that span some values and at least a given range."""
    known = values[np.isfinite(values)]
    margin = 0.02 * np.ptp(least_range)  # so that a trace of pull does not add a level
    lowest = min(least_range[0], known.min(initial=0.0) + margin)
    highest = max(least_range[1], known.max(initial=0.0))
    step = round_number(2.0 * (highest - lowest) / _MOST_TICKS)
    return step * np.arange(floor(lowest / step), ceil(highest / step) + 1)


def _trace(curves: Curves, forces: ContactForces, site: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the places along the plots and the forces of one site, with NaN at each gap in time."""
    force = forces.force[:, forces.names.index(site)]
    after_gaps = np.flatnonzero(np.diff(forces.time) > LONGEST_FILLED_GAP + SAME_INSTANT) + 1
    time = np.insert(forces.time, after_gaps, forces.time[after_gaps])
    force = np.insert(force, after_gaps, np.nan, axis=0)
    if len(time) > _MOST_POINTS:
        time, force = _thinned(time, force)
    return across(curves, time), force


def _thinned(time: np.ndarray, force: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep the least and the greatest force of each few frames, so that no peak and no gap is lost."""
    firsts = np.arange(0, len(time), ceil(2 * len(time) / _MOST_POINTS))
    lasts = np.append(firsts[1:], len(time)) - 1
    least = np.minimum.reduceat(force, firsts)
    greatest = np.maximum.reduceat(force, firsts)
    is_rising = force[lasts] >= force[firsts]
    pairs = np.stack([np.where(is_rising, least, greatest), np.where(is_rising, greatest, least)], axis=1)
    return np.column_stack([time[firsts], time[lasts]]).ravel(), pairs.reshape(-1, 3)


def _path(x: np.ndarray, y: np.ndarray) -> str:
    """Join the points whose `y` is known, and lift the pen at the others."""
    known = np.isfinite(y)
    heights = np.rint(np.clip(np.where(known, y, 0.0), -_FAR_OUTSIDE, _FAR_OUTSIDE)).astype(int)
    points = np.column_stack([x, heights])
    edges = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
    return "".join(f"M{str(points[start:stop].ravel().tolist())[1:-1]}" for start, stop in edges)
