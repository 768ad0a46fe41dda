"""A damaged file is read or refused, and nothing else happens."""

import re
from contextlib import suppress

import numpy as np
import pytest

from kinodyn import KinodynError, read_motion
from kinodyn.formats import read_markers
from kinodyn.formats.force_table import read_force_table
from kinodyn.measurement.plates.forces import read_plates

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
