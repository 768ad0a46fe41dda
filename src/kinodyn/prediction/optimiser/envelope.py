"""A Cholesky factorisation that skips the zeros of a spline's Hessian."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

_BLOCK_SIZE = 64


class _BlockRow(NamedTuple):
    """Some consecutive rows of the lower factor.

    Attributes:
        own: The rows, which are also the columns of their diagonal block.
        earlier: The columns before that block that may hold anything but zeros.
        inverse_diagonal: The inverse of the diagonal block.
    """

    own: slice
    earlier: slice
    inverse_diagonal: np.ndarray


class Cholesky:
    """The lower factor L of a matrix whose rows start with runs of zeros, which L keeps.

    A control point meets only its three neighbours on either side, and in a gait the last ones meet
    the first. LAPACK's band routines cannot use the second fact, and solve one column at a time.
    """

    def __init__(self, matrix: np.ndarray) -> None:
        """Factor `matrix`, which is symmetric and positive definite, and is overwritten."""
        self._lower = matrix
        self._block_rows: list[_BlockRow] = []
        for start in range(0, len(matrix), _BLOCK_SIZE):
            own = slice(start, start + _BLOCK_SIZE)
            self._block_rows.append(self._factor_rows(own))

    def solve(self, right_side: np.ndarray) -> np.ndarray:
        """Return `inv(L) @ right_side`, by forward substitution."""
        solution = np.empty(right_side.shape)
        for own, earlier, inverse_diagonal in self._block_rows:
            known_part = self._lower[own, earlier] @ solution[earlier]
            solution[own] = inverse_diagonal @ (right_side[own] - known_part)
        return solution

    def solve_transposed(self, right_side: np.ndarray) -> np.ndarray:
        """Return `inv(L).T @ right_side`, by backward substitution."""
        solution = right_side.copy()
        for own, earlier, inverse_diagonal in reversed(self._block_rows):
            solution[own] = inverse_diagonal.T @ solution[own]
            solution[earlier] -= self._lower[own, earlier].T @ solution[own]
        return solution

    def _factor_rows(self, own: slice) -> _BlockRow:
        """Turn some rows of the matrix into those of L, once the rows above them are done."""
        lower = self._lower
        first_nonzero_column = int(lower[own].any(axis=0).argmax())
        first_block = first_nonzero_column // _BLOCK_SIZE
        first_column = first_block * _BLOCK_SIZE

        for above in self._block_rows[first_block:]:
            done = slice(first_column, above.own.start)
            lower[own, above.own] -= lower[own, done] @ lower[above.own, done].T
            lower[own, above.own] = lower[own, above.own] @ above.inverse_diagonal.T

        earlier = slice(first_column, own.start)
        off_diagonal = lower[own, earlier]
        diagonal = cholesky(lower[own, own] - off_diagonal @ off_diagonal.T, lower=True, check_finite=False)
        inverse_diagonal, _ = dtrtri(diagonal, lower=True)
        return _BlockRow(own, earlier, inverse_diagonal)
