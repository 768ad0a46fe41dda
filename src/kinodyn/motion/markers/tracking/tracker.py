"""The pose of a calibrated person in each new frame of their markers."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from kinodyn.body.segments import INDEX, PARENTS, SEGMENTS, SUBTREES
from kinodyn.compiled import kernel
from kinodyn.motion.faults.fault import FAULT_REACH
from kinodyn.motion.faults.marker_faults import stand_ins
from kinodyn.motion.floor_clearance import is_on_feet_alone, keep_above_floor
from kinodyn.motion.gaps import LONGEST_FILLED_GAP
from kinodyn.motion.kinematics import LocalPose, WorldPose, chain
from kinodyn.motion.markers.checks import Coverage
from kinodyn.motion.markers.fit import MarkerFit
from kinodyn.motion.markers.inverse_kinematics import (
    STEPS_FROM_A_GUESS,
    STEPS_FROM_THE_FRAME_BEFORE,
    Workspace,
    guess_poses,
    new_workspace,
    settle,
)
from kinodyn.motion.markers.model import MarkerModel
from kinodyn.motion.markers.tracking import blending, screening
from kinodyn.motion.spatial import add, assign, compose, quaternion_at, rotate, store, subtract, vector, vector_at

_MOST_LEFT_OUT = 0.25  # of the markers; beyond that the pose is wrong, and not they
_LOWER_BACK = INDEX["l5"]
_GUESS_PERIOD = 0.1  # s between fresh guesses while the markers do not fit

# The frames that the tracker keeps: two earlier ones, and the one that is being fitted.
_BEFORE = screening.PROBATION - 1
_NOW = screening.PROBATION


class TrackedPose(NamedTuple):
    """The person in one frame.

    Attributes:
        segments: In m, with Z up.
        filled: Whether a joint is held as it was, since no marker beyond it is seen, or is on its way back.
        suspect: Whether markers that the forces rest on lie far from it, or the upper body is hidden, now or lately.
    """

    segments: WorldPose
    filled: bool
    suspect: bool


class Tracker:
    """Follows a person through occlusions, from the fit of an earlier stretch of their markers.

    Attributes:
        left_out: How many times a marker that was seen has been disbelieved.
    """

    def __init__(self, fit: MarkerFit) -> None:
        person = fit.person
        self.left_out = 0
        self._fit = fit
        self._height = person.skeleton.height
        self._model = person.model._replace(slack_angles=person.model.slack_angles.copy())
        self._coverage = Coverage.of(fit.landmarks, to_go_on=True)
        self._stand_ins = stand_ins(person.model.segments)
        self._markers_beyond = SUBTREES[:, person.model.segments]
        self._workspace = new_workspace()

        self._markers = screening.new_markers(person)
        self._counts = self._markers["counts"]
        self._blend = np.zeros(1, blending.BLEND)
        self._holds_a_joint = False
        self._holds_the_trunk = False
        # Masks of markers, as bytes, which compare much faster than arrays.
        self._counted_before = b""
        self._counted_by_springs = b""

        self._frames = np.zeros(_NOW + 1, blending.FRAME)
        self._times = self._frames["time"]
        self._times[:] = -math.inf
        self._points = np.zeros((_NOW + 1, len(self._markers), 3))
        self._guessed_at = -math.inf
        self._misfit_at = -math.inf
        self._doubted_at = -math.inf
        self._filled_until = -math.inf
        self._lowest = math.inf

    def track(self, time: float, points: np.ndarray) -> TrackedPose | None:
        """Fit the next frame, or return None if it does not show the trunk, both legs and both feet.

        Args:
            time: In s, after that of the frame before.
            points: The fit's m markers, in its file's unit and axes, NaN where unseen, shape (m, 3).
        """
        np.matmul(points, self._fit.file_to_world.T, out=self._points[_NOW])
        screening.admit(self._markers, self._points[_NOW], time - self._times[_NOW])
        self._times[_NOW] = time
        if not self._choose_markers():
            return None

        duration = time - self._times[_BEFORE]
        may_be_lost = self._misfit_at == self._times[_BEFORE] and time - self._guessed_at > _GUESS_PERIOD
        if duration > LONGEST_FILLED_GAP or may_be_lost:
            self._start_from_a_guess(time)
        self._fit_sound_markers(duration)
        if screening.has_misfits(self._markers):
            self._misfit_at = time
        if self._misfit_at == time or self._holds_the_trunk:
            self._doubted_at = time
        if self._counts.tobytes() != self._counted_before:
            self._blend_in(time)
        screening.conclude(self._markers, time)

        segments = self._finish_frame()
        filled = self._holds_a_joint or time < self._filled_until
        return TrackedPose(segments, filled, suspect=time - self._doubted_at <= FAULT_REACH)

    def _choose_markers(self) -> bool:
        """Tell whether enough markers count. Those on probation do if the others are too few."""
        if self._counts.tobytes() == self._counted_before or self._coverage.suffices(self._counts):
            return True
        self._counts[:] = self._markers["is_sound"]
        return bool(self._coverage.suffices(self._counts))

    def _start_from_a_guess(self, time: float) -> None:
        """Forget the earlier frames, since nothing continues them."""
        self._counts[:] = self._markers["is_sound"]
        self._markers["sound_frames"] = 0
        self._blend[:] = 0
        sound_points = np.where(self._counts[:, None], self._points[_NOW], np.nan)
        guess = guess_poses(self._fit.person.model, sound_points[None])
        self._frames["fitted"]["root_in_world"] = guess.root_in_world
        self._frames["fitted"]["joint_to_parent"] = guess.joint_to_parent
        self._guessed_at = time
        self._solve(_NOW, STEPS_FROM_A_GUESS)

    def _fit_sound_markers(self, duration: float) -> None:
        """Fit the frame, and again without each marker that contradicts the others."""
        self._solve(_NOW)
        for _ in range(int(_MOST_LEFT_OUT * len(self._markers))):
            offender = screening.worst_offender(self._markers, self._stand_ins, duration)
            if offender == screening.NONE:
                return
            self.left_out += 1
            self._markers["is_sound"][offender] = False
            if self._counts[offender]:
                self._counts[offender] = False
                self._solve(_NOW)

    def _blend_in(self, time: float) -> None:
        """Fit the earlier frames to the markers that count now, and go on from how they were shown."""
        self._counted_before = self._counts.tobytes()
        if self._times[0] < self._guessed_at:
            return
        were_sound = self._misfit_at < self._times[0]
        if not (were_sound and screening.fill_earlier_frames(self._markers, self._times.copy(), self._points)):
            self._blend[:] = 0
            self._doubted_at = time
            return
        for frame in range(_NOW):
            self._solve(frame)
        blending.begin(self._blend, self._frames)
        self._filled_until = time + blending.time_to_fade(self._blend[0])
        self._solve(_NOW)  # for the markers' errors

    def _solve(self, frame: int, max_steps: int = STEPS_FROM_THE_FRAME_BEFORE) -> None:
        if self._counts.tobytes() != self._counted_by_springs:
            self._hold_hidden_joints()
        weights = self._fit.person.weights
        _fit_frame(self._model, weights, self._markers, self._frames, self._points, frame, max_steps, self._workspace)

    def _hold_hidden_joints(self) -> None:
        """Slacken the spring of each joint that no marker shows any more at its last angle, lest it snap to rest."""
        self._counted_by_springs = self._counts.tobytes()
        is_hidden = self._markers_beyond.any(axis=1) & ~(self._markers_beyond @ self._counts)
        self._holds_a_joint = bool(is_hidden.any())
        self._holds_the_trunk = bool(is_hidden[_LOWER_BACK])
        slack_angles = self._model.slack_angles
        slack_angles[:] = self._fit.person.model.slack_angles
        if self._holds_a_joint:
            joint_to_parent = self._frames["fitted"]["joint_to_parent"][_BEFORE]
            slack_angles[is_hidden] = Rotation.from_quat(joint_to_parent[is_hidden]).as_rotvec()

    def _finish_frame(self) -> WorldPose:
        """Return the pose to show, and make room for the next frame."""
        positions = np.empty((len(SEGMENTS), 3))
        orientations = np.empty((len(SEGMENTS), 4))
        _place_segments(self._frames, self._blend, self._fit.levelling, self._model.offsets, positions, orientations)
        if not is_on_feet_alone(positions, self._height):
            one_frame = WorldPose(positions[None], orientations[None])
            self._lowest = keep_above_floor(one_frame, self._fit.person.skeleton, self._lowest)
        _advance(self._frames)
        self._points[:_NOW] = self._points[1:]
        return WorldPose(positions, orientations)


@kernel
def _fit_frame(
    model: MarkerModel,
    weights: np.ndarray,
    markers: np.ndarray,
    frames: np.ndarray,
    points: np.ndarray,
    frame: int,
    max_steps: int,
    workspace: Workspace,
) -> None:
    """Improve one frame's fitted pose by the markers that count, and give every marker its error from it."""
    fitted = frames[frame].fitted
    pose = LocalPose(fitted.root_in_world[:], fitted.joint_to_parent[:])
    counted_weights = np.empty(len(markers))
    for marker in range(len(markers)):
        counted_weights[marker] = weights[marker] if markers[marker].counts else 0.0
    settle(model, points[frame], counted_weights, pose, max_steps, workspace)

    segments = workspace.segments
    chain(model.parents, model.offsets, vector(pose.root_in_world), pose.joint_to_parent, segments)
    for marker, segment in enumerate(model.segments):
        lever = rotate(quaternion_at(segments.orientations, segment), vector_at(model.places, marker))
        place = add(vector_at(segments.positions, segment), lever)
        assign(markers[marker].error, subtract(vector_at(points[frame], marker), place))


@kernel
def _place_segments(
    frames: np.ndarray,
    blends: np.ndarray,
    levelling: np.ndarray,
    offsets: np.ndarray,
    positions: np.ndarray,
    orientations: np.ndarray,
) -> None:
    """Blend the present pose, level its soles, and write where that puts the segments."""
    blending.show(blends[0], frames[_NOW])
    shown = frames[_NOW].shown
    joint_to_parent = np.empty_like(levelling)
    for joint in range(len(levelling)):
        levelled = compose(quaternion_at(shown.joint_to_parent, joint), quaternion_at(levelling, joint))
        store(joint_to_parent, joint, levelled)
    chain(PARENTS, offsets, vector(shown.root_in_world), joint_to_parent, WorldPose(positions, orientations))


@kernel
def _advance(frames: np.ndarray) -> None:
    """Let each frame grow older. The next starts with its pelvis where the velocity takes it."""
    latest = vector(frames[_NOW].fitted.root_in_world)
    step = subtract(latest, vector(frames[_BEFORE].fitted.root_in_world))
    for frame in range(_NOW):
        frames[frame] = frames[frame + 1]
    assign(frames[_NOW].fitted.root_in_world, add(latest, step))
