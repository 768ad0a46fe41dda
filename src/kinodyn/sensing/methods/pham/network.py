"""The whole-body network of WBN-D and WBN-F: two LSTM layers of 256 and a linear one, and its file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit

from kinodyn.contact.forces import CONTACTS
from kinodyn.errors import UnreadableFile
from kinodyn.sensing.methods.model_file import SHIPPED, read_model_file, trained_sites, write_model_file

MONITORED_SITES = CONTACTS
"""The sites that a network is trained for: feet and hands, as in the paper."""

INPUT_COUNT = 6 + 4 * len(MONITORED_SITES)  # Eq. 12
OUTPUT_COUNT = 6 * len(MONITORED_SITES)  # Eq. 13
LAYER_SIZE = 256

_GATE_COUNT = 4
_FEATURE_LAYOUT = "pham-eq-12"


@dataclass(frozen=True, eq=False)
class WholeBodyNetwork:
    """Matrices that multiply from the right, each with its bias as the last row.

    Attributes:
        first: From the inputs and the layer's own output to its gates i, f, g, o.
        second: Likewise, from the first layer's output.
        output: From the second layer's output.
        scaling: The mean and the deviation of the input features and then of the output features, shape (2, 46).
        about: How it was trained.
        sites: The names of the sites that its features cover, in their order.
    """

    first: np.ndarray
    second: np.ndarray
    output: np.ndarray
    scaling: np.ndarray
    about: Mapping[str, Any]
    sites: tuple[str, ...] = MONITORED_SITES

    @classmethod
    def read(cls, method: str, path: Path | None = None) -> Self:
        """Read the network of "wbn-d" or "wbn-f"; by default the shipped one."""
        path = path or SHIPPED / f"{method}.safetensors"
        tensors, about = read_model_file(path, {"method": method, "features": _FEATURE_LAYOUT})
        sites = trained_sites(path, about)
        shapes = _shapes(has_feedback=method == "wbn-f")
        shapes_fit = all(name in tensors and tensors[name].shape == shape for name, shape in shapes.items())
        if not shapes_fit or len(sites) != len(MONITORED_SITES):
            raise UnreadableFile(f"{path} is damaged: its network is incomplete; train it again")
        arrays = {name: tensors[name].astype(np.float32) for name in shapes}
        return cls(**arrays, about=about, sites=sites)

    def write(self, path: Path) -> None:
        """Write it in half precision."""
        tensors = {name: np.ascontiguousarray(getattr(self, name), np.float16) for name in _shapes(self.has_feedback)}
        method = "wbn-f" if self.has_feedback else "wbn-d"
        header = {"method": method, "features": _FEATURE_LAYOUT, "contacts": list(self.sites)}
        write_model_file(path, tensors, {**self.about, **header})

    @property
    def has_feedback(self) -> bool:
        """Whether it also takes its previous output."""
        return self.first.shape == _shapes(has_feedback=True)["first"]

    def state_at_rest(self) -> np.ndarray:
        """Return each layer's output and cell before any input, shape (2, 2, 256)."""
        return np.zeros((2, 2, LAYER_SIZE), np.float32)

    def recurrent_mapping(self, inputs: np.ndarray, state: np.ndarray) -> np.ndarray:
        """Map the present input features, and through `state` all past ones, to outputs (Pham et al., Eq. 14).

        Args:
            inputs: The input features, followed for WBN-F by the previous output features.
            state: Like `state_at_rest`. It advances.

        Returns:
            The output features, shape (24,).
        """
        mean, deviation = self.scaling
        input_count = len(inputs)
        values = ((inputs - mean[:input_count]) / deviation[:input_count]).astype(np.float32)
        for matrix, (output, cell) in zip((self.first, self.second), state, strict=True):
            gates = np.append(values, output) @ matrix[:-1] + matrix[-1]
            input_gate, forget_gate, candidate, output_gate = gates.reshape(_GATE_COUNT, -1)
            cell[:] = expit(forget_gate) * cell + expit(input_gate) * np.tanh(candidate)
            output[:] = expit(output_gate) * np.tanh(cell)
            values = output
        scaled_outputs = values @ self.output[:-1] + self.output[-1]
        return (scaled_outputs * deviation[INPUT_COUNT:] + mean[INPUT_COUNT:]).astype(float)


def _shapes(has_feedback: bool) -> dict[str, tuple[int, int]]:
    input_count = INPUT_COUNT + OUTPUT_COUNT if has_feedback else INPUT_COUNT
    return {
        "first": (input_count + LAYER_SIZE + 1, _GATE_COUNT * LAYER_SIZE),
        "second": (2 * LAYER_SIZE + 1, _GATE_COUNT * LAYER_SIZE),
        "output": (LAYER_SIZE + 1, OUTPUT_COUNT),
        "scaling": (2, INPUT_COUNT + OUTPUT_COUNT),
    }
