import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinodyn.contact.cone.program import ConeProgram, SolverFailure, solve
from kinodyn.contact.cone.projection import Cone, Wrench, differentiate_projection, project
from kinodyn.errors import InvalidInput

SOLVERS = ("newton", "cvxpy")


def random_program(frames, contacts, *, seed, slack=(0.3, 100.0)):
    """Frames in N and m: in flight, unloaded, inside the cones, on their edges and far beyond them."""
    rng = np.random.default_rng(seed)
    shape = (frames, contacts)
    axes = Rotation.from_rotvec(rng.normal(0, [0.3, 0.3, 2.0], (frames * contacts, 3))).as_matrix()
    axes = axes.reshape(*shape, 3, 3)
    levers = rng.normal([0, 0, -0.8], 0.25, (*shape, 3))
    bounds = rng.uniform([0.3, 0.02, 0.05, 0.01], [1.2, 0.06, 0.15, 0.06], (*shape, 4))
    bounds[rng.random(shape) < 0.1, 0] = np.inf
    touching = rng.random(shape) < 0.7
    load = rng.uniform(-100, 900, (*shape, 1))
    true = load * rng.normal([0, 0, 1, 0, 0, 0], [0.5, 0.5, 0, 0.04, 0.1, 0.03], (*shape, 6))
    force, moment = (
        np.einsum("...ij,...j->...i", axes, part) * touching[..., None] for part in (true[..., :3], true[..., 3:])
    )
    required = np.concatenate([force, moment + np.cross(levers, force)], axis=2).sum(axis=1)
    scale = np.array([1, 1, 1, 0.1, 0.1, 0.1])
    return ConeProgram(
        touching=touching,
        axes=axes,
        levers=levers,
        bounds=bounds,
        priors=true + rng.normal(0, 60 * scale, true.shape),
        stds=rng.uniform(10, 100, true.shape) * scale,
        required=required + rng.normal(0, 40 * scale, required.shape),
        slack_stds=np.exp(rng.uniform(*np.log(slack), (frames, 1))) * scale,
    )


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("contacts", [1, 2, 4])
def test_newton_agrees_with_cvxpy_within_a_tenth_of_a_newton(contacts):
    program = random_program(150, contacts, seed=contacts)
    assert contacts == 4 or not program.touching.any(axis=1).all()
    np.testing.assert_allclose(solve(program), solve(program, "cvxpy"), atol=0.1)


@pytest.mark.parametrize("contacts", [2, 5])
def test_every_wrench_lies_in_its_cone_even_under_a_nearly_exact_balance(contacts):
    program = random_program(20_000, contacts, seed=7, slack=(0.03, 100.0))
    wrenches = solve(program)
    assert not wrenches[~program.touching].any()
    held = program.touching & np.isfinite(program.bounds[..., 0])
    wrench, bounds = wrenches[held], program.bounds[held]
    norms = np.column_stack([np.hypot(*wrench.T[:2]), np.abs(wrench[:, 3:])])
    margins = bounds * wrench[:, 2:3] - norms
    assert margins.min() > -1e-9
    assert ((margins < 1e-9) & (wrench[:, 2:3] > 1)).any(axis=0).all()  # each kind of edge was reached


def friction_only(program):
    """The paper's program: free moments, equal weights and a nearly exact balance."""
    program.bounds[..., 1:] = np.inf
    program.stds[:] = 1.0
    program.slack_stds[:] = 1e-3
    return program


def unbalanced_force(program, wrenches):
    supplied = np.einsum("...ij,...j->...i", program.axes, wrenches[..., :3]).sum(axis=1)
    return np.linalg.norm(program.required[:, :3] - supplied, axis=1)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("contacts", [1, 2, 4])
def test_the_solvers_agree_on_friction_only_cones_whether_or_not_they_can_balance(contacts):
    program = friction_only(random_program(100, contacts, seed=contacts))
    wrenches = solve(program)
    unbalanced = unbalanced_force(program, wrenches)[program.touching.any(axis=1)]
    assert (unbalanced > 10.0).any() and (unbalanced < 0.01).any()
    np.testing.assert_allclose(wrenches, solve(program, "cvxpy"), atol=0.1)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
def test_the_solvers_agree_when_only_some_moments_are_free():
    program = random_program(60, 1, seed=3)
    program.bounds[..., 1:][np.random.default_rng(0).random((60, 1, 3)) < 0.5] = np.inf
    np.testing.assert_allclose(solve(program), solve(program, "cvxpy"), atol=0.1)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_friction_only_contact_gives_a_moment_without_any_normal_force(solver):
    program = friction_only(random_program(1, 1, seed=0))
    program.touching[:] = True
    program.bounds[..., 0] = 0.5
    program.axes[:] = np.eye(3)
    program.levers[:] = 0.0
    program.required[:] = [100.0, 0.0, -1000.0, 30.0, -20.0, 10.0]
    np.testing.assert_allclose(solve(program, solver)[0, 0], [0.0, 0.0, 0.0, 30.0, -20.0, 10.0], atol=0.01)


@pytest.mark.parametrize("arms", [(0.04, 0.1, 0.03), (np.inf, 0.1, np.inf), (np.inf, np.inf, np.inf)])
def test_the_projections_derivative_is_that_of_finite_differences(arms):
    cone = Cone(0.7, *arms)
    variances = Wrench(4.0, 4.0, 9.0, 0.02, 0.05, 0.01)

    def projected(candidate):
        return np.array(project(Wrench(*candidate), variances, cone))

    for candidate in np.random.default_rng(0).normal(0.0, [1.0, 1.0, 2.0, 0.1, 0.1, 0.1], (100, 6)):
        changes = [projected(candidate + nudge) - projected(candidate - nudge) for nudge in 1e-7 * np.eye(6)]
        expected = np.transpose(changes) / 2e-7 * variances
        free, outward, around = differentiate_projection(
            Wrench(*candidate), Wrench(*projected(candidate)), variances, cone
        )
        derivative = np.diag(free) + np.outer(outward, outward) + np.outer(around, around)
        np.testing.assert_allclose(derivative, expected, atol=1e-6)


def test_one_grasp_takes_the_whole_required_wrench():
    program = random_program(50, 1, seed=1, slack=(1e-3, 1e-3))
    program.touching[:], program.bounds[..., 0], program.levers[:], program.axes[:] = (True, np.inf, 0, np.eye(3))
    np.testing.assert_allclose(solve(program)[:, 0], program.required, atol=1e-3)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_failure_carries_its_frame(solver):
    program = random_program(5, 2, seed=2)
    program.touching[3], program.required[3] = True, np.nan
    with pytest.raises(SolverFailure, match="frame 3") as failure:
        solve(program, solver)
    np.testing.assert_array_equal(failure.value.program.priors, program.priors[3:4])


def test_an_unknown_solver_is_refused():
    with pytest.raises(InvalidInput, match="newton or cvxpy"):
        solve(random_program(1, 1, seed=0), "mosek")
