"""Contact wrenches over time: the result of an estimate or a prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntFlag
from typing import Any, Self

import numpy as np

from kinodyn.contact.sites.geometry import SITE_SEGMENTS
from kinodyn.contact.sites.table import ALL_SITES, SEAT

CONTACTS = ("left_foot", "right_foot", "left_hand", "right_hand")
"""The feet and the hands, which are the first of `SITES` and all that touches in a prediction."""

SITES = tuple(site.name for site in ALL_SITES)
"""The parts of the body that an estimate lets touch.

The seat includes the thighs, a shin its knee, a forearm its elbow, and the trunk the shoulders.
"""

LATER_SITES = SITES[SEAT + 1 :]
"""The sites that tables and labels list last of all, so that readers who count columns can ignore them."""

INTERVAL = 1.645
"""Half the width of a force's 90 % interval, in its standard deviations."""


class Flag(IntFlag):
    """Why a frame deserves less trust than the others."""

    FILLED = 1  # the motion was interpolated across a short gap, or a fault of the capture was repaired
    ONE_SIDED = 2  # at the start or end of a recording, or beside a long gap
    MISSING = 4  # there is no pose, so there are no forces
    UNEXPLAINED = 8  # the contacts that were found cannot carry the motion
    ASSUMED_CONTACT = 16  # a still site was taken to rest on something that the scene lacks
    UNKNOWN_CONTACT = 32  # in old results only: the person knelt or lay, so the forces are unknown
    SUSPECT = 64  # the capture is at fault, so the forces are doubtful or empty


@dataclass(frozen=True, eq=False)
class ContactForces:
    """What the surroundings apply to the person, in world axes and SI units. NaN means unknown.

    There are n frames and k contacts. A contact that does not touch has zero force and moment, and
    no centre of pressure.

    Attributes:
        time: Shape (n,).
        names: The k contacts.
        in_contact: 1.0, 0.0 or NaN, shape (n, k).
        force: Shape (n, k, 3).
        cop: Centre of pressure, shape (n, k, 3).
        moment: About the centre of pressure, shape (n, k, 3).
        force_std: Standard deviation of each component of `force`, shape (n, k, 3).
        surface: Orientation of the touched surface, xyzw, its Z the normal, shape (n, k, 4).
        friction: The cone's coefficient, shape (n, k); infinite for a grasp.
        com: The body's centre of mass, shape (n, 3).
        residual: What the motion calls for minus what the contacts supply: force, then moment
            about the centre of mass, shape (n, 6).
        flags: Bits of `Flag`, shape (n,).
    """

    time: np.ndarray
    names: tuple[str, ...]
    in_contact: np.ndarray
    force: np.ndarray
    cop: np.ndarray
    moment: np.ndarray
    force_std: np.ndarray
    surface: np.ndarray
    friction: np.ndarray
    com: np.ndarray
    residual: np.ndarray
    flags: np.ndarray

    @classmethod
    def unknown(cls, time: np.ndarray, names: tuple[str, ...] = CONTACTS) -> Self:
        """Build a result with every value unknown and no flag, for its maker to fill."""
        n = len(time)
        k = len(names)
        return cls(
            time=time,
            names=names,
            in_contact=np.full((n, k), np.nan),
            force=np.full((n, k, 3), np.nan),
            cop=np.full((n, k, 3), np.nan),
            moment=np.full((n, k, 3), np.nan),
            force_std=np.full((n, k, 3), np.nan),
            surface=np.full((n, k, 4), np.nan),
            friction=np.full((n, k), np.nan),
            com=np.full((n, 3), np.nan),
            residual=np.full((n, 6), np.nan),
            flags=np.zeros(n, dtype=np.int64),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join results for the same contacts, one after the other in time."""
        arrays: dict[str, Any] = {name: np.concatenate([getattr(each, name) for each in parts]) for name in _ARRAYS}
        return replace(parts[0], **arrays)

    @property
    def segments(self) -> np.ndarray:
        """The index of the segment on which each contact acts, shape (k,)."""
        return SITE_SEGMENTS[[SITES.index(name) for name in self.names]]

    def about_com(self) -> np.ndarray:
        """Return each contact's force, and its moment about the centre of mass, shape (n, k, 6)."""
        lever = np.where(self.in_contact[..., None] == 0.0, 0.0, self.cop - self.com[:, None])
        return np.concatenate([self.force, self.moment + np.cross(lever, self.force)], axis=2)

    def forget(self, where: int | np.ndarray) -> None:
        """Make the wrenches of some frames, or by a mask of shape (n, k) of single contacts, unknown."""
        for name in ("in_contact", "force", "cop", "moment", "force_std", "surface", "friction"):
            getattr(self, name)[where] = np.nan
        self.residual[np.isnan(self.in_contact).any(axis=1)] = np.nan

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name)[frames] for name in _ARRAYS})

    def __setitem__(self, frames: slice | np.ndarray, rows: Self) -> None:
        """Overwrite some frames with a result for the same contacts. The times stay."""
        for name in _ARRAYS[1:]:
            getattr(self, name)[frames] = getattr(rows, name)


_ARRAYS = tuple(field.name for field in fields(ContactForces) if field.name != "names")
