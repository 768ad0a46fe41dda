"""A Cholesky factorisation that skips the zeros of a spline's Hessian."""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

_BLOCK = 64


class Cholesky:
    """The lower factor L of a matrix whose rows start with runs of zeros, which L keeps.

    A control point meets only its three neighbours on either side, and in a gait the last ones meet
    the first. LAPACK's band routines cannot use the second fact, and solve one column at a time.
    """

    def __init__(self, matrix: np.ndarray) -> None:
        """Overwrite `matrix`, which is symmetric and positive definite."""
        self._lower = matrix
        self._blocks: list[tuple[slice, slice, np.ndarray]] = []
        for start in range(0, len(matrix), _BLOCK):
            own = slice(start, start + _BLOCK)
            first = int(matrix[own].any(axis=0).argmax()) // _BLOCK * _BLOCK
            for other, _, inverse in self._blocks[first // _BLOCK :]:
                shared = slice(first, other.start)
                matrix[own, other] -= matrix[own, shared] @ matrix[other, shared].T
                matrix[own, other] = matrix[own, other] @ inverse.T
            left = matrix[own, first:start]
            diagonal = cholesky(matrix[own, own] - left @ left.T, lower=True, check_finite=False)
            self._blocks.append((own, slice(first, start), dtrtri(diagonal, lower=True)[0]))

    def solve(self, right: np.ndarray) -> np.ndarray:
        """Return `inv(L) @ right`."""
        result = np.empty(right.shape)
        for own, before, inverse in self._blocks:
            result[own] = inverse @ (right[own] - self._lower[own, before] @ result[before])
        return result

    def solve_transposed(self, right: np.ndarray) -> np.ndarray:
        """Return `inv(L).T @ right`."""
        result = right.copy()
        for own, before, inverse in reversed(self._blocks):
            result[own] = inverse.T @ result[own]
            result[before] -= self._lower[own, before].T @ result[own]
        return result
