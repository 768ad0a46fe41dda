"""What training minimises: the errors that users are quoted, each clip's root mean square counting alike."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kinodyn.measurement.plates.forces import CONTACT_LOAD
from kinodyn.training.torch_network import Priors

COP_LOAD = 0.2  # body weights; under it a measured centre of pressure is mostly noise

_AXES = (2.5, 4.0, 1.2)  # horizontal forces are smaller, and matter as much
_COP, _TOUCH, _TORSION, _SPREAD = 1.8, 0.3, 1.0, 0.005
_WILDEST_TORSION = 0.03  # body weights times m; some plates' free moments are far beyond any foot's


def loss(priors: Priors, targets: Tensor) -> Tensor:
    """Compare with targets, shape (steps, clips, 2, 6), leaving out what is NaN."""
    true = targets.nan_to_num()
    known = targets[..., :3].isfinite().all(dim=-1)
    vertical = true[..., 2]
    pressed = known & (vertical > COP_LOAD) & targets[..., 3].isfinite()
    twisted = pressed & (targets[..., 5].abs() < _WILDEST_TORSION)

    error = (priors.force - true[..., :3]) * known[..., None]
    counts = known.sum(dim=(0, 2))
    rms = (error.square().sum(dim=(0, 2)) / counts.clamp(min=1)[:, None] + 1e-5).sqrt()
    total = ((rms @ torch.tensor(_AXES)) * counts).sum() / counts.sum().clamp(min=1)

    miss = ((priors.cop - true[..., 3:5]).square().sum(dim=-1) + 1e-5).sqrt()
    touch = binary_cross_entropy_with_logits(priors.contact_logit, (vertical > CONTACT_LOAD).float(), reduction="none")
    total = total + _COP * _mean(miss, pressed) + _TOUCH * _mean(touch, known)
    total = total + _TORSION * _mean((priors.free_moment - true[..., 5]).abs(), twisted)

    # The spreads learn the size of the errors, and do not pull on the estimates.
    sizes = torch.cat([error, miss[..., None]], dim=-1).detach().abs()
    surprise = priors.std.log() + sizes / priors.std
    return total + _SPREAD * (_mean(surprise[..., :3].sum(dim=-1), known) + _mean(surprise[..., 3], pressed))


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)
