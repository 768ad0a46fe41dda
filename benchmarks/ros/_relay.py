"""The pipeline's hops with no work in them: python _relay.py PORT STAGE...

With port 0 it takes markers instead of datagrams, and leaves them serialised.
"""

import socket
import sys
import time
from array import array

from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FEATURES, POSES, PRIOR, WRENCH
from kinodyn_nodes.nodes.marker_source import MOCAP_MARKERS

HOPS = [POSES, FEATURES, PRIOR, WRENCH._replace(name="wrench/left_foot")]
PAYLOAD = array("d", [0.0] * 240)  # about the size of a real message


class Relay(KinodynNode):
    """Publishes on one of `HOPS`: stage 0 for each captured frame, the others for each message before."""

    def __init__(self, stage, port):
        super().__init__(f"relay_{stage}")
        self._hop = HOPS[stage]
        self._publisher = self.publisher(self._hop)
        if stage == 0 and port == 0:
            self.subscribe(MOCAP_MARKERS, lambda _: self._publish_pose(), raw=True)
        elif stage == 0:
            self.in_background(lambda: self._receive(port))
        elif stage == len(HOPS) - 1:
            self.subscribe(HOPS[stage - 1], self._pass_on_header)
        else:
            self.subscribe(HOPS[stage - 1], self._pass_on_payload)

    def _pass_on_header(self, message):
        self._publisher.publish(self._hop.type(header=message.header))

    def _pass_on_payload(self, message):
        self._publisher.publish(self._hop.type(header=message.header, values=PAYLOAD))

    def _receive(self, port):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as source:
            source.bind(("127.0.0.1", port))
            source.settimeout(0.1)
            while not self.closing.is_set():
                try:
                    datagram = source.recv(65535)
                except TimeoutError:
                    continue
                if datagram.startswith(b"MXTP02"):
                    self._publish_pose()

    def _publish_pose(self):
        header = ROS.header(time.time_ns(), "world")
        self._publisher.publish(POSES.type(header=header, positions=PAYLOAD))


if __name__ == "__main__":
    port = int(sys.argv[1])
    stages = [int(stage) for stage in sys.argv[2:]]
    run(lambda: [Relay(stage, port) for stage in stages])
