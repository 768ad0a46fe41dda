"""The Gauss-Newton model of a problem's merit, by the chain rule from the nodes' states to the unknowns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinodyn.prediction.optimiser.joint_ranges import RangeRows
from kinodyn.prediction.optimiser.nodes import Rows
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.optimiser.problem import Problem
from kinodyn.prediction.optimiser.splines import POINTS_PER_PIECE


class LinearInequalities:
    """A problem's weighted inequalities, as linear functions of a step in the unknowns.

    There are thousands of rows and few of them bind, so their whole matrix is never formed. They are
    numbered node by node, and the joint ranges come last.

    Attributes:
        values: Before any step, shape (rows,).
    """

    def __init__(self, problem: Problem, node_rows: list[Rows], range_rows: RangeRows, stiffness: float) -> None:
        weights = stiffness * problem.nodes.constraint_weights
        node_values = weights * np.hstack([rows.value for rows in node_rows])
        self.values = np.concatenate([node_values.ravel(), stiffness * range_rows.value])

        self._plan = problem.plan
        self._node_count, self._rows_per_node = node_values.shape
        self._node_jacobians = [_jacobian_of(rows) for rows in node_rows]
        self._weighted_basis = weights[..., None] * problem.nodes.basis
        self._range_unknowns = range_rows.unknown
        self._range_slopes = stiffness * range_rows.slope

    def after(self, step: np.ndarray) -> np.ndarray:
        """Predict every row after a step, shape (rows,)."""
        plan = self._plan
        point_changes = (plan.unknown_map.jacobian @ step).reshape(plan.splines.point_count, -1)
        state_changes = self._weighted_basis @ (point_changes @ plan.channels.to_state.T)

        node_changes = []
        for jacobian in self._node_jacobians:
            _, orders, _, entries = jacobian.shape
            by_order = jacobian @ state_changes[:, :orders, :entries, None]
            node_changes.append(by_order.sum(axis=(1, 3)))
        range_changes = self._range_slopes * step[self._range_unknowns]
        return self.values + np.concatenate([np.hstack(node_changes).ravel(), range_changes])

    def jacobian(self, rows: np.ndarray) -> np.ndarray:
        """Differentiate the rows with the given numbers by the unknowns, shape (len(rows), unknowns)."""
        first_range_row = self._node_count * self._rows_per_node
        is_range = rows >= first_range_row
        ranges = rows[is_range] - first_range_row

        jacobian = np.zeros((len(rows), self._plan.unknown_map.count))
        jacobian[~is_range] = self._node_rows_by_points(rows[~is_range]) @ self._plan.unknown_map.jacobian
        jacobian[is_range, self._range_unknowns[ranges]] = self._range_slopes[ranges]
        return jacobian

    def _node_rows_by_points(self, rows: np.ndarray) -> np.ndarray:
        """Differentiate some of the nodes' rows by the flattened control points."""
        channels = self._plan.channels
        nodes, rows_in_node = np.divmod(rows, self._rows_per_node)
        by_points = np.zeros((len(rows), self._plan.splines.point_count, channels.count))
        first_row = 0
        for jacobian in self._node_jacobians:
            _, orders, row_count, entries = jacobian.shape
            is_own = (first_row <= rows_in_node) & (rows_in_node < first_row + row_count)
            by_state = jacobian[nodes[is_own], :, rows_in_node[is_own] - first_row]
            by_channel = by_state @ channels.to_state[:entries]
            by_points[is_own] = self._weighted_basis[nodes[is_own], :orders].mT @ by_channel
            first_row += row_count
        return by_points.reshape(len(rows), self._plan.splines.point_count * channels.count)


@dataclass(frozen=True, eq=False)
class Linearisation:
    """How the merit changes with a step in the unknowns.

    The model is `step @ hessian @ step / 2 + gradient @ step`, plus half the squares of whatever is
    positive in `inequalities.after(step)`.
    """

    hessian: np.ndarray
    gradient: np.ndarray
    inequalities: LinearInequalities


class _PieceRows(NamedTuple):
    """Weighted rows of all the nodes of each piece.

    Attributes:
        value: Shape (pieces, rows).
        jacobian: By the piece's own flattened control points, shape (pieces, rows, 4 channels).
    """

    value: np.ndarray
    jacobian: np.ndarray


def linearise(problem: Problem, unknowns: np.ndarray, stiffness: float) -> Linearisation:
    """Build the Gauss-Newton model of `problem.merit` at `unknowns`."""
    plan = problem.plan
    nodes = problem.nodes
    terms = problem.terms(unknowns, differentiate=True)

    cost_basis = nodes.cost_weights[..., None] * nodes.piece_basis
    squares = [_by_piece(plan, rows, nodes.cost_weights, cost_basis) for rows in terms.costs]
    constraint_weights = stiffness * nodes.constraint_weights
    constraint_basis = constraint_weights[..., None] * nodes.piece_basis
    squares += [_by_piece(plan, rows, constraint_weights, constraint_basis) for rows in terms.equalities]
    values = np.concatenate([rows.value for rows in squares], axis=1)
    jacobians = np.concatenate([rows.jacobian for rows in squares], axis=1)

    # A piece's rows depend on few unknowns, so each piece adds one small block.
    hessian = problem.quadratic_cost.hessian.toarray()
    gradient = problem.quadratic_cost.gradient(unknowns)
    for value, jacobian, piece in zip(values, jacobians, plan.unknown_map.pieces, strict=True):
        in_use = jacobian.any(axis=1)
        row_gradients = piece.from_points @ jacobian[in_use].T
        hessian[piece.block] += row_gradients @ row_gradients.T
        gradient[piece.entries] += row_gradients @ value[in_use]

    inequalities = LinearInequalities(problem, terms.inequalities, problem.joint_ranges.rows(unknowns), stiffness)
    return Linearisation(hessian, gradient, inequalities)


def _by_piece(plan: Plan, rows: Rows, weights: np.ndarray, weighted_basis: np.ndarray) -> _PieceRows:
    """Weigh rows, differentiate them by their piece's control points, and group them by piece."""
    by_state = _jacobian_of(rows)
    node_count, orders, row_count, entries = by_state.shape
    channels = plan.channels

    by_channel = by_state.reshape(-1, entries) @ channels.to_state[:entries]
    by_channel = by_channel.reshape(node_count, orders, row_count, channels.count)
    by_points = weighted_basis[:, None, :orders].mT @ by_channel.swapaxes(1, 2)

    piece_count = plan.splines.piece_count
    return _PieceRows(
        value=(weights * rows.value).reshape(piece_count, -1),
        jacobian=by_points.reshape(piece_count, -1, POINTS_PER_PIECE * channels.count),
    )


def _jacobian_of(rows: Rows) -> np.ndarray:
    assert rows.jacobian is not None, "the terms were evaluated without their derivatives"
    return rows.jacobian
