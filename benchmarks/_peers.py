"""Other ways to do one frame's work."""

import io
import warnings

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


def standard_form(program, frame):
    """Return P, q, G and the number of contacts, with each contact's cone as 6 linear rows and one of 3."""
    touching, axes, levers, bounds, priors, stds, required, slack = (each[frame] for each in program)
    own = np.flatnonzero(touching)
    balance = np.hstack([np.block([[axes[k], np.zeros((3, 3))], [skew(levers[k]) @ axes[k], axes[k]]]) for k in own])
    matrix = np.vstack([np.diag(1.0 / stds[own].ravel()), balance / slack[:, None]])
    target = np.r_[(priors / stds)[own].ravel(), required / slack]
    linear, conic = np.zeros((len(own), 6, len(own), 6)), np.zeros((len(own), 3, len(own), 6))
    for at, k in enumerate(own):
        linear[at, :, at, 2], linear[at, :, at, 3:] = (np.tile(bounds[k, 1:], 2), np.vstack([np.eye(3), -np.eye(3)]))
        conic[at, [0, 1, 2], at, [2, 0, 1]] = bounds[k, 0], 1.0, 1.0
    rows = -np.vstack([each.reshape(-1, 6 * len(own)) for each in (linear, conic)])
    return matrix.T @ matrix, -matrix.T @ target, rows, len(own)


def clarabel_solver(p, q, g, count):
    settings, sparse = (clarabel.DefaultSettings(), (csc_matrix(np.triu(p)), q, csc_matrix(g), np.zeros(len(g))))
    settings.verbose = False
    cones = [clarabel.NonnegativeConeT(6 * count)] + [clarabel.SecondOrderConeT(3)] * count
    return lambda: clarabel.DefaultSolver(*sparse, cones, settings).solve()


def cvxopt_solver(p, q, g, count):
    matrices = [cvxopt.matrix(each) for each in (p, q, g, np.zeros(len(g)))]
    return lambda: cvxopt.solvers.coneqp(*matrices, {"l": 6 * count, "q": [3] * count, "s": []})


class PaperStack:
    """Features by Pinocchio, two LSTM layers of 256 in torch, and CVXOPT over torques and wrenches.

    The network is untrained, since only the time matters.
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

    def forward(self, features, outputs, cells):
        answers, state = self.network(features, (outputs, cells))
        return answers, *state


def onnx_step(weights, features):
    """Return a function that runs one step of these weights in onnxruntime, on one thread."""
    at_rest = weights.state_at_rest()[:, 0, 0].copy()
    inputs = {"features": features[None], "outputs": at_rest, "cells": at_rest}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneStep(weights).eval(),
            tuple(map(torch.tensor, inputs.values())),
            file := io.BytesIO(),
            input_names=list(inputs),
            dynamo=False,
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file.getvalue(), options)
    return lambda: session.run(None, inputs)[0][0]
