"""A site and a method each take one file. They are loaded in a process of their own, since tables are global."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load_file

import kinodyn
from kinodyn.sensing.methods.default.model import SHIPPED_MODEL, Model
from kinodyn.sensing.methods.model_file import write_model_file
from kinodyn.synthetic.multi_contact.scripts import standing
from kinodyn.synthetic.posing import blend, pose
from tests.sensing.motions import script

WEIGHT = 70.0 * 9.81
EXTENDED_PROGRAM = """
import sys
sys.path.insert(0, sys.argv[1])
import upper_arms, even_share
import kinodyn

def estimate(name, recording, **options):
    kinodyn.estimate(recording, 70.0, **options).save(f"{name}.csv", joint_loads=True)

estimate("walk", "walk.bvh", model="released.safetensors")
estimate("walk_wbn", "standing.bvh", method="wbn-d")
estimate("lie", "lying.bvh", model="released.safetensors")
estimate("lie_live", "lying.bvh", model="released.safetensors", live=True)
estimate("even", "standing.bvh", method="even-share")
estimate("even_live", "standing.bvh", method="even-share", live=True)
"""


def write_released_model(path):
    """Write the shipped networks with just the tensors and the five sites of format version 1."""
    tensors = {name: array for name, array in load_file(SHIPPED_MODEL).items() if "interval_widening" not in name}
    sites = ["left_foot", "right_foot", "left_hand", "right_hand", "seat"]
    write_model_file(path, tensors, {**Model.read().about, "contacts": sites})


def write_held_pose(path, stroll, key_pose):
    time = np.arange(0.0, 0.6, 0.025)
    motion = pose(stroll.body.skeleton, time, blend([(0.0, key_pose), (1.0, key_pose)], time))
    kinodyn.Result(motion, stroll.body, kinodyn.ContactForces.unknown(time)).save(path)


@pytest.fixture(scope="module")
def folder(stroll, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    upright = standing(stroll.body.skeleton)
    _, lying = script(stroll.body, "lie").keys[0]
    stroll.save(folder / "walk.bvh")
    write_held_pose(folder / "standing.bvh", stroll, upright)
    write_held_pose(folder / "lying.bvh", stroll, lying)
    write_released_model(folder / "released.safetensors")
    extension = Path(__file__).with_name("extension")
    subprocess.run([sys.executable, "-B", "-c", EXTENDED_PROGRAM, extension], cwd=folder, check=True)
    return folder


def middle_row(path):
    return pl.read_csv(path).row(12, named=True)


@pytest.mark.parametrize(
    ("name", "recording", "method"), [("walk", "walk.bvh", "default"), ("walk_wbn", "standing.bvh", "wbn-d")]
)
def test_a_released_model_gives_the_same_forces_beside_new_sites(folder, name, recording, method):
    table = pl.read_csv(folder / f"{name}.csv", infer_schema_length=None)
    expected = kinodyn.estimate(folder / recording, 70.0, method=method).forces.force
    np.testing.assert_allclose(table["left_foot_force_z"], expected[:, 0, 2], atol=0.01)
    assert not table["left_upper_arm_force_z"].to_numpy().any()


@pytest.mark.parametrize("name", ["lie", "lie_live"])
def test_new_sites_help_to_carry_a_lying_person_and_have_an_error_bar(folder, name):
    row = middle_row(folder / f"{name}.csv")
    upward = [value for column, value in row.items() if column.endswith("_force_z") and "residual" not in column]
    assert sum(upward) == pytest.approx(WEIGHT, abs=2.0)
    assert row["left_upper_arm_force_z"] > 0.005 * WEIGHT
    assert row["left_upper_arm_force_std_z"] > 0.03 * WEIGHT
    assert row["left_shoulder_force_compression"] is not None


@pytest.mark.parametrize("name", ["even", "even_live"])
def test_a_new_method_is_selected_by_name_and_balanced(folder, name):
    row = middle_row(folder / f"{name}.csv")
    assert row["left_foot_force_z"] == pytest.approx(WEIGHT / 2.0, abs=1.0)
    assert row["right_foot_force_z"] == pytest.approx(WEIGHT / 2.0, abs=1.0)
    assert row["left_foot_force_std_z"] is None
