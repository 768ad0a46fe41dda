"""The cost of one frame of gait on one core, in a hot loop and paced, beside the peers."""

from functools import partial

import numpy as np
from _common import frame_times, long_walk, one_core, table, usual_microseconds
from _live import START_FRAMES, live_frames
from _peers import PaperStandIn, clarabel_afresh, clarabel_reused, cvxopt_solver, onnx_step, standard_form

import kinodyn
from kinodyn.contact.cone.program import solve
from kinodyn.sensing.balance import assemble
from kinodyn.sensing.describe import Describer
from kinodyn.sensing.live import live_blocks
from kinodyn.sensing.methods.default.method import DefaultMethod
from kinodyn.sensing.methods.default.network import run
from kinodyn.sensing.pipeline import propose

TIMED = slice(START_FRAMES, START_FRAMES + 55)  # about one step, with its double support
HOT_ROUNDS = 5
PACED_ROUNDS = 3
WRENCH_TOLERANCE = 2e-3  # body weights, and body weights times m
OUTPUT_TOLERANCE = 1e-2


def compare(step, implementations):
    """Yield the table's rows for some functions, ours first, that each return a fresh call for each frame."""
    costs = []
    for paced, round_count in ((False, HOT_ROUNDS), (True, PACED_ROUNDS)):
        rounds = {name: [] for name in implementations}
        for _ in range(round_count):
            for name, frames in implementations.items():
                if not paced:
                    frame_times(frames(), paced=False)  # brings back into the caches what the others pushed out
                rounds[name].append(frame_times(frames(), paced=paced))
        costs.append([usual_microseconds(times) for times in rounds.values()])
    hot, paced = costs
    yield step, "kinodyn", hot[0], "", paced[0], ""
    for at, name in enumerate(list(implementations)[1:], start=1):
        yield "", name, hot[at], hot[at] / hot[0], paced[at], paced[at] / paced[0]


def stand_in_programs(walk):
    """Return for each frame a call that does the stand-in's work up to its cone program, and gives that solver."""
    stand_in = PaperStandIn(walk.body)
    calls = []
    for frame in range(TIMED.start, TIMED.stop):
        touching = np.flatnonzero(walk.forces.in_contact[frame])
        names = [kinodyn.CONTACTS[contact] for contact in touching]
        near = walk.motion[frame - 1 : frame + 2]
        forces = walk.forces.force[frame, touching]
        calls.append(partial(stand_in.prepare, near.positions, near.orientations, names, forces))
    return calls


def whole_step(walk):
    frames = [lambda prepare=prepare: prepare()() for prepare in stand_in_programs(walk)]
    implementations = {
        "kinodyn": partial(live_frames, walk.motion[: TIMED.stop], walk.body),
        "Our stand-in for the paper's method": frames.copy,
    }
    return compare("Whole live step", implementations)


def cone_program(walk, programs):
    forms = [standard_form(program) for program in programs]
    peers = {
        "Clarabel, set up once and updated": clarabel_reused(forms),
        "Clarabel, set up for each frame": [clarabel_afresh(form) for form in forms],
        "CVXOPT": [cvxopt_solver(form) for form in forms],
    }
    for name, frames in peers.items():
        for program, frame in zip(programs, frames, strict=True):
            expected = solve(program)[program.touching].ravel()
            np.testing.assert_allclose(np.ravel(frame()), expected, atol=WRENCH_TOLERANCE, err_msg=name)
    calls = {
        "kinodyn": [partial(solve, program) for program in programs],
        **peers,
        "Clarabel through cvxpy": [partial(solve, program, "cvxpy") for program in programs],
        "CVXOPT, on the stand-in's larger program": [prepare() for prepare in stand_in_programs(walk)],
    }
    return compare("Cone program", {name: frames.copy for name, frames in calls.items()})


def network_step(weights, features):
    by_onnx = onnx_step(weights, features[0])
    expected = run(features[0], weights.state_at_rest(), *weights)
    np.testing.assert_allclose(by_onnx(features[0]), expected, atol=OUTPUT_TOLERANCE)
    state = weights.state_at_rest()
    calls = {
        "kinodyn": [partial(run, each, state, *weights) for each in features],
        "onnxruntime, on the same weights": [partial(by_onnx, each) for each in features],
    }
    return compare("Network step", {name: frames.copy for name, frames in calls.items()})


def main():
    walk = long_walk(2.0)
    method = DefaultMethod(live=True)
    describer = Describer(walk.body, kinodyn.Scene())
    descriptions = [describer.describe(block) for _, block in live_blocks(walk.motion, walk.body)]
    programs = [assemble(propose(description, method)) for description in descriptions]
    features = [description.steps.features for description in descriptions]
    rows = [
        *whole_step(walk),
        *cone_program(walk, programs[TIMED]),
        *network_step(method.model.weights, features[TIMED]),
    ]
    table("One frame of gait", ["Step", "Implementation", "Hot, µs", "Times ours", "Paced, µs", "Times ours"], rows)


if __name__ == "__main__":
    with one_core():
        main()
