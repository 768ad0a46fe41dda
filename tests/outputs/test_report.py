import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from playwright.sync_api import sync_playwright

import kinodyn
from kinodyn.contact.forces import SITES
from kinodyn.contact.scene import Mesh, Scene
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact

NAME = "</title></script><script>alert(1)</script>=1+1"
NOTE_LABELS = "labels = []; CanvasRenderingContext2D.prototype.fillText = (text) => labels.push(text);"
OPACITY_AT = """([id, share]) => {
  const canvas = document.getElementById(id);
  return canvas.getContext("2d").getImageData(80 + share * (canvas.width - 88), 21, 1, 1).data[3];
}"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs the chromium browser")
def test_the_page_works_offline_and_its_slider_moves_the_figure(body, tmp_path):
    motion, scene, truth = simulate_multi_contact(body, "table", rate=25.0)
    kinodyn.Result(motion, body, truth).save(tmp_path / "truth.csv")
    motion.positions[10:20] = np.nan
    result = kinodyn.estimate(motion, 70.0, scene=scene)
    replace(result, settings={**result.settings, "name": NAME}).save(
        tmp_path / "report.html", measured=tmp_path / "truth.csv"
    )
    with sync_playwright() as playwright:
        page, problems, requests = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
            [],
            [],
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: problems.append(each))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url := (tmp_path / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        pictures = set()
        for frame in (0, 15, 75):
            page.locator("#slider").fill(str(frame))
            pictures.add(page.evaluate("document.getElementById('figure').toDataURL()"))
        page.select_option("#joint", "left knee")
        page.select_option("#span", "3")
        assert len(pictures) == 3 and page.inner_text("#clock") == "3.00 s"
        assert page.inner_text("h1") == page.title() == NAME
        assert "Frames are missing: 0.20 to 0.96 s (suspect)" in page.inner_text("#warnings")
        assert "left hand" in page.inner_text("#phases") and result.settings["model"] in page.inner_text("#settings")
        assert not problems and requests == [url]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs the chromium browser")
def test_all_flagged_spans_and_unused_markers_are_listed_and_the_spans_are_shaded(faulty, tmp_path):
    forces = faulty.forces[np.arange(len(faulty.forces))]
    forces.flags[300:340:2] = kinodyn.Flag.FILLED
    labels = (NAME, *(f"M{number}" for number in range(30)))
    replace(faulty, forces=forces, motion=replace(faulty.motion, unknown_labels=labels)).save(tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(NOTE_LABELS)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        assert 500 <= page.evaluate("Math.max(...labels.filter(Number.isFinite))") <= 1000, "a suspect peak set a scale"
        spans = page.locator("#spans li").all_inner_texts()
        assert len(spans) == 22 and spans[1] == "The pelvis <b>jumps</b>: 2.00 to 2.20 s (suspect)"
        assert page.locator(".labels").all_inner_texts() == [", ".join(labels), "LASI"]
        assert "unit: mm" in page.inner_text("#summary") and 1 <= page.inner_text("#phases").count("suspect") <= 2
        for chart in ("force2", "moments"):
            assert page.evaluate(OPACITY_AT, [chart, 2.18 / 3.8]) > 0 == page.evaluate(OPACITY_AT, [chart, 2.6 / 3.8])
        page.locator("#spans button").nth(1).click()
        assert page.inner_text("#clock") == "2.00 s"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs the chromium browser")
def test_each_site_that_touches_has_a_colour_and_a_lane_and_a_mesh_is_drawn(all_sites, tmp_path):
    trimesh.creation.box(bounds=[[-0.5, 0.4, 0.0], [0.5, 0.9, 0.5]]).export(tmp_path / "bench.obj")
    scene = Scene(surfaces=(Mesh(file=tmp_path / "bench.obj"),))
    forces = all_sites.forces[np.arange(len(all_sites.forces))]
    forces.in_contact[:, SITES.index("left_forearm")] = 0.0
    bare = replace(all_sites, forces=forces)
    bare.save(tmp_path / "bare.html")
    replace(bare, settings={"scene": scene.to_yaml()}).save(tmp_path / "furnished.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        pictures = set()
        for name in ("bare.html", "furnished.html"):
            page.goto((tmp_path / name).as_uri())
            page.wait_for_selector("body[data-ready]")
            pictures.add(page.evaluate("document.getElementById('figure').toDataURL()"))
        legend = dict(page.locator("#legend label").evaluate_all("all => all.map(e => [e.textContent, e.style.color])"))
        shown = [name.replace("_", " ") for name in SITES if name != "left_forearm"]
        assert len(pictures) == 2
        assert list(legend)[:-1] == shown and len(set(legend.values())) == len(legend)
        assert page.locator("#timeline").bounding_box()["height"] > 14 * len(shown)

        with_trunk = page.evaluate("document.getElementById('force2').toDataURL()")
        page.get_by_label("trunk").uncheck()
        assert page.evaluate("document.getElementById('force2').toDataURL()") != with_trunk
