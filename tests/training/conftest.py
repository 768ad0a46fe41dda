import numpy as np
import pytest

from kinodyn.training.examples import examples_of


@pytest.fixture(scope="module")
def examples(stroll):
    return examples_of(stroll.motion, stroll.body, stroll.forces, np.random.default_rng(0), "simulated", "walk")


@pytest.fixture(scope="module")
def table(stroll, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trials")
    stroll.save(folder / "walk.bvh")
    stroll.save(folder / "forces.csv")
    (folder / "trials.csv").write_text(
        "name,motion,mass_kg,forces\na,walk.bvh,70,forces.csv\nb,walk.bvh,70,forces.csv\n"
    )
    return folder / "trials.csv"


@pytest.fixture
def short_rounds(monkeypatch):
    """Make a training in this process take moments, with one simulation of each sort."""
    monkeypatch.setattr("kinodyn.training.fit._CLIPS", 8)
    monkeypatch.setattr("kinodyn.training.fit._STEPS", 3)
    monkeypatch.setattr("kinodyn.training.recipe._WHITENING_CLIPS", 20)
    monkeypatch.setattr("kinodyn.api.training.data._SIMULATED_ON_FOOT", 1)
    monkeypatch.setattr("kinodyn.api.training.data._SIMULATED_MULTI_CONTACT", 1)
