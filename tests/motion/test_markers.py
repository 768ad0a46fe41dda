from dataclasses import replace

import numpy as np
import pytest

import kinodyn
from kinodyn import Flag, UnusableMotion
from kinodyn.formats import read_markers
from kinodyn.motion.axes import TO_Z_UP
from kinodyn.motion.markers.fit import fit_markers
from kinodyn.motion.markers.landmarks import identify


@pytest.fixture(scope="module")
def markers(walk_trc):
    return read_markers(walk_trc)


@pytest.fixture(scope="module")
def clean(markers):
    return forces(markers)


def forces(markers, **options):
    return kinodyn.estimate(fit_markers(markers, **options), 70.0).forces


def test_the_fit_finds_the_joints(markers, stroll):
    misses = np.linalg.norm(fit_markers(markers).positions - stroll.motion.positions, axis=2)
    assert misses[:, [0, 15, 16, 17, 19, 20, 21]].max() < 0.02


@pytest.mark.parametrize(("up", "unit"), [("y", 1.0), ("-x", 0.01), ("z", 0.001)])
def test_other_axes_and_unstated_units_give_the_same_forces(markers, clean, up, unit):
    saved = replace(markers, points=markers.unit / unit * markers.points @ TO_Z_UP[up], unit=None)
    np.testing.assert_allclose(forces(saved).force, clean.force, atol=0.1)


def test_moving_and_turning_the_markers_moves_and_turns_the_forces(markers, clean):
    turn = np.array([[0.6, -0.8, 0.0], [0.8, 0.6, 0.0], [0.0, 0.0, 1.0]])
    found = forces(replace(markers, points=markers.points @ turn.T + [30_000.0, -4000.0, 900.0]))
    np.testing.assert_allclose(found.force, clean.force @ turn.T, atol=0.2)
    np.testing.assert_allclose(found.cop, clean.cop @ turn.T + [30.0, -4.0, 0.9], atol=1e-3)


def test_a_short_gap_is_filled_and_flagged_and_a_long_one_stays_empty(markers, clean):
    points = markers.points.copy()
    points[110:114] = points[250:290] = np.nan
    found = forces(replace(markers, points=points))
    assert (found.flags[110:114] & Flag.FILLED).all()
    assert np.abs(found.force - clean.force)[100:125].max() < 40.0
    assert (found.flags[250:290] & Flag.MISSING).all() and np.isnan(found.force[250:290]).all()
    assert np.isfinite(found.force[np.r_[:250, 290:381]]).all()


def test_absent_arms_and_head_give_a_warning_and_forces(markers, clean):
    kept = [at for at, landmark in identify(markers.names).items() if not 5 <= landmark.segment < 15]
    fewer = replace(markers, names=tuple(markers.names[at] for at in kept), points=markers.points[:, kept])
    with pytest.warns(kinodyn.KinodynWarning, match="no markers on"):
        assert np.abs(forces(fewer).force - clean.force).mean() < 3.0


def test_unknown_labels_are_listed_and_a_map_settles_them(markers, clean):
    renamed = replace(markers, names=tuple(f"P{at}x" for at in range(len(markers.names))))
    standing = renamed[:40]
    with pytest.raises(UnusableMotion, match=r"missing for the pelvis.*P0x"):
        fit_markers(standing)
    found = forces(renamed, marker_map=dict(zip(renamed.names, markers.names, strict=True)))
    np.testing.assert_allclose(found.force, clean.force, atol=1e-6)


@pytest.mark.parametrize("label", ["RHEE", "R.Heel", "r_calc", "Bob:RCAL", "HeelR", "Right_Heel", "R_FCC"])
def test_labs_spell_a_heel_in_many_ways(label):
    assert identify([label])[0].name == "right_heel"
