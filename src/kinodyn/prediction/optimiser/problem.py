"""Eq. 1 as a least-squares problem in a plan's unknowns."""

from dataclasses import dataclass

import numpy as np
from scipy.special import roots_jacobi

from kinodyn.body import hinges
from kinodyn.prediction.optimiser.dynamics import joint_axes
from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.optimiser.seed_cost import Tracking
from kinodyn.prediction.optimiser.terms import Geometry, Physics, Rows, Terms

_PIECE = 0.1  # the weight of one piece's constraints against the mean cost
_OVERBEND = 0.005  # rad: the tolerance of a joint range, and how far it is drawn in


def lobatto(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes on [0, 1] and their weights. They include both ends, so a switch is held from both sides."""
    legendre = np.polynomial.Legendre.basis(count - 1, domain=(0.0, 1.0))
    nodes = np.r_[0.0, (roots_jacobi(count - 2, 1.0, 1.0)[0] + 1.0) / 2.0, 1.0]
    return nodes, 1.0 / (count * (count - 1) * legendre(nodes) ** 2)


class Problem:
    """The cost, with every constraint as a stiff penalty.

    A spline cannot hold a foot exactly still, so contact rows are least squares by nature. Treating
    the limits alike keeps each subproblem feasible, and lets an impossible task end at the motion
    that breaks them least.

    Args:
        tracking: The quadratic part of the cost.
        guides: As in `Style`.
        effort: As in `Style`. None leaves out the dynamics, and with them torques and wrenches.
    """

    def __init__(self, plan: Plan, tracking: Tracking, *, guides: tuple = (), effort: np.ndarray | None = None) -> None:
        self.plan, self.tracking, spans = plan, tracking, np.diff(plan.breaks)
        nodes, quadrature = lobatto(plan.nodes)
        time = (plan.breaks[:-1, None] + spans[:, None] * nodes).ravel()
        piece = np.repeat(np.arange(len(spans)), len(nodes))
        phase = plan.phase_at(plan.breaks[:-1] + spans / 2.0)[piece]
        self.basis = plan.basis(time)
        self.active = np.take_along_axis(self.basis, piece[:, None, None] + np.arange(4), axis=2)
        self.weights = np.sqrt(np.outer(spans / plan.duration, quadrature)).reshape(-1, 1)
        # A constraint matters as much in a short piece as in a long one.
        self.firmness = np.tile(np.sqrt(_PIECE * quadrature), len(spans))[:, None]
        self.geometry = Geometry(plan, time, phase, guides)
        self.physics = None if effort is None else Physics(plan, time, phase, effort)

        # A spline stays between its control points, so bounding those holds the range at all times.
        turns = plan.channels[6 : hinges.SIZE]
        hinge = np.abs(turns).argmax(axis=0)
        sign = np.where(turns.any(axis=0), turns[hinge, np.arange(len(hinge))], np.nan)
        bounds = np.tile(np.sort(sign * plan.person.ranges[:, hinge], axis=0), self.basis.shape[2])
        first = np.unique(plan.expansion.indices[np.isfinite(bounds[0])], return_index=True)[1]
        self.bounded = np.flatnonzero(np.isfinite(bounds[0]))[first]
        self.bounds = bounds[:, self.bounded] + [[_OVERBEND], [-_OVERBEND]]

    def _terms(self, unknowns: np.ndarray, *, slopes: bool) -> list[Terms]:
        states = self.plan.states(unknowns, self.basis)
        q = states[:, 0, : hinges.SIZE]
        if self.physics is None:
            return [self.geometry(q, joint_axes(self.plan.model, q) if slopes else None)]
        axes = joint_axes(self.plan.model, q)
        return [self.geometry(q, axes if slopes else None), self.physics(states, axes, slopes=slopes)]

    def _overbend(self, unknowns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how far control points pass the nearer end of their range, and the slope of that."""
        angles = self.plan.control_points(unknowns).ravel()[self.bounded]
        upper = angles > self.bounds.mean(axis=0)
        slope = np.where(upper, 1.0, -1.0) / _OVERBEND
        return slope * (angles - np.where(upper, self.bounds[1], self.bounds[0])), slope

    def merit(self, unknowns: np.ndarray, stiffness: float) -> float:
        """Return the cost plus the penalties, whose rows are multiplied by `stiffness`."""
        away = unknowns - self.tracking.least
        cost = away @ (self.tracking.metric @ away)
        penalty = np.sum(np.maximum(self._overbend(unknowns)[0], 0.0) ** 2)
        for terms in self._terms(unknowns, slopes=False):
            cost += np.sum((self.weights * terms.cost.value) ** 2)
            penalty += np.sum((self.firmness * terms.equal.value) ** 2)
            penalty += np.sum((self.firmness * np.maximum(terms.below.value, 0.0)) ** 2)
        return float(cost + stiffness**2 * penalty) / 2.0

    def linearise(self, unknowns: np.ndarray, stiffness: float) -> "Linearisation":
        """Build the Gauss-Newton model of `merit`."""
        terms, metric = self._terms(unknowns, slopes=True), self.tracking.metric
        firmness = stiffness * self.firmness
        squares = [self._chain(t.cost, self.weights) for t in terms]
        squares += [self._chain(t.equal, firmness) for t in terms]
        values, slopes = (np.concatenate(part, axis=1) for part in zip(*squares, strict=True))
        hessian, gradient = metric.toarray(), metric @ (unknowns - self.tracking.least)
        for value, slope, (span, gather) in zip(values, slopes, self.plan.pieces, strict=True):
            used = slope.any(axis=1)
            columns = gather @ slope[used].T
            hessian[span] += columns @ columns.T
            gradient[span[1]] += columns @ value[used]
        overbend, bend_slope = self._overbend(unknowns)
        below = np.hstack([firmness * t.below.value for t in terms])
        return Linearisation(
            self,
            hessian,
            gradient,
            np.r_[below.ravel(), stiffness * overbend],
            [t.below.slope for t in terms if t.below.slope is not None],
            firmness[..., None] * self.basis,
            stiffness * bend_slope,
        )

    def _chain(self, rows: Rows, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weigh rows, group them by piece, and differentiate them by that piece's four control points."""
        assert rows.slope is not None
        (n, orders, count, state), pieces = rows.slope.shape, len(self.plan.breaks) - 1
        channels = self.plan.channels[:state]
        by_channel = (rows.slope.reshape(-1, state) @ channels).reshape(n, orders, count, channels.shape[1])
        by_point = (weights[..., None] * self.active[:, :orders]).mT[:, None] @ by_channel.swapaxes(1, 2)
        shape = pieces, self.plan.nodes * count
        return (weights * rows.value).reshape(shape), by_point.reshape(*shape, 4 * channels.shape[1])


@dataclass(frozen=True, eq=False)
class Linearisation:
    """The merit near a point: `step @ hessian @ step / 2 + gradient @ step`, plus half the squares of
    whatever is positive in `after(step)`.

    There are thousands of inequality rows and few of them bind, so their matrix is never formed.

    Attributes:
        below: The inequality rows: node by node, then the joint ranges.
        slopes: Of the nodes' rows by the state and its rates, in blocks of shape (n, orders, rows, state).
        basis: The splines' basis, times each node's weight.
        bend_slope: Of the joint ranges' rows by their control points.
    """

    problem: Problem
    hessian: np.ndarray
    gradient: np.ndarray
    below: np.ndarray
    slopes: list[np.ndarray]
    basis: np.ndarray
    bend_slope: np.ndarray

    def after(self, step: np.ndarray) -> np.ndarray:
        """Predict every inequality row."""
        plan = self.problem.plan
        points = plan.expansion @ step
        states = self.basis @ (points.reshape(self.basis.shape[2], -1) @ plan.channels.T)
        changes = [(s @ states[:, : s.shape[1], : s.shape[3], None]).sum(axis=(1, 3)) for s in self.slopes]
        return self.below + np.r_[np.hstack(changes).ravel(), self.bend_slope * points[self.problem.bounded]]

    def rows(self, indices: np.ndarray) -> np.ndarray:
        """Return the derivatives of some inequality rows by the unknowns."""
        plan, per_node = self.problem.plan, sum(slope.shape[2] for slope in self.slopes)
        (node, row), bend = np.divmod(indices, per_node), indices - len(self.basis) * per_node
        by_point = np.zeros((len(indices), plan.expansion.shape[0]))
        by_point[bend >= 0, self.problem.bounded[bend[bend >= 0]]] = self.bend_slope[bend[bend >= 0]]
        for slope in self.slopes:
            own = (bend < 0) & (row >= 0) & (row < slope.shape[2])
            by_channel = slope[node[own], :, row[own]] @ plan.channels[: slope.shape[3]]
            chained = self.basis[node[own], : slope.shape[1]].mT @ by_channel
            by_point[own] = chained.reshape(-1, by_point.shape[1])
            row = row - slope.shape[2]
        return by_point @ plan.expansion
