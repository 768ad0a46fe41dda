"""The launch files and the configuration name only what exists."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from ament_index_python.packages import get_package_share_path
from kinodyn_nodes.harness.graph import EXECUTABLES
from kinodyn_nodes.reference import NODE_CLASSES, reference

from kinodyn.contact.scene import read_scene
from kinodyn.measurement.rig import read_rig
from kinodyn.measurement.subject import read_subject

SHARE = get_package_share_path("kinodyn_bringup")
NODES = {node.NAME: node for node in NODE_CLASSES}
LIVE = {"mass", "subject", "scene", "rig", "port", "rviz", "composed"}
PROMISED = {"live": LIVE, "record": LIVE | {"folder"}, "replay": {"recording", "mass", "rviz"}, "predict": set()}


@pytest.mark.parametrize("name", PROMISED)
def test_a_launch_file_names_existing_executables_parameters_arguments_and_files(name):
    text = (SHARE / f"launch/{name}.launch.xml").read_text()
    root = ElementTree.fromstring(text)
    arguments = {each.get("name") for each in root.iter("arg")}
    assert arguments == set(re.findall(r"\$\(var (\w+)\)", text)) >= PROMISED[name]
    assert all((SHARE / path).exists() for path in re.findall(r'find-pkg-share kinodyn_bringup\)/([^"]+)', text))
    for node in root.iterfind(".//node[@pkg='kinodyn_nodes']"):
        assert (EXECUTABLES / node.get("exec")).is_file()
        kinds = NODES.values() if node.get("exec") == "pipeline" else [NODES[node.get("exec")]]
        known = {key for kind in kinds for key in kind.Parameters.model_fields}
        assert {each.get("name") for each in node.iterfind("param[@name]")} <= known


def test_the_configuration_is_valid():
    for node, section in yaml.safe_load((SHARE / "config/nodes.yaml").read_text()).items():
        fields = NODES[node.removeprefix("/**/")].Parameters.model_fields
        assert section["ros__parameters"] == {key: fields[key].default for key in section["ros__parameters"]}
    assert read_scene(SHARE / "config/scene.yaml").surfaces and read_rig(SHARE / "config/rig.yaml").sensors
    assert read_subject(SHARE / "config/subject.yaml").mass == 70.0
    displays = yaml.safe_load((SHARE / "config/kinodyn.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = {value["Value"] for each in displays for key, value in each.items() if key.endswith("Topic")}
    assert shown and shown <= {topic.name for topic in NODES["visualizer"].PUBLISHES}


def test_the_reference_in_the_manual_is_current():
    assert (Path(__file__).parents[3] / "docs/nodes.md").read_text() == reference(), "run `make ros-generated`"
