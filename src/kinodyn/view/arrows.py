"""Forces as arrows."""

from functools import cache
from typing import NamedTuple

import numpy as np

from kinodyn.contact.forces import ContactForces
from kinodyn.report.colours import colour_of
from kinodyn.view.batch import Batch
from kinodyn.view.server import Server

Colour = tuple[int, ...]

_LARGEST_HEAD = 0.5  # of a short arrow's length
_SHORTEST = 1e-3  # m
_UPSIDE_DOWN = np.array([1.0, 0.0, 0.0, 0.0])


class Profile(NamedTuple):
    """The sizes of an arrow that do not depend on its length, in m."""

    shaft_width: float
    head_width: float
    head_length: float


class Arrows:
    """A set of arrows with one profile. Each one's length includes its head."""

    def __init__(self, server: Server, name: str, profile: Profile) -> None:
        self._shafts = Batch(server, f"{name}/shafts", "cylinder")
        self._heads = Batch(server, f"{name}/heads", "cone")
        self._profile = profile

    def show(self, tails: np.ndarray, vectors: np.ndarray, colours: np.ndarray) -> None:
        """Draw arrows in place of the earlier ones, but for any that is NaN. Each argument has shape (n, 3)."""
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        drawn = (lengths[:, 0] > _SHORTEST) & np.isfinite(tails + vectors).all(axis=1)
        tails, vectors, lengths, colours = (values[drawn] for values in (tails, vectors, lengths, colours))
        directions = vectors / lengths
        orientations = _turning_up_to(directions)

        head_lengths = np.minimum(self._profile.head_length, _LARGEST_HEAD * lengths)
        shaft_lengths = lengths - head_lengths
        shaft_widths = np.full((len(tails), 2), self._profile.shaft_width)
        head_widths = np.full((len(tails), 2), self._profile.head_width)
        shaft_centres = tails + directions * shaft_lengths / 2.0
        head_centres = tails + vectors - directions * head_lengths / 2.0
        self._shafts.show(shaft_centres, orientations, np.hstack([shaft_widths, shaft_lengths]), colours)
        self._heads.show(head_centres, orientations, np.hstack([head_widths, head_lengths]), colours)

    def show_forces(
        self, forces: ContactForces | None, origin: np.ndarray, scale: float, colour: Colour | None = None
    ) -> None:
        """Draw the first row of `forces`, each from its centre of pressure.

        Args:
            forces: With None, nothing is drawn.
            origin: The world's point in the middle of the picture, in m, shape (3,).
            scale: In m for each unit of force.
            colour: RGB; by default each site's own.
        """
        if forces is None:
            self._shafts.hide()
            self._heads.hide()
            return
        colours = np.array([colour or _rgb_of(site) for site in forces.names])
        self.show(forces.cop[0] - origin, scale * forces.force[0], colours)


def _turning_up_to(directions: np.ndarray) -> np.ndarray:
    """Return the shortest rotations, xyzw, that take Z to some unit vectors of shape (n, 3)."""
    x, y, z = directions.T
    quaternions = np.column_stack([-y, x, np.zeros_like(z), 1.0 + z])
    norms = np.linalg.norm(quaternions, axis=1, keepdims=True)
    return np.where(norms > 1e-6, quaternions / np.maximum(norms, 1e-6), _UPSIDE_DOWN)


@cache
def _rgb_of(site: str) -> Colour:
    return tuple(bytes.fromhex(colour_of(site).removeprefix("#")))
