"""Plays a bag through the real nodes, and compares what they publish with the forces stored in it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ament_index_python.packages import get_package_share_path

from kinodyn.contact.forces import ContactForces
from kinodyn.formats.bag.messages import forces_of
from kinodyn.formats.bag.recording import read_forces
from kinodyn_nodes.common.topics import FORCES
from kinodyn_nodes.harness.graph import Graph


def _vertical_foot_forces(forces: ContactForces) -> np.ndarray:
    """Return the upward force under the left and the right foot, in N, shape (n, 2)."""
    feet = [forces.names.index("left_foot"), forces.names.index("right_foot")]
    return forces.force[:, feet, 2]


def main() -> None:
    bag = get_package_share_path("kinodyn_bringup") / "bags" / "walk.mcap"
    predicted = _vertical_foot_forces(read_forces(bag))
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        received = graph.listen(FORCES)
        graph.replay(bag)
        graph.wait(lambda: len(received) == len(predicted))
    estimated = _vertical_foot_forces(forces_of(received))

    mean_force = estimated.sum(axis=1).mean()
    rmse = np.sqrt(np.mean((estimated - predicted) ** 2))
    print(f"The nodes estimated {len(received)} frames of a predicted (simulated) walk in {bag.name}.")
    print(f"Mean vertical force {mean_force:.0f} N; RMSE per foot against the prediction {rmse:.0f} N.")
