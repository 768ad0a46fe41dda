"""What the body is taken to rest on where the scene lacks something, lists the floor, or has drifted."""

from dataclasses import replace

import numpy as np
import pytest

from kinodyn import Flag, Scene
from kinodyn.synthetic.multi_contact.scripts import both, standing
from tests.sensing.motions import either_mode, estimate, holding, script, shifted, sites, through, turned

DOUBTS = Flag.UNEXPLAINED | Flag.ASSUMED_CONTACT
UP = np.array([0.0, 0.0, 1.0])


def upward(forces, body, *parts):
    """Return the upward force on some sites in each frame, in body weights."""
    return forces.force[:, sites(*parts), 2].sum(axis=1) / body.weight


def plank(body):
    return holding(body, script(body, "plank").keys[0][1], duration=1.0)


@either_mode
@pytest.mark.parametrize("key", [4, 5])
def test_a_person_on_a_chair_that_the_scene_lacks_is_flagged(body, key, live):
    _, sitting = script(body, "seat").keys[key]
    forces = estimate(holding(body, sitting, duration=1.0), live=live)[8:]
    assert (forces.flags & DOUBTS).all()
    assert not forces.force[:, sites("shin", "forearm", "trunk", "head")].any()


@either_mode
@pytest.mark.parametrize("top", [0.15, 0.25])
def test_dangling_hands_do_not_stand_in_for_a_low_stool_that_the_scene_lacks(body, top, live):
    pelvis = np.array([-0.35, 0.0, top + 0.096])
    sitting = replace(standing(body.skeleton), pelvis=pelvis, wrists=both(pelvis - [0.02, 0.0, 0.07], 0.25))
    forces = estimate(holding(body, sitting, duration=1.0), live=live)[20:]
    assert (forces.flags & Flag.ASSUMED_CONTACT).all()
    assert upward(forces, body, "seat").min() > 0.6
    assert upward(forces, body, "hand").max() < 0.03


@either_mode
@pytest.mark.parametrize("tilt", [0.15, 0.3, 0.5])
def test_the_feet_of_a_plank_are_taken_to_rest_on_a_box_that_the_scene_lacks(body, tilt, live):
    level = plank(body)
    _, key_pose = script(body, "plank").keys[0]
    hands_at_origin = shifted(level, np.ones(len(level)), [-key_pose.wrists[0, 0], 0.0, 0.0])
    declined = turned(hands_at_origin, np.full(len(level), tilt), [0.0, 1.0, 0.0])
    forces = estimate(declined, live=live)[20:]
    assert (forces.flags & Flag.ASSUMED_CONTACT).all()
    np.testing.assert_allclose(forces.force[..., 2].sum(axis=1), body.weight, rtol=0.02)


@either_mode
def test_a_listed_floor_changes_nothing(body, live):
    motion = through(body, script(body, "all-fours").keys, 0.0, 4.0)
    floor = {"name": "floor", "kind": "box", "center": (0.0, 0.0, -0.06), "size": (9.0, 9.0, 0.1)}
    listed = estimate(motion, scene=Scene(surfaces=[floor]), live=live)
    np.testing.assert_allclose(listed.force, estimate(motion, live=live).force, atol=0.1)


@either_mode
def test_hands_that_hold_a_load_still_carry_a_plank(body, live):
    forces = estimate(plank(body), scene=Scene(loads=[{"mass": 4.0, "held": [(-1.0, 9.0)]}]), live=live)[20:]
    assert upward(forces, body, "hand").min() > 0.6
    assert not upward(forces, body, "forearm").any()


@either_mode
def test_the_arms_of_a_lying_person_lie_on_the_floor_though_nothing_needs_them(body, live):
    forces = estimate(holding(body, script(body, "lie").keys[0][1], duration=1.0), live=live)[20:]
    assert upward(forces, body, "hand", "forearm").min() > 0.01


@either_mode
def test_legs_that_dangle_from_a_table_carry_nothing(body, live):
    keys, scene, _ = script(body, "seat")
    (seat,) = scene.surfaces
    table = seat.model_copy(update={"center": tuple(seat.center + 0.3 * UP)})
    sitting = holding(body, keys[4][1], duration=1.0)
    forces = estimate(shifted(sitting, np.full(len(sitting), 0.3), UP), scene=Scene(surfaces=(table,)), live=live)
    assert upward(forces[20:], body, "seat") == pytest.approx(1.0, abs=0.02)


@either_mode
@pytest.mark.parametrize("speed", [-0.04, 0.04])
def test_seat_and_feet_carry_a_seated_person_whose_suit_drifts_up_or_down(body, speed, live):
    keys, scene, _ = script(body, "seat")
    sitting = holding(body, keys[4][1], duration=6.0)
    forces = estimate(shifted(sitting, speed * sitting.time, UP), scene=scene, live=live)
    assert np.median(upward(forces[120:], body, "seat")) == pytest.approx(0.8, abs=0.1)
    assert np.median(upward(forces[120:], body, "foot")) == pytest.approx(0.2, abs=0.1)
    assert upward(forces, body, "trunk", "shin").max() < 0.05


def test_a_roll_that_would_have_the_floor_pull_is_flagged_there(floor_cases, body):
    forces = estimate(floor_cases / "roll.npz")
    is_upside_down = (forces.time > 0.6) & (forces.time < 0.9)
    is_pulled = is_upside_down & (forces.residual[:, 2] < -0.75 * body.weight)
    assert is_pulled.any()
    assert (forces.flags[is_pulled] & Flag.UNEXPLAINED).all()
