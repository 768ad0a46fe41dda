"""Checking a short stretch of a live stream as if it were a recording."""

from kinodyn.body.body import Body
from kinodyn.contact.scene import Scene
from kinodyn.motion.axes import Tilt
from kinodyn.motion.motion import Motion
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.sensing.whole_recording.tilt import find_tilt

_ANY_MASS = 70.0  # kg; the directions of the forces do not depend on it


def tilt_of(motion: Motion) -> Tilt:
    """Tell how a motion's vertical is tilted, without its forces or the person's mass at hand.

    Raises:
        UnusableMotion: It cannot give forces, as at too low a rate.
    """
    body = Body.from_skeleton(motion.skeleton, _ANY_MASS)
    return find_tilt(motion, estimate_contacts(motion, body=body, scene=Scene()))
