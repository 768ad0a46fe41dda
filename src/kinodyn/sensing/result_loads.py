"""The joint loads of an estimate or a prediction."""

from kinodyn.body.carried import with_loads
from kinodyn.dynamics.joints.loads import JointLoads, joint_loads
from kinodyn.result import Result


def result_loads(result: Result) -> JointLoads:
    """Find them with whatever the scene says that the person carries."""
    return joint_loads(result.motion, with_loads(result.body, result.scene.loads), result.forces)
