"""The cone program solved through its dual, which has six unknowns however many contacts there are.

For a multiplier lam, each wrench is F_k = Proj_K(prior_k + std_k^2 G_k^T lam), and the projection has a
closed form. Newton's method then solves sum_k G_k F_k + slack_std^2 lam = required.
"""

import math

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.motion.spatial import cross, eliminate, vector_at

_BLOCKS = (0, 3, 4, 5)  # where each bounded block starts: f_xy, t_x, t_y, t_z
_TOLERANCE = 1e-9  # on the balance, relative to the wrenches at play


@kernel
def _project(wrench: np.ndarray, stds: np.ndarray, bounds: np.ndarray, slope: np.ndarray) -> None:
    """Project in place, in the metric of `stds`. Fill `slope` (6, 6) with the derivative times the variances."""
    slope[:] = 0.0
    for i in range(6):
        slope[i, i] = stds[i - (i == 1)] ** 2
    if math.isinf(bounds[0]):
        return
    norms = (math.sqrt(wrench[0] ** 2 + wrench[1] ** 2), abs(wrench[3]), abs(wrench[4]), abs(wrench[5]))
    load, previous, stiffness = max(wrench[2], 0.0), -1.0, 1.0
    while load > previous:  # the load only rises, and blocks only leave the set that is clipped
        pull, stiffness = wrench[2], 1.0
        for block in range(4):
            if norms[block] > bounds[block] * load:
                weight = slope[2, 2] / slope[_BLOCKS[block], _BLOCKS[block]] * bounds[block]
                pull, stiffness = pull + weight * norms[block], stiffness + weight * bounds[block]
        previous, load = load, max(pull / stiffness, load)
    if load <= 0.0:
        wrench[:], slope[:] = 0.0, 0.0
        return
    wrench[2], variance, slope[2, 2] = load, slope[2, 2] / stiffness, 0.0
    clipped = 4  # a bit for each component that moves with the load
    if norms[0] > bounds[0] * load:
        shrink, x, y = bounds[0] * load / norms[0], wrench[0] / norms[0], wrench[1] / norms[0]
        along = shrink * slope[0, 0]
        slope[0, 0], slope[1, 1], slope[0, 1], slope[1, 0] = (
            along * y * y,
            along * x * x,
            -along * x * y,
            -along * x * y,
        )
        wrench[0], wrench[1], clipped = shrink * wrench[0], shrink * wrench[1], 7
    for i in range(3, 6):
        if norms[i - 2] > bounds[i - 2] * load:
            wrench[i], slope[i, i], clipped = (math.copysign(bounds[i - 2] * load, wrench[i]), 0.0, clipped | 1 << i)
    for i in range(6):
        for j in range(6):
            if clipped >> i & clipped >> j & 1:
                slope[i, j] += variance * wrench[i] * wrench[j] / load**2


@kernel
def _fill_map(axes: np.ndarray, lever: tuple[float, float, float], to_com: np.ndarray) -> None:
    for column in range(3):
        moment = cross(lever, (axes[0, column], axes[1, column], axes[2, column]))
        for row in range(3):
            to_com[row, column] = to_com[3 + row, 3 + column] = axes[row, column]
            to_com[3 + row, column], to_com[row, 3 + column] = moment[row], 0.0


@kernel
def _evaluate(frame: tuple, softness: np.ndarray, lam: np.ndarray, wrenches: np.ndarray, work: tuple) -> float:
    """Fill the wrenches, their slopes and the imbalance for a multiplier. Return the imbalance's 1-norm."""
    touching, maps, bounds, priors, stds, required = frame
    slopes, imbalance = work
    for i in range(6):
        imbalance[i] = required[i] - softness[i] * lam[i]
    for k in range(len(touching)):
        if touching[k]:
            for i in range(6):
                push = 0.0
                for j in range(6):
                    push += maps[k, j, i] * lam[j]
                wrenches[k, i] = priors[k, i] + stds[k, i - (i == 1)] ** 2 * push
            _project(wrenches[k], stds[k], bounds[k], slopes[k])
            for i in range(6):
                for j in range(6):
                    imbalance[i] -= maps[k, i, j] * wrenches[k, j]
    norm = 0.0
    for i in range(6):
        norm += abs(imbalance[i])
    return norm


