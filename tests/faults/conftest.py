import numpy as np
import pytest

import kinodyn
from kinodyn import Flag

FLAGGED = Flag.FILLED | Flag.SUSPECT | Flag.MISSING


@pytest.fixture(autouse=True)
def _expect_warnings(recwarn):
    """Nearly every estimate here warns. A test that cares how looks at the result's notes or uses `pytest.warns`."""


class Comparison:
    """An estimate beside that of its clean twin."""

    def __init__(self, result, twin):
        self.result = result
        self.flags = result.forces.flags
        rows = twin.motion.frame_numbers.searchsorted(result.motion.frame_numbers)
        differences = np.linalg.norm(result.forces.force - twin.forces.force[rows], axis=2) / twin.body.weight
        self.errors = differences.max(axis=1)
        self.flagged = (self.flags & FLAGGED) != 0
        self.worst_unflagged = self.errors[~self.flagged].max(initial=0.0)
        self.seconds_flagged = self.flagged.sum() / result.motion.rate
        self.reasons = "; ".join(span.reason for span in result.flagged_spans())

    def has(self, flag):
        return bool((self.flags & flag).any())


@pytest.fixture(scope="session")
def compare():
    """Estimate a faulty recording and its clean twin, each a file or a motion."""

    def run(faulty, clean, live=False):
        return Comparison(*(kinodyn.estimate(each, 70.0, live=live) for each in (faulty, clean)))

    return run


@pytest.fixture(params=[False, True], ids=["file", "live"])
def live(request):
    return request.param
