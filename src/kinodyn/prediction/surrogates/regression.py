"""The two regressions, on inputs in the unit cube. Both are weighted sums of the training outputs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist


def _scaled(outputs: np.ndarray) -> np.ndarray:
    """Centre outputs, and return at most as many columns as rows with the same distances between the rows."""
    left, sizes, _ = np.linalg.svd(outputs - outputs.mean(axis=0), full_matrices=False)
    return left * sizes / np.linalg.norm(sizes)


@dataclass(frozen=True, eq=False)
class Grnn:
    """The paper's general regression neural network: a Gaussian neuron on each training case.

    Attributes:
        hyper: The Gaussians' width, shape (1,).
    """

    points: np.ndarray
    hyper: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, outputs: np.ndarray) -> Self:
        """Choose the width with the least leave-one-out error on outputs scaled to their ranges."""
        targets = _scaled(outputs / np.maximum(np.ptp(outputs, axis=0), 1e-3))
        candidates = [cls(points, np.array([width])) for width in np.geomspace(0.02, 2.0, 60)]
        return min(candidates, key=lambda each: np.square(each.left_out() @ targets - targets).sum())

    def weights(self, queries: np.ndarray) -> np.ndarray:
        """Return what each training case counts for each query, shape (q, n). Rows sum to one."""
        return self._normalised(cdist(queries, self.points, "sqeuclidean"))

    def left_out(self) -> np.ndarray:
        """Return the weights for each training case without that case, shape (n, n)."""
        return self._normalised(
            cdist(self.points, self.points, "sqeuclidean") + np.diag(np.full(len(self.points), np.inf))
        )

    def doubt(self, query: np.ndarray) -> float:
        """Return a query's expected error relative to the usual one, from its distance to the nearest case."""
        return float(cdist(query[None], self.points).min() / self._spacing)

    @cached_property
    def _spacing(self) -> float:
        return float(np.sort(cdist(self.points, self.points), axis=1)[:, 1].mean())

    def _normalised(self, squares: np.ndarray) -> np.ndarray:
        activations = np.exp((squares.min(axis=1, keepdims=True) - squares) / (2.0 * self.hyper[0] ** 2))
        return activations / activations.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """A linear trend plus a Matern 5/2 process with a length for each input.

    Attributes:
        hyper: The logarithms of the inverse lengths, then of the noise's variance, shape (d + 1,).
    """

    points: np.ndarray
    hyper: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, outputs: np.ndarray) -> Self:
        """Choose the lengths and the noise with the least leave-one-out error."""
        from scipy.optimize import minimize

        targets, inputs = _scaled(outputs)[:, :40], points.shape[1]

        def error(hyper: np.ndarray) -> float:
            return float(np.log(np.linalg.norm(cls(points, hyper).left_out() @ targets - targets, axis=1).mean()))

        bounds = [(-4.0, 1.5)] * inputs + [(-12.0, 0.0)]
        start = np.r_[np.full(inputs, -1.0), -7.0]
        return cls(points, minimize(error, start, bounds=bounds, options={"maxiter": 20, "eps": 1e-4}).x)

    def weights(self, queries: np.ndarray) -> np.ndarray:
        """See `Grnn.weights`."""
        weights = self._kernel(queries) @ self._inverse
        return weights + (1.0 - weights.sum(axis=1, keepdims=True)) / len(self.points)

    def left_out(self) -> np.ndarray:
        """See `Grnn.left_out`."""
        return np.eye(len(self.points)) - self._inverse / np.diag(self._inverse)[:, None]

    def doubt(self, query: np.ndarray) -> float:
        """Return a query's posterior deviation relative to that of the cases when each is left out."""
        shared = self._kernel(query[None])[0]
        prior = 2.0 + np.sum((query - 0.5) ** 2) + np.exp(self.hyper[-1])
        return float(
            np.sqrt(max(prior - shared @ self._inverse @ shared, 0.0)) / np.mean(np.diag(self._inverse) ** -0.5)
        )

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.inv(self._kernel(self.points) + np.exp(self.hyper[-1]) * np.eye(len(self.points)))

    def _kernel(self, queries: np.ndarray) -> np.ndarray:
        scale = np.sqrt(5.0) * np.exp(self.hyper[:-1])
        reach = cdist(queries * scale, self.points * scale)
        return 1.0 + (queries - 0.5) @ (self.points - 0.5).T + (1.0 + reach + reach**2 / 3.0) * np.exp(-reach)


REGRESSIONS: dict[str, type[Grnn] | type[GaussianProcess]] = {"gp": GaussianProcess, "grnn": Grnn}
