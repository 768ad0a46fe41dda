"""A model of the first release still gives its own forces and error bars.

`first_model.npz` holds what it gave for the fixture `stroll` at commit cbc577f, the last before the features grew.
"""

from pathlib import Path

import numpy as np
import pytest

import kinodyn


@pytest.mark.parametrize("mode", ["whole", "live"])
def test_the_first_release_s_model_gives_its_own_results(stroll, first_release, mode):
    expected = np.load(Path(__file__).with_name("first_model.npz"))
    model = first_release / "model.safetensors"
    found = kinodyn.estimate(stroll.motion, 70.0, model=model, live=mode == "live").forces
    np.testing.assert_allclose(found.force[:, :2], expected[f"{mode}_force"], atol=0.1)
    np.testing.assert_allclose(found.force_std[:, :2], expected[f"{mode}_std"], atol=0.1)
