import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import kinodyn
from kinodyn.synthetic.multi_contact.simulation import simulate_multi_contact

NAME = "</title></script><script>alert(1)</script>=1+1"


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
        assert "No pose, so no forces: 0.40 to 0.76 s" in page.inner_text("#warnings")
        assert "left hand" in page.inner_text("#phases") and result.settings["model"] in page.inner_text("#settings")
        assert not problems and requests == [url]
