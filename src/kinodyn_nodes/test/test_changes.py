import csv

import numpy as np
from kinodyn_nodes.common.topics import FORCES, SESSION, Topic
from kinodyn_nodes.harness.graph import free_port
from kinodyn_nodes.harness.suit import streaming
from kinodyn_nodes.nodes import recorder
from rcl_interfaces.srv import GetParameters

from kinodyn.body.body import GRAVITY
from kinodyn.formats.bag.recording import read_forces, read_session
from kinodyn.synthetic.gait import walk

GET = Topic("/session/get_parameters", GetParameters, description="")


def weighed(forces):
    """Return the mass that a standing person's forces carry."""
    return sum(contact.force.z for contact in forces.contacts) / GRAVITY


def test_the_person_and_the_scene_change_within_a_stream_and_each_trial_holds_one(graph, stroll, tmp_path):
    standing = walk(stroll.body, steps=0, pause=60.0, rate=30.0)[0]
    standing.positions[..., 2] += 1e-4 * np.sin(standing.time)[:, None]  # a suit is never quite still
    port = free_port()
    folder = tmp_path / "trials"
    forces = graph.listen(FORCES)
    sessions = graph.listen(SESSION)
    pipeline = graph.start("pipeline", mass=70, sex="male", port=port, address="127.0.0.1", folder=folder)
    graph.status("/cone_correction", "nothing comes")
    subject = tmp_path / "bea.yaml"
    subject.write_text("name: bea\nheight: 1.7\n")
    scene = tmp_path / "scene.yaml"
    scene.write_text("floor_friction: -1")
    refusals = [
        ({"mass": -3}, "mass in kg"),
        ({"mass": "heavy"}, "valid number"),
        ({"mass": ""}, "no mass"),
        ({"mass": 80, "height": 175}, "2.6"),
        ({"subject": str(subject)}, "add `mass` to"),
        ({"subject": str(tmp_path / "absent.yaml")}, "cannot read"),
        ({"scene": str(scene)}, "floor_friction"),
        ({"method": "min-l2"}, "read-only"),
    ]
    for values, reason in refusals:
        result = graph.set_parameters("/session", **values)
        assert not result.successful and reason in result.reason
    assert graph.set_parameters("/session", mass=75).successful  # before any pose, so the first trial goes on
    graph.wait(lambda: sessions and sessions[-1].mass == 75.0)
    assert {each.mass for each in sessions} <= {70.0, 75.0}

    def carries(mass):
        graph.wait(lambda: len(forces) > 10 and all(abs(weighed(each) - mass) < 1.0 for each in forces[-10:]))

    with streaming(standing, port):
        carries(75.0)
        for mass in (58.0, 61.0):
            subject.write_text(f"name: bea\nmass: {mass}\n")
            assert graph.set_parameters("/session", subject=str(subject)).successful
            carries(mass)
        assert graph.call(GET, names=["mass"]).values[0].double_value == 61.0
        graph.call(recorder.STOP)
        scene.write_text("loads: [{mass: 10, at: back}]")
        assert graph.set_parameters("/session", scene=str(scene), sex="Female").successful
        graph.call(recorder.START, name="laden")
        carries(71.0)
        pipeline.stop()

    assert (np.diff([each.sequence for each in forces]) == 1).all()
    with (folder / "trials.csv").open() as table:
        rows = [(row["name"], float(row["mass_kg"]), row["sex"]) for row in csv.DictReader(table)]
    expected = [("trial_001", 75.0, "male"), ("trial_002", 58.0, ""), ("trial_003", 61.0, "")]
    assert rows == [*expected, ("laden", 61.0, "female")]
    for name, mass, _ in expected:
        assert read_session(folder / name).mass == mass
        np.testing.assert_allclose(read_forces(folder / name).force[..., 2].sum(axis=1) / GRAVITY, mass, atol=1.4)
    assert "back" in read_session(folder / "laden").scene
