"""Real and scripted clips of floor work, with no option given. They have no plates, so laws are the reference."""

from functools import cache

import numpy as np
import pytest

import kinodyn
from tests.sensing.motions import either_mode, sites

pytestmark = pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")

SLOW_CLIPS = (
    "lying.bvh",
    "crouch_to_lie.bvh",
    "crawl.npz",
    "getup_facedown.npz",
    "getup_faceup.npz",
    "crawl_scripted.npz",
    "mountain_climber.trc",
    "plank_hips_high.trc",
    "plank_no_finger_markers.trc",
    "pick_up_from_floor.trc",
    "pick_up_with_finger_markers.trc",
)
CLIPS = (*SLOW_CLIPS, "cartwheel.npz", "roll.npz")

SMALL_RESIDUAL = 0.15  # body weights
HIGH = 0.25  # m

# The joints at the two ends of the limbs that each site lies on.
LIMB_JOINTS = {
    "foot": ("foot", "toe"),
    "shin": ("lower_leg", "foot"),
    "hand": ("hand",),
    "forearm": ("forearm", "hand"),
}


@cache
def estimated(path, live=False):
    return kinodyn.estimate(path, 70.0, live=live)


def upward(result, *parts):
    """Return the upward force on some sites in each frame, in body weights."""
    return result.forces.force[:, sites(*parts), 2].sum(axis=1) / result.body.weight


def balanced_share(result):
    residual = np.linalg.norm(result.forces.residual[:, :3], axis=1)
    return np.mean(residual < SMALL_RESIDUAL * result.body.weight)


@either_mode
@pytest.mark.parametrize("name", CLIPS)
def test_every_frame_has_forces_and_their_mean_is_the_weight(floor_cases, name, live):
    result = estimated(floor_cases / name, live)
    tolerance = 0.05 if live and name == "roll.npz" else 0.04  # the roll's own motion asks the floor to pull
    assert result.forces.force[..., 2].sum(axis=1).mean() == pytest.approx(result.body.weight, rel=tolerance)


@pytest.mark.parametrize("name", SLOW_CLIPS)
def test_the_contacts_carry_slow_floor_work(floor_cases, name):
    assert balanced_share(estimated(floor_cases / name)) >= 0.97


def test_the_contacts_carry_most_of_a_cartwheel(floor_cases):
    assert balanced_share(estimated(floor_cases / "cartwheel.npz")) >= 0.85


@either_mode
@pytest.mark.parametrize("name", CLIPS)
def test_a_limb_in_the_air_carries_nothing(floor_cases, name, live):
    result = estimated(floor_cases / name, live)
    heights = result.motion.positions[..., 2]
    floor = np.median(heights.min(axis=1))
    for side in ("left", "right"):
        for part, joints in LIMB_JOINTS.items():
            ends = [kinodyn.SEGMENTS.index(f"{side}_{joint}") for joint in joints]
            is_high = heights[:, ends].min(axis=1) > floor + HIGH
            force = np.linalg.norm(result.forces.force[is_high][:, sites(f"{side}_{part}")], axis=2)
            assert force.sum() <= 0.02 * result.body.weight * is_high.sum(), f"{side} {part}"


def test_trunk_and_seat_carry_a_prone_man(floor_cases):
    assert upward(estimated(floor_cases / "lying.bvh"), "trunk", "seat").mean() > 0.55


@pytest.mark.parametrize(("name", "parts"), [("cartwheel.npz", ("hand",)), ("roll.npz", ("trunk", "seat"))])
def test_hands_and_back_take_their_turn_in_tumbling(floor_cases, name, parts):
    assert np.percentile(upward(estimated(floor_cases / name), *parts), 90) > 0.7


@either_mode
def test_the_feet_bear_their_part_of_a_plank(floor_cases, live):
    assert 0.18 < upward(estimated(floor_cases / "plank_hips_high.trc", live), "foot").mean() < 0.35


@either_mode
@pytest.mark.parametrize("name", ["pick_up_from_floor.trc", "pick_up_with_finger_markers.trc"])
def test_hands_that_pick_something_up_bear_nothing(floor_cases, name, live):
    assert upward(estimated(floor_cases / name, live), "hand").max() < 0.03


def test_the_back_bears_the_whole_bow_of_a_pick_up(floor_cases):
    result = estimated(floor_cases / "pick_up_from_floor.trc")
    bowed = (result.motion.time >= 2.0) & (result.motion.time <= 2.8)
    moment = result.joint_loads().columns()["l5_s1_moment_flexion"][bowed]
    assert -moment.mean() == pytest.approx(106.0, rel=0.05)
