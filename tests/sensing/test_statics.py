"""Postures whose contact forces can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from kinodyn import Flag, Scene
from kinodyn.contact.scene import Box, Load, Plane
from kinodyn.sensing.pipeline import estimate_contacts
from kinodyn.synthetic.multi_contact.scripts import SCRIPTS, standing
from kinodyn.synthetic.posing import blend, pose

FEET, HANDS, SEAT = slice(0, 2), slice(2, 4), 4
either_mode = pytest.mark.parametrize("live", [False, True])


def script(body, kind):
    return SCRIPTS[kind](body.skeleton, lambda low, high: (low + high) / 2.0, np.array([True, True]))


def moving(body, keys):
    time = np.arange(0.0, keys[-1][0], 0.025)
    return pose(body.skeleton, time, blend(keys, time))


def held(body, key_pose, scene, **options):
    """Return the middle row of a second in one pose."""
    return estimate_contacts(moving(body, [(0.0, key_pose), (1.0, key_pose)]), body, scene=scene, **options)[20:21]


@either_mode
def test_hanging_puts_half_the_weight_on_each_hand(body, live):
    keys, scene, _ = script(body, "bar")
    row = held(body, keys[0][1], scene, live=live)
    np.testing.assert_allclose(row.force[0, HANDS, 2], body.weight / 2.0, rtol=0.015)
    assert not row.in_contact[0, FEET].any() and not row.flags[0]


@either_mode
def test_a_plank_follows_the_lever_rule(body, live):
    row = held(body, script(body, "plank").keys[0][1], None, live=live)
    toes, palms = row.cop[0, FEET, 0].mean(), row.cop[0, HANDS, 0].mean()
    assert row.force[0, HANDS, 2].sum() == pytest.approx(
        body.weight * (row.com[0, 0] - toes) / (palms - toes), rel=0.02
    )
    assert row.force[0, :, 2].sum() == pytest.approx(body.weight, rel=0.005)


@either_mode
def test_a_wall_holds_a_centre_of_mass_beyond_the_toes(body, live):
    keys, scene, _ = script(body, "wall")
    row = held(body, keys[4][1], scene, live=live)
    assert row.com[0, 0] > 0.12 * body.skeleton.height
    (push, _, lift), hands, feet = (
        row.force[0, HANDS].sum(axis=0),
        row.cop[0, HANDS].mean(axis=0),
        row.cop[0, FEET].mean(axis=0),
    )
    toppling = body.weight * (row.com[0, 0] - feet[0]) - lift * (hands[0] - feet[0])
    assert -push > 30.0 and -push * hands[2] == pytest.approx(toppling, abs=4.0)
    assert row.force[0, FEET, 0].sum() == pytest.approx(-push, abs=2.0)


@either_mode
def test_a_carried_box_adds_its_weight(body, live):
    row = held(body, standing(body.skeleton), Scene(loads=(Load(mass=10.0),)), live=live)
    assert row.force[0, FEET, 2].sum() == pytest.approx(9.81 * 80.0, abs=1.5)


def test_a_hand_that_hovers_over_a_table_carries_nothing(body):
    keys, scene, _ = script(body, "table")
    hovering = replace(keys[3][1], wrists=keys[3][1].wrists + np.array([0.0, 0.0, 0.05]))
    assert not held(body, hovering, scene).force[0, HANDS].any()


@either_mode
@pytest.mark.parametrize("drift", [(0.0, 0.0, 0.0), (-0.2, 0.0, 0.0), (0.0, 0.0, 0.2), (0.0, 0.0, -0.2)])
def test_a_lean_on_a_table_is_found_after_20_cm_of_drift(body, drift, live):
    keys, scene, _ = script(body, "table")
    motion = moving(body, keys[:6])
    forces = estimate_contacts(replace(motion, positions=motion.positions + drift), body, scene=scene, live=live)
    assert forces.force[120, HANDS, 2].sum() > 0.1 * body.weight and not forces.flags[120]


@pytest.mark.parametrize(("kind", "site"), [("wall", 2), ("table", 3), ("seat", SEAT)])
def test_without_a_scene_a_still_hand_or_seat_is_assumed_and_flagged(body, kind, site):
    forces = estimate_contacts(moving(body, script(body, kind).keys[:6]), body)
    assert forces.flags[120] & Flag.ASSUMED_CONTACT
    assert np.linalg.norm(forces.force[120, site]) > 15.0


def test_a_lean_on_nothing_is_flagged(body):
    assert held(body, standing(body.skeleton, 0.4, 0.4), None).flags[0] & Flag.UNEXPLAINED


def test_a_wall_can_be_defined_by_touching_it(body):
    scene = Scene(surfaces=(Plane(name="wall", touched_by="right_hand"),))
    forces = estimate_contacts(moving(body, script(body, "wall").keys[:6]), body, scene=scene)
    assert forces.force[120, 3, 0] < -10.0 and not forces.flags[120]


def test_feet_take_the_friction_of_the_box_they_walk_on(stroll):
    ice = Box(name="ice", center=(0.0, 0.0, -0.5), size=(20.0, 20.0, 1.0), friction=0.05)
    forces = estimate_contacts(stroll.motion, stroll.body, scene=Scene(surfaces=(ice,)))
    loaded = forces.force[:, FEET][forces.force[:, FEET, 2] > 300.0]
    assert np.median(np.linalg.norm(loaded[:, :2], axis=1) / loaded[:, 2]) <= 0.05 + 1e-6
    assert (forces.friction[:, FEET][forces.force[:, FEET, 2] > 300.0] == 0.05).all()