@kernel
def _newton(
    frame: tuple,
    softness: np.ndarray,
    lam: np.ndarray,
    wrenches: np.ndarray,
    work: tuple,
    scratch: tuple,
    tolerance: float,
    steps: int,
) -> bool:
    touching, maps = frame[:2]
    slopes, imbalance = work
    system, row = scratch
    error = _evaluate(frame, softness, lam, wrenches, work)
    for _ in range(steps):
        if error <= tolerance:
            break
        system[:] = 0.0
        for i in range(6):
            system[i, i], system[i, 6] = softness[i], imbalance[i]
            for k in range(len(touching)):
                if touching[k]:
                    for j in range(6):
                        row[j] = 0.0
                        for m in range(6):
                            row[j] += maps[k, i, m] * slopes[k, j, m]
                    for j in range(6):
                        for m in range(6):
                            system[i, j] += row[m] * maps[k, j, m]
        eliminate(system)
        # The dual is concave, so its slope along the step falls. Bisect until that slope is nearly spent.
        start = _along(system, imbalance)
        low, high, length, taken = 0.0, 1.0, 1.0, 0.0
        for _ in range(60):
            for i in range(6):
                lam[i] += (length - taken) * system[i, 6]
            error, taken = _evaluate(frame, softness, lam, wrenches, work), length
            slope = _along(system, imbalance)
            if error <= tolerance or (slope >= -1e-3 * start and (length == 1.0 or slope <= 0.3 * start)):
                break
            low, high = (length, high) if slope > 0.0 else (low, length)
            length = 0.5 * (low + high)
    return error <= tolerance


@kernel
def _along(system: np.ndarray, imbalance: np.ndarray) -> float:
    total = 0.0
    for i in range(6):
        total += system[i, 6] * imbalance[i]
    return total


@kernel
def solve_frames(
    touching: np.ndarray,
    axes: np.ndarray,
    levers: np.ndarray,
    bounds: np.ndarray,
    priors: np.ndarray,
    stds: np.ndarray,
    required: np.ndarray,
    slack_stds: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Solve the fields of a `ConeProgram`. Return the wrenches, and the first frame that failed or -1."""
    frames, count = touching.shape
    wrenches, maps = np.zeros((frames, count, 6)), np.empty((count, 6, 6))
    work, scratch = (np.empty((count, 6, 6)), np.empty(6)), (np.empty((6, 7)), np.empty(6))
    lam, softness = np.empty(6), np.empty(6)
    for n in range(frames):
        scale, variance = 1e-300, 0.0
        for k in range(count):
            if touching[n, k]:
                _fill_map(axes[n, k], vector_at(levers[n], k), maps[k])
                scale, variance = scale + abs(priors[n, k, 2]) + stds[n, k, 2], variance + stds[n, k, 2] ** 2
        for i in range(6):
            lam[i], softness[i], scale = 0.0, slack_stds[n, i] ** 2, scale + abs(required[n, i])
        frame = (touching[n], maps, bounds[n], priors[n], stds[n], required[n])
        if not _newton(frame, softness, lam, wrenches[n], work, scratch, _TOLERANCE * scale, 10):
            # A nearly exact balance that the cones cannot meet is stiff: approach it from softer ones.
            lam[:], solved = 0.0, False
            for stage in range(10):
                softness[:] = np.maximum(slack_stds[n] ** 2, variance * 0.1 * 0.03**stage * (stage < 9))
                solved = _newton(frame, softness, lam, wrenches[n], work, scratch, 1e3 * _TOLERANCE * scale, 60)
            if not solved:
                return wrenches, n
    return wrenches, -1
