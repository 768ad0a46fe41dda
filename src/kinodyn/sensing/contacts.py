"""The part of a description that says what touches: each contact's patch, share of least effort and features."""

import math

import numpy as np

from kinodyn.body.body import Body
from kinodyn.compiled import kernel
from kinodyn.contact.forces import Flag
from kinodyn.contact.scene import Scene
from kinodyn.contact.scene.surfaces import Surfaces, as_found, surfaces_of
from kinodyn.contact.sites.table import FEET
from kinodyn.contact.touch.cues import uprightness
from kinodyn.contact.touch.finder import FINDER, fill_floor, find_contacts
from kinodyn.contact.touch.posture import FIRST_OTHER_SITE, POSTURE, SITE_COUNT, axis_of, fill_person, fill_pose, ramp
from kinodyn.contact.touch.supports import FLOOR
from kinodyn.motion.spatial import Vector, add, assign, norm, scaled, subtract, turned_about_z, vector
from kinodyn.records import Record
from kinodyn.sensing.blocks import Block
from kinodyn.sensing.contact_features import fill_features
from kinodyn.sensing.description import DESCRIBED_CONTACT, DESCRIBED_FRAME
from kinodyn.sensing.effort import AVERAGE_STRENGTHS, EFFORT, least_effort

_MEMORY = np.dtype(
    [("posture", POSTURE), ("finder", FINDER), ("effort", EFFORT), ("latest_floor_work", float), ("in_gait_too", bool)],
    align=True,
)

_LEVEL = 0.999  # the least upward part of the normal of level ground

# The trunk's uprightness in the gait that the LSTM learnt from, and where that no longer says much.
_UPRIGHT_ENOUGH = 0.75
_BOWED_LOW = 0.5

# Nor does it know the scramble back to the feet, after another site has borne this many body weights on the floor.
_FLOOR_WORK_LOAD = 0.2
_RECOVERY_TIMES = (1.0, 0.6)  # s after which that is over, and up to which it counts in full

_ONE_SIDED = int(Flag.ONE_SIDED)
_NO_OVERRIDE = np.empty((0, SITE_COUNT))


