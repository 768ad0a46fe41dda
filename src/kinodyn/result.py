"""What an estimate or a prediction hands to the user, and to every writer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from kinodyn.body.body import Body
from kinodyn.contact.forces import ContactForces
from kinodyn.formats import write_result
from kinodyn.motion.motion import Motion

if TYPE_CHECKING:
    from kinodyn.contact.phases import Phase
    from kinodyn.contact.scene import Scene


@dataclass(frozen=True, eq=False)
class Result:
    """A motion, the body that made it, and the contact forces on that body, frame for frame.

    Attributes:
        settings: What it was made with, by name, as strings, numbers, booleans or None.
        columns: More values per frame, by name, each of shape (n,). A CSV ends with them.
        mass_known: If not, the body weighs 1: forces are in body weights, moments in those times m.
        source: The file that it was read from, which `save` will not replace.
    """

    motion: Motion
    body: Body
    forces: ContactForces
    settings: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, np.ndarray] = field(default_factory=dict, kw_only=True)
    mass_known: bool = field(default=True, kw_only=True)
    source: Path | None = field(default=None, kw_only=True)

    @property
    def scene(self) -> "Scene":
        """What could be touched and what was carried."""
        from kinodyn.contact.scene import Scene, parse_scene

        return parse_scene(self.settings["scene"]) if self.settings.get("scene") else Scene()

    def joint_loads(self) -> Any:
        """Return the `JointLoads`: force and moment at all 22 joints, in anatomical and world axes."""
        return resolve_name("kinodyn.sensing.result_loads:result_loads")(self)

    def contact_labels(self) -> dict[str, np.ndarray]:
        """Return 1.0, 0.0 or NaN per frame for each contact, and for `left_heel`, `left_toe` and so on."""
        from kinodyn.contact.labels import contact_labels

        return contact_labels(self.motion, self.forces)

    def contact_phases(self) -> "list[Phase]":
        """Return the contact schedule: each step or grasp, with its times, pose, peak force and impulse."""
        from kinodyn.contact.phases import contact_phases

        return contact_phases(self.motion, self.forces)

    def plausibility(self) -> float:
        """Return the share of frames that are neither unbalanced, sliding nor jittery, from 0 to 1."""
        from kinodyn.contact.plausibility import plausibility

        return plausibility(self.motion, self.forces, self.body.weight)

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Write a file, whole or not at all, in the format that the ending of `path` names."""
        write_result(self, path, **options)

    def __str__(self) -> str:
        """Describe the result in a few lines."""
        forces, weight = self.forces, self.body.weight
        known = np.isfinite(forces.force).all(axis=2).any(axis=1)
        mass = f"{self.body.mass:.1f} kg" if self.mass_known else "no mass, so in body weights"
        lines = [
            f"{len(forces)} frames over {np.ptp(forces.time):.2f} s, {np.sum(~known)} without forces; "
            f"{mass}, {self.body.skeleton.height:.2f} m"
        ]
        if known.any():
            touching, force = forces.in_contact[known] == 1.0, np.nan_to_num(forces.force[known]) / weight
            lines.append(f"mean vertical force: {force[..., 2].sum(axis=1).mean():.3f} body weights")
            lines += [
                f"{name.replace('_', ' ')}: in contact {touching[:, k].mean():.0%} of the time, "
                f"peak force {np.linalg.norm(force[:, k], axis=1).max():.2f} body weights"
                for k, name in enumerate(forces.names)
                if touching[:, k].any()
            ]
        return "\n".join(lines)
