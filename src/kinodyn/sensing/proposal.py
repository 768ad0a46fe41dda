"""What a method proposes for a block of frames: the input of the cone program.

Forces are in body weights, and moments in body weights times m.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kinodyn.contact.forces import SITES
from kinodyn.contact.patch import Patch

PROPOSED_FRAME = np.dtype(
    [
        ("known", float),  # 1, or 0 if the frame's forces stay unknown
        ("weight", float),  # of the person and what they carry, in N; this is one body weight
        ("com", float, 3),  # in the world, in m
        # Wrenches in the world, about `com`.
        ("required", float, 6),  # by the motion; the residual is what the contacts leave of it
        ("total", float, 6),  # that the contacts are to add up to: the method's cleaned `required`
        ("total_std", float, 6),  # how far they may miss it
        ("largest_residual", float),  # a frame with more in any component is flagged UNEXPLAINED
        ("least_force", float),  # a contact with no more than this is reported as not touching
    ]
)
"""What a method proposes for the contacts of one frame together."""

PROPOSED_CONTACT = np.dtype(
    [
        ("touching", float),  # 1 or 0
        # See `Patch`.
        ("point", float, 3),
        ("rotation", float, (3, 3)),
        ("bounds", float, 4),
        # In the patch's frame.
        ("wrench", float, 6),
        ("wrench_std", float, 6),  # how far the balance may move it
        ("force_std", float, 3),  # the error bar that the user gets, in the world's axes
    ]
)
"""What a method proposes for one site in one frame."""

NEGLIGIBLE_FORCE = 0.002
"""In body weights. An interior-point solver leaves about this much on a contact that carries nothing."""


@dataclass(eq=False, slots=True)
class Proposal:
    """For each of n frames and each site: a patch, a wrench and its deviation.

    Attributes:
        time: In s, shape (n,).
        flags: Bits of `Flag`, shape (n,).
        frames: Each a `PROPOSED_FRAME`, shape (n,).
        contacts: Each a `PROPOSED_CONTACT`, shape (n, sites).
        exact: Whether to meet the totals exactly and weigh all wrenches alike, as Pham et al. do. The
            deviations of totals and wrenches are then not read.
    """

    time: np.ndarray
    flags: np.ndarray
    frames: np.ndarray
    contacts: np.ndarray
    exact: bool = False

    @classmethod
    def unknown(cls, time: np.ndarray, flags: np.ndarray, weight: ArrayLike, com: ArrayLike) -> Self:
        """Begin a proposal in which no frame is known yet.

        Args:
            time: In s, shape (n,).
            flags: Bits of `Flag`, shape (n,).
            weight: One body weight, in N: one for each frame, or one for all.
            com: In the world, in m, shape (n, 3).
        """
        frames = np.zeros(len(time), PROPOSED_FRAME)
        frames["weight"] = weight
        frames["com"] = com
        contacts = np.zeros((len(time), len(SITES)), PROPOSED_CONTACT)
        return cls(time, flags.copy(), frames, contacts)

    @classmethod
    def missing(cls, time: np.ndarray, flags: np.ndarray) -> Self:
        """Return the proposal for frames that have no pose."""
        return cls.unknown(time, flags, weight=np.nan, com=np.nan)

    @property
    def weight(self) -> np.ndarray:
        """One body weight in each frame, in N, shape (n,)."""
        return self.frames["weight"]

    def set_frame(
        self,
        row: int,
        patches: Sequence[Patch],
        wrenches: np.ndarray,
        *,
        required: np.ndarray,
        total: np.ndarray | None = None,
        total_std: ArrayLike = 1.0,
        wrench_std: ArrayLike = 1.0,
        force_std: ArrayLike = np.nan,
        largest_residual: float = np.inf,
    ) -> None:
        """Propose the k contacts of one frame. The keywords are the fields of the two records.

        Args:
            row: The frame.
            patches: The contacts.
            wrenches: Each in its patch's frame, shape (k, 6).
            required: Shape (6,).
            total: Shape (6,). By default it is `required`.
            total_std: Broadcasts to shape (6,).
            wrench_std: Broadcasts to shape (k, 6).
            force_std: Broadcasts to shape (sites, 3). NaN if the method gives no error bars.
            largest_residual: By default no frame is flagged.
        """
        frame = self.frames[row]
        frame["known"] = 1.0
        frame["required"] = required
        frame["total"] = required if total is None else total
        frame["total_std"] = total_std
        frame["largest_residual"] = largest_residual
        frame["least_force"] = NEGLIGIBLE_FORCE

        contacts = self.contacts[row]
        contacts["force_std"] = force_std
        wrench_stds = np.broadcast_to(wrench_std, (len(patches), 6))
        for patch, wrench, std in zip(patches, wrenches, wrench_stds, strict=True):
            contact = contacts[patch.site]
            contact["touching"] = 1.0
            contact["point"] = patch.point
            contact["rotation"] = patch.rotation
            contact["bounds"] = patch.bounds
            contact["wrench"] = wrench
            contact["wrench_std"] = std
