"""The first stage of the pipeline: what a block of poses requires of its contacts, and which those are."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.body import Body
from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.geometry import site_centres
from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.dynamics.held.mixing import required_in_newtons
from kinodyn.dynamics.joints.loads import free_joint_moments
from kinodyn.sensing.blocks import Block, Poses
from kinodyn.sensing.centroidal import CENTROIDAL_STATE, centroidal_states
from kinodyn.sensing.contacts import ContactDescriber
from kinodyn.sensing.description import JOINT_DYNAMICS, Description, Steps
from kinodyn.sensing.features import observe
from kinodyn.sensing.signals import COM
from kinodyn.sensing.timing import PERIOD, TICK

PUBLISHED_SMOOTHING = 0.05
"""The standard deviation of the Gaussian with which Pham et al. smooth every signal, in s."""

_PUBLISHED_REACH = 0.2  # s
_MISSING = int(Flag.MISSING)


class Describer:
    """Describes the blocks of one recording or stream, which must come in order.

    Args:
        body: The person, with what they carry.
        scene: What can be touched besides the floor.
        joint_dynamics: Whether to add the terms of the equations of motion, which is slow.
    """

    def __init__(self, body: Body, scene: Scene, *, joint_dynamics: bool = False) -> None:
        self._body = body
        self._floor_friction = scene.floor_friction
        self._contacts = ContactDescriber(body, scene)
        self._adds_joint_dynamics = joint_dynamics
        self._leg_length = body.skeleton.leg_length

    @property
    def scene(self) -> Scene:
        """The scene, with its surfaces where they are now believed to be."""
        return self._contacts.scene

    def describe(self, block: Block) -> Description:
        """Describe the next block."""
        if block.flags[0] & _MISSING:
            return Description.missing(block.time, block.flags[0])
        poses = block.poses
        states, features, following, lag = _states_and_steps(
            poses.time, poses.signals, block.loads, self._leg_length, block.time, block.steps, block.latest_step
        )
        flags = block.flags.copy()
        frames, contacts = self._contacts.describe(block, states, flags)
        description = Description(
            time=block.time,
            flags=flags,
            own=block.own,
            starts_stretch=block.starts_stretch,
            floor_friction=self._floor_friction,
            states=states,
            steps=Steps(features, following, lag),
            frames=frames,
            contacts=contacts,
            contact_override=block.contact_override,
        )
        if self._adds_joint_dynamics:
            description.joint_dynamics = joint_dynamics(self._body, poses, block.frames[block.own], block.loads)
        return description


@kernel
def _states_and_steps(
    pose_times: np.ndarray,
    signals: np.ndarray,
    loads: LoadSamples,
    leg_length: float,
    frame_times: np.ndarray,
    step_times: np.ndarray,
    latest_step: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the centroidal state at each frame, and the fields of `Steps`."""
    horizons = np.full(len(step_times), np.inf)  # the poses already end at the block's horizon
    features, states_at_steps = observe(pose_times, signals, loads, leg_length, step_times, horizons)

    following = np.empty(len(frame_times), np.int64)
    lag = np.zeros(len(frame_times))
    frames_are_steps = len(step_times) > 0
    for row, time in enumerate(frame_times):
        following[row] = min(int(np.searchsorted(step_times, time - TICK)), len(step_times) - 1)
        early_by = (step_times[following[row]] if len(step_times) else latest_step) - time
        lag[row] = early_by / PERIOD
        frames_are_steps &= early_by <= TICK

    if not frames_are_steps:
        return centroidal_states(pose_times, signals, loads, leg_length, frame_times), features, following, lag
    states = np.empty(len(frame_times), CENTROIDAL_STATE)
    for row in range(len(frame_times)):
        states[row] = states_at_steps[following[row]]
        lag[row] = 0.0
    return states, features, following, lag


def joint_dynamics(body: Body, poses: Poses, frames: np.ndarray, loads: LoadSamples | None = None) -> np.ndarray:
    """Return the `JOINT_DYNAMICS` of the poses with the indices `frames`, shape (n,)."""
    loads = loads or LoadSamples.none(body.weight)
    positions = poses.positions[frames]
    quaternions = poses.orientations[frames].reshape(-1, 4)
    rotations = Rotation.from_quat(quaternions).as_matrix().reshape(len(frames), -1, 3, 3)
    dynamics = np.empty(len(frames), JOINT_DYNAMICS)
    dynamics["pelvis_to_world"] = rotations[:, 0]
    dynamics["site_centres"] = site_centres(body.skeleton, positions, rotations)
    dynamics["joint_centres"] = positions[:, 1:]

    # Each frame has its own window, because the filter would otherwise reach further where poses are sparse.
    for row, time in enumerate(poses.time[frames]):
        near = poses.between(time - _PUBLISHED_REACH, time + _PUBLISHED_REACH)
        instant = np.array([time])
        frame = near.time.searchsorted(instant)
        near_loads = loads.between(near.time[0], near.time[-1])
        dynamics["com"][row] = near_loads.common_centre(near.signals[frame[0], COM], frame[0])
        dynamics["required"][row] = required_in_newtons(
            near.time, near.com_and_spin(), near_loads, time, PUBLISHED_SMOOTHING
        )
        moments = free_joint_moments(
            body, near.time, near.positions, near.orientations, frame, width=PUBLISHED_SMOOTHING, held=near_loads
        )
        dynamics["free_moments"][row] = moments[0]
    return dynamics
