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

SOURCES = {"source", "skeleton", "marker_map", "up_axis", "person", "world_frame"}
SENSING = SOURCES | {"mass", "subject", "sex", "height", "scene", "rig", "method", "model"}
DEVICES = {"port", "character", "sender", "netft"}
LAUNCH_ONLY = {"namespace", "viewer", "viewer_port", "rviz", "params", "composed"}
ARGUMENTS = {
    "live": SENSING | LAUNCH_ONLY | DEVICES,
    "record": SENSING | LAUNCH_ONLY | DEVICES | {"folder"},
    "replay": SENSING | LAUNCH_ONLY | {"recording", "rate", "loop"},
    "predict": LAUNCH_ONLY - {"composed"},
}
OWN_FILE = re.compile(r"\$\(find-pkg-share kinodyn_bringup\)/(\S+)")
VARIABLE = re.compile(r"\$\(var (\w+)( '')?\)")
QUOTED_PARAMETER = re.compile(r'(\w+):="\$\(var (\w+)\)"')


def elements_of(path):
    """List the elements of an installed launch file, with those of each file that it names in their place."""
    elements = []
    for element in ElementTree.parse(SHARE / path).iter():
        elements.append(element)
        for named in OWN_FILE.findall(" ".join(element.attrib.values())):
            assert (SHARE / named).is_file(), f"{path} names {named}, which is not installed"
            if named.endswith(".xml"):
                elements += elements_of(named)
    return elements


def launch_file(name):
    return elements_of(f"launch/{name}.launch.xml")


def declared_arguments(elements):
    return {element.get("name") for element in elements if element.tag == "arg" and "description" in element.attrib}


def essential_executables(elements):
    return [element.get("value") for element in elements if element.get("name") == "executable"]


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_launch_file_uses_each_of_its_arguments_and_no_undefined_variable(name):
    elements = launch_file(name)
    defined = {element.get("name") for element in elements if element.tag in ("arg", "let")}
    uses = [use for element in elements for use in VARIABLE.findall(" ".join(element.attrib.values()))]
    assert declared_arguments(elements) == ARGUMENTS[name]
    assert {variable for variable, _ in uses} >= ARGUMENTS[name]
    assert {variable for variable, default in uses if not default} <= defined


@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_launch_file_gives_existing_nodes_parameters_that_they_declare(name):
    elements = launch_file(name)
    for node in elements:
        if node.get("pkg") != "kinodyn_nodes":
            continue
        executables = essential_executables(elements) if node.get("exec") == "$(var executable)" else [node.get("exec")]
        declared = {parameter for each in executables for parameter in NODES[each].Parameters.model_fields}
        assert {parameter.get("name") for parameter in node.iterfind("param[@name]")} <= declared
        assert node.find("param").get("from") == "$(var params)"


def test_each_argument_reaches_the_essential_nodes_as_the_parameter_of_its_name():
    launch = ElementTree.parse(SHARE / "launch/include/essential_node.xml")
    parameters = launch.iterfind("node/param[@name]")
    variable_by_parameter = {each.get("name"): VARIABLE.fullmatch(each.get("value"))[1] for each in parameters}
    for rule, _ in VARIABLE.findall(launch.find("node").get("ros_args")):
        parameter, variable = QUOTED_PARAMETER.fullmatch(launch.find(f"let[@name='{rule}']").get("value")).groups()
        variable_by_parameter[parameter] = variable
    arguments = set.union(*ARGUMENTS.values()) - LAUNCH_ONLY
    assert variable_by_parameter == {argument: argument for argument in arguments}


def test_no_viewer_ends_the_launch_when_it_fails():
    nodes = [element for element in elements_of("launch/include/display_nodes.xml") if element.tag == "node"]
    assert {node.get("exec"): node.get("on_exit") for node in nodes} == dict.fromkeys(
        ["rviz2", "visualizer", "web_viewer"]
    )


def test_the_shared_list_has_every_sensing_node_once():
    elements = elements_of("launch/include/sensing_nodes.xml")
    plain = [element.get("exec") for element in elements if element.get("exec") in NODES]
    assert sorted([*plain, *essential_executables(elements)]) == sorted(NODES.keys() - {"motion_prediction"})


def test_each_node_is_installed_as_an_executable_and_listed_in_the_manual():
    assert {path.name for path in EXECUTABLES.iterdir()} == NODES.keys() | {"demo"}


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
