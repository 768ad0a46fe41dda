"""Whichever Python builds the nodes, they run in the library's environment, or say in one sentence what to run."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import setuptools
from kinodyn_nodes.harness.graph import EXECUTABLES

PACKAGE = Path(__file__).parents[1]
ONLY_A_STARTED_NODE_SAYS = "give the person's mass"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def only_sentence(done):
    assert done.returncode == 1
    (sentence,) = done.stderr.splitlines()
    return sentence


@pytest.fixture
def checkout(tmp_path):
    """A clone that has no environment yet, in a folder whose name needs quotes."""
    folder = tmp_path / "my workspace"
    shutil.copytree(PACKAGE, folder / "src/kinodyn_nodes", ignore=shutil.ignore_patterns("__pycache__", "test"))
    return folder


@pytest.fixture
def build(checkout, tmp_path):
    """Build the clone's executables into its `bin`, with a Python that has setuptools but not the library."""
    system = tmp_path / "system"
    venv.create(system, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": system}))
    for package in ("setuptools", "pkg_resources", "_distutils_hack", "distutils-precedence.pth"):
        (site / package).symlink_to(Path(setuptools.__file__).parents[1] / package)
    for metadata in Path(setuptools.__file__).parents[1].glob("setuptools-*"):
        (site / metadata.name).symlink_to(metadata)

    def install_scripts():
        command = [system / "bin/python", "-I", "-W", "ignore", "setup.py", "--quiet", "install_scripts"]
        return run(*command, "--install-dir", checkout / "bin", cwd=checkout / "src/kinodyn_nodes")

    return install_scripts


@pytest.mark.usefixtures("graph")
def test_a_build_stops_until_there_is_an_environment_and_the_nodes_then_run_in_it(checkout, build):
    remedy = f"run `make -C '{checkout}' environment`"
    assert remedy in only_sentence(build())

    (checkout / ".venv").symlink_to(sys.prefix)
    assert build().returncode == 0
    assert ONLY_A_STARTED_NODE_SAYS in run(checkout / "bin/session").stderr

    (checkout / ".venv").unlink()
    assert remedy in only_sentence(run(checkout / "bin/session"))


def test_a_node_in_a_shell_that_has_sourced_nothing_names_the_script_to_source():
    sentence = only_sentence(run(EXECUTABLES / "session", env={}))
    script = Path(sentence.partition("`source ")[2].partition("`")[0])
    assert script.is_file()
    assert EXECUTABLES.is_relative_to(script.parent)


@pytest.mark.parametrize(
    ("package", "failure", "remedy"),
    [
        ("pydantic", "ModuleNotFoundError('No module named pydantic')", "run `make -C"),
        ("rclpy", "ImportError('librcl.so: cannot open shared object file\\nRefer to the manual')", "run `source"),
        ("rclpy", "ModuleNotFoundError('No such module', name='rclpy._rclpy_pybind11')", "another Python"),
    ],
)
def test_a_node_that_cannot_load_a_package_says_what_to_run(tmp_path, package, failure, remedy):
    (tmp_path / f"{package}.py").write_text(f"raise {failure}")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    assert remedy in only_sentence(run(EXECUTABLES / "session", env=environment))
