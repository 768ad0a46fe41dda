import numpy as np
from kinodyn_nodes.nodes.motion_prediction import PREDICT, SUMMARIES, TASKS
from kinodyn_nodes.nodes.visualizer import JOINT_STATES

import kinodyn

Reply = PREDICT.type.Response


def test_the_service_answers_refuses_and_is_not_held_up(graph):
    node = graph.start("motion_prediction", workers=1)
    shown = graph.listen(JOINT_STATES)
    graph.start("visualizer")
    assert [task.name for task in graph.call(TASKS).tasks] == ["box-jump", "walk"]

    for request, status, message in (
        ({"task": "swim"}, Reply.INVALID, "box-jump or walk"),
        ({"task": "walk", "names": ["pace"], "values": [1.0]}, Reply.INVALID, "give speed"),
        ({"task": "walk", "names": ["speed"], "values": [np.nan]}, Reply.INVALID, "0.7 to 1.8"),
        ({"task": "walk", "names": ["speed"]}, Reply.INVALID, "0 values"),
        ({"task": "walk", "names": ["speed"], "values": [2.0]}, Reply.OUT_OF_RANGE, "extrapolate"),
        ({"task": "walk", "steps": 10**9}, Reply.INVALID, "at most"),
    ):
        reply = graph.call(PREDICT, **request)
        assert (reply.status, len(reply.trajectory.points)) == (status, 0) and message in reply.message

    client = graph.node.create_client(PREDICT.type, PREDICT.name)
    graph.wait(client.service_is_ready)
    slow = client.call_async(PREDICT.type.Request(task="box-jump", method="solve", names=["box_height"], values=[2.3]))
    quick = client.call_async(
        PREDICT.type.Request(task="walk", names=["speed", "backpack_weight"], values=[1.4, 220.0])
    )
    graph.wait(quick.done)
    assert not slow.done()
    reply = quick.result()
    expected = kinodyn.predict("walk", speed=1.4, backpack_weight=220.0)
    np.testing.assert_allclose(
        [each.effort for each in reply.trajectory.points], expected.trajectory.torques, atol=1e-6
    )
    np.testing.assert_allclose(np.reshape(reply.forces, (-1, 4, 3)), expected.result.forces.force, atol=1e-6)
    np.testing.assert_allclose(
        np.reshape(reply.root_path, (-1, 7))[:, 3:], expected.result.motion.orientations[:, 0], atol=1e-9
    )
    assert reply.status == Reply.OK and 0.0 < reply.angle_error < 0.02

    many = graph.call(SUMMARIES, task="walk", names=["speed"], values=[1.0, 1.5, 9.0])
    assert list(many.statuses) == [Reply.OK, Reply.OK, Reply.INVALID] and many.effort[0] < many.effort[1]
    graph.wait(slow.done)
    assert slow.result().status == Reply.INFEASIBLE
    assert graph.call(PREDICT, task="walk", refine="correct", steps=4, show=True).status == Reply.OK
    graph.wait(lambda: len(shown) > 100)
    assert node.stop() == 0
