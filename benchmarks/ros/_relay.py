"""The pipeline's hops with no work in them: python _relay.py PORT STAGE..."""

import socket
import sys
import time
from array import array

from geometry_msgs.msg import WrenchStamped
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FEATURES, POSES, PRIOR, WRENCH

from kinodyn_interfaces import msg

HOPS = [POSES, FEATURES, PRIOR, WRENCH._replace(name="wrench/left_foot")]


class Relay(KinodynNode):
    """Stage 0 takes the datagrams. Each passes on a message of the real one's size."""

    def __init__(self, stage):
        super().__init__(f"relay_{stage}")
        publisher, values = self.publisher(HOPS[stage]), array("d", [0.0] * 240)
        if stage == 3:
            self.subscribe(PRIOR, lambda each: publisher.publish(WrenchStamped(header=each.header)))
        elif stage:
            self.subscribe(
                HOPS[stage - 1], lambda each: publisher.publish(HOPS[stage].type(header=each.header, values=values))
            )
        else:
            self.in_background(lambda: self._receive(publisher, values))

    def _receive(self, publisher, values):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as source:
            source.bind(("127.0.0.1", int(sys.argv[1])))
            source.settimeout(0.1)
            while not self.closing.is_set():
                try:
                    if source.recv(65535).startswith(b"MXTP02"):
                        publisher.publish(
                            msg.SegmentPoses(header=ROS.header(time.time_ns(), "world"), positions=values)
                        )
                except TimeoutError:
                    pass


run(lambda: [Relay(int(stage)) for stage in sys.argv[2:]])
