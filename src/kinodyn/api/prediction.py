"""What `predict` and `summarize` return."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import kinodyn
from kinodyn.body import hinges
from kinodyn.body.body import GRAVITY
from kinodyn.body.carried import Load
from kinodyn.contact.scene import Box, Scene
from kinodyn.prediction.errors import Status
from kinodyn.prediction.schedule import FRICTION, Obstacle
from kinodyn.prediction.summary import Summary
from kinodyn.prediction.trajectory import Placement, Trajectory
from kinodyn.result import Result

REMARKS = {
    Status.OK: "",
    Status.EXTRAPOLATED: "outside the fitted range; solve to be sure",
    Status.DOUBTFUL: "at the edge of what the person can do; solve to be sure",
}
"""What each status of an answer means for the user."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """A predicted motion.

    Attributes:
        trajectory: Angles, torques and contact wrenches over time.
        summary: The duration, effort and peak torques of one step or the whole motion.
        status: OK, EXTRAPOLATED or DOUBTFUL.
        angle_error: The expected mean absolute difference from a full solve, in rad; 0 for one.
        torque_error: Likewise, in N m.
        settings: The task, the method and every parameter's value.
    """

    trajectory: Trajectory
    summary: Summary
    status: Status
    angle_error: float
    torque_error: float
    settings: Mapping[str, Any]
    _obstacles: tuple[Obstacle, ...]
    _placement: Placement
    _inputs: tuple[Path, ...] = ()

    @property
    def remark(self) -> str:
        """What the status means; empty if it is OK."""
        return REMARKS[self.status]

    @cached_property
    def result(self) -> Result:
        """The same as an estimate returns it, with each hinge's angle and torque as further columns."""
        trajectory = self.trajectory
        settings = {**self.settings, "scene": self._scene().to_yaml(), "version": kinodyn.__version__}
        body = trajectory.person.body
        columns = self._hinge_columns()
        motion = replace(trajectory.motion(), up_axis_grounds="")
        return Result(motion, body, trajectory.forces(), settings, columns=columns, inputs=self._inputs)

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Write it in any format that an estimate can be written in, with the options of `Result.save`."""
        self.result.save(path, **options)

    def _hinge_columns(self) -> dict[str, np.ndarray]:
        angles = self.trajectory.configurations[:, hinges.HINGE_ANGLES]
        columns = {}
        for quantity, values in (("angle", angles), ("torque", self.trajectory.torques)):
            for hinge, column in zip(hinges.HINGES, values.T, strict=True):
                columns[f"{hinge}_{quantity}"] = column
        return columns

    def _scene(self) -> Scene:
        person = self.trajectory.person
        loads = []
        if person.backpack:
            loads.append(Load(mass=person.backpack / GRAVITY, at="back", offset=person.backpack_centre))
        boxes = []
        for number, obstacle in enumerate(self._obstacles, start=1):
            boxes.append(self._box(f"box {number}", obstacle))
        return Scene(surfaces=tuple(boxes), loads=tuple(loads), floor=self._placement.z)

    def _box(self, name: str, obstacle: Obstacle) -> Box:
        centre_in_plan = np.array([obstacle.front + obstacle.depth / 2.0, 0.0, obstacle.height / 2.0])
        return Box(
            name=name,
            center=self._placement.move(centre_in_plan).tolist(),
            size=(obstacle.depth, obstacle.width, obstacle.height),
            yaw_deg=float(np.degrees(self._placement.yaw)),
            friction=FRICTION,
        )


class Summaries(NamedTuple):
    """A row for each of n candidates. One whose status is INVALID or above has NaN for its figures.

    Attributes:
        status: Values of `Status`, shape (n,).
        messages: What each status means, or why the candidate was refused; empty if it is OK.
        duration: Of one step or the whole motion, in s, shape (n,).
        effort: The mean over time of the summed squares of torque over strength, shape (n,).
        peak_torques: The largest magnitude at each of `HINGES`, in N m, shape (n, 49).
    """

    status: np.ndarray
    messages: list[str]
    duration: np.ndarray
    effort: np.ndarray
    peak_torques: np.ndarray
