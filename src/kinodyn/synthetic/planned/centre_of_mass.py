"""The paths of the centre of mass and of the trunk that Newton's and Euler's laws leave to a plan.

Forces are in body weights, and moments in body weights times m.
"""

import numpy as np
from scipy.linalg import solve_banded, solveh_banded

from kinodyn.body.body import GRAVITY
from kinodyn.synthetic.planned.plan import RATE

_TO_WEIGHTS = RATE**2 / GRAVITY  # turns a second difference of places into a force
_NO_SUPPORT = 1e-5  # stands in for none, which would weigh infinitely
_CEILING_STIFFNESS = 3e4  # 1/m^2; what passing the ceiling costs, beside the squared error of the force
_CEILING_PASSES = 6


def height_path(wanted: np.ndarray, firmness: np.ndarray, ceiling: np.ndarray, force: np.ndarray) -> np.ndarray:
    """Find heights that stay near those wanted and under a ceiling, with a vertical force like the one planned.

    The force departs from the plan in proportion to its size, so it stays zero in flight.

    Args:
        wanted: In m, shape (n,).
        firmness: The rate at which the height returns to `wanted`, in rad/s, shape (n,).
        ceiling: In m, infinite in flight, shape (n,).
        force: The planned one, shape (n,).
    """
    compliance = force + _NO_SUPPORT
    stiffness = (firmness**2 / GRAVITY) ** 2
    height = _compromise(force - 1.0, compliance, wanted, stiffness)
    for _ in range(_CEILING_PASSES):
        presses = height > ceiling
        if not presses.any():
            break
        extra = np.where(presses, _CEILING_STIFFNESS, 0.0)
        target = (stiffness * wanted + extra * np.where(presses, ceiling, 0.0)) / (stiffness + extra + _NO_SUPPORT)
        height = _compromise(force - 1.0, compliance, target, stiffness + extra)
    return height


def vertical_force(height: np.ndarray) -> np.ndarray:
    """Return the force that a path of heights, in m, requires, shape (n,)."""
    return 1.0 + _TO_WEIGHTS * np.pad(np.diff(height, 2), 1, mode="edge")


def level_path(height: np.ndarray, pressure: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """Solve the inverted pendulum of varying height, at rest at both ends.

    Args:
        height: Of the centre of mass in the world, in m, shape (n,).
        pressure: The feet's joint centre of pressure in the world, in m, shape (n, 3).
        moment: What the force through that point must exert about the centre of mass, shape (n, 3).

    Returns:
        The world's X and Y of the centre of mass, in m, shape (n, 2).
    """
    # With F the vertical force and h the height above the pressure p: F x - h x'' / g = F p + M_y, and for y, - M_x.
    force = np.maximum(vertical_force(height), 0.0)
    inertia = _TO_WEIGHTS * (height - pressure[:, 2])
    bands = np.array([-np.roll(inertia, 1), force + 2.0 * inertia, -np.roll(inertia, -1)])
    bands[1, [0, -1]] -= inertia[[0, -1]]
    tipping = np.column_stack([moment[:, 1], -moment[:, 0]])
    return solve_banded((1, 1), bands, force[:, None] * pressure[:, :2] + tipping)


def counter_turn(moment: np.ndarray, turn: np.ndarray, inertia: float, grip: np.ndarray, firmness: float) -> np.ndarray:
    """Turn the upper body about one axis so that it takes up the moment which the feet cannot supply.

    Args:
        moment: What the motion requires about that axis, shape (n,).
        turn: How far the motion is turned already, in rad, shape (n,).
        inertia: Of the upper body per unit of the whole mass, in m^2.
        grip: How freely the feet supply a moment, from 0 in flight upwards, shape (n,).
        firmness: The rate at which the turn dies away, in rad/s.

    Returns:
        The whole turn, in rad, shape (n,).
    """
    cancelling = vertical_force(turn) - 1.0 - moment / inertia
    # With a grip of 1, the feet supply what is slower than the firmness, and half of the rest.
    trust = 1.0 / (grip + _NO_SUPPORT)
    stiffness = np.full(len(turn), (firmness**2 / GRAVITY) ** 2)
    return _compromise(cancelling * trust / (trust + 1.0), 1.0 / (trust + 1.0), np.zeros(len(turn)), stiffness)


def _compromise(
    acceleration: np.ndarray, compliance: np.ndarray, place: np.ndarray, stiffness: np.ndarray
) -> np.ndarray:
    """Find the x that minimises the sum of (x'' / g - acceleration)^2 / compliance + stiffness (x - place)^2."""
    weight = 1.0 / compliance[1:-1]
    bands = np.zeros((3, len(place)))
    bands[0] = np.convolve(weight, [1.0, 4.0, 1.0])
    bands[1, :-1] = np.convolve(weight, [-2.0, -2.0])
    bands[2, :-2] = weight
    bands *= _TO_WEIGHTS**2
    bands[0] += stiffness
    pull = _TO_WEIGHTS * np.convolve(weight * acceleration[1:-1], [1.0, -2.0, 1.0])
    return solveh_banded(bands, pull + stiffness * place, lower=True)
