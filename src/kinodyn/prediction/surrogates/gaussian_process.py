"""A Gaussian process, which errs far less than the GRNN on the same library."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from kinodyn.prediction.surrogates.regression import principal_scores

_CUBE_CENTRE = 0.5
# The prior variances of a constant and of the Matern process. That of each slope of the trend is one.
_CONSTANT_VARIANCE = 1.0
_MATERN_VARIANCE = 1.0

# The search for the hyperparameters, which are natural logarithms.
_FITTED_SCORES = 40
_FIRST_INVERSE_LENGTH = -1.0
_INVERSE_LENGTH_BOUNDS = (-4.0, 1.5)
_FIRST_NOISE = -7.0
_NOISE_BOUNDS = (-12.0, 0.0)
_SEARCH_OPTIONS = {"maxiter": 20, "eps": 1e-4}


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """A `Regression` by a linear trend plus a Matern 5/2 process with a length for each input.

    Attributes:
        points: Of the training cases, shape (n, d).
        log_inverse_lengths: Large for an input that matters much, shape (d,).
        log_noise: The logarithm of the noise's variance.
    """

    points: np.ndarray
    log_inverse_lengths: np.ndarray
    log_noise: float

    @classmethod
    def fit(cls, points: np.ndarray, outputs: np.ndarray) -> Self:
        """Choose the lengths and the noise with the least leave-one-out error."""
        from scipy.optimize import minimize  # slow to import, and no query needs it

        targets = principal_scores(outputs)[:, :_FITTED_SCORES]

        def log_error(hyperparameters: np.ndarray) -> float:
            candidate = cls.from_hyperparameters(points, hyperparameters)
            errors = np.linalg.norm(candidate.predict_left_out(targets) - targets, axis=1)
            return float(np.log(errors.mean()))

        input_count = points.shape[1]
        first = cls(points, np.full(input_count, _FIRST_INVERSE_LENGTH), _FIRST_NOISE)
        bounds = [_INVERSE_LENGTH_BOUNDS] * input_count + [_NOISE_BOUNDS]
        best = minimize(log_error, first.hyperparameters, bounds=bounds, options=_SEARCH_OPTIONS)
        return cls.from_hyperparameters(points, best.x)

    @classmethod
    def from_hyperparameters(cls, points: np.ndarray, hyperparameters: np.ndarray) -> Self:
        return cls(points, log_inverse_lengths=hyperparameters[:-1], log_noise=float(hyperparameters[-1]))

    @property
    def hyperparameters(self) -> np.ndarray:
        return np.append(self.log_inverse_lengths, self.log_noise)

    def predict(self, queries: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """Return the posterior mean. The prior mean is that of the outputs."""
        weights = self._covariance_with_cases(queries) @ self._precision
        weight_of_mean = 1.0 - weights.sum(axis=1, keepdims=True)
        weights += weight_of_mean / len(self.points)
        return weights @ outputs

    def predict_left_out(self, outputs: np.ndarray) -> np.ndarray:
        """Return each case's posterior mean without that case, in closed form."""
        to_residuals = self._precision / np.diag(self._precision)[:, None]
        weights = np.eye(len(self.points)) - to_residuals
        return weights @ outputs

    def novelty(self, query: np.ndarray) -> float:
        """Compare a query's posterior deviation with the mean of those of the cases, when each is left out."""
        trend_variance = np.sum((query - _CUBE_CENTRE) ** 2)
        prior_variance = _CONSTANT_VARIANCE + _MATERN_VARIANCE + trend_variance + np.exp(self.log_noise)
        covariance = self._covariance_with_cases(query[None])[0]
        posterior_variance = max(prior_variance - covariance @ self._precision @ covariance, 0.0)
        left_out_deviations = np.diag(self._precision) ** -0.5
        return float(np.sqrt(posterior_variance) / left_out_deviations.mean())

    def distances(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Measure between two sets of points, with each input in units of its own length."""
        inverse_lengths = np.exp(self.log_inverse_lengths)
        return cdist(queries * inverse_lengths, points * inverse_lengths)

    @cached_property
    def _precision(self) -> np.ndarray:
        """The inverse of the training cases' covariance, with their noise."""
        noise = np.exp(self.log_noise) * np.eye(len(self.points))
        return np.linalg.inv(self._covariance_with_cases(self.points) + noise)

    def _covariance_with_cases(self, queries: np.ndarray) -> np.ndarray:
        covariance = (queries - _CUBE_CENTRE) @ (self.points - _CUBE_CENTRE).T
        covariance += _CONSTANT_VARIANCE
        covariance += _MATERN_VARIANCE * _matern_five_halves(self.distances(queries, self.points))
        return covariance


def _matern_five_halves(distances: np.ndarray) -> np.ndarray:
    r = np.sqrt(5.0) * distances
    return (1.0 + r + r**2 / 3.0) * np.exp(-r)
