"""Postures on the floor whose forces follow from the lever rule."""

from dataclasses import replace

import numpy as np
import pytest

from kinodyn import SEGMENTS, Flag
from kinodyn.contact.forces import INTERVAL
from kinodyn.synthetic.capture_errors import as_inertial
from kinodyn.synthetic.multi_contact.floor_work import FLOOR_SCRIPTS
from kinodyn.synthetic.multi_contact.scripts import standing
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact
from tests.motion.postures import POSTURES, hold
from tests.sensing.motions import either_mode, estimate, holding, script, shifted, sites, through

DOUBTS = Flag.UNEXPLAINED | Flag.ASSUMED_CONTACT | Flag.UNKNOWN_CONTACT


def still(body, kind, **changes):
    """Return a second of a script's first pose."""
    _, key_pose = script(body, kind).keys[0]
    return holding(body, replace(key_pose, **changes), duration=1.0)


def with_toes_lifted(body, kind):
    """Return a second of a kneeling script's first pose, with the shanks turned up about the knees."""
    motion = still(body, kind)
    knee = motion.positions[0, SEGMENTS.index("left_lower_leg")]
    shank = np.linalg.norm(body.skeleton.offsets[SEGMENTS.index("left_foot")])
    ankle = knee + shank * np.array([-0.6, 0.0, 0.8])
    return still(body, kind, ankles=np.array([ankle, ankle * [1.0, -1.0, 1.0]]))


def forward_of(motion, segment):
    return motion.positions[0, SEGMENTS.index(segment), 0]


def centre_of_mass(body, motion):
    segment_centres = motion.positions[0] + np.einsum("sij,sj->si", motion.rotations()[0], body.coms)
    return body.masses @ segment_centres / body.mass


def lever_share(centre, at, other):
    """Return the share of a weight at `centre` that a support `at` one place bears, beside an `other`."""
    return (centre - other) / (at - other)


def share_beside_the_toes(body, motion, at):
    """Return the share of a support `at` some place if the toes press with their tips, and if with their balls."""
    centre = centre_of_mass(body, motion)[0]
    balls = forward_of(motion, "left_toe")
    return lever_share(centre, at, balls + body.skeleton.toe_tip[0]), lever_share(centre, at, balls)


def shares(motion, body, **options):
    """Return the upward force of each site in the middle of a still motion, in body weights."""
    forces = estimate(motion, **options)
    middle = len(motion) // 2
    assert not forces.flags[middle] & DOUBTS
    assert forces.force[middle].sum(axis=0) == pytest.approx([0.0, 0.0, body.weight], abs=0.005 * body.weight)
    return forces.force[middle, :, 2] / body.weight


@either_mode
def test_hands_and_knees_share_the_weight_by_the_lever_rule(body, live):
    motion = with_toes_lifted(body, "all-fours")
    found = shares(motion, body, live=live)
    centre = centre_of_mass(body, motion)[0]
    on_hands = lever_share(centre, forward_of(motion, "left_hand"), forward_of(motion, "left_lower_leg"))
    assert found[sites("hand")] == pytest.approx(on_hands / 2.0, abs=0.02)
    assert found[sites("shin")] == pytest.approx((1.0 - on_hands) / 2.0, abs=0.02)


@either_mode
def test_a_kneeling_person_rests_on_the_knees_under_their_centre_of_mass(body, live):
    motion = still(body, "kneel")
    found = shares(motion, body, live=live)
    least, most = share_beside_the_toes(body, motion, forward_of(motion, "left_lower_leg"))
    assert least - 0.06 < found[sites("shin")].sum() < most
    assert found[sites("shin", "foot")].sum() == pytest.approx(1.0, abs=0.005)


@either_mode
def test_a_forearm_plank_follows_the_lever_rule(body, live):
    motion = still(body, "forearm-plank")
    found = shares(motion, body, live=live)
    least, most = share_beside_the_toes(body, motion, forward_of(motion, "left_forearm"))
    assert least - 0.05 < found[sites("forearm", "hand")].sum() < most
    assert found[sites("hand")].sum() < 0.1
    assert found[sites("forearm", "hand", "foot")].sum() == pytest.approx(1.0, abs=0.005)


@either_mode
def test_each_part_of_a_lying_person_bears_about_its_own_weight(body, live):
    found = shares(still(body, "lie"), body, live=live)
    mass_shares = dict(zip(SEGMENTS, body.masses / body.mass, strict=True))
    below_the_knees = sum(share for name, share in mass_shares.items() if name.endswith(("lower_leg", "foot", "toe")))
    assert found[sites("head")].sum() == pytest.approx(mass_shares["head"] + mass_shares["neck"], abs=0.04)
    assert found[sites("foot", "shin")].sum() == pytest.approx(below_the_knees, abs=0.06)
    assert found[sites("seat", "trunk")].sum() > 0.7


