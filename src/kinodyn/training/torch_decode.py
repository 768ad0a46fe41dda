"""The decoding of the LSTM's outputs, differentiable. It follows the compiled `decode`, `stance` and `impulse`."""

from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kinodyn.records import split_columns
from kinodyn.sensing.centroidal import CENTROIDAL_STATE, FOOTPRINT
from kinodyn.sensing.methods.default import impulse
from kinodyn.sensing.methods.default.answers import (
    COP_UNITS,
    EXTRA_FORCE_UNITS,
    EXTRA_MOMENT_UNIT,
    FREE_MOMENT_UNIT,
    LARGEST_LOG_STD,
    MASS_UNIT,
    OUTPUTS,
    SHARE_DOUBT_UNIT,
    SQUEEZE_UNIT,
    STD_UNITS,
)
from kinodyn.sensing.methods.default.decode import CARRIED_RANGE, NEAR_CERTAINTY
from kinodyn.sensing.methods.default.feet import BRISK_MOMENT_STD, CALM_MOMENT_STD
from kinodyn.sensing.methods.default.stance import LOWEST_COM
from kinodyn.sensing.timing import LOOK_AHEAD, PERIOD

_LEFT_AND_RIGHT = torch.tensor([1.0, -1.0])
_MIRROR = torch.tensor([1.0, -1.0, 1.0])


class Priors(NamedTuple):
    """The fields of a `FOOT_PRIOR` that are learnt. The axes are the step, the clip and the foot.

    Attributes:
        lever: From the centre of mass to the centre of pressure, in the heading frame, in m.
        moment_std: Of the required moment, in body weights times m, for both feet together.
        lacking_moment: What the feet leave of it about the level axes.
    """

    force: Tensor
    cop: Tensor
    free_moment: Tensor
    contact_logit: Tensor
    std: Tensor
    lever: Tensor
    moment_std: Tensor
    lacking_moment: Tensor


class _Answers(NamedTuple):
    """The fields of `OUTPUTS`: for both feet along an axis, for each foot, and the mean of the two."""

    feet: SimpleNamespace
    left: SimpleNamespace
    right: SimpleNamespace
    mean: SimpleNamespace


def decode(outputs: Tensor, states: Tensor, *, live: bool) -> Priors:
    """Read the network's outputs as wrenches and keep their impulse over a step, for motion that is not novel.

    Args:
        outputs: Shape (steps, clips, 2, outputs).
        states: Each a `CENTROIDAL_STATE` as numbers, shape (steps, clips, columns).
        live: Whether the impulse is kept by the past alone.
    """
    state = split_columns(states, CENTROIDAL_STATE)
    parts = (outputs, outputs[:, :, 0], outputs[:, :, 1], outputs.mean(dim=2))
    answers = _Answers(*(split_columns(part, OUTPUTS) for part in parts))
    feet = answers.feet

    contact_logit = feet.contact_logit[..., 0]
    total = _grounded(contact_logit, state) * _total_force(answers, state)
    cop_units = torch.tensor(COP_UNITS) * torch.stack([torch.ones(2), _MIRROR[:2]])
    cop = feet.cop * state.leg_length[..., None] * cop_units
    footprints = split_columns(state.footprints.unflatten(-1, (2, -1)), FOOTPRINT)
    lever = _levers(cop, footprints, state)

    left_share = torch.softmax(nn.functional.logsigmoid(contact_logit) + feet.share_logit[..., 0], dim=-1)[..., :1]
    left_share, cop_shift = _balanced(left_share, answers, state, total.detach(), lever)
    cop = cop + _turned(cop_shift[:, :, None], state.heading[..., None] - footprints.yaw)
    shares = torch.cat([left_share, 1.0 - left_share], dim=-1)
    squeeze = shares.prod(-1, keepdim=True) * total[..., 2:] * _squeeze(answers, state, lever.detach())
    force = shares[..., None] * total[:, :, None] + _LEFT_AND_RIGHT[:, None] * squeeze[:, :, None]

    free_moment_unit = FREE_MOMENT_UNIT * state.leg_length * force[..., 2].detach()
    free_moment = _LEFT_AND_RIGHT * free_moment_unit * feet.free_moment[..., 0]
    force = _with_impulse_kept(force, feet.impulse_gain, state, live)

    std = torch.tensor(STD_UNITS) * _bounded_exponential(feet.log_std)
    usual_moment_std = state.leg_length * (CALM_MOMENT_STD + BRISK_MOMENT_STD * state.agitation)
    moment_std = usual_moment_std * _bounded_exponential(answers.mean.log_moment_doubt)
    lever = _levers(cop.detach(), footprints, state)
    lacking_moment = state.moment - torch.linalg.cross(lever, force.detach()).sum(dim=2)
    return Priors(force, cop, free_moment, contact_logit, std, lever, moment_std, lacking_moment[..., :2])


def _bounded_exponential(log_std: Tensor) -> Tensor:
    return log_std.clamp(-LARGEST_LOG_STD, LARGEST_LOG_STD).exp()


