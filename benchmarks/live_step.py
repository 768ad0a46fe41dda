"""The cost of one frame on one core, in a hot loop, beside the peers."""

from itertools import cycle

import numpy as np
from _common import best_of, long_walk, table
from _peers import PaperStack, clarabel_solver, cvxopt_solver, onnx_step, standard_form

import kinodyn
from kinodyn.contact.cone.program import ConeProgram, solve
from kinodyn.sensing.balance import assemble, balance
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.live import LiveStream
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.default.network import run
from kinodyn.sensing.pipeline import propose

walk = long_walk(3.0)
motion, count = walk.motion, len(walk.motion)
poses = list(zip(motion.time.tolist(), motion.positions, motion.orientations, strict=True))
stream = LiveStream(walk.body)
describer = Describer(walk.body, kinodyn.Scene())
method = DefaultMethod(live=True)
paper = PaperStack(walk.body)


def descriptions():
    return (describer.describe(block) for pose in poses for block in stream.push(*pose))


def compare(title, frames, **runners):
    times = {name.replace("_", " "): best_of(runner, 3) / frames for name, runner in runners.items()}
    rows = [[name, 1e6 * time, time / times["kinodyn"]] for name, time in times.items()]
    table(title, ["", "microseconds a frame", "times kinodyn"], rows)


def paper_programs():
    for at in range(1, count - 1):
        touching = np.flatnonzero(walk.forces.in_contact[at])
        near, names = slice(at - 1, at + 2), [kinodyn.CONTACTS[k] for k in touching]
        yield paper.prepare(motion.positions[near], motion.orientations[near], names, walk.forces.force[at, touching])


compare(
    "The whole live step",
    count,
    kinodyn=lambda: [balance(propose(description, method)) for description in descriptions()],
    torch_and_CVXOPT_as_in_the_paper=lambda: [solver() for solver in paper_programs()],
)

frames = list(descriptions())
priors = [propose(description, method) for description in frames]
singles = [assemble(proposal) for proposal in priors]
program = ConeProgram(*(np.concatenate(field) for field in zip(*singles, strict=True)))
in_full = [each for _, each in zip(priors, cycle(paper_programs()), strict=False)]
forms = [standard_form(program, at) for at in range(len(priors))]
by_clarabel, by_cvxopt = ([solver(*form) for form in forms] for solver in (clarabel_solver, cvxopt_solver))
compare(
    "The cone program of the same walk, assembled beforehand, one call a frame",
    len(priors),
    kinodyn=lambda: [solve(each) for each in singles],
    kinodyn_in_one_call=lambda: solve(program),
    Clarabel=lambda: [each() for each in by_clarabel],
    cvxpy=lambda: [solve(each, "cvxpy") for each in singles],
    CVXOPT=lambda: [each() for each in by_cvxopt],
    CVXOPT_over_all_variables_as_in_the_paper=lambda: [each() for each in in_full],
)

weights, inputs = method.model.weights, frames[50].steps.features
by_onnx, state = onnx_step(weights, inputs), weights.state_at_rest()
np.testing.assert_allclose(by_onnx(), run(inputs, weights.state_at_rest(), *weights), atol=1e-2)
compare(
    "One step of the live network, on the same weights",
    1000,
    kinodyn=lambda: [run(inputs, state, *weights) for _ in range(1000)],
    onnxruntime=lambda: [by_onnx() for _ in range(1000)],
)
