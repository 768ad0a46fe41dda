import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import kinodyn
from kinodyn.api.paper import train_published
from kinodyn.contact.forces import SITES
from kinodyn.motion.derivatives import derivatives
from kinodyn.records import as_records
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.methods.default.decode import decode
from kinodyn.sensing.methods.default.model import Model
from kinodyn.sensing.methods.default.sharing import SharingWeights
from kinodyn.sensing.methods.model_file import SHIPPED, read_model_file, write_model_file
from kinodyn.sensing.signals import COM
from kinodyn.training import sharing_fit, torch_network
from kinodyn.training.batches import Sampler
from kinodyn.training.examples import examples_of
from kinodyn.training.recipe import train_network
from kinodyn.training.sharing_fit import Shares, measured_sites
from kinodyn.training.variations import Clip, vary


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


@pytest.mark.parametrize("live", [False, True])
def test_the_compiled_network_and_its_reading_are_torchs(examples, live):
    model = Model.read(live=live)
    features, states, _ = (each[0] for each in Sampler(examples, live=live).draw(1, np.random.default_rng(0)))
    with torch.no_grad():
        answers = torch_network.TorchNetwork.of(model.weights)(torch.tensor(features[:, None]))[0]
        expected = torch_network.decode(answers, torch.tensor(states[:, None]))
    answers = model.answer(features, model.weights.state_at_rest())
    priors = decode(answers, as_records(states.astype(float), CENTROIDAL_STATE))
    np.testing.assert_allclose(priors["force"], expected.force[:, 0], atol=2e-3)
    np.testing.assert_allclose(priors["cop"], expected.cop[:, 0], atol=2e-4)
    np.testing.assert_allclose(priors["free_moment"], expected.free_moment[:, 0], atol=2e-5)
    np.testing.assert_allclose(priors["std"] / (1.0 + priors["novelty"][..., None]), expected.std[:, 0], rtol=5e-3)


@pytest.mark.parametrize("seed", range(30))
def test_a_varied_clip_still_obeys_newton(examples, seed):
    (example,), frames = examples, slice(120, 260)
    clip = Clip(example.time[frames], example.views[0].signals[frames].copy(), example.wrenches[frames].copy(), 0.85)
    vary(clip, np.random.default_rng(seed), size=0.7)
    acceleration = derivatives(clip.time, np.ascontiguousarray(clip.signals[:, COM]), clip.time, 0.008)[:, 2]
    imbalance = acceleration / 9.81 + [0.0, 0.0, 1.0] - clip.wrenches[..., :3].sum(axis=1)
    assert np.abs(imbalance[5:-5]).mean(axis=0).max() < 0.02


def test_an_interrupted_training_resumes_to_the_same_weights(examples, tmp_path):
    options = {"live": True, "rounds": 2, "seed": 3}
    whole = train_network(examples, scratch=tmp_path / "whole", **options)[0]

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_network(examples, scratch=tmp_path / "cut", report=interrupt, **options)
    rounds = []
    resumed = train_network(examples, scratch=tmp_path / "cut", report=lambda done, _: rounds.append(done), **options)[
        0
    ]
    assert rounds == [2]
    np.testing.assert_array_equal(resumed.recurrent, whole.recurrent)


def test_fine_tuning_writes_a_model_and_scores_the_person_left_out(table, tmp_path, kinodyn_command):
    output = tmp_path / "tuned.safetensors"
    done = kinodyn_command("train", table, "--fine-tune", "--rounds", 1, "--hold-out", "b", "-o", output)
    assert "| all " in done.stdout and [path.name for path in tmp_path.iterdir()] == [output.name]
    assert not np.array_equal(Model.read(output).weights.output, Model.read().weights.output)


def test_a_model_claims_only_the_sites_that_it_has_learnt_from():
    touching = np.isin([SITES], ["left_foot", "left_hand", "seat", "right_shin"]).astype(float)
    forces = np.ones((1, len(SITES), 3))
    forces[0, SITES.index("seat")] = np.nan
    trial = Shares(np.zeros((1, len(SITES), 35)), touching, forces)
    assert measured_sites([trial]) == ("left_foot", "left_hand", "right_shin")
    assert measured_sites([trial], ["seat"]) == ("left_foot", "left_hand", "seat", "right_shin")


def test_the_papers_network_learns(table, tmp_path):
    figures = train_published(table, tmp_path / "direct.safetensors", "wbn-d", hold_out=["b"], rounds=1)
    assert figures["all"]["vertical"] < 8.0
    assert np.nextafter(0.0, 1.0) > 0.0, "training left denormal numbers switched off"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": "other"}, "features other"),
        ({"contacts": ["nose"]}, "contacts"),
        ({"method": "wbn-d"}, "method wbn-d"),
    ],
)
def test_a_model_for_something_else_is_refused(tmp_path, change, message):
    tensors, about = read_model_file(SHIPPED / "default.safetensors", {})
    write_model_file(tmp_path / "other.safetensors", tensors, about | change)
    with pytest.raises(kinodyn.InvalidInput, match=message):
        Model.read(tmp_path / "other.safetensors")


def test_a_model_with_wrong_shapes_is_refused(tmp_path):
    tensors = load_file(SHIPPED / "default.safetensors")
    tensors["live.hidden"] = tensors["live.hidden"][1:]
    write_model_file(tmp_path / "cut.safetensors", tensors, Model.read().about)
    with pytest.raises(kinodyn.UnreadableFile, match="damaged"):
        Model.read(tmp_path / "cut.safetensors", live=True)


def test_averaged_sharing_networks_answer_the_mean_of_their_members():
    rng = np.random.default_rng(0)
    shapes = [matrix.shape for matrix in sharing_fit._fresh_weights(0)]
    members = [SharingWeights(*(rng.normal(size=shape) for shape in shapes)) for _ in range(3)]
    inputs = torch.tensor(rng.normal(size=(4, 5, shapes[0][0] - 1)))

    def answer(weights):
        return sharing_fit._forward([torch.tensor(matrix) for matrix in weights], inputs, torch.ones(4, 5, 1)).numpy()

    expected = np.mean([answer(member) for member in members], axis=0)
    np.testing.assert_allclose(answer(sharing_fit.averaged(members)), expected)
