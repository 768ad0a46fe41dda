import numpy as np
import pytest

from kinodyn.prediction.optimiser.problem import lobatto


@pytest.mark.parametrize("count", [3, 4, 5, 6])
def test_lobatto_nodes_are_real_and_integrate_polynomials_exactly(count):
    nodes, weights = lobatto(count)
    assert nodes.dtype == weights.dtype == np.float64
    assert nodes[[0, -1]].tolist() == [0.0, 1.0]
    for power in range(2 * count - 2):
        assert weights @ nodes**power == pytest.approx(1.0 / (power + 1))