def _with_impulse_kept(force: Tensor, added_gains: Tensor, state: SimpleNamespace, live: bool) -> Tensor:
    """Do as `kinodyn.sensing.methods.default.impulse` does over a step. A clip's ends count as a recording's."""
    supplied = force.sum(dim=2)
    lacking = state.medium_force - supplied
    rates = torch.cat([_turned(lacking[..., :2], state.heading), lacking[..., 2:], supplied[..., 2:]], dim=-1)
    impulses = torch.tensordot(_durations(len(force), live), rates, dims=1)
    lacking = torch.cat([_turned(impulses[..., :2], -state.heading), impulses[..., 2:3]], dim=-1)
    per_load = lacking / (impulses[..., 3:] + impulse.STEP.least_impulse)
    gains = torch.tensor(impulse.GAINS_FROM_THE_PAST if live else impulse.GAINS_BOTH_WAYS) + added_gains
    return force + gains * force[..., 2:] * per_load[:, :, None]


@cache
def _durations(steps: int, live: bool) -> Tensor:
    """Return for how many seconds each step, by column, counts in the impulse of each step, by row."""
    time = PERIOD * torch.arange(steps)
    elapsed = time[:, None] - time
    durations = PERIOD * torch.exp(-elapsed.abs() / impulse.STEP.time_constant)
    one_sided = round(LOOK_AHEAD / PERIOD)
    durations[:, :one_sided] = 0.0
    if live:
        return durations * (0.5 + 0.5 * elapsed.sign())
    durations[:, -one_sided:] = 0.0
    return durations


def _grounded(contact_logit: Tensor, state: SimpleNamespace) -> Tensor:
    either_foot = 1.0 - torch.sigmoid(-contact_logit).prod(-1, keepdim=True)
    least_upward_force = torch.minimum(torch.minimum(state.sharp_force, state.medium_force), state.broad_force)[..., 2:]
    low, high = CARRIED_RANGE
    carried = (least_upward_force - low) / (high - low)
    return torch.maximum(NEAR_CERTAINTY * either_foot, carried).clamp(max=1.0)


def _total_force(answers: _Answers, state: SimpleNamespace) -> Tensor:
    mean = answers.mean
    total = state.medium_force
    total = total + mean.towards_sharp * (state.sharp_force - state.medium_force)
    total = total + mean.towards_broad * (state.broad_force - state.medium_force)
    total = total + MASS_UNIT * (mean.pelvis_mass * state.pelvis_sway + mean.chest_mass * state.chest_sway)
    extra = answers.left.extra_force + _MIRROR * answers.right.extra_force
    total = total + torch.tensor(EXTRA_FORCE_UNITS) * state.agitation * extra
    horizontal = total[..., :2] - mean.distrust * state.broad_force[..., :2] * state.agitation
    return torch.cat([horizontal, total[..., 2:].clamp(min=0.0)], dim=-1)


def _levers(cop: Tensor, footprints: SimpleNamespace, state: SimpleNamespace) -> Tensor:
    com_to_centre = footprints.centre - state.com[:, :, None]
    level = com_to_centre[..., :2] + _turned(cop, footprints.yaw)
    return torch.cat([_turned(level, -state.heading[..., None]), com_to_centre[..., 2:]], dim=-1)


def _turned(level: Tensor, angle: Tensor) -> Tensor:
    x, y = level.split(1, dim=-1)
    return torch.cat([angle.cos() * x - angle.sin() * y, angle.sin() * x + angle.cos() * y], dim=-1)


def _balanced(
    share: Tensor, answers: _Answers, state: SimpleNamespace, total: Tensor, lever: Tensor
) -> tuple[Tensor, Tensor]:
    required = state.moment + answers.mean.towards_broad_moment * (state.broad_moment - state.moment)
    extra = answers.left.extra_moment - _MIRROR[:2] * answers.right.extra_moment
    required = required[..., :2] + EXTRA_MOMENT_UNIT * state.leg_length * extra

    if_left_alone, if_right_alone = torch.linalg.cross(lever, total[:, :, None])[..., :2].unbind(dim=2)
    per_share = if_left_alone - if_right_alone
    roll, pitch = (required - if_right_alone - share * per_share).split(1, dim=-1)
    roll_per_share, pitch_per_share = per_share.split(1, dim=-1)

    share_doubt = answers.mean.share_doubt * SHARE_DOUBT_UNIT / state.leg_length
    of_share = share * (1.0 - share) * share_doubt.square()
    of_forward, of_leftward = answers.mean.cop_doubt.square().split(1, dim=-1)
    load = total[..., 2:]
    of_roll = 1.0 + of_share * roll_per_share.square() + of_leftward * load.square()
    of_pitch = 1.0 + of_share * pitch_per_share.square() + of_forward * load.square()
    covariance = of_share * roll_per_share * pitch_per_share

    determinant = of_roll * of_pitch - covariance.square()
    roll_pull = (of_pitch * roll - covariance * pitch) / determinant
    pitch_pull = (of_roll * pitch - covariance * roll) / determinant
    share = share + of_share * (roll_per_share * roll_pull + pitch_per_share * pitch_pull)
    return share.clamp(0.0, 1.0), load * torch.cat([-of_forward * pitch_pull, of_leftward * roll_pull], dim=-1)


def _squeeze(answers: _Answers, state: SimpleNamespace, lever: Tensor) -> Tensor:
    height = torch.maximum(-lever[..., 2:].mean(dim=2), LOWEST_COM * state.leg_length)
    spread = (lever[:, :, 1, :2] - lever[:, :, 0, :2]) / height
    learnt = SQUEEZE_UNIT * (answers.left.squeeze - _MIRROR[:2] * answers.right.squeeze)
    return nn.functional.pad(learnt + answers.mean.leg_thrust * spread, (0, 1))
