"""What training minimises: the errors that users are quoted, each clip's root mean square counting alike."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d, binary_cross_entropy_with_logits

from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD, COP_THRESHOLD
from kinodyn.training.torch_decode import Priors

# The columns of a target.
_FORCE = slice(0, 3)
_COP = slice(3, 5)
_FREE_MOMENT = 5

# The weights of the terms.
_FORCE_WEIGHTS = (2.5, 4.0, 1.2)  # horizontal forces are smaller, and matter as much
_COP_WEIGHT = 1.8
_CONTACT_WEIGHT = 0.3
_FREE_MOMENT_WEIGHT = 1.0
_STD_WEIGHT = 0.005
_BALANCE_WEIGHT = 1.0

# What is left of the plates' lag differs from trial to trial.
_FORGIVEN = 0.6  # of the error that it causes
_LARGEST_LAG = 1.0  # steps
_LEAST_SLOPES = 0.01  # squared body weights per step, summed over a clip; flatter forces say little about time

# A motion requires a wrench only as exactly as it was captured.
_LASTING = 11  # steps over which the imbalance is averaged
_TOLERANCES = (0.02, 0.02, 0.05, 0.04, 0.04)  # body weights, and those times m; an imbalance within them costs little

_SMOOTHING = 1e-5  # makes a root differentiable at zero
_WILDEST_FREE_MOMENT = 0.03  # body weights times m; some plates' free moments are far beyond any foot's


def loss(priors: Priors, targets: Tensor, required: Tensor) -> Tensor:
    """Compare the priors with a `Batch`'s fields, whose first axes are the step and the clip. NaN is left out."""
    return _error(priors, targets) + _BALANCE_WEIGHT * _imbalance(priors, required)


def _error(priors: Priors, targets: Tensor) -> Tensor:
    true = targets.nan_to_num()
    vertical = true[..., 2]
    has_force = targets[..., _FORCE].isfinite().all(dim=-1)
    has_cop = has_force & (vertical > COP_THRESHOLD) & targets[..., _COP.start].isfinite()
    has_free_moment = has_cop & (targets[..., _FREE_MOMENT].abs() < _WILDEST_FREE_MOMENT)

    force_error = (priors.force - true[..., _FORCE]) * has_force[..., None]
    counts = has_force.sum(dim=(0, 2))
    timely_error = force_error - _FORGIVEN * _error_of_timing(force_error.detach(), targets[..., _FORCE])
    rms = (timely_error.square().sum(dim=(0, 2)) / counts.clamp(min=1)[:, None] + _SMOOTHING).sqrt()
    total = ((rms @ torch.tensor(_FORCE_WEIGHTS)) * counts).sum() / counts.sum().clamp(min=1)

    cop_error = ((priors.cop - true[..., _COP]).square().sum(dim=-1) + _SMOOTHING).sqrt()
    touching = (vertical > CONTACT_THRESHOLD).float()
    contact_error = binary_cross_entropy_with_logits(priors.contact_logit, touching, reduction="none")
    total = total + _COP_WEIGHT * _mean(cop_error, has_cop)
    total = total + _CONTACT_WEIGHT * _mean(contact_error, has_force)
    free_moment_error = (priors.free_moment - true[..., _FREE_MOMENT]).abs()
    total = total + _FREE_MOMENT_WEIGHT * _mean(free_moment_error, has_free_moment)

    # The deviations learn the size of the errors, and do not pull on the estimates.
    sizes = torch.cat([force_error, cop_error[..., None]], dim=-1).detach().abs()
    surprise = priors.std.log() + sizes / priors.std
    force_surprise = _mean(surprise[..., :3].sum(dim=-1), has_force)
    cop_surprise = _mean(surprise[..., 3], has_cop)
    moment_surprise = priors.moment_std.log() + priors.lacking_moment.abs() / priors.moment_std
    return total + _STD_WEIGHT * (force_surprise + cop_surprise + moment_surprise.mean())


def _error_of_timing(errors: Tensor, forces: Tensor) -> Tensor:
    """Return the part of the errors that one small shift of each clip's plates would remove."""
    (slopes,) = torch.gradient(forces, dim=0)
    slopes = slopes.nan_to_num()
    upward = slopes[..., 2]
    lags = (errors[..., 2] * upward).sum(dim=(0, 2)) / (upward.square().sum(dim=(0, 2)) + _LEAST_SLOPES)
    return lags.clamp(-_LARGEST_LAG, _LARGEST_LAG)[:, None, None] * slopes


def _imbalance(priors: Priors, required: Tensor) -> Tensor:
    """Measure how far the feet are from supplying the required wrench, averaged over the capture's noise."""
    moment = torch.linalg.cross(priors.lever, priors.force)
    supplied = torch.cat([priors.force, moment[..., :2]], dim=-1).sum(dim=2)
    is_known = required.isfinite().all(dim=-1, keepdim=True)
    lacking = (required[..., :5].nan_to_num() - supplied) * is_known
    lasting = avg_pool1d(lacking.permute(1, 2, 0), _LASTING, stride=1)
    tolerances = torch.tensor(_TOLERANCES)[:, None]
    return ((lasting.square() + tolerances.square()).sqrt() - tolerances).sum(dim=1).mean()


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)
