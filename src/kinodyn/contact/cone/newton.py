"""The cone program solved through its dual, which has an unknown for each row of the balance.

That makes six for the net wrench, however many contacts there are.

The dual. Give the balance a multiplier. The discrepancy cost (Pham et al., Eq. 7) then falls apart into
one problem for each contact, which a projection on its cone (Pham et al., Eq. 3 and 4) solves:

    candidate_k = prior_k + variance_k G_k^T multiplier
    F_k         = project(candidate_k)
    slack       = slack_variance multiplier

These wrenches are the program's solution as soon as they balance, which is where the dual's gradient

    imbalance = required - sum_k G_k F_k - slack

vanishes.

Newton's method. With D_k the projection's derivative times the variances, a step solves

    (slack_variance + sum_k G_k D_k G_k^T) step = imbalance.

The line search. D_k jumps where a wrench meets the edge of its cone, so a full step can overshoot. The
dual is concave, so its slope along the step only falls, and bisection finds where it is nearly spent.

The softening. A nearly exact balance that the cones cannot meet needs a huge multiplier, and the steps
towards it zigzag. Such a frame is solved with a generous slack first, and then with less and less.
"""

import numpy as np

from kinodyn.compiled import kernel
from kinodyn.contact.cone.frame import (
    BALANCE,
    CONTACT,
    Balance,
    Contact,
    add_to_net_wrench,
    as_cone,
    as_wrench,
    begin_contact,
    plus,
    row_times,
    set_prior,
    set_required,
    slack,
    times,
    wrench_scale,
)
from kinodyn.contact.cone.projection import Wrench, differentiate_projection, project
from kinodyn.motion.spatial import vector_at

# Tolerances are on the imbalance's 1-norm, relative to the size of the wrenches at play.
_TOLERANCE = 1e-9
_MAX_STEPS = 10
_SOFTENED_TOLERANCE = 1e-6
_MAX_SOFTENED_STEPS = 60

# The line search stops where the slope lies between these shares of its starting value.
_LOWEST_SLOPE = -1e-3
_HIGHEST_SLOPE = 0.3
_MAX_BISECTIONS = 60

_SOFT_STAGES = 9
_FIRST_SOFTNESS = 0.1  # the first stage's slack variance, as a share of the normal forces' summed variance
_HARDENING = 0.03  # multiplies the slack variance from one stage to the next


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
    """Solve each frame of a `ConeProgram`, whose fields are the arguments.

    Returns:
        The wrenches in their contacts' frames, shape (n, k, 6), and the first frame that failed or -1.
    """
    frame_count, contact_count = touching.shape
    wrenches = np.zeros((frame_count, contact_count, 6))
    contacts = np.empty(contact_count, CONTACT)
    balances = np.empty(1, BALANCE)  # a record can only live in an array

    for n in range(frame_count):
        count = 0  # of the contacts that touch
        for k in range(contact_count):
            if touching[n, k]:
                begin_contact(contacts[count], k, bounds[n, k])
                add_to_net_wrench(contacts[count], 0, axes[n, k], vector_at(levers[n], k))
                set_prior(contacts[count], priors[n, k], stds[n, k])
                count += 1
        set_required(balances[0], 0, required[n], slack_stds[n])

        balances[0].multiplier[:6] = 0.0
        if not solve_frame(contacts[:count], balances[0], _TOLERANCE):
            return wrenches, n
        for contact in contacts[:count]:
            for i in range(6):
                wrenches[n, contact.column, i] = contact.wrench[i]
    return wrenches, -1


@kernel
def solve_frame(contacts: np.ndarray, balance: Balance, relative_tolerance: float) -> bool:
    """Try Newton's method from the present multiplier, and soften the balance only if that fails.

    Returns:
        Whether either worked. Each contact then holds its `wrench`.
    """
    scale = wrench_scale(contacts, balance)
    balance.softness = 0.0
    if _newton(contacts, balance, relative_tolerance * scale, _MAX_STEPS):
        return True

    balance.multiplier[:] = 0.0
    for contact in contacts:
        balance.softness += _FIRST_SOFTNESS * as_wrench(contact.variances).normal_force
    tolerance = max(_SOFTENED_TOLERANCE, relative_tolerance) * scale
    for _ in range(_SOFT_STAGES):
        _newton(contacts, balance, tolerance, _MAX_SOFTENED_STEPS)
        balance.softness *= _HARDENING
    balance.softness = 0.0
    return _newton(contacts, balance, tolerance, _MAX_SOFTENED_STEPS)


@kernel
def _newton(contacts: np.ndarray, balance: Balance, tolerance: float, max_steps: int) -> bool:
    """Move the multiplier until the imbalance is within the tolerance. Tell whether it got there."""
    error = _evaluate(contacts, balance)
    for _ in range(max_steps):
        if error <= tolerance:
            break
        _find_step(contacts, balance)
        error = _line_search(contacts, balance, tolerance)
    return error <= tolerance


