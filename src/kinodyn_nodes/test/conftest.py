import pytest
from kinodyn_nodes.harness.graph import Graph


@pytest.fixture
def graph(tmp_path):
    """A private ROS domain. Whatever is started in it is stopped after the test."""
    # Most tests count frames, and a busy machine can hold a node up for longer than the default allows.
    with Graph(tmp_path, max_age=60.0) as private:
        yield private
    compiling = [process.log.name for process in private.processes if "kinodyn is compiling" in process.output]
    assert not compiling, "after `kinodyn warm-up`, no node may have anything left to compile"


@pytest.fixture(scope="session")
def stroll():
    """A `Result` of simulated walking: 70 kg, 381 frames at 100 Hz, with the forces of `--live`."""
    import kinodyn
    from kinodyn.synthetic.gait import walk

    body = kinodyn.Body.from_skeleton(kinodyn.Skeleton.from_height(1.75), 70.0)
    return kinodyn.estimate(walk(body, steps=3, turn=0.15)[0], 70.0, live=True)
