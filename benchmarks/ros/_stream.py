"""A paced suit for the benchmarks beside this file."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from kinodyn_nodes.harness.graph import free_port

import kinodyn

STAGES = ("centroidal_features", "lstm_inference", "cone_correction")


def start_nodes(graph, *, composed):
    """Start the sensing nodes, and return their processes by name and the driver's port."""
    port = free_port()
    suit = {"port": port, "address": "127.0.0.1"}
    wanted = (
        {"pipeline": suit | {"mass": 70}}
        if composed
        else {"session": {"mass": 70}, "xsens_driver": suit} | {name: {} for name in (*STAGES, "visualizer")}
    )
    processes = {name: graph.start(name, **parameters) for name, parameters in wanted.items()}
    for stage in STAGES:
        graph.status(f"/{stage}", "nothing comes")
    return processes, port


def start_suit(graph, port, seconds, rate):
    """Stream a predicted walk from another process. Return that, and the number of frames."""
    step = kinodyn.predict("walk").summary.duration
    walk = kinodyn.predict("walk", steps=round(seconds / step), time_step=1.0 / rate)
    walk.save(path := graph.folder / "walk.npz")
    return graph.execute(Path(sys.executable).with_name("kinodyn"), "simulate", path, "--port", port), len(
        walk.trajectory.time
    )
