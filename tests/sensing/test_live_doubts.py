"""A live stream says why its frames are SUSPECT."""

import numpy as np
import pytest

from kinodyn import Flag
from kinodyn.sensing.live import LiveStream

FRAMES = np.arange(100, 200)


@pytest.mark.parametrize(
    ("rows", "delay", "is_doubted", "reason"),
    [
        (FRAMES, 0.0, False, ""),
        (FRAMES, 0.0, True, "the source doubts its poses"),
        (FRAMES, 0.3, False, "frames are missing"),
        (FRAMES + 60 * (FRAMES >= 190), 0.0, False, "the pose jumps"),
        (np.minimum(FRAMES, 150), 0.0, False, "the capture is frozen"),
    ],
)
def test_the_doubt_names_the_fault(stroll, rows, delay, is_doubted, reason):
    stream = LiveStream(stroll.body)
    motion = stroll.motion
    reasons = set()
    for time, row in zip(FRAMES / 100.0 + delay * (FRAMES > 150), rows, strict=True):
        blocks = stream.push(time, motion.positions[row], motion.orientations[row], suspect=is_doubted)
        reasons |= {stream.doubt for block in blocks if block.flags[0] & Flag.SUSPECT}
    assert reasons == ({reason} if reason else set())


def test_the_frames_that_look_ahead_to_a_doubted_pose_are_suspect_too(stroll):
    stream = LiveStream(stroll.body)
    motion = stroll.motion
    blocks = []
    for row in FRAMES:
        blocks += stream.push(row / 100.0, motion.positions[row], motion.orientations[row], suspect=row == 150)
    suspect = [row for row, block in zip(FRAMES, blocks, strict=False) if block.flags[0] & Flag.SUSPECT]
    assert suspect == list(range(145, 151))
