"""Least squares over wrenches in their cones, against the Newton solver and by its status."""

import numpy as np
import pytest

from kinodyn.contact.cone.least_squares import failing_at, least_squares_in_cones, nearest_in_balance
from kinodyn.contact.cone.program import ConeProgram, SolverFailure, solve
from kinodyn.dynamics.wrenches import net_wrench_matrix

FOOT = np.array([[0.5, 0.05, 0.1, 0.02]])


def test_a_pull_and_a_slip_are_moved_into_the_cone():
    pull = least_squares_in_cones(np.eye(6), np.array([0.0, 0.0, -1.0, 0.0, 0.0, 0.0]), FOOT)
    np.testing.assert_allclose(pull, 0.0, atol=1e-4)
    slip = least_squares_in_cones(np.eye(6), np.array([1.0, 0.0, 0.5, 0.0, 0.0, 0.0]), FOOT)
    np.testing.assert_allclose(slip[0, :3], [0.4, 0.0, 0.8], atol=1e-4)


def test_a_program_that_clarabel_does_not_solve_is_an_error_and_not_a_wrench():
    with pytest.raises(SolverFailure, match=r"at 1\.250 s, .* status") as failure, failing_at(1.25):
        least_squares_in_cones(np.eye(6), np.array([np.nan, 0.0, 1.0, 0.0, 0.0, 0.0]), FOOT)
    with pytest.raises(SolverFailure):
        least_squares_in_cones(*failure.value.arguments)


def test_the_published_program_agrees_with_the_newton_solver():
    levers = np.array([[0.1, 0.1, -0.9], [-0.2, -0.1, -0.9]])
    axes = np.array([np.eye(3), np.eye(3)])
    bounds = np.tile([0.3, np.inf, np.inf, np.inf], (2, 1))
    raw = np.array([[300.0, 0.0, 300.0, 0.0, 5.0, 0.0], [-250.0, 20.0, 350.0, 0.0, 0.0, 1.0]])
    required = np.array([30.0, -10.0, 700.0, 2.0, -4.0, 1.0])
    found = nearest_in_balance(raw, bounds, net_wrench_matrix(levers, axes), required)

    one_frame = (np.ones(2, bool), axes, levers, bounds, raw, np.ones((2, 6)), required, np.full(6, 1e-3))
    expected = solve(ConeProgram(*(field[None] for field in one_frame)))[0]
    np.testing.assert_allclose(found, expected, atol=3.0)
    assert np.abs(found - raw).max() > 100.0
