"""The cache of compiled kernels, tried on a copy of the library that holds only a few tiny ones."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kinodyn
from kinodyn.compiled.folders import KEPT_VERSIONS

COMPILING = "kinodyn is compiling"
NO_CACHE = "every run will do so until NUMBA_CACHE_DIR"

TOY_FILES = {
    "__init__.py": "",
    "unrelated.py": "SIZE = 1",
    "parts/__init__.py": "IN_PACKAGE = 1",
    "parts/constants.py": "ATTRIBUTE = 1\nBEHIND_CALLEE = 1\nUNUSED = 1",
    "parts/table.csv": "1,1",
    "parts/table.py": """
from pathlib import Path
import numpy as np
TABLE = np.loadtxt(Path(__file__).with_name("table.csv"), delimiter=",", dtype=int)
""",
    "parts/pair.py": """
from collections import namedtuple
Pair = namedtuple("Pair", "first second")
""",
    "parts/callee.py": """
from kinodyn.compiled import kernel
from kinodyn.parts.constants import BEHIND_CALLEE

@kernel
def behind_callee():
    return BEHIND_CALLEE

@kernel
def in_callee():
    return 1
""",
    "toy.py": """
import kinodyn.parts.table
from kinodyn.compiled import kernel
from kinodyn.parts import IN_PACKAGE, constants
from kinodyn.parts.callee import behind_callee, in_callee

@kernel
def seen(pair):
    return IN_PACKAGE, constants.ATTRIBUTE, kinodyn.parts.table.TABLE[1], behind_callee(), in_callee(), pair.first
""",
}
PRINT_WHAT_IS_SEEN = """
from kinodyn.parts.pair import Pair
from kinodyn.toy import seen
print(*seen(Pair(1, 2)))
"""
UNCHANGED = "1 1 1 1 1 1"

# Permissions do not bind root, so its runs give up that privilege.
BOUND_BY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


class Install:
    """A toy library and a home folder, in which programs run as processes of their own."""

    def __init__(self, folder):
        self.package = folder / "site/kinodyn"
        self.package_cache = self.package / "__pycache__/kernels"
        self.home = folder / "home"
        self.home.mkdir()
        compiled = Path(kinodyn.__file__).with_name("compiled")
        shutil.copytree(compiled, self.package / "compiled", ignore=shutil.ignore_patterns("__pycache__"))
        (self.package / "parts").mkdir()
        for name, text in TOY_FILES.items():
            (self.package / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.package / name).read_text()
        assert old in text
        (self.package / name).write_text(text.replace(old, new))

    def run(self, program=PRINT_WHAT_IS_SEEN, **variables):
        """Return what the program prints, and what it says on standard error."""
        environment = {name: os.environ[name] for name in os.environ.keys() - {"NUMBA_CACHE_DIR", "XDG_CACHE_HOME"}}
        environment |= {"HOME": str(self.home), "PYTHONPATH": str(self.package.parent), **variables}
        command = [*BOUND_BY_PERMISSIONS, sys.executable, "-B", "-c", program]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), done.stderr


@pytest.fixture
def install(tmp_path):
    yield Install(tmp_path)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def make_read_only(*folders):
    subprocess.run(["chmod", "-R", "a-w", *folders], check=True)


def test_compiling_is_announced_once_and_edits_that_no_kernel_sees_compile_nothing(install):
    printed, said = install.run()
    assert printed == UNCHANGED
    assert said.startswith(COMPILING)
    assert len(said.splitlines()) == 1

    install.edit("unrelated.py", "1", "2")
    install.edit("parts/constants.py", "UNUSED = 1", "UNUSED = 2")
    install.edit("toy.py", "@kernel", "# A comment.\n@kernel")
    assert install.run() == (UNCHANGED, "")


def test_every_edit_that_a_kernel_sees_takes_effect(install):
    edits = [
        ("parts/__init__.py", "1", "2", "2 1 1 1 1 1"),
        ("parts/constants.py", "ATTRIBUTE = 1", "ATTRIBUTE = 2", "2 2 1 1 1 1"),
        ("parts/table.csv", "1,1", "1,2", "2 2 2 1 1 1"),
        ("parts/constants.py", "BEHIND_CALLEE = 1", "BEHIND_CALLEE = 2", "2 2 2 2 1 1"),
        ("parts/callee.py", "return 1", "return 2", "2 2 2 2 2 1"),
        ("parts/pair.py", "first second", "second first", "2 2 2 2 2 2"),
    ]
    install.run()
    for name, old, new, expected in edits:
        install.edit(name, old, new)
        printed, _ = install.run()
        assert printed == expected, name
    assert len(list(install.package_cache.glob("kinodyn.toy.seen/*"))) == KEPT_VERSIONS


def test_a_constant_that_one_program_changes_as_it_runs_misleads_no_other(install):
    changes_and_restores = """
from kinodyn.parts import callee
callee.BEHIND_CALLEE = 7
callee.behind_callee()
callee.BEHIND_CALLEE = 1
"""
    install.run(changes_and_restores + PRINT_WHAT_IS_SEEN)
    printed, _ = install.run()
    assert printed == UNCHANGED


def test_a_damaged_cache_is_replaced_and_a_kernel_that_is_long_gone_is_forgotten(install):
    install.run()
    for file in install.package_cache.rglob("*.nb?"):
        file.write_bytes(b"")
    gone = install.package_cache / "kinodyn.toy.gone"
    (gone / "version").mkdir(parents=True)
    os.utime(gone / "version", (0.0, 0.0))

    printed, _ = install.run()
    assert printed == UNCHANGED
    assert not gone.exists()
    assert install.run() == (UNCHANGED, "")


def test_numba_cache_dir_comes_first(install, tmp_path):
    install.run(NUMBA_CACHE_DIR=str(tmp_path / "chosen"))
    assert list((tmp_path / "chosen").rglob("*.nbc"))
    assert not install.package_cache.exists()


def test_a_read_only_install_keeps_its_kernels_in_the_user_s_cache(install):
    make_read_only(install.package)
    _, said = install.run()
    assert str(install.home / ".cache/kinodyn") in said
    assert install.run() == (UNCHANGED, "")


def test_a_read_only_install_loads_the_kernels_that_it_brings(install):
    install.run()
    make_read_only(install.package, install.home)
    assert install.run() == (UNCHANGED, "")


def test_with_nowhere_to_write_kernels_run_without_a_cache_and_say_so(install):
    make_read_only(install.package, install.home)
    printed, said = install.run()
    assert printed == UNCHANGED
    assert NO_CACHE in said


@pytest.mark.parametrize("opened", [".cache", ".cache/kinodyn/kernels"])
def test_nothing_is_loaded_from_a_folder_that_others_can_write_to(install, opened):
    make_read_only(install.package)
    install.run()
    (install.home / opened).chmod(0o777)
    _, said = install.run()
    assert NO_CACHE in said
