from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from kinodyn.body.body import Body
from kinodyn.body.pinocchio_model import build_model, configuration
from kinodyn.body.segments import PARENTS, SEGMENTS
from kinodyn.body.skeleton import Skeleton
from kinodyn.body.urdf.description import to_urdf
from kinodyn.body.urdf.joints import HINGES, SEQUENCES, hinge_angles, hinge_efforts
from kinodyn.cli import build_app

BODY = Body.from_skeleton(Skeleton.from_height(1.7), 65.0, sex="female")
MODEL = pin.buildModelFromXML(to_urdf(BODY), pin.JointModelFreeFlyer())


def orientations_of(angles):
    turns = [Rotation.from_rotvec([0.3, -0.2, 1.0])]
    for parent, axes, three in zip(PARENTS[1:], SEQUENCES, angles.reshape(-1, 3), strict=True):
        turns.append(turns[parent] * Rotation.from_euler(axes.upper(), three))
    return Rotation.concatenate(turns).as_quat()


def pose(orientations, angles):
    q = pin.neutral(MODEL)
    q[3:7] = orientations[0]
    for name, angle in zip(HINGES, angles, strict=True):
        at = MODEL.joints[MODEL.getJointId(name)].idx_q
        q[at : at + 2] = np.cos(angle), np.sin(angle)
    return q


@pytest.mark.parametrize("middle", [None, np.pi / 2, -np.pi / 2, np.pi / 2 - 1e-9, np.pi / 2 + 1e-5])
def test_posed_urdf_lands_on_the_segments_even_at_a_singularity(middle):
    angles = np.random.default_rng(0).uniform(-np.pi, np.pi, 66)
    if middle is not None:
        angles[1::3] = middle
    orientations, data = orientations_of(angles), MODEL.createData()
    pin.framesForwardKinematics(MODEL, data, pose(orientations, hinge_angles(orientations)))
    placed = [data.oMf[MODEL.getFrameId(segment)] for segment in SEGMENTS]
    rotations = Rotation.from_quat(orientations).as_matrix()
    np.testing.assert_allclose([each.rotation for each in placed], rotations, atol=1e-9)
    expected = BODY.skeleton.positions(np.zeros(3), rotations)
    np.testing.assert_allclose([each.translation for each in placed], expected, atol=1e-6)


def test_angles_stay_continuous_past_a_singularity_and_a_full_turn():
    found = np.zeros(66)
    for angle in np.arange(0.0, 7.0, 0.1):
        found = hinge_angles(orientations_of(np.full(66, angle)), near=found)
        np.testing.assert_allclose(found, angle, atol=1e-9)


def test_urdf_has_the_inertia_of_the_body():
    orientations = Rotation.random(23, rng=1).as_quat()
    ours = build_model(BODY)
    inertias = []
    for model, q in (
        (MODEL, pose(orientations, hinge_angles(orientations))),
        (ours, configuration(np.zeros((23, 3)), orientations)),
    ):
        inertias.append(pin.crba(model, model.createData(), q)[:6, :6].copy())
    np.testing.assert_allclose(*inertias, atol=1e-4)


def test_efforts_hold_the_urdf_against_gravity():
    orientations = Rotation.random(23, rng=2).as_quat()
    angles, ours = hinge_angles(orientations), build_model(BODY)
    q = configuration(np.zeros((23, 3)), orientations)
    in_child = pin.computeGeneralizedGravity(ours, ours.createData(), q)[6:].reshape(22, 3)
    efforts = hinge_efforts(orientations, angles, Rotation.from_quat(orientations[1:]).apply(in_child))
    expected = pin.computeGeneralizedGravity(MODEL, MODEL.createData(), pose(orientations, angles))
    order = [MODEL.joints[MODEL.getJointId(name)].idx_v for name in HINGES]
    np.testing.assert_allclose(efforts, expected[order], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [("woman", "--mass 64 --height 1.62 --sex female"), ("man", "--mass 80 --height 1.77 --sex male")],
)
def test_shipped_humans_are_what_the_command_writes(name, options, tmp_path):
    output = tmp_path / f"{name}.urdf"
    assert CliRunner().invoke(build_app(), ["urdf", *options.split(), "-o", str(output)]).exit_code == 0
    assert output.read_text() == (Path(__file__).parents[2] / "urdf" / output.name).read_text()
