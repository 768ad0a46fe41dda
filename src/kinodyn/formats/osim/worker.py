"""The script that calls OpenSim: `worker.py MODEL` describes a model, and `worker.py MODEL BODY...` poses it.

It gets a process of its own, because OpenSim's libraries clash with those of other packages, print to the
console and write a log into the working folder. It imports nothing of kinodyn, and exchanges its files
with `model.py` through that folder.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import opensim


def load(path: str) -> opensim.Model:
    """Load a model. If it lacks some file, such as a contact mesh, drop the parts that move no joint."""
    model = opensim.Model(path)
    try:
        model.initSystem()
    except RuntimeError:
        model = opensim.Model(path)
        model.updControllerSet().clearAndDestroy()
        model.updProbeSet().clearAndDestroy()
        model.updForceSet().clearAndDestroy()
        model.updContactGeometrySet().clearAndDestroy()
    return model


def release(model: opensim.Model) -> opensim.State:
    """Let every coordinate take whatever value it is given."""
    for coordinate in model.getCoordinateSet():
        coordinate.set_locked(False)
        coordinate.set_clamped(False)
        coordinate.set_prescribed(False)
    return model.initSystem()


def couplers(model: opensim.Model) -> list[opensim.CoordinateCouplerConstraint]:
    """Return the constraints that make one coordinate a function of others."""
    constraints = [opensim.CoordinateCouplerConstraint.safeDownCast(each) for each in model.getConstraintSet()]
    return [constraint for constraint in constraints if constraint and constraint.get_isEnforced()]


class Poser:
    """Sets a model's coordinates exactly. OpenSim's assembler would move the given ones too, and is slow."""

    def __init__(self, model: opensim.Model) -> None:
        self.model = model
        self.state = release(model)
        self.coordinates = list(model.getCoordinateSet())
        self.couplings = []
        by_name = {coordinate.getName(): coordinate for coordinate in self.coordinates}
        for coupler in couplers(model):
            names = coupler.getIndependentCoordinateNames()
            drivers = [by_name[names.get(index)] for index in range(names.getSize())]
            follower = by_name[coupler.getDependentCoordinateName()]
            factor = opensim.PropertyHelper.getValueDouble(coupler.getPropertyByName("scale_factor"))
            self.couplings.append((drivers, follower, coupler.getFunction(), factor))

    def pose(self, values: list[float]) -> None:
        """Give each coordinate its value, in rad or m, but for those that follow others."""
        for coordinate, value in zip(self.coordinates, values, strict=True):
            coordinate.setValue(self.state, value, False)
        for drivers, follower, function, factor in self.couplings:
            arguments = opensim.Vector([driver.getValue(self.state) for driver in drivers])
            follower.setValue(self.state, factor * function.calcValue(arguments), False)
        self.model.realizePosition(self.state)

    def place(self, body: opensim.Body) -> list[float]:
        """Return a body's origin in the ground, followed by its xyzw quaternion."""
        transform = body.getTransformInGround(self.state)
        origin = transform.p()
        w_first = transform.R().convertRotationToQuaternion()
        return [*(origin.get(axis) for axis in range(3)), *(w_first.get(index) for index in (1, 2, 3, 0))]


def body_moved_by(coordinate: opensim.Coordinate) -> str:
    return coordinate.getJoint().getChildFrame().findBaseFrame().getName()


def neutral_value(coordinate: opensim.Coordinate) -> float:
    """Return zero, since scaling leaves a captured pose as the default. Only a shoulder girdle needs its default."""
    is_of_the_girdle = any(word in body_moved_by(coordinate).lower() for word in ("scapula", "clavic"))
    return coordinate.getDefaultValue() if is_of_the_girdle else 0.0


def describe(model: opensim.Model) -> dict[str, Any]:
    """List the coordinates, and the bodies as they lie in the neutral pose."""
    locked = {each.getName() for each in model.getCoordinateSet() if each.get_locked() or each.get_prescribed()}
    followers = {coupler.getDependentCoordinateName() for coupler in couplers(model)}
    poser = Poser(model)
    poser.pose([neutral_value(coordinate) for coordinate in poser.coordinates])
    coordinates = [
        {
            "name": coordinate.getName(),
            "body": body_moved_by(coordinate),
            "default": coordinate.getDefaultValue(),
            "is_angle": coordinate.getMotionType() == opensim.Coordinate.Rotational,
            "is_length": coordinate.getMotionType() == opensim.Coordinate.Translational,
            "is_free": coordinate.getName() not in locked | followers,
        }
        for coordinate in poser.coordinates
    ]
    bodies = []
    for joint in model.getJointList():
        body = opensim.Body.safeDownCast(joint.getChildFrame().findBaseFrame())
        if body:
            joint_centre = joint.getChildFrame().getPositionInGround(poser.state)
            mass_centre = body.findStationLocationInGround(poser.state, body.getMassCenter())
            bodies.append(
                {
                    "name": body.getName(),
                    "parent": joint.getParentFrame().findBaseFrame().getName(),
                    "mass": body.getMass(),
                    "pose": poser.place(body),
                    "joint_centre": joint_centre.to_numpy().tolist(),
                    "mass_centre": mass_centre.to_numpy().tolist(),
                }
            )
    return {"coordinates": coordinates, "bodies": bodies}


def animate(model: opensim.Model, values: np.ndarray, names: list[str]) -> np.ndarray:
    """Return the poses of some bodies, shape (n, b, 7), for rows of all coordinates' values, shape (n, c)."""
    poser = Poser(model)
    by_name = {body.getName(): body for body in model.getBodyList()}
    poses = np.empty((len(values), len(names), 7))
    for frame, row in enumerate(values):
        poser.pose(row.tolist())
        poses[frame] = [poser.place(by_name[name]) for name in names]
    return poses


def main(path: str, *bodies: str) -> None:
    opensim.Logger.setLevelString("off")
    try:
        model = load(path)
        if bodies:
            np.save("poses.npy", animate(model, np.load("values.npy"), list(bodies)))
        else:
            Path("model.json").write_text(json.dumps(describe(model)), encoding="utf-8")
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
