"""Other ways to do one frame's work."""

import io
import warnings
from functools import partial
from typing import NamedTuple

import clarabel
import cvxopt
import numpy as np
import onnxruntime
import pinocchio as pin
import torch
from scipy.sparse import csc_matrix

from kinodyn.body.pinocchio_model import build_model, configuration
from kinodyn.dynamics.wrenches import skew
from kinodyn.training.torch_network import TorchNetwork

cvxopt.solvers.options["show_progress"] = False
torch.set_num_threads(1)


_LINEAR_ROWS = 6  # of a contact: the bounds on its three moments, from both sides
_CONIC_ROWS = 3


class StandardForm(NamedTuple):
    """Minimise x' P x / 2 + q' x with -G x in the cones: every contact's linear rows, then each one's friction cone."""

    p: np.ndarray
    q: np.ndarray
    g: np.ndarray
    contact_count: int


def standard_form(program):
    """Restate a `ConeProgram` of one frame. The unknowns are the wrenches of the contacts that touch."""
    touching, axes, levers, bounds, priors, stds, required, slack = (field[0] for field in program)
    own = np.flatnonzero(touching)
    balance = np.hstack([np.block([[axes[k], np.zeros((3, 3))], [skew(levers[k]) @ axes[k], axes[k]]]) for k in own])
    matrix = np.vstack([np.diag(1.0 / stds[own].ravel()), balance / slack[:, None]])
    target = np.r_[(priors / stds)[own].ravel(), required / slack]
    linear = np.zeros((len(own), _LINEAR_ROWS, len(own), 6))
    conic = np.zeros((len(own), _CONIC_ROWS, len(own), 6))
    for at, k in enumerate(own):
        linear[at, :, at, 2] = np.tile(bounds[k, 1:], 2)
        linear[at, :, at, 3:] = np.vstack([np.eye(3), -np.eye(3)])
        conic[at, [0, 1, 2], at, [2, 0, 1]] = bounds[k, 0], 1.0, 1.0
    rows = -np.vstack([each.reshape(-1, 6 * len(own)) for each in (linear, conic)])
    return StandardForm(matrix.T @ matrix, -matrix.T @ target, rows, len(own))


def _clarabel_arguments(form):
    """Return those of a solver. P keeps its zeros, so that all frames with as many contacts have one pattern."""
    upper = np.triu_indices(len(form.p))
    p = csc_matrix((form.p[upper], upper))
    cones = [clarabel.NonnegativeConeT(_LINEAR_ROWS * form.contact_count)]
    cones += [clarabel.SecondOrderConeT(_CONIC_ROWS)] * form.contact_count
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.presolve_enable = False  # as updates ask; it has nothing to remove here
    return p, form.q, csc_matrix(form.g), np.zeros(len(form.g)), cones, settings


def clarabel_afresh(form):
    """Return a call that sets Clarabel up for one frame, and gives the solution."""
    arguments = _clarabel_arguments(form)
    return lambda: clarabel.DefaultSolver(*arguments).solve().x


def clarabel_reused(forms):
    """Return a call for each frame that only renews the numbers in a solver, and gives the solution.

    There is one solver for each number of contacts. The numbers are lists, which Clarabel reads fastest.
    """

    def update_and_solve(solver, numbers):
        solver.update(**numbers)
        return solver.solve().x

    solvers = {form.contact_count: clarabel.DefaultSolver(*_clarabel_arguments(form)) for form in forms}
    calls = []
    for form in forms:
        p, q, g, *_ = _clarabel_arguments(form)
        numbers = {"P": p.data.tolist(), "q": q.tolist(), "A": g.data.tolist()}
        calls.append(partial(update_and_solve, solvers[form.contact_count], numbers))
    return calls


def cvxopt_solver(form):
    """Return a call that gives one frame's solution by CVXOPT, which keeps no set-up between calls."""
    matrices = [cvxopt.matrix(each) for each in (form.p, form.q, form.g, np.zeros(len(form.g)))]
    cones = {"l": _LINEAR_ROWS * form.contact_count, "q": [_CONIC_ROWS] * form.contact_count, "s": []}
    return lambda: cvxopt.solvers.coneqp(*matrices, cones)["x"]


class PaperStandIn:
    """Our own reimplementation of a frame's work in Pham et al., whose code we have not run.

    It has features by Pinocchio, two LSTM layers of 256 in torch, and CVXOPT over torques and wrenches. The network
    is untrained, since only the time matters.
    """

    def __init__(self, body):
        self.model = build_model(body)
        self.data, self.state = self.model.createData(), None
        self.lstm, self.output = torch.nn.LSTM(22, 256, 2), torch.nn.Linear(256, 24)

    @torch.inference_mode()
    def prepare(self, positions, orientations, contacts, forces):
        """Do a frame's work up to the cone program, and return a function that solves that."""
        model, data, count = self.model, self.data, len(contacts)
        before, q, after = map(configuration, positions, orientations)
        back, ahead = pin.difference(model, q, before), pin.difference(model, q, after)
        rates = (ahead - back) / 0.02, (ahead + back) / 1e-4
        features = np.r_[pin.computeCentroidalMomentumTimeVariation(model, data, q, *rates).vector, np.zeros(16)]
        hidden, self.state = self.lstm(torch.tensor(features[None], dtype=torch.float32), self.state)
        raw = self.output(hidden).numpy()[0, : 6 * count] + np.pad(forces, [(0, 0), (0, 3)]).ravel()
        jacobians = [
            pin.computeFrameJacobian(model, data, q, model.getFrameId(name), pin.LOCAL_WORLD_ALIGNED).T
            for name in contacts
        ]
        motion, torques = np.hstack([np.eye(model.nv)[:, 6:], *jacobians]), model.nv - 6
        cones = np.hstack([np.zeros((3 * count, torques)), -np.kron(np.eye(count), np.eye(6)[[2, 0, 1]])])
        cost = np.diag(np.r_[np.zeros(torques), np.ones(6 * count)]), np.r_[np.zeros(torques), -raw]
        p, c, g, h, a, b = map(
            cvxopt.matrix, (*cost, cones, np.zeros(3 * count), motion, pin.rnea(model, data, q, *rates))
        )
        return lambda: cvxopt.solvers.coneqp(p, c, g, h, {"l": 0, "q": [3] * count, "s": []}, a, b)


class _OneStep(torch.nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.network = TorchNetwork.of(weights)

    def forward(self, features, *state):
        outputs, state = self.network(features, state)
        return outputs, *state


def onnx_step(weights, example):
    """Return a function that takes one step from rest with features like the example, in onnxruntime on one thread."""
    step = _OneStep(weights).eval()
    features = torch.tensor(example[None])
    _, state = step.network(features)
    at_rest = {f"state_{at}": np.zeros(part.shape, np.float32) for at, part in enumerate(state)}
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        inputs = (features, *map(torch.tensor, at_rest.values()))
        torch.onnx.export(step, inputs, file, input_names=["features", *at_rest], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file.getvalue(), options)
    return lambda features: session.run(None, {"features": features[None], **at_rest})[0][0]
