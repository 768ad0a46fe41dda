"""Simulated handling of a box, with its markers and the force that the feet must supply."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn.body.body import GRAVITY
from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import KNUCKLES
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.synthetic.posing import KeyPose, blend, pose

BODY = kinodyn.Body.from_skeleton(kinodyn.Skeleton.from_height(1.75), 70.0)
BOX_MASS = 12.0  # kg
LABELS = ("BOX1", "BOX2", "BOX3", "BOX4")
CORNERS = np.array([[0.15, 0.2, 0.1], [-0.15, 0.2, -0.1], [-0.15, -0.2, 0.1], [0.15, -0.2, -0.1]])

_HANDS = [INDEX["left_hand"], INDEX["right_hand"]]
_SIDES = np.array([[0.0, 1.0, 0.0], [0.0, -1.0, 0.0]])


def key(pelvis, bow, wrists):
    """A pose by the forward and upward place of the pelvis and of the wrists, and the trunk's bow."""
    ankles = 0.12 * _SIDES + [0.0, 0.0, -BODY.skeleton.heel[2]]
    in_world = 0.22 * _SIDES + [wrists[0], 0.0, wrists[1]]
    return KeyPose(np.array([pelvis[0], 0.0, pelvis[1]]), ankles, in_world, np.array([0.7 * bow, bow]))


STAND = key((0.03, 0.92), 0.0, (0.05, 0.9))
FLOOR = key((-0.2, 0.55), 1.15, (0.28, 0.34))
WAIST = key((-0.02, 0.92), 0.05, (0.28, 1.05))
CHEST = key((-0.02, 0.92), 0.05, (0.28, 1.15))
TABLE = key((-0.06, 0.9), 0.35, (0.4, 0.95))


@dataclass(frozen=True)
class Lift:
    """A motion, the centre of the box in each frame, and the spans in which the box is off its rest."""

    motion: kinodyn.Motion
    box: np.ndarray
    spans: list

    def during(self, start, end):
        return (self.motion.time >= start) & (self.motion.time <= end)

    def markers(self, noise=0.0003, turn=0.0):
        """The paths of `LABELS`, shape (n, 4, 3), with the box turned about Z by an angle for each frame."""
        angles = np.broadcast_to(turn, len(self.box))
        corners = CORNERS @ Rotation.from_rotvec(np.outer(angles, [0.0, 0.0, 1.0])).as_matrix().mT
        return self.box[:, None] + corners + np.random.default_rng(0).normal(0.0, noise, corners.shape)

    def with_markers(self, points=None):
        points = self.markers() if points is None else points
        return replace(self.motion, object_markers=dict(zip(LABELS, points.swapaxes(0, 1), strict=True)))

    def support(self):
        """The feet's total force by Newton's second law, in N, shape (n, 3). The box counts while off its rest."""
        time = self.motion.time
        acceleration = np.gradient(np.gradient(self.box, time, axis=0), time, axis=0)
        is_held = np.any([self.during(*span) for span in self.spans], axis=0)
        for_box = BOX_MASS * (acceleration + np.array([0.0, 0.0, GRAVITY])) * is_held[:, None]
        return required_wrench(self.motion, BODY, width=0.012)[1][:, :3] + for_box


def handle(keys, spans, rate=100.0):
    """Go through timed poses. The box is between the palms during the spans, and otherwise stays where it is."""
    time = np.arange(round(keys[-1][0] * rate) + 1) / rate
    motion = pose(BODY.skeleton, time, blend(keys, time))
    to_palms = KNUCKLES * BODY.skeleton.fingertip * [[1.0, -1.0, 1.0], [1.0, 1.0, 1.0]]
    palms = motion.positions[:, _HANDS] + np.einsum("nhab,hb->nha", motion.rotations()[:, _HANDS], to_palms)
    between_palms = palms.mean(axis=1)
    box = np.tile(between_palms[time.searchsorted(spans[0][0])], (len(time), 1))
    for start, end in spans:
        first, last = np.minimum(time.searchsorted([start, end]), len(time) - 1)
        box[first:] = between_palms[np.minimum(np.arange(first, len(time)), last)]
    return Lift(motion, box, spans)


def floor_to_table(rate=100.0):
    """Lift the box, hold it still at the waist from 3.2 to 4.6 s, put it on a table, and let go."""
    poses = [STAND, STAND, FLOOR, FLOOR, WAIST, WAIST, TABLE, TABLE, STAND, STAND]
    times = [0.0, 0.5, 1.7, 2.0, 3.2, 4.6, 5.6, 5.9, 6.9, 7.5]
    return handle(list(zip(times, poses, strict=True)), [(2.0, 5.6)], rate)


def write_trc(lift, path, labels=LABELS, points=None, up_axis="z"):
    """Save the person's markers and the box's in one file."""
    from kinodyn.motion.axes import TO_Z_UP

    motion = replace(lift.motion, up_axis=up_axis)
    kinodyn.Result(motion, BODY, kinodyn.ContactForces.unknown(motion.time)).save(path)
    in_file = 1000.0 * (lift.markers() if points is None else points) @ TO_Z_UP[up_axis]
    lines = [line.split("\t") for line in path.read_text().splitlines()]
    lines[2][3] = str(int(lines[2][3]) + len(labels))
    lines[3] += [cell for label in labels for cell in (label, "", "")]
    for line, frame in zip(lines[6:], in_file, strict=True):
        line += ["" if np.isnan(value) else f"{value:.3f}" for value in frame.ravel()]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path
