"""The default method's LSTM and the decoding of its outputs, differentiable."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from kinodyn.records import split_columns
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.features import FEATURE_COUNT
from kinodyn.sensing.methods.default import decode as decoding
from kinodyn.sensing.methods.default.network import Weights

State = tuple[Tensor, Tensor]
_INPUT_DROPOUT = 0.05
_DROPOUT = 0.1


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
        self.output = nn.Linear(width, decoding.OUTPUT_COUNT)
        with torch.no_grad():
            self.output.weight *= 0.1
            self.output.bias.zero_()

    def forward(
        self, features: Tensor, state: State | None = None, noise: torch.Generator | None = None
    ) -> tuple[Tensor, State]:
        """Map features, shape (steps, clips, 2, 93), to outputs. `noise` drops units, for a whole clip."""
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


class Priors(NamedTuple):
    """The fields of a `FOOT_PRIOR` that are learnt. The axes are the step, the clip and the foot."""

    force: Tensor
    cop: Tensor
    free_moment: Tensor
    contact_logit: Tensor
    std: Tensor


def decode(outputs: Tensor, states: Tensor) -> Priors:
    """Do as `kinodyn.sensing.methods.default.decode.decode`, for motion that is not novel.

    Args:
        outputs: Shape (steps, clips, 2, 22).
        states: Each a `CENTROIDAL_STATE` as numbers, shape (steps, clips, columns).
    """
    state = split_columns(states, CENTROIDAL_STATE)
    feet = split_columns(outputs, decoding.OUTPUTS)
    left = split_columns(outputs[:, :, 0], decoding.OUTPUTS)
    right = split_columns(outputs[:, :, 1], decoding.OUTPUTS)
    left_and_right = torch.tensor([1.0, -1.0])
    mirror = torch.tensor([1.0, -1.0, 1.0])

    total = state.medium_force
    total = total + feet.towards_sharp.mean(dim=2) * (state.sharp_force - state.medium_force)
    total = total + feet.towards_broad.mean(dim=2) * (state.broad_force - state.medium_force)
    extra = left.extra_force + mirror * right.extra_force
    total = total + torch.tensor(decoding.EXTRA_FORCE_UNITS) * state.agitation * extra
    horizontal = total[..., :2] - feet.distrust.mean(dim=2) * state.broad_force[..., :2] * state.agitation
    upward = total[..., 2:].clamp(min=0.0)
    total = torch.cat([horizontal, upward], dim=-1)

    contact_logit = feet.contact_logit[..., 0]
    either_foot = 1.0 - torch.sigmoid(-contact_logit).prod(-1, keepdim=True)
    least_upward_force = torch.minimum(torch.minimum(state.sharp_force, state.medium_force), state.broad_force)[..., 2:]
    low, high = decoding.CARRIED_RANGE
    carried = (least_upward_force - low) / (high - low)
    grounded = torch.maximum(decoding.NEAR_CERTAINTY * either_foot, carried).clamp(max=1.0)

    shares = torch.softmax(nn.functional.logsigmoid(contact_logit) + feet.share_logit[..., 0], dim=-1)
    squeeze_unit = decoding.SQUEEZE_UNIT * shares.prod(-1, keepdim=True) * upward
    squeeze = nn.functional.pad(squeeze_unit * (left.squeeze - mirror[:2] * right.squeeze), (0, 1))
    force = shares[..., None] * total[:, :, None] + left_and_right[:, None] * squeeze[:, :, None]
    force = grounded[..., None] * force

    cop_units = torch.tensor(decoding.COP_UNITS) * torch.stack([torch.ones(2), mirror[:2]])
    cop = feet.cop * state.leg_length[..., None] * cop_units
    free_moment_unit = decoding.FREE_MOMENT_UNIT * state.leg_length * force[..., 2].detach()
    free_moment = left_and_right * free_moment_unit * feet.free_moment[..., 0]
    log_std = feet.log_std.clamp(-decoding.LARGEST_LOG_STD, decoding.LARGEST_LOG_STD)
    return Priors(force, cop, free_moment, contact_logit, torch.tensor(decoding.STD_UNITS) * log_std.exp())
