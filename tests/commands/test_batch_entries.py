"""Which recordings a batch finds, and with which options it estimates each."""

import shutil
from dataclasses import replace

import pytest

import kinodyn
from kinodyn.api.batch import run

ANGLES = "Coordinates\ninDegrees=yes\nendheader\ntime\tpelvis_tx\tpelvis_ty\tknee_angle_r\n0\t0\t1\t0\n"


@pytest.fixture
def calls(stroll, monkeypatch):
    """The options that each recording's name was last estimated with. Only two.trc shows several people."""
    made = {}
    short = replace(stroll, motion=stroll.motion[:20], forces=stroll.forces[:20])

    def estimate(recording, **options):
        if options.get("person") not in (("Ann", "2") if recording.name == "two.trc" else (None,)):
            raise kinodyn.InvalidInput("choose among the people")
        made[recording.name] = options
        return short

    monkeypatch.setattr(run, "estimate", estimate)
    return made


def run_table(folder, text, **options):
    (table := folder / "trials.csv").write_text(text)
    return kinodyn.estimate_batch(table, folder / "out", mass=70.0, jobs=1, **options)


@pytest.mark.parametrize("columns", ["start_s;end_s", "Start;End", "From (s);To (s)"])
def test_a_row_s_window_prevails_over_the_batch_s(walk_trc, tmp_path, columns):
    rows = f"name;motion;{columns}\nown;{walk_trc};0,5;1\nhalf;{walk_trc};;\nbad;{walk_trc};0:30;\n"
    own, half, bad = run_table(tmp_path, rows, start=3.0)
    assert (own.duration_s, half.duration_s) == (0.5, 0.8) and "line 4" in bad.error and "'0:30'" in bad.error


def test_a_row_names_its_model_and_its_mirror_image_and_the_batch_s_model_serves_joint_angles_only(calls, tmp_path):
    rows = "name,motion,osim,mirrored\na,a.mot,a.osim,no\nb,b.sto,,\nc,c.trc,,Labels\nd,d.trc,,yes\n"
    *_, ambiguous = run_table(tmp_path, rows, osim=tmp_path / "all.osim")
    assert [calls[name].get("osim") for name in calls] == [tmp_path / "a.osim", tmp_path / "all.osim", None]
    assert [calls[name].get("mirrored") for name in calls] == [None, None, "labels"]
    assert "write axes or labels" in ambiguous.error


def test_the_person_column_picks_among_several_people_and_otherwise_only_names_the_subject(calls, tmp_path):
    rows = run_table(tmp_path, "name,motion,person\na,two.trc,Ann\nb,one.trc,S01\nc,two.trc,Bob\n")
    assert [row.error for row in rows] == ["", "", "choose among the people"]
    assert calls["two.trc"]["person"] == "Ann" and "person" not in calls["one.trc"]


def test_a_trial_is_done_again_when_its_person_window_mirror_or_model_changes(calls, tmp_path):
    cells = {"person": "Ann", "start": "0", "end": "2", "mirrored": "axes", "osim": "a.osim"}
    (tmp_path / "a.osim").write_text("a model")

    def is_skipped():
        (row,) = run_table(tmp_path, f"name,motion,{','.join(cells)}\na,two.trc,{','.join(cells.values())}\n")
        assert not row.error
        return row.skipped

    assert not is_skipped() and is_skipped()
    for column, cell in {"person": "2", "start": "1", "end": "3", "mirrored": "labels"}.items():
        cells[column] = cell
        assert not is_skipped(), column
    (tmp_path / "a.osim").write_text("a scaled model")
    assert not is_skipped()


def test_a_folder_s_tables_force_files_and_results_are_passed_over(calls, cases, stroll, tmp_path):
    study = tmp_path / "study"
    for name in ("walk.trc", "forces.csv", "plates.mot"):
        stroll.save(study / name)
    for name in ("motive_export.csv", "qualisys_export.tsv"):
        shutil.copy(cases / "files" / name, study)
    (study / "angles.mot").write_text(ANGLES)
    (study / "people.tsv").write_text("name\tmass\nAnn\t60\n")
    (study / "empty.sto").touch()
    (study / "binary.csv").write_bytes(bytes(range(256)))

    def names(**options):
        return [row.name for row in kinodyn.estimate_batch(study, study / "out", jobs=1, **options)]

    assert names() == ["motive_export", "qualisys_export", "walk"]
    assert names(osim="a.osim") == ["angles", "motive_export", "qualisys_export", "walk"]


def test_a_folder_of_joint_angles_asks_for_their_model(tmp_path):
    (tmp_path / "walk.mot").write_text(ANGLES)
    with pytest.raises(kinodyn.InvalidInput, match="--osim"):
        kinodyn.estimate_batch(tmp_path, tmp_path / "out")
