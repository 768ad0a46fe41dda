"""The LSTM's forward pass, compiled. `kinodyn.training.torch_network` has the same network in torch.

Both feet go through one set of weights, side by side, so each weight is read once for the two.
"""

from typing import NamedTuple

import numpy as np

from kinodyn.compiled import kernel

# Single-precision constants keep the arithmetic in single precision.
_ZERO = np.float32(0.0)
_HALF = np.float32(0.5)
_ONE = np.float32(1.0)

# The (7, 6) Pade approximant of tanh, by rising powers of x^2, and where it reaches 1.
_NUMERATOR = tuple(np.array([135135, 17325, 378], np.float32))
_DENOMINATOR = tuple(np.array([135135, 62370, 3150, 28], np.float32))
_SATURATED = np.float32(4.97)

GATE_COUNT = 4
_OUTPUT = 0  # of an LSTM's state
_CELL = 1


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

    def state_at_rest(self) -> np.ndarray:
        """Return the state before any input: outputs and cells, shape (layers, d, 2, feet, h)."""
        layers, directions, _, gates = self.recurrent.shape
        return np.zeros((layers, directions, 2, 2, gates // GATE_COUNT), np.float32)


@kernel
def run(
    features: np.ndarray,
    state: np.ndarray,
    encoder: np.ndarray,
    recurrent: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """Take m steps.

    Args:
        features: For the left and the right foot, shape (m, 2, features).
        state: Like `Weights.state_at_rest`. It advances.
        encoder: This and the rest are the fields of `Weights`.

    Returns:
        The outputs for each foot, shape (m, 2, outputs).
    """
    step_count = len(features)
    width = encoder.shape[1]
    encoded = np.empty((step_count, 2, width), np.float32)
    for step in range(step_count):
        affine(features[step], encoder, encoded[step])
        _rectify(encoded[step])

    remembered = encoded
    for layer in range(len(recurrent)):
        remembered = _lstm_layer(remembered, recurrent[layer], state[layer])

    outputs = np.empty((step_count, 2, output.shape[1]), np.float32)
    joined = np.empty((2, 2 * width), np.float32)
    mixed = np.empty((2, width), np.float32)
    for step in range(step_count):
        _copy_into(joined, 0, remembered[step])
        _copy_into(joined, width, encoded[step])
        affine(joined, hidden, mixed)
        _rectify(mixed)
        affine(mixed, output, outputs[step])
    return outputs


@kernel
def _lstm_layer(inputs: np.ndarray, matrices: np.ndarray, state: np.ndarray) -> np.ndarray:
    """Run forwards in time and, given a second matrix, backwards. Return both directions' outputs side by side."""
    step_count, _, width = inputs.shape
    size = state.shape[-1]
    outputs = np.empty_like(inputs)
    joined = np.empty((2, width + size), np.float32)
    gates = np.empty((2, GATE_COUNT * size), np.float32)
    for direction in range(len(matrices)):
        latest = state[direction, _OUTPUT]
        cells = state[direction, _CELL]
        for count in range(step_count):
            step = count if direction == 0 else step_count - 1 - count
            _copy_into(joined, 0, inputs[step])
            _copy_into(joined, width, latest)
            affine(joined, matrices[direction], gates)
            for foot in range(2):
                _apply_gates(gates[foot], latest[foot], cells[foot])
            _copy_into(outputs[step], direction * size, latest)
    return outputs


@kernel
def _apply_gates(gates: np.ndarray, output: np.ndarray, cell: np.ndarray) -> None:
    size = len(cell)
    input_gate = gates[:size]
    forget_gate = gates[size:]
    candidate = gates[2 * size :]
    output_gate = gates[3 * size :]
    for j in range(size):
        cell[j] = _sigmoid(forget_gate[j]) * cell[j] + _sigmoid(input_gate[j]) * _tanh(candidate[j])
    for j in range(size):
        output[j] = _sigmoid(output_gate[j]) * _tanh(cell[j])


@kernel
def affine(inputs: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """Apply a matrix, whose last row is its bias, to the first rows - 1 of both feet's inputs.

    Four rows are taken at once, so that the sums stay in registers for longer.
    """
    input_count = len(matrix) - 1
    output_count = matrix.shape[1]
    left = out[0]
    right = out[1]
    for j in range(output_count):
        left[j] = matrix[input_count, j]
        right[j] = matrix[input_count, j]

    in_fours = input_count - input_count % 4
    for i in range(0, in_fours, 4):
        l0, l1, l2, l3 = _four_at(inputs, 0, i)
        r0, r1, r2, r3 = _four_at(inputs, 1, i)
        for j in range(output_count):
            w0 = matrix[i, j]
            w1 = matrix[i + 1, j]
            w2 = matrix[i + 2, j]
            w3 = matrix[i + 3, j]
            left[j] += l0 * w0 + l1 * w1 + l2 * w2 + l3 * w3
            right[j] += r0 * w0 + r1 * w1 + r2 * w2 + r3 * w3
    for i in range(in_fours, input_count):
        for j in range(output_count):
            left[j] += inputs[0, i] * matrix[i, j]
            right[j] += inputs[1, i] * matrix[i, j]


@kernel
def _four_at(values: np.ndarray, row: int, start: int) -> tuple[float, float, float, float]:
    return values[row, start], values[row, start + 1], values[row, start + 2], values[row, start + 3]


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Approximate tanh within 1e-4. Unlike the C library's, this vectorises."""
    x = min(max(x, -_SATURATED), _SATURATED)
    square = x * x
    a0, a1, a2 = _NUMERATOR
    b0, b1, b2, b3 = _DENOMINATOR
    numerator = x * (a0 + square * (a1 + square * (a2 + square)))
    denominator = b0 + square * (b1 + square * (b2 + square * b3))
    return numerator / denominator


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF * (_ONE + _tanh(_HALF * x))


@kernel
def _rectify(values: np.ndarray) -> None:
    for foot in range(2):
        for j in range(values.shape[1]):
            values[foot, j] = max(values[foot, j], _ZERO)


@kernel
def _copy_into(target: np.ndarray, first_column: int, source: np.ndarray) -> None:
    for foot in range(2):
        origin = source[foot]
        destination = target[foot, first_column:]
        for j in range(len(origin)):
            destination[j] = origin[j]
