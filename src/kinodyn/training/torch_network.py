"""The default method's LSTM, differentiable."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from kinodyn.records import split_columns
from kinodyn.sensing.features import FEATURE_COUNT
from kinodyn.sensing.methods.default.answers import OUTPUT_COUNT, OUTPUTS
from kinodyn.sensing.methods.default.network import Weights

State = tuple[Tensor, Tensor]
_INPUT_DROPOUT = 0.05
_DROPOUT = 0.1

# What a new network says before it has learnt anything.
_FIRST_LEG_THRUST = 0.7
_FIRST_SHARE_DOUBT = 1.0
_FIRST_COP_DOUBT = 0.7


def affine_matrix(*parts: Tensor) -> np.ndarray:
    """Stack weights and then a bias as the compiled networks take them: a row for each input, the bias last."""
    return np.ascontiguousarray(torch.column_stack(parts).detach().numpy().T)


def layer_matrix(input_weight: Tensor, state_weight: Tensor, input_bias: Tensor, state_bias: Tensor) -> np.ndarray:
    """Stack the parameters of one direction of an LSTM layer, with its two biases summed."""
    return affine_matrix(input_weight, state_weight, input_bias + state_bias)


class TorchNetwork(nn.Module):
    """An encoder, LSTM layers, and a small head that also sees the encoding."""

    def __init__(self, width: int, *, live: bool, layers: int = 2) -> None:
        super().__init__()
        self.encoder = nn.Linear(FEATURE_COUNT, width)
        self.lstm = nn.LSTM(width, width if live else width // 2, layers, bidirectional=not live)
        self.hidden = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, OUTPUT_COUNT)
        with torch.no_grad():
            self.output.weight *= 0.1
            self.output.bias.zero_()
            first_answer = split_columns(self.output.bias, OUTPUTS)
            first_answer.leg_thrust[:] = _FIRST_LEG_THRUST
            first_answer.share_doubt[:] = _FIRST_SHARE_DOUBT
            first_answer.cop_doubt[:] = _FIRST_COP_DOUBT

    def forward(
        self, features: Tensor, state: State | None = None, noise: torch.Generator | None = None
    ) -> tuple[Tensor, State]:
        """Map features, shape (steps, clips, 2, features), to outputs. `noise` drops units, for a whole clip."""
        steps, clips = features.shape[:2]

        def thinned(values: Tensor, share: float) -> Tensor:
            if noise is None:
                return values
            return values * ((torch.rand(values.shape[1:], generator=noise) > share) / (1.0 - share))

        encoded = torch.relu(self.encoder(thinned(features.flatten(1, 2), _INPUT_DROPOUT)))
        remembered, state = self.lstm(encoded, state)
        mixed = torch.relu(self.hidden(thinned(torch.cat([remembered, encoded], dim=2), _DROPOUT)))
        return self.output(mixed).view(steps, clips, 2, -1), state

    def weights(self) -> Weights:
        """Export the weights for the compiled forward pass."""
        recurrent = [[layer_matrix(*direction) for direction in layer] for layer in self._recurrent()]
        return Weights(
            affine_matrix(self.encoder.weight, self.encoder.bias),
            np.array(recurrent),
            affine_matrix(self.hidden.weight, self.hidden.bias),
            affine_matrix(self.output.weight, self.output.bias),
        )

    @classmethod
    def of(cls, weights: Weights) -> Self:
        """Build a network from exported weights, to train it further."""
        layers, directions = weights.recurrent.shape[:2]
        width = weights.encoder.shape[1]
        network = cls(width, live=directions == 1, layers=layers)
        with torch.no_grad():
            for name in ("encoder", "hidden", "output"):
                linear = getattr(network, name)
                matrix = torch.tensor(getattr(weights, name))
                linear.weight[:] = matrix[:-1].T
                linear.bias[:] = matrix[-1]
            for layer, matrices in zip(network._recurrent(), torch.tensor(weights.recurrent), strict=True):
                for (input_weight, state_weight, input_bias, state_bias), matrix in zip(layer, matrices, strict=True):
                    input_weight[:] = matrix[:width].T
                    state_weight[:] = matrix[width:-1].T
                    input_bias[:] = matrix[-1]
                    state_bias[:] = 0.0
        return network

    def _recurrent(self) -> list[list[list[Tensor]]]:
        """Return the four parameters of each layer and direction of the LSTM."""
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        directions = ("", "_reverse") if self.lstm.bidirectional else ("",)
        return [
            [[getattr(self.lstm, f"{name}_l{layer}{direction}") for name in names] for direction in directions]
            for layer in range(self.lstm.num_layers)
        ]
