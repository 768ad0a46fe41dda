"""What the first stage of the pipeline says about a block of frames."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body.segments import JOINTS
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.patch import Patch
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.features import FEATURE_COUNT

_MISSING = int(Flag.MISSING)

JOINT_DYNAMICS = np.dtype(
    [
        ("com", float, 3),
        ("required", float, 6),  # force, then moment about `com`
        ("pelvis_to_world", float, (3, 3)),
        ("site_centres", float, (len(SITES), 3)),
        ("joint_centres", float, (len(JOINTS), 3)),
        ("free_moments", float, (len(JOINTS), 3)),  # what each joint would exert if nothing touched the body
    ]
)
"""The terms of one frame's equations of motion, smoothed as Pham et al. do, in the world and in SI units."""


class Steps(NamedTuple):
    """The m steps that a network takes for a block, and where its n frames lie among them.

    Attributes:
        features: See `kinodyn.sensing.features`. Shape (m, 2, 93).
        following: For each frame, the index of the first step that is not before it, shape (n,). Live,
            -1 stands for the last step of an earlier block.
        lag: How far each frame lies before that step, in steps, shape (n,).
    """

    features: np.ndarray
    following: np.ndarray
    lag: np.ndarray


@dataclass(frozen=True, eq=False)
class MultiContact:
    """A frame in which more than feet on the ground carry the body. Wrenches are in body weights.

    Attributes:
        patches: Its k contacts.
        required: The force, then the moment about the centre of mass, in the world, shape (6,).
        heading: Of the pelvis, in rad.
        least_effort: The physical prior: the wrenches that strain the joints least, each in its patch's
            frame, shape (k, 6).
        features: The `CONTACT_FEATURES` of each contact, shape (k,).
    """

    patches: tuple[Patch, ...]
    required: np.ndarray
    heading: float
    least_effort: np.ndarray
    features: np.ndarray


@dataclass(eq=False, slots=True)
class Description:
    """What the motion says about the n frames of a block, before any method has a say.

    Most frames are plain gait: nothing but the feet can touch, and the ground under them is level floor.
    The others are flagged UNKNOWN_CONTACT, or are listed by their index among the block's own frames.

    Attributes:
        time: In s, shape (n,).
        flags: Bits of `Flag`, shape (n,).
        own: The frames to propose wrenches for. The others are a margin.
        starts_stretch: Whether the past must be forgotten.
        floor_friction: The coefficient of the floor.
        states: The `CENTROIDAL_STATE` of each frame, shape (n,).
        steps: The features at 100 Hz.
        contact_override: For each site 1, 0 or NaN, as `estimate_contacts` takes it, shape (n, sites).
        foot_patches: The frames in which only feet touch, but on a slope, with another friction, or
            out of balance.
        multi_contact: The frames in which other sites touch too.
        joint_dynamics: For a method that needs them, the `JOINT_DYNAMICS` of each own frame.
    """

    time: np.ndarray
    flags: np.ndarray
    own: slice
    starts_stretch: bool
    floor_friction: float
    states: np.ndarray
    steps: Steps
    contact_override: np.ndarray | None = None
    foot_patches: dict[int, tuple[Patch, ...]] = field(default_factory=dict)
    multi_contact: dict[int, MultiContact] = field(default_factory=dict)
    joint_dynamics: np.ndarray | None = None

    @classmethod
    def missing(cls, time: np.ndarray) -> Self:
        """Describe one frame that has no pose. Its `time` has shape (1,)."""
        return cls(
            time=time,
            flags=np.array([_MISSING]),
            own=slice(0, 1),
            starts_stretch=False,
            floor_friction=np.nan,
            states=np.full(1, np.nan, CENTROIDAL_STATE),
            steps=Steps(np.empty((0, 2, FEATURE_COUNT), np.float32), following=np.array([-1]), lag=np.zeros(1)),
        )

    @property
    def weight(self) -> np.ndarray:
        """The unit of force in each own frame: the weight of the person and what they carry then, in N."""
        return self.states["weight"][self.own]

    @property
    def is_missing(self) -> bool:
        """Whether it stands for a frame without a pose."""
        return bool(self.flags[0] & _MISSING)
