"""Any motion as the datagrams that MVN would send for it."""

from collections.abc import Collection, Iterator
from itertools import count

import numpy as np

from kinodyn.errors import InvalidInput
from kinodyn.motion.motion import Motion
from kinodyn.sources.network import Packet
from kinodyn.sources.xsens import mxtp
from kinodyn.sources.xsens.scale import scale_of

_DESCRIBED_EVERY = 2.0  # s


def mvn_packets(
    motion: Motion,
    *,
    types: Collection[int] = (mxtp.QUATERNION,),
    character: int = 0,
    per_datagram: int = 255,
    loop: bool = False,
) -> Iterator[Packet]:
    """Yield a motion's datagrams, with the character's name and scale every two seconds.

    Args:
        types: Which of the types 1, 2, 21 and 22 to send.
        per_datagram: Segments in one datagram; under 23, samples are split.
        loop: Start over for ever, counter and clock too, as MVN does when it plays a file.
    """
    if not types or not set(types) <= mxtp.FLOATS.keys():
        raise InvalidInput(f"the datagram types are {list(types)}; choose among {list(mxtp.FLOATS)}")
    elapsed = motion.time - motion.time[0]
    counters = np.cumsum(np.r_[0, np.maximum(1, np.round(np.diff(elapsed) * motion.rate))]).astype(int)
    rates = _rates(motion) if {mxtp.LINEAR, mxtp.ANGULAR} & set(types) else {}
    origins, points = scale_of(motion.skeleton)
    description = [
        mxtp.Datagram(mxtp.METADATA, 0, 0, mxtp.encode_metadata({"name": "Simulated"}), character, items=1),
        mxtp.Datagram(mxtp.SCALE, 0, 0, mxtp.encode_scale(origins, {}), character, last=False),
        mxtp.Datagram(mxtp.SCALE, 0, 0, mxtp.encode_scale({}, points), character, part=1),
    ]
    for lap in count() if loop else [0]:
        described = -_DESCRIBED_EVERY
        for frame, time in enumerate(elapsed.tolist()):
            due = time + lap * (elapsed[-1] + 1.0 / motion.rate) if lap else time
            if time - described >= _DESCRIBED_EVERY:
                described = time
                yield from ((due, datagram.to_bytes()) for datagram in description)
            header = {"counter": int(counters[frame]), "milliseconds": int(time * 1e3 + 1e-6), "character": character}
            positions = motion.positions[frame]
            orientations = motion.orientations[frame]
            for kind in types:
                if kind == mxtp.EULER:
                    rows = mxtp.euler_rows(positions, orientations)
                else:
                    wxyz = orientations[:, [3, 0, 1, 2]]
                    first = wxyz if kind == mxtp.ANGULAR else positions
                    rows = np.hstack([first, wxyz if kind == mxtp.QUATERNION else rates[kind][frame]])
                for data in mxtp.encode_rows(kind, rows, per_datagram=per_datagram, **header):
                    yield due, data


def _rates(motion: Motion) -> dict[int, np.ndarray]:
    """Return velocities and accelerations in world axes, shape (n, 23, 6), for types 21 and 22."""
    rotations = motion.rotations()
    time = motion.time
    spin = np.gradient(rotations, time, axis=0) @ rotations.swapaxes(-1, -2)
    velocities = {
        mxtp.LINEAR: np.gradient(motion.positions, time, axis=0),
        mxtp.ANGULAR: spin[..., [2, 0, 1], [1, 2, 0]],
    }
    return {kind: np.dstack([each, np.gradient(each, time, axis=0)]) for kind, each in velocities.items()}
