"""What training minimises: the errors that users are quoted, each clip's root mean square counting alike."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kinodyn.measurement.plates.forces import CONTACT_THRESHOLD, COP_THRESHOLD
from kinodyn.training.torch_network import Priors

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

_SMOOTHING = 1e-5  # makes a root differentiable at zero
_WILDEST_FREE_MOMENT = 0.03  # body weights times m; some plates' free moments are far beyond any foot's


def loss(priors: Priors, targets: Tensor) -> Tensor:
    """Compare the priors with a `Batch`'s targets, shape (steps, clips, 2, 6), leaving out what is NaN."""
    true = targets.nan_to_num()
    vertical = true[..., 2]
    has_force = targets[..., _FORCE].isfinite().all(dim=-1)
    has_cop = has_force & (vertical > COP_THRESHOLD) & targets[..., _COP.start].isfinite()
    has_free_moment = has_cop & (targets[..., _FREE_MOMENT].abs() < _WILDEST_FREE_MOMENT)

    force_error = (priors.force - true[..., _FORCE]) * has_force[..., None]
    counts = has_force.sum(dim=(0, 2))
    rms = (force_error.square().sum(dim=(0, 2)) / counts.clamp(min=1)[:, None] + _SMOOTHING).sqrt()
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
    return total + _STD_WEIGHT * (force_surprise + cop_surprise)


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)
