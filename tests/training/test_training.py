import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import kinodyn
from kinodyn.api.paper import train_published
from kinodyn.contact.forces import SITES
from kinodyn.measurement.plates.forces import low_pass
from kinodyn.motion.derivatives import derivatives
from kinodyn.records import as_records
from kinodyn.sensing.centroidal import CENTROIDAL_STATE
from kinodyn.sensing.methods.default import impulse
from kinodyn.sensing.methods.default.decode import decode
from kinodyn.sensing.methods.default.model import Model
from kinodyn.sensing.methods.default.sharing import SharingWeights
from kinodyn.sensing.methods.model_file import SHIPPED, read_model_file, write_model_file
from kinodyn.sensing.signals import COM, SPIN
from kinodyn.training import sharing_fit, torch_decode, torch_network, variations
from kinodyn.training.batches import Sampler
from kinodyn.training.laboratories import as_plates_are_filtered
from kinodyn.training.recipe import train_network
from kinodyn.training.sharing_fit import Shares, measured_sites
from kinodyn.training.variations import Clip


@pytest.mark.parametrize("live", [False, True])
def test_the_compiled_network_and_its_reading_are_torchs(examples, live):
    model = Model.read(live=live)
    features, states, *_ = (each[0] for each in Sampler(examples, live=live).draw(1, np.random.default_rng(0)))
    with torch.no_grad():
        answers = torch_network.TorchNetwork.of(model.weights)(torch.tensor(features[:, None]))[0]
        expected = torch_decode.decode(answers, torch.tensor(states[:, None]), live=live)

    states = as_records(states.astype(float), CENTROIDAL_STATE)
    priors = decode(model.answer(features, model.weights.state_at_rest()), states)
    time = 0.01 * np.arange(len(states))
    one_sided = int(kinodyn.Flag.ONE_SIDED) * ((time < 0.045) | ((time > time[-1] - 0.045) & (not live)))
    no_stride_gains = np.zeros(3, np.float32)
    if live:
        impulse.keep_from_the_past(time, one_sided, states, priors, no_stride_gains, impulse.no_past())
    else:
        impulse.keep_both_ways(time, one_sided, states, priors, no_stride_gains)
    np.testing.assert_allclose(priors["force"], expected.force[:, 0], atol=2e-3)
    np.testing.assert_allclose(priors["cop"], expected.cop[:, 0], atol=2e-4)
    np.testing.assert_allclose(priors["free_moment"], expected.free_moment[:, 0], atol=2e-5)
    np.testing.assert_allclose(priors["std"] / (1.0 + priors["novelty"][..., None]), expected.std[:, 0], rtol=5e-3)


def clip_of(examples):
    (example,) = examples
    frames = slice(120, 260)
    return Clip(example.time[frames], example.views[0].signals[frames].copy(), example.wrenches[frames].copy(), 0.85)


def acceleration_of(clip, signal):
    return derivatives(clip.time, np.ascontiguousarray(clip.signals[:, signal]), clip.time, 0.008)[:, 2] / 9.81


@pytest.mark.parametrize("seed", range(30))
def test_a_varied_clip_still_obeys_newton(examples, seed):
    clip = clip_of(examples)
    variations.vary(clip, np.random.default_rng(seed))
    variations.resize(clip, 0.7)
    imbalance = acceleration_of(clip, COM) + np.array([0.0, 0.0, 1.0]) - clip.wrenches[..., :3].sum(axis=1)
    assert np.abs(imbalance[5:-5]).mean(axis=0).max() < 0.02


@pytest.mark.parametrize("seed", range(5))
def test_a_clip_that_is_pushed_and_has_its_weight_shifted_keeps_its_moment_balance(examples, seed):
    def unbalanced_moment(clip):
        levers = np.nan_to_num(clip.wrenches[..., 3:6] - clip.signals[:, COM, None])
        return (acceleration_of(clip, SPIN) - np.cross(levers, clip.wrenches[..., :3]).sum(axis=1))[5:-5]

    clip = clip_of(examples)
    rng = np.random.default_rng(seed)
    variations._shift_the_weight(clip, rng)
    variations._push(clip, rng, np.full(3, 0.07))
    assert np.abs(clip.wrenches - clip_of(examples).wrenches)[..., :3].mean() > 0.005
    assert np.abs(unbalanced_moment(clip) - unbalanced_moment(clip_of(examples))).mean() < 0.002


def test_a_child_s_forces_are_low_passed_as_plates_would_be():
    time = np.arange(1000) / 1000.0
    noise = np.random.default_rng(0).normal(size=(1000, 2, 7))
    child = Clip(time, np.zeros((1000, 14, 3)), low_pass(time, noise), size=0.85)
    variations.resize(child, 0.62)
    expected = low_pass(child.time, noise)[100:-100, :, :3]
    as_resized = np.std(child.wrenches[100:-100, :, :3] - expected)
    assert np.std(as_plates_are_filtered(child, 0.62)[100:-100, :, :3] - expected) < 0.5 * as_resized


@pytest.mark.usefixtures("short_rounds")
def test_an_interrupted_training_resumes_to_the_same_weights(examples, tmp_path):
    options = {"live": True, "rounds": 3, "seed": 3}
    whole = train_network(examples, scratch=tmp_path / "whole", **options).weights

    def interrupt(done, _):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_network(examples, scratch=tmp_path / "cut", report=interrupt, **options)
    rounds = []
    resumed = train_network(examples, scratch=tmp_path / "cut", report=lambda done, _: rounds.append(done), **options)
    assert rounds == [3]
    np.testing.assert_array_equal(resumed.weights.recurrent, whole.recurrent)


@pytest.mark.usefixtures("short_rounds")
def test_the_feet_s_networks_can_be_trained_alone_and_on_motion_without_forces(table, tmp_path):
    (tmp_path / "motions.csv").write_text(f"name,motion,mass_kg\nc,{table.parent / 'walk.bvh'},70\n")
    kinodyn.train(table, tmp_path / "without.safetensors", keep_sharing=True, rounds=1)
    kinodyn.train(table, tmp_path / "with.safetensors", keep_sharing=True, motions=tmp_path / "motions.csv", rounds=1)
    without, with_motions = (Model.read(tmp_path / f"{name}.safetensors") for name in ("without", "with"))
    assert not np.array_equal(without.weights.output, with_motions.weights.output)
    np.testing.assert_array_equal(without.sharing.answer, Model.read().sharing.answer)
    assert without.sites == Model.read().sites
    with pytest.raises(kinodyn.InvalidInput, match="only the sharing network learns from `hands`"):
        kinodyn.train(table, tmp_path / "both.safetensors", hands=table, keep_sharing=True)


def test_motion_without_forces_is_refused_with_a_load(table, tmp_path):
    (tmp_path / "scene.yaml").write_text("loads: [{mass: 10, at: hands}]")
    (tmp_path / "motions.csv").write_text(f"name,motion,mass_kg,scene\nc,{table.parent / 'walk.bvh'},70,scene.yaml\n")
    with pytest.raises(kinodyn.InvalidInput, match="trial c: its scene has loads"):
        kinodyn.train(table, tmp_path / "model.safetensors", motions=tmp_path / "motions.csv", fine_tune=True)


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