@either_mode
@pytest.mark.parametrize("posture", POSTURES)
def test_any_still_posture_is_carried_under_its_centre_of_mass(body, posture, live):
    motion = hold(posture)
    forces = estimate(motion, live=live)[15:16]
    upward = forces.force[0, :, 2]
    pressure_centre = np.nansum(upward[:, None] * forces.cop[0], axis=0) / upward.sum()
    assert upward.sum() == pytest.approx(body.weight, rel=0.01)
    assert pressure_centre[:2] == pytest.approx(centre_of_mass(body, motion)[:2], abs=0.01)
    assert not forces.flags[0] & DOUBTS


@either_mode
@pytest.mark.parametrize("height", [-0.3, 0.5])
def test_the_floor_is_where_the_body_lies_on_it(body, height, live):
    motion = still(body, "all-fours")
    raised = shifted(motion, np.full(len(motion), height), [0.0, 0.0, 1.0])
    np.testing.assert_allclose(shares(raised, body, live=live), shares(motion, body, live=live), atol=0.005)


def test_what_the_motion_leaves_open_gets_a_wider_error_bar(body):
    """The lever rule settles hands against knees. With the toes down too, knees and toes can trade their load."""
    knee = sites("left_shin")[0]
    settled = estimate(with_toes_lifted(body, "all-fours")).force_std[20, :, 2] / body.weight
    lying = estimate(still(body, "lie")).force_std[20, :, 2] / body.weight
    open_share = estimate(still(body, "all-fours")).force_std[20, :, 2] / body.weight
    assert open_share[knee] > settled[knee]
    assert open_share[sites("foot")].min() > 0.03
    assert lying[sites("seat", "trunk")].min() > 0.06


@pytest.mark.parametrize("kind", FLOOR_SCRIPTS)
def test_the_intervals_hold_the_simulated_forces_of_other_strengths_and_habits(body, kind):
    simulated = simulate_multi_contact(body, kind, seed=1, variety=1.0, rate=40.0)
    forces = estimate(simulated.motion)
    inside = np.abs(forces.force - simulated.forces.force) <= INTERVAL * forces.force_std
    assert inside[simulated.forces.in_contact == 1.0].mean() > 0.8


@either_mode
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", FLOOR_SCRIPTS)
def test_a_suits_errors_leave_floor_work_carried(body, kind, seed, live):
    keys = script(body, kind).keys
    motion = as_inertial(through(body, keys, 0.0, 3.0, rate=60.0), np.random.default_rng(seed), rate=None)
    forces = estimate(motion, live=live)
    assert forces.force[..., 2].sum(axis=1).mean() == pytest.approx(body.weight, rel=0.02)
    assert np.mean(np.linalg.norm(forces.residual[:, :3], axis=1) < 0.15 * body.weight) > 0.97


@either_mode
def test_no_force_jumps_on_the_way_from_standing_to_all_fours(body, live):
    upright = standing(body.skeleton)
    _, kneeling = script(body, "kneel").keys[0]
    _, on_all_fours = script(body, "all-fours").keys[0]
    behind = np.array([kneeling.ankles[0, 0], 0.0, 0.0])
    upright = replace(
        upright, pelvis=upright.pelvis + behind, ankles=upright.ankles + behind, wrists=upright.wrists + behind
    )
    keys = [(0.0, upright), (0.5, upright), (2.5, kneeling), (3.0, kneeling), (5.0, on_all_fours), (6.0, on_all_fours)]
    forces = estimate(through(body, keys, 0.0, 6.0, rate=240.0), live=live)
    assert forces.force[-30, sites("hand", "shin"), 2].min() > 0.1 * body.weight
    assert np.abs(np.diff(forces.force, axis=0)).max() < 0.08 * body.weight  # a knee takes 30 ms to land


@either_mode
def test_hands_that_lie_on_the_floor_beside_a_balanced_squat_bear_nothing(body, live):
    _, on_all_fours = script(body, "all-fours").keys[0]
    wrists = on_all_fours.wrists * [0.0, 1.2, 1.0] + [0.25, 0.0, 0.0]
    squat = replace(standing(body.skeleton, bow=1.3), pelvis=np.array([-0.2, 0.0, 0.4]), wrists=wrists)
    motion = holding(body, replace(squat, fingers=on_all_fours.fingers, knuckles=on_all_fours.knuckles), duration=1.0)
    assert motion.positions[0, SEGMENTS.index("left_hand"), 2] < 0.03
    assert shares(motion, body, live=live)[sites("foot")].sum() == pytest.approx(1.0, abs=0.005)
