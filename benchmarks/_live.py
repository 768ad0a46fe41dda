"""The live step as one call a frame, in this version of the library or in the first release."""

from collections.abc import Callable
from functools import partial

import kinodyn
from kinodyn.sensing import live

START_FRAMES = 20
"""The frames that fill the look-ahead and the filters, and are not timed."""


def live_frames(motion: kinodyn.Motion, body: kinodyn.Body) -> list[Callable[[], object]]:
    """Begin a new stream with the `START_FRAMES`, and return a call for each later pose, which gives forces."""
    step = _step_of_first_release(body) if hasattr(live, "FeatureStage") else _step(body)
    poses = zip(motion.time.tolist(), motion.positions, motion.orientations, strict=True)
    frames = [partial(step, *pose) for pose in poses]
    for frame in frames[:START_FRAMES]:
        frame()
    return frames[START_FRAMES:]


def _step(body):
    from kinodyn.sensing.balance import balance
    from kinodyn.sensing.describe import Describer
    from kinodyn.sensing.methods.default.method import DefaultMethod
    from kinodyn.sensing.pipeline import propose

    stream = live.LiveStream(body)
    describer = Describer(body, kinodyn.Scene())
    method = DefaultMethod(live=True)
    return lambda *pose: [balance(propose(describer.describe(block), method)) for block in stream.push(*pose)]


def _step_of_first_release(body):
    features = live.FeatureStage(body)
    inference = live.InferenceStage()
    correction = live.CorrectionStage()
    return lambda *pose: [correction.step(inference.step(frame)) for frame in features.step(*pose)]
