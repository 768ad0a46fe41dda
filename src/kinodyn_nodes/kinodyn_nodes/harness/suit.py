"""A simulated suit that streams while something else is tried."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from kinodyn.motion.motion import Motion
from kinodyn.sources.network import send
from kinodyn.sources.xsens.simulator import mvn_packets


@contextmanager
def streaming(motion: Motion, port: int) -> Iterator[None]:
    """Send a motion to a port of this machine as MVN would, until it ends or the block does."""
    is_over = Event()
    suit = Thread(target=send, args=(mvn_packets(motion), port), kwargs={"stop": is_over})
    suit.start()
    try:
        yield
    finally:
        is_over.set()
        suit.join()
