"""Plays a bag through the real nodes, and compares what they publish with the forces stored in it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ament_index_python.packages import get_package_share_path

from kinodyn.formats.bag.messages import forces_of
from kinodyn.formats.bag.recording import read_forces
from kinodyn_nodes.common.topics import FORCES
from kinodyn_nodes.harness.graph import Graph


def main() -> None:
    bag = get_package_share_path("kinodyn_bringup") / "bags" / "walk.mcap"
    stored = read_forces(bag)
    with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        received = graph.listen(FORCES)
        graph.replay(bag)
        graph.wait(lambda: len(received) == len(stored))
    vertical = forces_of(received).force[:, :2, 2]
    error = np.sqrt(np.mean((vertical - stored.force[:, :2, 2]) ** 2))
    print(f"The nodes estimated {len(received)} frames of a predicted (simulated) walk in {bag.name}.")
    print(
        f"Mean vertical force {vertical.sum(axis=1).mean():.0f} N; RMSE per foot against the prediction {error:.0f} N."
    )
