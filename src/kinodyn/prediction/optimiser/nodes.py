"""The instants at which the optimiser measures effort and holds the constraints, and its rows there."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from scipy.special import eval_legendre, roots_jacobi

from kinodyn.prediction.optimiser.plan import Plan
from kinodyn.prediction.optimiser.splines import POINTS_PER_PIECE
from kinodyn.prediction.schedule import Instants

_CONSTRAINTS_OF_ONE_PIECE = 0.1  # their weight against the cost's mean over the whole motion


class Rows(NamedTuple):
    """Some costs or constraints at each of n nodes.

    A constraint's rows are divided by its tolerance, so that all kinds can be compared.

    Attributes:
        value: Shape (n, rows).
        jacobian: By the state, if asked for, shape (n, orders, rows, entries). It may leave out the
            last orders and the last entries of the state, if the rows do not depend on them.
    """

    value: np.ndarray
    jacobian: np.ndarray | None = None


@dataclass(frozen=True)
class Terms:
    """The parts of Bataineh et al., Eq. 1, that are evaluated at the nodes.

    Attributes:
        costs: Rows whose squares add to f.
        equalities: The rows h, which should be zero.
        inequalities: The rows g, which should not be positive.
    """

    costs: list[Rows] = field(default_factory=list)
    equalities: list[Rows] = field(default_factory=list)
    inequalities: list[Rows] = field(default_factory=list)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.costs + other.costs,
            self.equalities + other.equalities,
            self.inequalities + other.inequalities,
        )


class Quadrature(NamedTuple):
    """Points on [0, 1], and weights that sum to one."""

    points: np.ndarray
    weights: np.ndarray


def lobatto(count: int) -> Quadrature:
    """Return the Gauss-Lobatto rule with 3 or more points, which include both ends."""
    inner_points, _ = roots_jacobi(count - 2, 1.0, 1.0)
    points = np.concatenate([[-1.0], inner_points, [1.0]])
    weights = 1.0 / (count * (count - 1) * eval_legendre(count - 1, points) ** 2)
    return Quadrature((points + 1.0) / 2.0, weights)


@dataclass(frozen=True, eq=False)
class Nodes:
    """The n nodes of a plan, piece by piece.

    Each piece has a node at both of its ends, so a switch of contacts is held from both sides.

    Attributes:
        basis: The splines' basis, shape (n, 3, control points).
        piece_basis: The same for only the control points of each node's piece, shape (n, 3, 4).
        cost_weights: They multiply a cost's rows, whose squares then sum to a mean over time, shape (n, 1).
        constraint_weights: They multiply a constraint's rows, shape (n, 1). A constraint matters as
            much in a short piece as in a long one.
    """

    instants: Instants
    basis: np.ndarray
    piece_basis: np.ndarray
    cost_weights: np.ndarray
    constraint_weights: np.ndarray

    @classmethod
    def of(cls, plan: Plan) -> Self:
        """Put the points of the Gauss-Lobatto rule in every piece."""
        rule = lobatto(plan.nodes_per_piece)
        piece_count = plan.splines.piece_count
        piece = np.repeat(np.arange(piece_count), plan.nodes_per_piece)
        piece_start = plan.splines.breaks[piece]
        piece_duration = np.diff(plan.splines.breaks)[piece]
        time = piece_start + piece_duration * np.tile(rule.points, piece_count)
        weight_in_piece = np.tile(rule.weights, piece_count)

        basis = plan.splines.basis(time)
        own_points = piece[:, None, None] + np.arange(POINTS_PER_PIECE)
        return cls(
            instants=plan.schedule.instants(time, plan.schedule.episode_of_piece[piece]),
            basis=basis,
            piece_basis=np.take_along_axis(basis, own_points, axis=2),
            cost_weights=np.sqrt(piece_duration / plan.duration * weight_in_piece)[:, None],
            constraint_weights=np.sqrt(_CONSTRAINTS_OF_ONE_PIECE * weight_in_piece)[:, None],
        )
