"""Keeps Fast DDS from using shared memory, through which any listener could hold up a node.

There, a publisher must take a lock that each listening process holds for a moment with every message. If that
process is killed or hangs in that moment, the publisher waits for seconds, whatever the quality of service.
Over UDP it never waits for anyone. The other processes need no setting, since they use UDP as well.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from rclpy.utilities import get_rmw_implementation_identifier

_PROFILES_FILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_BUILTIN_TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_OWN_SETTINGS = (_PROFILES_FILE, _BUILTIN_TRANSPORTS, "ROS_DISCOVERY_SERVER")
_PROFILES_IN_FOLDER = Path("DEFAULT_FASTRTPS_PROFILES.xml")

# A heartbeat makes a reliable listener ask for what it has missed. By default that could take 3 s.
_PROFILES = """<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>kinodyn_udp</transport_id>
      <type>UDPv4</type>
      <sendBufferSize>4194304</sendBufferSize>
      <receiveBufferSize>4194304</receiveBufferSize>
      <non_blocking_send>true</non_blocking_send>
      {peer_range}
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="kinodyn" is_default_profile="true">
    <rtps>
      {discovery}
      <userTransports><transport_id>kinodyn_udp</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
  <data_writer profile_name="kinodyn" is_default_profile="true">
    <times><heartbeatPeriod><sec>0</sec><nanosec>100000000</nanosec></heartbeatPeriod></times>
  </data_writer>
</profiles>
"""

# What ROS means by LOCALHOST: no multicast, and announcements to 32 processes on this computer.
_LOCAL_PEER_RANGE = "<maxInitialPeersRange>32</maxInitialPeersRange>"
_LOCAL_DISCOVERY = """<builtin>
        <metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList>
        <initialPeersList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList>
      </builtin>"""


@contextmanager
def without_shared_memory() -> Iterator[None]:
    """Make the nodes of this process use UDP only. Start ROS and create the first node inside it.

    It does nothing for another middleware, or if the user has set Fast DDS up themselves.
    """
    if not _is_ours_to_choose():
        yield
        return
    is_local = os.environ.get(_RANGE) == "LOCALHOST"
    if is_local:
        # ROS adds shared memory to whatever it keeps on this computer, so the profile keeps it there instead.
        # Should the profile not load, there is no transport at all, rather than one to the network.
        os.environ.update({_RANGE: "SYSTEM_DEFAULT", _BUILTIN_TRANSPORTS: "NONE"})
    with NamedTemporaryFile("w", prefix="kinodyn-", suffix=".xml") as file:
        peer_range, discovery = (_LOCAL_PEER_RANGE, _LOCAL_DISCOVERY) if is_local else ("", "")
        file.write(_PROFILES.format(peer_range=peer_range, discovery=discovery))
        file.flush()
        os.environ[_PROFILES_FILE] = file.name
        try:
            yield
        finally:
            del os.environ[_PROFILES_FILE]  # Fast DDS reads it once for all of a process's contexts


def _is_ours_to_choose() -> bool:
    has_own_settings = any(map(os.environ.get, _OWN_SETTINGS)) or _PROFILES_IN_FOLDER.exists()
    discovery_range = os.environ.get(_RANGE) or "SUBNET"
    is_plain_localhost = discovery_range == "LOCALHOST" and not os.environ.get("ROS_STATIC_PEERS")
    has_known_range = discovery_range == "SUBNET" or is_plain_localhost
    has_old_range = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    is_fast_dds = get_rmw_implementation_identifier().startswith("rmw_fastrtps")
    return is_fast_dds and has_known_range and not has_old_range and not has_own_settings
