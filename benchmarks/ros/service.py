"""Round trips to the prediction services, from a client in another process."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import _stream  # noqa: F401  # isort: skip
import numpy as np
from _common import table
from kinodyn_nodes.harness.graph import Graph
from kinodyn_nodes.nodes.motion_prediction import PREDICT, SUMMARIES, TASKS

WALK = {"task": "walk", "names": ["speed", "backpack_weight"], "values": [1.4, 220.0]}
JUMP = {"task": "box-jump", "names": ["box_height"], "values": [0.68]}
CALLS = {
    "list_tasks, as a bare round trip": (TASKS, {}),
    "walk, one stride": (PREDICT, WALK),
    "walk, corrected": (PREDICT, WALK | {"refine": "correct"}),
    "box jump": (PREDICT, JUMP),
    "box jump, corrected": (PREDICT, JUMP | {"refine": "correct"}),
    "500 summaries": (SUMMARIES, {"task": "walk", "names": ["speed"], "values": np.linspace(0.7, 1.8, 500).tolist()}),
}

with TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
    graph.start("motion_prediction")
    clients = {each: graph.node.create_client(each.type, each.name) for each in (PREDICT, SUMMARIES, TASKS)}
    graph.status("/motion_prediction")
    graph.call(PREDICT, **JUMP, method="solve")

    def median(service, request):
        times = []
        for _ in range(40):
            start = perf_counter()
            graph.wait(clients[service].call_async(service.type.Request(**request)).done)
            times.append(perf_counter() - start)
        return 1e3 * float(np.median(times))

    times = {name: median(*call) for name, call in CALLS.items()}
    clients[PREDICT].call_async(PREDICT.type.Request(**JUMP, method="solve"))
    times["walk, while a jump is solved"] = median(PREDICT, WALK)
    bare = next(iter(times.values()))
    table(
        "Median service call",
        ["", "ms", "times the bare round trip"],
        [[name, each, each / bare] for name, each in times.items()],
    )