@kernel
def _evaluate(contacts: np.ndarray, balance: Balance) -> float:
    """Find the wrenches and the imbalance for the present multiplier. Return the imbalance's 1-norm."""
    for i in range(balance.row_count):
        balance.imbalance[i] = balance.required[i] - slack(balance, i)

    for contact in contacts:
        pull = _pull(contact, balance)
        for j in range(6):
            contact.candidate[j] = contact.prior[j] + contact.variances[j] * pull[j]
        wrench = project(as_wrench(contact.candidate), as_wrench(contact.variances), as_cone(contact.bounds))
        for j in range(6):
            contact.wrench[j] = wrench[j]
        for i in range(contact.row_count):
            balance.imbalance[contact.rows[i]] -= row_times(contact, i, wrench)

    error = 0.0
    for i in range(balance.row_count):
        error += abs(balance.imbalance[i])
    return error


@kernel
def _pull(contact: Contact, balance: Balance) -> Wrench:
    """Return G_k^T times the multiplier."""
    pull = Wrench(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for i in range(contact.row_count):
        pull = plus(pull, as_wrench(contact.matrix[i]), balance.multiplier[contact.rows[i]])
    return pull


@kernel
def _find_step(contacts: np.ndarray, balance: Balance) -> None:
    """Find the change of the multiplier that would cancel the imbalance if the projections were linear."""
    for i in range(balance.row_count):
        for j in range(i, balance.row_count):
            balance.system[i, j] = 0.0
        balance.system[i, i] = max(balance.slack_variances[i], balance.softness)
        balance.step[i] = balance.imbalance[i]
    for contact in contacts:
        _add_contact(balance, contact)
    _solve_system(balance)


@kernel
def _add_contact(balance: Balance, contact: Contact) -> None:
    """Add one contact's G D G^T to the matrix of a Newton step."""
    derivative = differentiate_projection(
        as_wrench(contact.candidate),
        as_wrench(contact.wrench),
        as_wrench(contact.variances),
        as_cone(contact.bounds),
    )
    for i in range(contact.row_count):
        # Row i of G D, from D's three terms.
        row = times(as_wrench(contact.matrix[i]), derivative.free)
        row = plus(row, derivative.outward, row_times(contact, i, derivative.outward))
        row = plus(row, derivative.around, row_times(contact, i, derivative.around))
        for j in range(i, contact.row_count):
            balance.system[contact.rows[i], contact.rows[j]] += row_times(contact, j, row)


@kernel
def _solve_system(balance: Balance) -> None:
    """Turn the right side in `step` into the solution, by symmetric Gaussian elimination.

    The rows of different limbs share no contact, so most of the matrix is zero and is skipped.
    """
    size = balance.row_count
    for pivot in range(size):
        scale = 1.0 / balance.system[pivot, pivot]
        for row in range(pivot + 1, size):
            factor = scale * balance.system[pivot, row]
            if factor == 0.0:
                continue
            for column in range(np.uint64(row), np.uint64(size)):
                balance.system[row, column] -= factor * balance.system[pivot, column]
            balance.step[row] -= factor * balance.step[pivot]
    for row in range(size - 1, -1, -1):
        rest = balance.step[row]
        for column in range(np.uint64(row + 1), np.uint64(size)):
            rest -= balance.system[row, column] * balance.step[column]
        balance.step[row] = rest / balance.system[row, row]


@kernel
def _line_search(contacts: np.ndarray, balance: Balance, tolerance: float) -> float:
    """Move the multiplier along the step, at most the whole way. Return the imbalance's 1-norm there."""
    first_slope = _slope_along_step(balance)
    too_short = 0.0
    too_long = 1.0
    length = 1.0
    length_taken = 0.0
    for _ in range(_MAX_BISECTIONS):
        for i in range(balance.row_count):
            balance.multiplier[i] += (length - length_taken) * balance.step[i]
        length_taken = length
        error = _evaluate(contacts, balance)
        slope = _slope_along_step(balance)

        overshot = slope < _LOWEST_SLOPE * first_slope
        fell_short = length < 1.0 and slope > _HIGHEST_SLOPE * first_slope
        if error <= tolerance or not (overshot or fell_short):
            break
        if overshot:
            too_long = length
        else:
            too_short = length
        length = 0.5 * (too_short + too_long)
    return error


@kernel
def _slope_along_step(balance: Balance) -> float:
    """Return the dual's slope along the step. Its gradient is the imbalance."""
    slope = 0.0
    for i in range(balance.row_count):
        slope += balance.step[i] * balance.imbalance[i]
    return slope
