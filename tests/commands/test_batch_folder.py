"""What a batch may replace in its output folder."""

import json
import shutil
from dataclasses import replace

import pytest

import kinodyn
from kinodyn.api.batch import run


@pytest.fixture
def batch(stroll, tmp_path):
    """Run a table of short trials, given as `name=recording`, into `out`. Return the rows by name."""
    short = replace(stroll, motion=stroll.motion[:20], forces=stroll.forces[:20])
    for name in ("a", "b", "c"):
        short.save(tmp_path / f"{name}.npz")

    def estimate(*, folder=tmp_path, format="csv", overwrite=False, **trials):
        rows = "".join(f"{name},{recording}.npz,70\n" for name, recording in trials.items())
        (table := folder / "trials.csv").write_text(f"name,motion,mass_kg\n{rows}")
        summaries = kinodyn.estimate_batch(table, folder / "out", format=format, overwrite=overwrite, jobs=1)
        return {summary.name: summary for summary in summaries}

    return estimate


@pytest.mark.parametrize(("ending", "side_file"), [("mot", "walk.xml"), ("npz", "walk.contacts.json")])
def test_a_side_file_of_the_user_s_needs_overwrite_and_the_batch_s_own_does_not(batch, tmp_path, ending, side_file):
    (tmp_path / "out").mkdir()
    mine = tmp_path / "out" / side_file
    mine.write_text("<ExternalLoads/>")
    assert f"no batch wrote {mine}" in batch(walk="a", format=ending)["walk"].error
    assert mine.read_text() == "<ExternalLoads/>"
    assert not batch(walk="a", format=ending, overwrite=True)["walk"].error

    (tmp_path / "a.npz").touch()
    redone = batch(walk="a", format=ending)["walk"]
    assert not redone.error and not redone.skipped
    mine.unlink()
    assert not batch(walk="a", format=ending)["walk"].skipped and mine.exists()

    mine.write_text("<ExternalLoads/>")
    (tmp_path / "a.npz").touch()
    assert "no batch wrote" in batch(walk="a", format=ending)["walk"].error


def test_a_second_batch_is_refused_while_the_first_runs(batch, monkeypatch):
    def run_another(*_, **__):
        with pytest.raises(kinodyn.InvalidInput, match="another batch is writing"):
            batch(other="b", overwrite=True)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(run, "parallel_map", run_another)
        with pytest.raises(KeyboardInterrupt):
            batch(walk="a")
    assert not batch(walk="a")["walk"].error


@pytest.mark.parametrize("name", ["walk", "run"])
def test_a_folder_with_the_results_of_other_trials_is_refused(batch, tmp_path, name):
    batch(walk="a")
    summary = (tmp_path / "out/summary.csv").read_text()
    with pytest.raises(kinodyn.InvalidInput, match=r"another batch, such as walk.csv from .*a.npz"):
        batch(**{name: "b"})
    assert (tmp_path / "out/summary.csv").read_text() == summary


def test_a_batch_may_gain_and_lose_trials_but_no_name_changes_its_recording_unasked(batch):
    batch(walk="a")
    assert batch(walk="a", run="b")["walk"].skipped
    with pytest.warns(kinodyn.KinodynWarning, match="such as run; they stay"):
        batch(walk="a")
    assert "made from another recording" in batch(walk="a", run="c")["run"].error
    assert not batch(walk="a", run="c", overwrite=True)["run"].error


def test_a_batch_is_known_after_its_study_has_moved_and_by_the_records_of_the_release(batch, tmp_path):
    batch(walk="a")
    record = tmp_path / "out/.kinodyn/walk.csv.json"
    content = json.loads(record.read_text())
    del content["recording"]
    content["summary"] = dict(list(content["summary"].items())[:15])
    record.write_text(json.dumps(content))
    assert batch(walk="a")["walk"].skipped
    with pytest.raises(kinodyn.InvalidInput, match="another batch"):
        batch(walk="b")

    batch(walk="a", overwrite=True)
    moved = tmp_path / "moved"
    moved.mkdir()
    for name in ("a.npz", "out"):
        shutil.move(tmp_path / name, moved)
    assert not batch(folder=moved, walk="a")["walk"].error


def test_a_summary_of_the_user_s_is_refused_every_time_and_no_trial_takes_its_name(batch, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/summary.csv").write_text("mine")
    for _ in range(2):
        with pytest.raises(kinodyn.InvalidInput, match="not a batch's"):
            batch(walk="a")
    assert "would replace summary.csv" in batch(summary="a", overwrite=True)["summary"].error


def test_overwrite_replaces_no_file_that_an_option_or_a_faulty_row_names(batch, tmp_path):
    (touch := tmp_path / "touch.csv").write_text("time,left_hand_contact\n0,0\n")
    (tmp_path / "plates.csv").write_text("mine")
    (table := tmp_path / "trials.csv").write_text(
        "name,motion,mass_kg,forces\ntouch,a.npz,70,\nplates,a.npz,70,\nfaulty,b.npz,heavy,plates.csv\n"
    )
    first, second, _ = kinodyn.estimate_batch(table, tmp_path, contacts=str(touch), overwrite=True, jobs=1)
    assert "replace an input" in first.error and "replace an input" in second.error