class ContactDescriber:
    """Follows the contacts through the blocks of one recording or stream, which must come in order.

    Args:
        body: The person, with what they carry throughout.
        scene: What can be touched besides the floor.
        strengths: Of the joints, like `AVERAGE_STRENGTHS`.
        in_gait_too: Whether to take every frame for a whole-body one, even where only feet touch.
    """

    def __init__(
        self, body: Body, scene: Scene, *, strengths: np.ndarray = AVERAGE_STRENGTHS, in_gait_too: bool = False
    ) -> None:
        self._scene = scene
        self._surfaces = surfaces_of(scene)
        self._memory = np.zeros(1, _MEMORY)  # a record can only live in an array
        fill_person(self._memory["posture"][0], body)
        fill_floor(self._memory["finder"][0], scene)
        self._memory["effort"]["strengths"] = strengths
        self._memory["in_gait_too"] = in_gait_too

    @property
    def scene(self) -> Scene:
        """The scene, with its surfaces where they are now believed to be."""
        return as_found(self._scene, self._surfaces)

    def describe(self, block: Block, states: np.ndarray, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Describe the contacts in the next block's own frames.

        Args:
            block: It has n frames. An override between 0 and 1 is taken as that contact's firmness.
            states: The `CENTROIDAL_STATE` of each, shape (n,).
            flags: Of each, shape (n,). It gains `UNEXPLAINED` and `ASSUMED_CONTACT`.

        Returns:
            The `frames` and the `contacts` of a `Description`.
        """
        own = block.own
        poses = block.poses
        override = block.contact_override
        frames = np.zeros(own.stop - own.start, DESCRIBED_FRAME)
        contacts = np.zeros((len(frames), SITE_COUNT), DESCRIBED_CONTACT)
        _describe(
            self._memory,
            *self._surfaces,
            block.starts_stretch,
            poses.time,
            poses.positions,
            poses.orientations,
            block.frames[own],
            states[own],
            block.loads.always_held,
            _NO_OVERRIDE if override is None else np.ascontiguousarray(override[own], float),
            frames,
            contacts,
            flags[own],
        )
        return frames, contacts


@kernel
def _describe(
    memories: np.ndarray,
    surface_records: np.ndarray,
    triangles: np.ndarray,
    boxes: np.ndarray,
    starts_stretch: bool,
    time: np.ndarray,
    positions: np.ndarray,
    orientations: np.ndarray,
    pose_indices: np.ndarray,
    states: np.ndarray,
    always_held: tuple[float, float],
    override: np.ndarray,
    frames: np.ndarray,
    contacts: np.ndarray,
    flags: np.ndarray,
) -> None:
    """Take plain arrays, since numba is slow to recognise a named tuple that Python hands it."""
    memory = memories[0]
    posture = memory.posture
    finder = memory.finder
    surfaces = Surfaces(surface_records, triangles, boxes)
    if starts_stretch:
        memory.latest_floor_work = -np.inf
    for row in range(len(frames)):
        fill_pose(posture, time, positions, orientations, pose_indices[row])
        _fill_dynamics(posture, states[row], flags[row], always_held)
        for site in range(SITE_COUNT):
            finder.weighing.given[site] = override[row, site] if len(override) else np.nan
        find_contacts(finder, posture, surfaces, starts_stretch and row == 0, memory.in_gait_too)

        flags[row] |= finder.flags
        frame = frames[row]
        patches = finder.weighing.taken.patches
        frame.whole_body = 1.0 if memory.in_gait_too else finder.whole_body
        frame.has_patches = frame.whole_body > 0.0 or _is_a_foot_off_the_floor(patches, finder.floor_friction)
        if frame.has_patches:
            for site in range(SITE_COUNT):
                if patches[site].firmness > 0.0:
                    contacts[row, site].patch = patches[site]
        frame.unlike_gait = _unlike_gait(memory, frame.whole_body)
        if frame.unlike_gait > 0.0:
            leftward = axis_of(posture, 0, (0.0, 1.0, 0.0))
            frame.heading = math.atan2(-leftward[0], leftward[1])
            assign(frame.required, posture.required)
        if frame.whole_body > 0.0:
            _share_by_effort(frame, contacts[row], memory, states[row])


@kernel
def steady_force(state: Record, flags: int) -> Vector:
    """Return the force that a `CENTROIDAL_STATE` requires where no network cleans it, in its heading frame.

    It lies between the medium and the broad filter's. Where they see to one side only, the medium one is too wild.
    """
    if flags & _ONE_SIDED:
        return vector(state.broad_force)
    return scaled(add(vector(state.medium_force), vector(state.broad_force)), 0.5)


@kernel
def _unlike_gait(memory: Record, whole_body: float) -> float:
    posture = memory.posture
    taken = memory.finder.weighing.taken
    for site in range(FIRST_OTHER_SITE, SITE_COUNT):
        patch = taken.patches[site]
        if patch.firmness > 0.0 and patch.surface == FLOOR and taken.loads[site] > _FLOOR_WORK_LOAD:
            memory.latest_floor_work = posture.time
    recovering = ramp(posture.time - memory.latest_floor_work, *_RECOVERY_TIMES)
    return max(whole_body, recovering, ramp(uprightness(posture), _UPRIGHT_ENOUGH, _BOWED_LOW))


@kernel
def _fill_dynamics(posture: Record, state: Record, flags: int, always_held: tuple[float, float]) -> None:
    """Take the moment, which is noisy, from the broad filter."""
    force = steady_force(state, flags)
    moment = vector(state.broad_moment)
    assign(posture.required, turned_about_z(force, state.heading) + turned_about_z(moment, state.heading))
    assign(posture.com, state.com)
    posture.noise = norm(subtract(vector(state.medium_force), vector(state.broad_force)))
    posture.noise += norm(subtract(vector(state.moment), moment))
    for side in range(2):
        posture.held[side] = (state.held[side] - always_held[side]) / state.weight


@kernel
def _is_a_foot_off_the_floor(patches: np.ndarray, floor_friction: float) -> bool:
    """Tell whether a foot touches a slope, or something with another friction."""
    for foot in FEET:
        patch = patches[foot]
        if patch.firmness > 0.0 and (patch.rotation[2, 2] < _LEVEL or patch.bounds[0] != floor_friction):
            return True
    return False


@kernel
def _share_by_effort(frame: Record, contacts: np.ndarray, memory: Record, state: Record) -> None:
    """Fill the rest of the contacts of a whole-body frame."""
    posture = memory.posture
    wrenches = np.empty((SITE_COUNT, 6))
    least_effort(memory.effort, posture, memory.finder.weighing.taken.patches, wrenches)
    sharp_force = turned_about_z(vector(state.sharp_force), state.heading)
    for site in range(SITE_COUNT):
        if contacts[site].patch.firmness > 0.0:
            assign(contacts[site].least_effort, wrenches[site])
            fill_features(contacts[site], site, posture, sharp_force, frame.heading)
