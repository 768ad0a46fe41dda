"""The sites after the seat, on the topics and in bags."""

import numpy as np
import pytest
from kinodyn_nodes.common.topics import FORCES, WRENCH

import kinodyn
from kinodyn.contact.forces import SITES
from kinodyn.formats.bag.messages import WORLD, Session, forces_of, xyz
from kinodyn.formats.bag.recording import read_forces, read_wrenches, samples_of
from kinodyn.formats.bag.storage import BAG, TOUCHING, BagWriter, serialize
from kinodyn.synthetic.posing import KeyPose, blend, pose

FRAMES = 100
LEFT_SHIN = SITES.index("left_shin")
RIGHT_SHIN = SITES.index("right_shin")


@pytest.fixture(scope="module")
def kneeling(stroll):
    """A second upright on both knees, with the toes tucked under."""
    skeleton = stroll.body.skeleton
    thigh, shank = np.linalg.norm(skeleton.offsets[-3:-1], axis=1)
    sides = np.array([[0.0, 0.09, 0.0], [0.0, -0.09, 0.0]])
    knee_height = 0.055
    ankle = np.array([-np.sqrt(shank**2 - 0.1**2), 0.0, knee_height + 0.1])
    pelvis = np.array([-0.05, 0.0, knee_height + thigh])
    key = KeyPose(pelvis, ankle + sides, pelvis + 2.5 * sides, heel_lift=np.array([1.3, 1.3]))
    time = np.arange(FRAMES) / 100.0
    return pose(skeleton, time, blend([(0.0, key)], time))


def test_the_shins_of_a_kneeling_person_reach_the_topics_and_a_bag(graph, kneeling, tmp_path):
    expected = kinodyn.estimate(kneeling, 70.0, live=True)
    assert expected.forces.force[-1, LEFT_SHIN, 2] > 0.25 * expected.body.weight
    bag = tmp_path / "kneeling.mcap"
    expected.save(bag)
    np.testing.assert_array_equal(read_forces(bag).force, expected.forces.force)
    np.testing.assert_array_equal(read_wrenches(bag, "wrench/left_shin")[1][:, :3], expected.forces.force[:, LEFT_SHIN])

    forces = graph.listen(FORCES)
    wrenches = [graph.listen(WRENCH, f"wrench/{name}") for name in SITES]
    graph.replay(bag)
    graph.wait(lambda: all(len(inbox) == FRAMES for inbox in (forces, *wrenches)))
    assert forces_of(forces).names == SITES
    np.testing.assert_allclose(forces_of(forces).force, expected.forces.force, atol=1e-3)
    by_site = [[xyz(each.wrench.force) for each in inbox] for inbox in wrenches]
    np.testing.assert_allclose(np.swapaxes(by_site, 0, 1), expected.forces.force, atol=1e-3)


def test_a_recorded_override_takes_a_shin_off_the_floor(graph, kneeling, tmp_path):
    writer = BagWriter(tmp_path / "bag")
    for sample in samples_of(kneeling):
        header = BAG.header(sample.stamp, WORLD)
        messages = {
            "/session": BAG.session(header, Session(mass=70.0)),
            "/touching": BAG.type(TOUCHING)(header, ["left_shin", "right_shin"], np.array([0.0, 1.0])),
            "/segment_poses": BAG.poses(sample, WORLD),
        }
        for topic, message in messages.items():
            writer.write(topic, message.__msgtype__, sample.stamp, serialize(message))
    writer.close()

    forces = graph.listen(FORCES)
    graph.replay(tmp_path / "bag")
    graph.wait(lambda: len(forces) == FRAMES)
    later = forces_of(forces[FRAMES // 2 :])
    assert not later.force[:, LEFT_SHIN].any()
    assert later.force[:, RIGHT_SHIN, 2].min() > 200.0
