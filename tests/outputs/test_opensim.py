import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import kinodyn

# OpenSim gets a process of its own: its libraries clash with those of other packages.
INVERSE_DYNAMICS = """
import sys
import opensim as osim
model = osim.Model()
for name in sys.argv[1:]:
    body = osim.Body(name, 1e-6, osim.Vec3(0), osim.Inertia(1e-6))
    joint = osim.FreeJoint(name + "_joint", model.getGround(), body)
    for at, axis in enumerate(["rx", "ry", "rz", "x", "y", "z"]):
        joint.upd_coordinates(at).setName(f"{name}_{axis}")
    model.addBody(body)
    model.addJoint(joint)
model.finalizeConnections()
model.printToXML("feet.osim")
names = [each.getName() for each in model.getCoordinateSet()]
rows = ["\\t".join([str(frame / 100)] + ["0"] * len(names)) for frame in range(381)]
header = ["still", "nRows=381", f"nColumns={len(names) + 1}", "inDegrees=no", "endheader", "\\t".join(["time", *names])]
open("still.mot", "w").write("\\n".join([*header, *rows, ""]))
tool = osim.InverseDynamicsTool()
tool.setModelFileName("feet.osim")
tool.setCoordinatesFileName("still.mot")
tool.setExternalLoadsFileName("forces.xml")
tool.setStartTime(0.0)
tool.setEndTime(3.8)
tool.setOutputGenForceFileName("id.sto")
tool.setResultsDir(".")
assert tool.run()
"""


# The bodies of the Rajagopal and Hamner models, which have no head of its own.
BODIES = {
    "calcn_l": ["left_foot"],
    "calcn_r": ["right_foot"],
    "hand_l": ["left_hand"],
    "hand_r": ["right_hand"],
    "pelvis": ["seat"],
    "tibia_l": ["left_shin"],
    "tibia_r": ["right_shin"],
    "ulna_l": ["left_forearm"],
    "ulna_r": ["right_forearm"],
    "torso": ["trunk", "head"],
}


def test_opensim_applies_each_wrench_to_its_body_in_the_recording_s_own_axes(all_sites, tmp_path):
    replace(all_sites, motion=replace(all_sites.motion, up_axis="y")).save(tmp_path / "forces.mot")
    subprocess.run([sys.executable, "-c", INVERSE_DYNAMICS, *BODIES], cwd=tmp_path, check=True, capture_output=True)
    table = np.genfromtxt((tmp_path / "id.sto").read_text().partition("endheader\n")[2].splitlines(), names=True)
    forces = all_sites.forces
    moments = np.nan_to_num(forces.moment + np.cross(forces.cop, forces.force))
    for body, sites in BODIES.items():
        contacts = [forces.names.index(site) for site in sites]
        for of_sites, column in ((forces.force, "{}_{}_force"), (moments, "{}_r{}_moment")):
            x, y, z = (-table[column.format(body, axis)] for axis in "xyz")
            expected = of_sites[: len(table), contacts].sum(axis=1)
            np.testing.assert_allclose(np.column_stack([x, -z, y]), expected, atol=0.05)


def test_the_columns_go_right_then_left_and_leave_out_what_never_touches(all_sites, tmp_path):
    def forces_named(result):
        result.save(tmp_path / "forces.mot")
        header = (tmp_path / "forces.mot").read_text().partition("endheader\n")[2].splitlines()[0]
        return [name.removesuffix("_vx") for name in header.split() if name.endswith("_vx")]

    feet = ["ground_force_r", "ground_force_l"]
    at_first = replace(all_sites, motion=all_sites.motion[:20], forces=all_sites.forces[:20])
    assert forces_named(at_first) == feet
    assert forces_named(all_sites)[:6] == [*feet, "hand_force_r", "hand_force_l", "seat_force", "shin_force_r"]


def test_a_gap_leaves_no_nan_and_a_name_stays_text_in_the_xml(stroll, tmp_path):
    positions = stroll.motion.positions.copy()
    positions[150:200] = np.nan
    with pytest.warns(kinodyn.KinodynWarning, match=r"1\.330 to 2\.160 s are suspect.* no rows"):
        kinodyn.estimate(replace(stroll.motion, positions=positions), 70.0).save(tmp_path / "<script>.mot")
    table = np.loadtxt(tmp_path / "<script>.mot", skiprows=7)
    assert np.isfinite(table).all() and np.abs(table[:, 4:7]).max() < 3.0
    assert "&lt;script&gt;.mot" in (tmp_path / "<script>.xml").read_text()
