"""A plain publisher of 50 markers on a predicted walk, for the benchmarks beside this file."""

import time
from dataclasses import replace

from kinodyn_nodes.nodes.marker_source import MOCAP_MARKERS

from kinodyn.formats.bag.points.rehearsal import rehearse_motion
from kinodyn.formats.bag.storage import BAG, serialize


def marker_packets(motion):
    """Return each frame's time in s and its serialised message. The stamps start at 1 s, since zero is none."""
    later = replace(motion, time=motion.time + 1.0)
    return [(stamp / 1e9 - 1.0, serialize(message)) for stamp, _, message in rehearse_motion(later, "markers", BAG)]


def marker_sender(graph):
    """Advertise the markers, and return a function that sends packets on time, from `start` on the monotonic clock."""
    publisher = graph.node.create_publisher(MOCAP_MARKERS.type, MOCAP_MARKERS.name, MOCAP_MARKERS.qos)

    def send(packets, *, start):
        for due, data in packets:
            time.sleep(max(start + due - time.monotonic(), 0.0))
            publisher.publish(data)

    return send
