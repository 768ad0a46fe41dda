"""Contact forces for a whole recording."""

from collections.abc import Iterator

import numpy as np

from kinodyn.body.body import Body
from kinodyn.body.carried import with_loads
from kinodyn.contact.cone.program import Solver
from kinodyn.contact.forces import SITES, ContactForces, Flag
from kinodyn.contact.scene import Scene
from kinodyn.errors import InvalidInput, UnusableMotion
from kinodyn.motion.motion import Motion
from kinodyn.sensing.bearing import BearingFinder, Stretch
from kinodyn.sensing.bearing_correction import correct_bearing, with_shares
from kinodyn.sensing.correction import correct
from kinodyn.sensing.decode import decode, decode_as_told
from kinodyn.sensing.features import FORCES, LONGEST_GAP, LOOK_AHEAD, PERIOD, TICK, network_instants, observe
from kinodyn.sensing.impulse import REACH, keep_impulse
from kinodyn.sensing.live import CorrectionStage, FeatureStage, InferenceStage
from kinodyn.sensing.model import Model
from kinodyn.sensing.paper import Instant, PaperInference, nearest, write_paper_row
from kinodyn.sensing.signals import signals

RATE_RANGE = (20.0, 2000.0)
"""Frames per second."""

_FEWEST_FRAMES = 3  # that an acceleration needs
_BLOCK = 30.0  # s worked on at once, which bounds the memory
_RUN_UP = 150  # steps that the network sees on either side of a block


def estimate_contacts(
    motion: Motion,
    body: Body,
    *,
    live: bool = False,
    solver: Solver = "newton",
    model: Model | None = None,
    scene: Scene | None = None,
    touching: np.ndarray | None = None,
) -> ContactForces:
    """Estimate the wrench at each contact, one row for each frame.

    Args:
        motion: Frames without a pose get unknown forces.
        body: The person.
        live: Give what the nodes would, which look at most 50 ms ahead.
        solver: For the cone program.
        model: By default the shipped one.
        scene: What can be touched besides the floor, and what is carried.
        touching: For each frame and each of `SITES`: 1 if it touches, 0 if not, NaN to let the motion tell.

    Raises:
        UnusableMotion: It has under three poses, or a rate outside `RATE_RANGE`.
    """
    posed = np.flatnonzero(motion.valid)
    if len(posed) < _FEWEST_FRAMES:
        raise UnusableMotion(f"forces need at least {_FEWEST_FRAMES} frames with a pose; there are {len(posed)}")
    low, high = RATE_RANGE
    if not 0.99 * low <= motion.rate <= 1.01 * high:
        raise UnusableMotion(f"the motion has {motion.rate:.4g} frames a second; forces need {low:g} to {high:g}")
    if touching is not None and touching.shape != (len(motion), len(SITES)):
        raise InvalidInput(f"touching has shape {touching.shape}; it must be {(len(motion), len(SITES))}")
    model, scene = model or Model.load(live=live), scene or Scene()
    forces = ContactForces.unknown(motion.time, SITES)
    forces.flags[:] = Flag.MISSING
    if live:
        _stream(motion, FeatureStage(body, scene, model.method), model, solver, touching, forces)
        return forces
    finder = BearingFinder(with_loads(body, scene.loads), scene)
    for frames, vectors in stretches(motion, finder.body):
        finder.touches.restart()
        paper = PaperInference(model.paper)
        for rows, stretch, block in blocks(motion, frames, vectors):
            start, end = motion.time[frames[[0, -1]]]
            # The impulse is kept over more frames than the block's, or there would be a seam.
            first, stop = np.searchsorted(stretch.time, stretch.time[block[[0, -1]]] + np.array([-REACH, REACH]))
            wider, own = frames[np.searchsorted(frames, rows[0]) - block[0] + np.arange(first, stop)], block - first
            time, told, weight = motion.time[wider], None if touching is None else touching[wider], finder.body.weight
            at_an_end = np.minimum(time - start, end - time) < LOOK_AHEAD - TICK
            flags = int(Flag.ONE_SIDED) * at_an_end + int(Flag.FILLED) * motion.filled[wider]
            contexts, answers = _infer(model, stretch, body.skeleton.leg_length, time, start)
            if told is None:
                priors = decode(answers, contexts, model.widening)
            else:
                priors, doubts = decode_as_told(answers, contexts, model.widening, told)
                flags, told = flags | doubts, told[own]
            keep_impulse(time, flags, contexts, priors)
            contexts = contexts[own]
            solved = correct(time[own], contexts, priors[own], flags[own], weight, scene.floor_friction, solver)
            for row, bearing in finder.step(stretch, block, contexts[:, FORCES + 5], told).items():
                correct_bearing(solved, row, with_shares(bearing, model.sharing), weight, solver)
            if model.method != "default":
                _as_published(paper, finder.body, stretch, block, start, solved)
            forces[rows] = solved
    return forces


