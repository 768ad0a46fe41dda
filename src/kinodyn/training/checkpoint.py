"""The state of an unfinished training, on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kinodyn.errors import UnreadableFile
from kinodyn.formats.atomic import atomic_path

_VERSION = "2"


def fingerprint(arrays: Sequence[np.ndarray], *settings: object) -> str:
    """Return a digest of the data and the settings, which tells one training from another."""
    digest = hashlib.sha256(repr(settings).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Checkpoint:
    """A file, and a fingerprint of the data and settings. One left by any other training is not resumed."""

    path: Path
    fingerprint: str

    def save(self, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer], rounds: int) -> None:
        """Store the state after `rounds` rounds. An interruption leaves the earlier file whole."""
        tensors = {f"network {name}": value for name, value in network.state_dict().items()}
        for owner, optimiser in enumerate(optimisers):
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{owner}.{index} {name}": value for name, value in moments.items()}
        with atomic_path(self.path, SafetensorError) as scratch:
            save_file(tensors, scratch, {"version": _VERSION, "training": self.fingerprint, "rounds": str(rounds)})

    def restore(self, network: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> int:
        """Load what was saved, if anything, and return how many rounds were done."""
        if not self.path.exists():
            return 0
        groups: dict[str, dict[str, torch.Tensor]] = {}
        try:
            with safe_open(self.path, "pt") as file:
                about = file.metadata() or {}
                if (about.get("version"), about.get("training")) != (_VERSION, self.fingerprint):
                    return 0
                for key in file.keys():  # noqa: SIM118
                    group, name = key.split()
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError) as error:
            raise UnreadableFile(f"cannot resume from {self.path}: {error}; delete it to start afresh") from error
        network.load_state_dict(groups.pop("network"))
        for owner, optimiser in enumerate(optimisers):
            parameters = range(len(optimiser.param_groups[0]["params"]))
            state = {index: groups[f"{owner}.{index}"] for index in parameters}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return int(about["rounds"])
