"""The manual's examples run. A block is skipped only under a comment that says why."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (not run|file): (.+) -->\n)?```(\w+)\n((?s:.*?))^```", re.MULTILINE)
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-ec"]}


def blocks(page):
    return [
        each for each in BLOCK.findall(page.read_text()) if each[0] == "file" or (not each[0] and each[2] in RUNNERS)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, stroll, tmp_path):
    for name in ("walk.trc", "walk.bvh", "plates.mot"):
        stroll.save(tmp_path / name)
    (tmp_path / "trials.csv").write_text("name,motion,mass_kg,forces\nwalk,walk.trc,70,plates.mot\n")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for kind, name, language, text in blocks(page):
        if kind == "file":
            (tmp_path / name).write_text(text)
        else:
            done = subprocess.run(
                [*RUNNERS[language], text], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(("paper", "equation_count"), [("Pham et al.", 16), ("Bataineh et al.", 5)])
def test_each_equation_of_a_paper_is_a_function_that_cites_it(paper, equation_count):
    section = (ROOT / "docs/architecture.md").read_text().split(f"### {paper}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| (\d+) \|.*\| `(.+)` \| `(\w+)` \|$", section, re.MULTILINE)
    assert {int(number) for number, _, _ in rows} == set(range(1, equation_count + 1))
    for number, file, name in rows:
        tree = ast.parse((ROOT / "src/kinodyn" / file).read_text())
        (definition,) = (node for node in ast.walk(tree) if getattr(node, "name", None) == name)
        assert re.search(rf"{paper}, Eq\. {number}\b", ast.get_docstring(definition)), name
