"""Every method, mode and kind of scene gives the expected forces. README.md tells how to renew those."""

import numpy as np
import pytest

from tests.release import stored
from tests.release.cases import compact_cases
from tests.release.runs import FORCE_TOLERANCE

MOMENT_TOLERANCE = 0.2  # N m
COP_TOLERANCE = 0.002  # m
LEAST_FORCE_FOR_COP = 20.0  # N

EXPECTED = stored.read()


def test_every_case_has_forces_to_be_compared_with():
    assert set(compact_cases()) == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_forces_are_the_expected_ones(name):
    found = compact_cases()[name].run()
    expected = EXPECTED[name]
    np.testing.assert_array_equal(found["flags"], expected["flags"])
    np.testing.assert_array_equal(found["in_contact"], expected["in_contact"])
    np.testing.assert_allclose(found["force"], expected["force"], rtol=0.0, atol=FORCE_TOLERANCE)
    np.testing.assert_allclose(found["moment"], expected["moment"], rtol=0.0, atol=MOMENT_TOLERANCE)
    pressed = np.linalg.norm(expected["force"], axis=2) > LEAST_FORCE_FOR_COP
    np.testing.assert_allclose(found["cop"][pressed], expected["cop"][pressed], rtol=0.0, atol=COP_TOLERANCE)
