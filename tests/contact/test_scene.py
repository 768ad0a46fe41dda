import pytest

from kinodyn.contact.scene import Box, Handle, parse_scene, read_scene
from kinodyn.errors import InvalidInput, UnreadableFile

ROOM = """
surfaces:
  - {name: bar, kind: handle, from: [1.0, -1.0, 1.9], to: [1.0, 1.0, 1.9]}
  - {name: table, kind: Box, center: [1, 0, 0.4], size: [1, 2, 0.8], friction: 5e-1}
  - {name: wall, kind: plane, point: [2, 0, 0], normal: [-1, 0, 0]}
  - {name: shelf, kind: plane, touched_by: left_hand}
loads:
  - {mass: 10, at: back}
"""


def test_scene_saved_by_windows_reads_and_survives_a_round_trip(tmp_path):
    (tmp_path / "room.yaml").write_bytes(ROOM.replace("\n", "\r\n").encode("utf-8-sig"))
    scene = read_scene(tmp_path / "room.yaml")
    assert scene.surfaces[0] == Handle(name="bar", start=(1, -1, 1.9), end=(1, 1, 1.9))
    assert scene.surfaces[1] == Box(name="table", center=(1, 0, 0.4), size=(1, 2, 0.8), friction=0.5)
    assert parse_scene(scene.to_yaml()) == scene


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", to: [1.0, 1.0, 1.9]", "", "surface 1 'bar': `to` is missing"),
        ("[1.0, 1.0, 1.9]", "[1.0, 1.9]", "'bar': `to` has too few"),
        ("[1.0, 1.0, 1.9]", "[1000, 1000, 1900]", "'bar': `to` is .* 500"),
        ("[1, 2, 0.8]", "[1, -2, 0.8]", "'table': `size`"),
        ("[1, 2, 0.8]", "[1, .nan, 0.8]", "'table': `size`"),
        ("friction", "fricton", "'table': `fricton` is not a known key"),
        ("kind: Box", "kind: sphere", "'table': `kind` is 'sphere'.*handle"),
        ("kind: Box, ", "", "'table': `kind` is missing"),
        ("[-1, 0, 0]", "[0, 0, 0]", "'wall': `normal` is zero"),
        ("left_hand", "nose", "'shelf': `touched_by` is 'nose'.*left_hand.*seat"),
        ("name: shelf", "name: wall", "`name` 'wall'"),
        ("mass: 10", "mass: -1", "load 1: `mass` is -1"),
        ("mass: 10", "mass: 10, mass: 3", "line 8.*`mass` is given twice"),
        ("loads:", "version: 2\nloads:", "`version` is 2"),
        ("loads:", "loads: [", "not valid YAML"),
        (ROOM, "", "must hold keys"),
    ],
)
def test_bad_scene_names_the_entry_and_the_key(old, new, message):
    with pytest.raises(InvalidInput, match=message):
        parse_scene(ROOM.replace(old, new))


def test_absent_scene_is_refused(tmp_path):
    with pytest.raises(UnreadableFile, match="nowhere"):
        read_scene(tmp_path / "nowhere.yaml")