def stretches(motion: Motion, body: Body) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the frames and the signals of each unbroken stretch that is long enough for forces."""
    posed = np.flatnonzero(motion.valid)
    breaks = np.flatnonzero(np.diff(motion.time[posed]) > LONGEST_GAP + TICK) + 1
    for frames, vectors in zip(np.split(posed, breaks), np.split(signals(motion, body), breaks), strict=True):
        if len(frames) >= _FEWEST_FRAMES:
            yield frames, vectors


def blocks(motion: Motion, frames: np.ndarray, vectors: np.ndarray) -> Iterator[tuple[np.ndarray, Stretch, np.ndarray]]:
    """Cut a stretch up. Yield each block's frames, its poses with a margin, and its rows among those."""
    time, margin = motion.time[frames], REACH + _RUN_UP * PERIOD + 0.3
    for block in np.split(np.arange(len(time)), np.searchsorted(time, np.arange(time[0] + _BLOCK, time[-1], _BLOCK))):
        near = slice(*np.searchsorted(time, time[block[[0, -1]]] + np.array([-margin, margin])))
        poses = (
            each[frames[near]].astype(float, order="C", copy=False) for each in (motion.positions, motion.orientations)
        )
        yield frames[block], Stretch(time[near], next(poses), next(poses), vectors[near]), block - near.start


def _infer(
    model: Model, stretch: Stretch, size: float, rows: np.ndarray, start: float
) -> tuple[np.ndarray, np.ndarray]:
    """Run the network on its own steps around the times `rows`, and return contexts and answers at those."""
    time, vectors, first = stretch.time, stretch.signals, max(round((rows[0] - start) / PERIOD) - _RUN_UP, 0)
    steps = network_instants(start + first * PERIOD, min(rows[-1] + _RUN_UP * PERIOD, time[-1]))
    features, contexts = observe(time, vectors, size, steps, np.full(len(steps), np.inf))
    answers = model.answer(features, model.weights.rest())
    after = np.minimum(np.searchsorted(steps, rows - TICK), len(steps) - 1)
    early = steps[after] - rows
    if early.max() <= TICK:
        return contexts[after], answers[after]
    lag = (early / PERIOD).astype(np.float32)[:, None, None]
    answers = answers[after] + lag * (answers[np.maximum(after - 1, 0)] - answers[after])
    return observe(time, vectors, size, rows, np.full(len(rows), np.inf))[1], answers


def _as_published(
    paper: PaperInference, body: Body, stretch: Stretch, block: np.ndarray, start: float, forces: ContactForces
) -> None:
    steps = np.diff(np.ceil((stretch.time - start - TICK) / PERIOD), prepend=-1.0)
    for row, frame in enumerate(block):
        instant = Instant.at(body, stretch, frame)
        touches = instant.touches(forces, row)
        raw = paper.step(instant, touches, int(steps[frame]))
        if not forces.flags[row] & Flag.UNKNOWN_CONTACT:
            write_paper_row(forces, row, instant, touches, nearest(instant, touches, raw), body.weight)


def _stream(
    motion: Motion,
    features: FeatureStage,
    model: Model,
    solver: Solver,
    touching: np.ndarray | None,
    forces: ContactForces,
) -> None:
    inference, correction = InferenceStage(model), CorrectionStage(solver)
    poses = (np.require(each, float, ["C", "W"]) for each in (motion.positions, motion.orientations))
    done, rows = 0, []
    for count, (time, *pose, filled) in enumerate(zip(motion.time.tolist(), *poses, motion.filled, strict=True), 1):
        ready = features.step(time, *pose, filled=filled, touching=None if touching is None else touching[count - 1])
        if last := count == len(motion):
            ready += features.flush()
        rows += [correction.step(inference.step(frame)) for frame in ready]
        if len(rows) > 1000 or last:
            forces[done : done + len(rows)] = ContactForces.concatenate(rows)
            done, rows = done + len(rows), []
