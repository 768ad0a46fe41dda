"""Every site in the CSV and in the clip for retargeting."""

import json

import numpy as np
import pytest

import kinodyn
from kinodyn.contact.forces import SITES
from kinodyn.formats.force_table import read_force_table

FIRST = ["left_foot", "right_foot", "left_hand", "right_hand", "seat"]
LATER = ["left_shin", "right_shin", "left_forearm", "right_forearm", "trunk", "head"]


def triples(*names):
    return [f"{name}_{axis}" for name in names for axis in "xyz"]


def wrench_columns(site):
    return [f"{site}_contact", *triples(f"{site}_force", f"{site}_cop", f"{site}_moment")]


@pytest.mark.parametrize("joint_loads", [False, True])
def test_the_later_sites_and_then_the_frame_number_follow_all_other_columns(all_sites, tmp_path, joint_loads):
    expected = ["time"]
    for site in FIRST:
        expected += wrench_columns(site)
    expected += [*triples("residual_force", "residual_moment", "com"), "flags"]
    expected += triples(*(f"{site}_force_std" for site in FIRST))
    if joint_loads:
        expected += all_sites.joint_loads().columns()
    for site in LATER:
        expected += wrench_columns(site) + triples(f"{site}_force_std")
    expected.append("frame")

    all_sites.save(tmp_path / "forces.csv", joint_loads=joint_loads)
    assert (tmp_path / "forces.csv").read_text().splitlines()[0].split(",") == expected


def test_a_table_reads_back_with_every_site(all_sites, tmp_path):
    all_sites.save(tmp_path / "forces.csv")
    table = read_force_table(tmp_path / "forces.csv")
    for quantity in ("in_contact", "force", "cop", "moment"):
        np.testing.assert_allclose(getattr(table, quantity), getattr(all_sites.forces, quantity), atol=1e-6)


@pytest.mark.parametrize(
    ("site", "segment"),
    [("seat", "pelvis"), ("left_shin", "left_lower_leg"), ("right_forearm", "right_forearm"), ("trunk", "t8")],
)
def test_a_clip_has_each_moment_about_the_origin_of_the_site_s_segment(all_sites, tmp_path, site, segment):
    all_sites.save(tmp_path / "clip.npz")
    clip = np.load(tmp_path / "clip.npz")
    forces = all_sites.forces
    k = list(clip["wrench_names"]).index(site)
    touching = forces.in_contact[:, k] == 1.0
    lever = forces.cop[:, k] - all_sites.motion.positions[:, kinodyn.SEGMENTS.index(segment)]
    expected = np.hstack([forces.force[:, k], forces.moment[:, k] + np.cross(lever, forces.force[:, k])])
    np.testing.assert_allclose(clip["wrenches"][touching, k], expected[touching], atol=1e-6)


def test_a_clip_labels_the_later_sites_after_heels_and_toes_and_lists_their_phases(all_sites, tmp_path):
    all_sites.save(tmp_path / "clip.npz")
    clip = np.load(tmp_path / "clip.npz")
    assert list(clip["contact_names"]) == [*FIRST, "left_heel", "left_toe", "right_heel", "right_toe", *LATER]
    np.testing.assert_array_equal(clip["contacts"][:, -len(LATER) :], all_sites.forces.in_contact[:, len(FIRST) :])
    phases = json.loads((tmp_path / "clip.contacts.json").read_text())["phases"]
    assert tuple(phase["contact"] for phase in phases) == SITES
