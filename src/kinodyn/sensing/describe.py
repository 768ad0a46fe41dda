"""The first stage of the pipeline: what a block of poses requires of its contacts, and which those are."""

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.body import Body
from kinodyn.compiled import kernel
from kinodyn.contact.cone.least_squares import failing_at
from kinodyn.contact.forces import SITES, Flag
from kinodyn.contact.patch import Patch
from kinodyn.contact.rules.finder import ContactFinder
from kinodyn.contact.rules.posture import Posture
from kinodyn.contact.rules.survey import WATCHED_SEGMENTS, survey
from kinodyn.contact.scene import Scene
from kinodyn.contact.sites.geometry import site_centres
from kinodyn.contact.sites.table import FEET
from kinodyn.dynamics.held.loads import LoadSamples
from kinodyn.dynamics.held.mixing import required_in_newtons
from kinodyn.dynamics.joints.loads import free_joint_moments
from kinodyn.dynamics.momentum import required_wrench_at
from kinodyn.motion.derivatives import derivatives
from kinodyn.sensing.blocks import Block, Poses
from kinodyn.sensing.centroidal import CENTROIDAL_STATE, centroidal_states
from kinodyn.sensing.contact_features import contact_features
from kinodyn.sensing.description import JOINT_DYNAMICS, Description, MultiContact, Steps
from kinodyn.sensing.effort import least_effort
from kinodyn.sensing.features import observe
from kinodyn.sensing.signals import COM
from kinodyn.sensing.timing import PERIOD, TICK

PUBLISHED_SMOOTHING = 0.05
"""The standard deviation of the Gaussian with which Pham et al. smooth every signal, in s."""

_PUBLISHED_REACH = 0.2  # s

# The widths of the filters for a frame that is not plain gait, and how far they reach, in s.
_SHARP_FORCE_WIDTH = 0.015
_VELOCITY_WIDTH = 0.0245
_FORCE_WIDTH = 0.035
_MOMENT_WIDTH = 0.06
_POSTURE_REACH = 0.25

_LEVEL = 0.999  # the least upward part of the normal of level ground
_NO_OVERRIDE = np.full(len(SITES), np.nan)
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
        self._finder = ContactFinder(scene)
        self._adds_joint_dynamics = joint_dynamics
        skeleton = body.skeleton
        self._leg_length = skeleton.leg_length
        self._sole = (skeleton.heel[0], skeleton.heel[2], skeleton.toe_tip[0], skeleton.toe_tip[2])

    @property
    def scene(self) -> Scene:
        """The scene, with its surfaces where they are now believed to be."""
        return self._finder.scene

    def describe(self, block: Block) -> Description:
        """Describe the next block."""
        if block.flags[0] & _MISSING:
            return Description.missing(block.time)
        if block.starts_stretch:
            self._finder.restart()
        poses = block.poses
        states, features, following, lag = _states_and_steps(
            poses.time, poses.signals, block.loads, self._leg_length, block.time, block.steps, block.latest_step
        )
        description = Description(
            time=block.time,
            flags=block.flags.copy(),
            own=block.own,
            starts_stretch=block.starts_stretch,
            floor_friction=self._finder.floor_friction,
            states=states,
            steps=Steps(features, following, lag),
            contact_override=block.contact_override,
        )
        self._add_contacts(description, block)
        if self._adds_joint_dynamics:
            description.joint_dynamics = joint_dynamics(self._body, poses, block.frames[block.own], block.loads)
        return description

    def _add_contacts(self, description: Description, block: Block) -> None:
        """Glance at each own frame, and examine those that may not be plain gait."""
        poses = block.poses
        frames = block.frames[block.own]
        com = poses.signals[frames, COM]
        glances = survey(poses.time, poses.positions, poses.orientations, com, self._sole, WATCHED_SEGMENTS, frames)
        upward_forces = description.states["medium_force"][block.own, 2].tolist()
        overrides = None if block.contact_override is None else block.contact_override[block.own]

        for row, (frame, glance) in enumerate(zip(frames.tolist(), glances.tolist(), strict=True)):
            override = _NO_OVERRIDE if overrides is None else overrides[row]
            more_than_feet = overrides is not None and 1.0 in override[len(FEET) :]
            time = float(poses.time[frame])
            if more_than_feet or not self._finder.passes(time, upward_forces[row], glance, poses.positions[frame]):
                _, is_steady, _ = glance
                self._examine(description, row, poses, frame, bool(is_steady), override)

    def _examine(
        self, description: Description, row: int, poses: Poses, frame: int, is_steady: bool, override: np.ndarray
    ) -> None:
        posture = posture_at(self._body, poses, frame)
        contacts = self._finder.examine(posture, is_steady, override)
        patches = tuple(contacts.patches)
        description.flags[description.own][row] |= contacts.flags
        if contacts.multi_contact:
            sharp_force = _required_wrench(poses, posture.time, _SHARP_FORCE_WIDTH)[:3]
            with failing_at(posture.time):
                wrenches = least_effort(self._body, posture, patches)
            features = contact_features(posture, sharp_force, patches, wrenches)
            description.multi_contact[row] = MultiContact(patches, posture.wrench, posture.heading, wrenches, features)
        elif patches and (contacts.flags or not all(map(self._is_level_floor, patches))):
            description.foot_patches[row] = patches

    def _is_level_floor(self, patch: Patch) -> bool:
        return patch.normal[2] >= _LEVEL and patch.friction == self._finder.floor_friction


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


def posture_at(body: Body, poses: Poses, frame: int) -> Posture:
    """Gather what the rules for contacts need to know of the pose with the index `frame`."""
    time = float(poses.time[frame])
    near = poses.between(time - _POSTURE_REACH, time + _POSTURE_REACH)
    flat_positions = near.positions.reshape(len(near.time), -1)
    _, velocities, _ = derivatives(near.time, flat_positions, np.array([time]), _VELOCITY_WIDTH)[0]
    force = _required_wrench(poses, time, _FORCE_WIDTH)[:3]
    moment = _required_wrench(poses, time, _MOMENT_WIDTH)[3:]
    return Posture(
        skeleton=body.skeleton,
        height=body.skeleton.height,
        time=time,
        positions=poses.positions[frame],
        rotations=Rotation.from_quat(poses.orientations[frame]).as_matrix(),
        velocities=velocities.reshape(-1, 3),
        com=poses.signals[frame, COM],
        wrench=np.concatenate([force, moment]),
    )


def _required_wrench(poses: Poses, time: float, width: float) -> np.ndarray:
    near = poses.between(time - _POSTURE_REACH, time + _POSTURE_REACH)
    return required_wrench_at(near.time, near.com_and_spin(), np.array([time]), width)[0]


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
