"""The recurrent network's forward pass, compiled. Training has the same network in torch.

Both feet go through one set of weights, side by side, so each weight is read once for the two.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel

_ONE, _HALF = np.float32(1.0), np.float32(0.5)
_SATURATED = np.float32(4.97)
_NUMERATOR = tuple(np.array([135135, 17325, 378], np.float32))
_DENOMINATOR = tuple(np.array([135135, 62370, 3150, 28], np.float32))


class Weights(NamedTuple):
    """Single-precision matrices that multiply from the right, each with its bias as the last row.

    With w the width, d the directions in time (1 or 2) and h = w / d:

    Attributes:
        encoder: Shape (features + 1, w).
        recurrent: From a layer's input and state to its gates i, f, g, o, shape (layers, d, w + h + 1, 4 h).
        hidden: From the last layer and the encoding, shape (2 w + 1, w).
        output: Shape (w + 1, outputs).
    """

    encoder: np.ndarray
    recurrent: np.ndarray
    hidden: np.ndarray
    output: np.ndarray

    def rest(self) -> np.ndarray:
        """Return the state before any input: outputs and cells, shape (layers, d, 2, feet, h)."""
        layers, directions, _, gates = self.recurrent.shape
        return np.zeros((layers, directions, 2, 2, gates // 4), np.float32)


@kernel
def affine(inputs: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """Apply a matrix with its bias to the first columns of two rows."""
    rows, columns = len(matrix) - 1, matrix.shape[1]
    left, right = out[0], out[1]
    for j in range(columns):
        left[j] = right[j] = matrix[rows, j]
    for i in range(0, rows - 3, 4):
        a0, a1, a2, a3 = inputs[0, i], inputs[0, i + 1], inputs[0, i + 2], inputs[0, i + 3]
        b0, b1, b2, b3 = inputs[1, i], inputs[1, i + 1], inputs[1, i + 2], inputs[1, i + 3]
        w0, w1, w2, w3 = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        for j in range(columns):
            u0, u1, u2, u3 = w0[j], w1[j], w2[j], w3[j]
            left[j] += a0 * u0 + a1 * u1 + a2 * u2 + a3 * u3
            right[j] += b0 * u0 + b1 * u1 + b2 * u2 + b3 * u3
    for i in range(rows - rows % 4, rows):
        for j in range(columns):
            left[j] += inputs[0, i] * matrix[i, j]
            right[j] += inputs[1, i] * matrix[i, j]


@kernel
def _tanh(x: np.float32) -> np.float32:
    """A Pade approximant, within 1e-4. Unlike the C library's it vectorises."""
    x = min(max(x, -_SATURATED), _SATURATED)
    s, (a, b, c), (d, e, f, g) = x * x, _NUMERATOR, _DENOMINATOR
    return x * (a + s * (b + s * (c + s))) / (d + s * (e + s * (f + s * g)))


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF * (_ONE + _tanh(_HALF * x))


@kernel
def _copy(source: np.ndarray, target: np.ndarray, at: int) -> None:
    for foot in range(2):
        origin, destination = source[foot], target[foot, at:]
        for j in range(len(origin)):
            destination[j] = origin[j]


@kernel
def _rectify(values: np.ndarray) -> None:
    for foot in range(2):
        for j in range(values.shape[1]):
            values[foot, j] = max(values[foot, j], np.float32(0.0))


@kernel
def _open_gates(gates: np.ndarray, output: np.ndarray, cell: np.ndarray) -> None:
    size = len(cell)
    write, keep, new, read = gates[:size], gates[size:], gates[2 * size :], gates[3 * size :]
    for j in range(size):
        cell[j] = _sigmoid(keep[j]) * cell[j] + _sigmoid(write[j]) * _tanh(new[j])
    for j in range(size):
        output[j] = _sigmoid(read[j]) * _tanh(cell[j])


@kernel
def run(
    features: np.ndarray,
    state: np.ndarray,
    encoder: np.ndarray,
    recurrent: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """Map features, shape (n, 2, features), to outputs, shape (n, 2, outputs), and advance `state`."""
    steps, width, size = len(features), encoder.shape[1], state.shape[-1]
    encoded = np.empty((steps, 2, width), np.float32)
    joined, gates = np.empty((2, 2 * width), np.float32), np.empty((2, 4 * size), np.float32)
    for step in range(steps):
        affine(features[step], encoder, encoded[step])
        _rectify(encoded[step])
    below = encoded
    for layer in range(len(recurrent)):
        above = np.empty_like(encoded)
        for direction in range(recurrent.shape[1]):
            outputs, cells = state[layer, direction, 0], state[layer, direction, 1]
            for count in range(steps):
                step = steps - 1 - count if direction else count
                _copy(below[step], joined, 0)
                _copy(outputs, joined, width)
                affine(joined, recurrent[layer, direction], gates)
                for foot in range(2):
                    _open_gates(gates[foot], outputs[foot], cells[foot])
                _copy(outputs, above[step], direction * size)
        below = above
    answers, mixed = np.empty((steps, 2, output.shape[1]), np.float32), np.empty((2, width), np.float32)
    for step in range(steps):
        _copy(below[step], joined, 0)
        _copy(encoded[step], joined, width)
        affine(joined, hidden, mixed)
        _rectify(mixed)
        affine(mixed, output, answers[step])
    return answers
