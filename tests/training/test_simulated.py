"""Simulated motion obeys the laws of mechanics, and shows what it was planned to show."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.body.body import Body
from kinodyn.body.segments import INDEX
from kinodyn.body.skeleton import Skeleton
from kinodyn.dynamics.momentum import required_wrench
from kinodyn.synthetic.planned import exercises, gaits
from kinodyn.synthetic.planned.performance import perform
from kinodyn.synthetic.planned.plan import LEFT, RIGHT, Plan, Step
from kinodyn.training.examples import Origin
from kinodyn.training.simulated import KINDS, PLANS, simulate, simulated_examples

BODY = Body.from_skeleton(Skeleton.from_height(1.75), 70.0)
FEET = [INDEX["left_foot"], INDEX["right_foot"]]
TOES = [INDEX["left_toe"], INDEX["right_toe"]]
INNER = slice(3, -3)  # frames with neighbours on both sides

every_kind = pytest.mark.parametrize("kind", PLANS)


@cache
def performed(kind):
    rng = np.random.default_rng(0)
    attempts = (perform(BODY, PLANS[kind](rng), rng) for _ in range(20))
    return next(each for each in attempts if not each.faults)


def rms(vectors):
    return np.sqrt(np.square(vectors).sum(axis=1).mean())


def sole_ends(motion, foot):
    """The heel and the tip of the toes in the world."""
    skeleton = motion.skeleton
    return [
        motion.positions[:, segment] + Rotation.from_quat(motion.orientations[:, segment]).apply(point)
        for segment, point in ((FEET[foot], skeleton.heel), (TOES[foot], skeleton.toe_tip))
    ]


@every_kind
def test_the_forces_balance_the_motion_by_newton_and_euler(kind):
    motion, forces, _ = performed(kind)
    _, required = required_wrench(motion, BODY, width=0.005)
    lacking = (required - forces.about_com().sum(axis=1))[INNER] / BODY.weight
    assert rms(lacking[:, :3]) < 0.011
    assert rms(lacking[:, 3:]) < 0.01


@every_kind
def test_feet_push_within_their_cones_and_from_within_their_soles(kind):
    motion, forces, _ = performed(kind)
    for foot in (LEFT, RIGHT):
        force = forces.force[:, foot]
        assert (np.linalg.norm(force[:, :2], axis=1) <= force[:, 2] + 1e-6).all()
        loaded = force[:, 2] > 0.3 * BODY.weight
        heel, tip = (end[loaded] for end in sole_ends(motion, foot))
        from_heel = forces.cop[loaded, foot] - heel
        sole = tip - heel
        along = np.clip((from_heel * sole).sum(axis=1) / np.square(sole).sum(axis=1), 0.0, 1.0)
        assert (np.linalg.norm(from_heel - along[:, None] * sole, axis=1) < 0.075).all()


@pytest.mark.parametrize("kind", [kind for kind in PLANS if kind != "stairs"])
def test_a_lifted_foot_bears_nothing_and_no_foot_sinks_into_the_floor(kind):
    motion, forces, _ = performed(kind)
    for foot in (LEFT, RIGHT):
        lowest = np.minimum(*sole_ends(motion, foot))[:, 2]
        assert lowest.min() > -0.03
        assert not forces.force[lowest > 0.05, foot].any()


def test_a_foot_that_hovers_two_centimetres_up_leaves_the_whole_weight_to_the_other():
    left = Step(LEFT, place=(0.0, 0.1, 0.0))
    plan = Plan([left, Step(RIGHT, place=(0.0, -0.1, 0.0)), left._replace(lift=0.8, land=3.0, clearance=0.02)], 3.6)
    motion, forces, _ = perform(BODY, plan, np.random.default_rng(0))
    hovers = (motion.time > 1.4) & (motion.time < 2.4)
    np.testing.assert_allclose(np.minimum(*sole_ends(motion, LEFT))[hovers, 2], 0.02, atol=0.004)
    assert not forces.force[hovers, LEFT].any()
    np.testing.assert_allclose(forces.force[hovers, RIGHT, 2], BODY.weight, rtol=0.02)


@pytest.mark.parametrize("weak", [LEFT, RIGHT])
@pytest.mark.parametrize("seed", range(3))
def test_the_weak_foot_of_a_limp_takes_the_smaller_impulse(weak, seed):
    rng = np.random.default_rng(seed)
    plan = gaits.limping(rng, weak)
    motion, forces, _ = perform(BODY, plan, rng)
    stride = (motion.time >= plan.steps[3].land) & (motion.time < plan.steps[5].land)
    impulses = forces.force[stride, :2, 2].sum(axis=0)
    assert impulses[weak] < 0.97 * impulses[1 - weak]


def test_feet_that_stand_wide_push_towards_each_other_as_measured_ones_do():
    plan = Plan([Step(LEFT, place=(0.0, 0.35, 0.0)), Step(RIGHT, place=(0.0, -0.35, 0.0))], 2.0)
    _, forces, _ = perform(BODY, plan, np.random.default_rng(0))
    towards_com = (forces.com - forces.cop[:, LEFT]).mean(axis=0)
    push = forces.force[:, LEFT].mean(axis=0)
    assert 0.25 < (push[1] / push[2]) / (towards_com[1] / towards_com[2]) < 0.7


def test_a_plan_beyond_a_person_is_called_faulty():
    rng = np.random.default_rng(0)
    plan = exercises.standing(rng)
    plan.steps[LEFT] = plan.steps[LEFT]._replace(place=(0.0, 2.0, 0.0))
    assert "foot out of reach" in perform(BODY, plan, rng).faults


@pytest.mark.parametrize("kind", ["cutting", "predicted"])
def test_a_seed_gives_one_simulation_whose_forces_carry_the_body(kind):
    seed = KINDS.index(kind)
    simulation = simulate(seed)
    assert simulation.kind == kind
    np.testing.assert_array_equal(simulation.forces.force, simulate(seed).forces.force)
    _, required = required_wrench(simulation.motion, simulation.body, width=0.012)
    lacking = required[:, :3] - simulation.forces.force[:, :2].sum(axis=1)
    assert rms(lacking[INNER]) < 0.05 * simulation.body.weight


def test_simulated_examples_are_marked_as_such():
    (example,) = simulated_examples(0)
    assert example.origin is Origin.SIMULATED
    assert example.measured.all()
