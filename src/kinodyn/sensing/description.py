"""What the first stage of the pipeline says about a block of frames."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kinodyn.body.segments import JOINTS
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.touch.patches import PATCH
from kinodyn.records import as_numbers
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.contact_features import CONTACT_FEATURES
from kinodyn.sensing.features import FEATURE_COUNT

_MISSING = int(Flag.MISSING)

DESCRIBED_FRAME = np.dtype(
    [
        ("whole_body", float),  # 0 while only feet on the ground carry the body, and 1 once anything else does
        ("unlike_gait", float),  # from 0 to 1: at least `whole_body`, and 1 too where the trunk is bowed low
        ("has_patches", float),  # 0 where nothing but the feet can touch, and only level floor
        # Where `unlike_gait` is not 0.
        ("heading", float),  # of the pelvis, in rad
        ("required", float, 6),  # the force, then the moment about the centre of mass, in the world, in body weights
    ]
)
"""How the body is carried in one frame. In plain gait all of it is zero."""

DESCRIBED_CONTACT = np.dtype(
    [
        ("patch", PATCH),
        # Where the frame's `whole_body` is not 0.
        ("least_effort", float, 6),  # the physical prior, in the patch's frame, in body weights
        ("features", CONTACT_FEATURES),
    ]
)
"""How one site touches in a frame that has patches."""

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
        features: See `kinodyn.sensing.features`. Shape (m, 2, features).
        following: For each frame, the index of the first step that is not before it, shape (n,). Live,
            -1 stands for the last step of an earlier block.
        lag: How far each frame lies before that step, in steps, shape (n,).
    """

    features: np.ndarray
    following: np.ndarray
    lag: np.ndarray


@dataclass(eq=False, slots=True)
class Description:
    """What the motion says about the n frames of a block, before any method has a say.

    Attributes:
        time: In s, shape (n,).
        flags: Bits of `Flag`, shape (n,).
        own: The frames to propose wrenches for. The others are a margin.
        starts_stretch: Whether the past must be forgotten.
        floor_friction: The coefficient of the floor.
        states: The `CENTROIDAL_STATE` of each frame, shape (n,).
        steps: The features at 100 Hz.
        frames: The `DESCRIBED_FRAME` of each own frame.
        contacts: The `DESCRIBED_CONTACT` of each site in each own frame.
        contact_override: For each site 1, 0 or NaN, as `estimate_contacts` takes it, shape (n, sites).
        joint_dynamics: For a method that needs them, the `JOINT_DYNAMICS` of each own frame.
    """

    time: np.ndarray
    flags: np.ndarray
    own: slice
    starts_stretch: bool
    floor_friction: float
    states: np.ndarray
    steps: Steps
    frames: np.ndarray
    contacts: np.ndarray
    contact_override: np.ndarray | None = None
    joint_dynamics: np.ndarray | None = None

    @classmethod
    def missing(cls, time: np.ndarray, flags: int = _MISSING) -> Self:
        """Describe one frame that has no pose. Its `time` has shape (1,)."""
        return cls(
            time=time,
            flags=np.array([flags]),
            own=slice(0, 1),
            starts_stretch=False,
            floor_friction=np.nan,
            states=np.full(1, np.nan, CENTROIDAL_STATE),
            steps=Steps(np.empty((0, 2, FEATURE_COUNT), np.float32), following=np.array([-1]), lag=np.zeros(1)),
            frames=np.zeros(1, DESCRIBED_FRAME),
            contacts=np.zeros((1, len(SITES)), DESCRIBED_CONTACT),
        )

    @property
    def weight(self) -> np.ndarray:
        """The unit of force in each own frame: the weight of the person and what they carry then, in N."""
        return self.states["weight"][self.own]

    @property
    def is_plain_gait(self) -> bool:
        """Whether every own frame is upright, with nothing but feet on level floor."""
        return not np.count_nonzero(as_numbers(self.frames))

    @property
    def is_missing(self) -> bool:
        """Whether it stands for a frame without a pose."""
        return bool(self.flags[0] & _MISSING)
