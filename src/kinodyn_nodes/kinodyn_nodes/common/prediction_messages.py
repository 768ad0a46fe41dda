"""The prediction services' requests and responses, to and from the library's types."""

from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from trajectory_msgs.msg import JointTrajectoryPoint

from kinodyn.api.predict import Prediction, Summaries
from kinodyn.body.hinges import HINGES
from kinodyn.contact.forces import CONTACTS
from kinodyn.formats.bag.messages import WORLD
from kinodyn.prediction.errors import InvalidRequest
from kinodyn.prediction.tasks import Task
from kinodyn_interfaces import msg
from kinodyn_interfaces.srv import PredictMotion, PredictSummaries
from kinodyn_nodes.common.messages import numbers


def columns(request: Any) -> dict[str, np.ndarray]:
    """Name the columns of a request's values."""
    names, values = list(request.names), np.frombuffer(request.values)
    if len(set(names)) < len(names) or (len(values) % len(names) if names else len(values)):
        raise InvalidRequest(
            f"give each name once, and a value for it in each row; there are {len(values)} values for {names}"
        )
    return dict(zip(names, values.reshape(-1, len(names)).T, strict=True)) if names else {}


def arguments(request: PredictMotion.Request) -> dict[str, Any]:
    """Return the keywords of `kinodyn.predict`."""
    if len(request.values) != len(request.names):
        raise InvalidRequest(f"there are {len(request.values)} values for {len(request.names)} names")
    place, turn = request.start.position, request.start.orientation
    if not np.hypot(turn.x, turn.y) < 1e-3 * np.hypot(turn.z, turn.w):
        raise InvalidRequest("the start's orientation must be a turn about Z")
    return {
        "task": request.task,
        "parameters": {name: column[0] for name, column in columns(request).items()},
        "method": request.method or "gp",
        "refine": request.refine or "none",
        "extrapolate": request.extrapolate,
        "start": (place.x, place.y, place.z, 2.0 * np.arctan2(turn.z, turn.w)),
        "steps": request.steps or None,
        "time_step": request.time_step or 0.01,
    }


def motion_response(prediction: Prediction) -> PredictMotion.Response:
    trajectory, summary = prediction.trajectory, prediction.summary
    response = PredictMotion.Response(status=int(prediction.status), message=prediction.remark, contacts=CONTACTS)
    response.trajectory.header.frame_id, response.trajectory.joint_names = WORLD, HINGES
    rows = numbers(np.concatenate([trajectory.states[..., 6:], trajectory.torques[:, None]], axis=1))
    count, points = len(HINGES), []
    for index, stamp in enumerate(np.round(1e9 * trajectory.time).astype(int).tolist()):
        point, at = (
            JointTrajectoryPoint(time_from_start=Duration(sec=stamp // 10**9, nanosec=stamp % 10**9)),
            4 * count * index,
        )
        for name in ("positions", "velocities", "accelerations", "effort"):
            setattr(point, name, rows[at : (at := at + count)])
        points.append(point)
    response.trajectory.points = points
    cop, moment = trajectory.pressure
    response.root_path = numbers(trajectory.root_path())
    response.in_contact = trajectory.touching.ravel().tolist()
    response.forces, response.centers_of_pressure, response.moments = map(
        numbers, (trajectory.wrenches[..., :3], cop, moment)
    )
    response.duration, response.effort, response.peak_torques = (
        summary.duration,
        summary.effort,
        numbers(summary.peak_torques),
    )
    response.angle_error, response.torque_error = prediction.angle_error, prediction.torque_error
    return response


def summaries_response(found: Summaries) -> PredictSummaries.Response:
    return PredictSummaries.Response(
        statuses=found.status.astype(np.uint8).tobytes(),
        messages=found.messages,
        joint_names=HINGES,
        duration=numbers(found.duration),
        effort=numbers(found.effort),
        peak_torques=numbers(found.peak_torques),
    )


def task_message(task: Task) -> msg.Task:
    parameters = [
        msg.TaskParameter(
            name=each.name,
            unit=each.unit,
            description=each.description,
            default_value=each.default,
            fitted=each.fitted,
            allowed=each.allowed,
            per_height=each.per_height,
        )
        for each in task.space.parameters
    ]
    return msg.Task(name=task.name, description=task.description, parameters=parameters)
