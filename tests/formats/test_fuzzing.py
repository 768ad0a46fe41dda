"""A damaged file is read or refused, and nothing else happens."""

import re
from contextlib import suppress

import numpy as np
import pytest

from kinodyn import KinodynError, read_motion
from kinodyn.formats import read_markers
from kinodyn.formats.force_table import read_force_table
from kinodyn.measurement.plates.forces import read_plates
from tests.formats.c3d_files import c3d_bytes
from tests.formats.exports import marker_tracks, motive_text, qualisys_text
from tests.formats.plates import motive_plate_text, plate_parameters, qualisys_plate_text, random_plate
from tests.formats.poses import THEIA, bone_tracks, segment_poses, write_theia

TOKENS = [
    b"",
    b"nan",
    b"-1",
    b"0",
    b"1e999",
    b"1e300",
    b"99999999999999999999",
    b"\0",
    b"\xff",
    b"{",
    b"}",
    b"<",
    b'"',
    b"\t",
    b"\n",
    b"1,5",
]
READERS = {"trc": read_markers, "bvh": read_motion, "mvnx": read_motion, "mot": read_plates, "csv": read_force_table}


def damaged(data, rng):
    words = re.split(rb"(\s+|[<>\",])", data)
    for _ in range(rng.integers(1, 4)):
        at, choice = int(len(words) * rng.random() ** rng.choice([1, 4])), rng.random()
        if choice < 0.7:
            words[at] = TOKENS[rng.integers(len(TOKENS))]
        elif choice < 0.8:
            del words[at + 1 :]
        else:
            words[at + 1 : at + 1 + rng.integers(40)] = words[at : at + rng.integers(40)]
    return b"".join(words)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("ending", READERS)
def test_random_damage_is_never_a_crash(stroll, mvnx_text, tmp_path, ending, request):
    path, rng, read = tmp_path / f"short.{ending}", np.random.default_rng(0), 0
    short = type(stroll)(stroll.motion[120:140], stroll.body, stroll.forces[120:140])
    path.write_text(mvnx_text(short.motion)) if ending == "mvnx" else short.save(path)
    data, rounds = path.read_bytes(), request.config.getoption("--fuzz")
    for _ in range(rounds):
        path.write_bytes(damaged(data, rng))
        with suppress(KinodynError):
            READERS[ending](path)
            read += 1
    assert 0 < read < rounds


def exported(stroll):
    """Return small exports of Qualisys and Motive, by the name of their file."""
    motion = stroll.motion[120:130]
    names, points = ["LASI", "RASI"], 1e3 * motion.positions[:, :2]
    plate = random_plate()
    return {
        "a.tsv": qualisys_text(names, points),
        "bare.tsv": qualisys_text(names, points, column_names=False),
        "a.csv": motive_text(marker_tracks(names, points)),
        "bones.csv": motive_text(bone_tracks(motion)),
        "plate.tsv": qualisys_plate_text(plate),
        "plate.csv": motive_plate_text(plate, per_frame=5),
    }


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["a.tsv", "bare.tsv", "a.csv", "bones.csv", "plate.tsv", "plate.csv"])
def test_random_damage_to_an_export_is_never_a_crash(stroll, tmp_path, name, request):
    path, rng, read = tmp_path / name, np.random.default_rng(0), 0
    data, rounds = exported(stroll)[name].encode(), request.config.getoption("--fuzz")
    for _ in range(rounds):
        path.write_bytes(damaged(data, rng))
        with suppress(KinodynError):
            (read_plates if "plate" in name else read_markers)(path)
            read += 1
    assert 0 < read < rounds


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("content", ["markers", "poses", 1, 3, 4])
def test_random_damage_to_a_c3d_is_never_a_crash(stroll, tmp_path, content, request):
    path, rng, read = tmp_path / "a.c3d", np.random.default_rng(0), 0
    if content == "poses":
        data = write_theia(path, segment_poses(stroll.motion[120:124], THEIA, np.eye(3))).read_bytes()
    else:
        readings, parameters = plate_parameters(random_plate(), 2 if content == "markers" else content)
        data = c3d_bytes(parameters, np.ones((12, 1, 3)), readings.reshape(12, 5, -1))
    filled = np.flatnonzero(np.frombuffer(data, np.uint8))
    rounds = request.config.getoption("--fuzz")
    for _ in range(rounds):
        spoilt = np.frombuffer(data, np.uint8).copy()
        places = filled[(len(filled) * rng.random(3) ** 4).astype(int)] + rng.integers(2, size=3)
        spoilt[places % len(spoilt)] = rng.choice([0, 1, 127, 128, 255, rng.integers(256)], 3)
        path.write_bytes(spoilt.tobytes())
        with suppress(KinodynError):
            (read_markers if isinstance(content, str) else read_plates)(path)
            read += 1
    assert 0 < read < rounds
