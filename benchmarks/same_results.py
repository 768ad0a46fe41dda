"""Compare the contact forces of two versions of kinodyn, case by case.

    python benchmarks/same_results.py cases CASES                       # once, with this version
    PYTHONPATH=OLD/src python benchmarks/same_results.py run CASES BEFORE
    python benchmarks/same_results.py run CASES AFTER
    python benchmarks/same_results.py compare BEFORE AFTER

CASES, BEFORE and AFTER are folders. `run` and `compare` take `--only PATTERN`, a regular expression to
search for in the cases' names, such as `wall.*live`. Without arguments the script compares this version
with the forces that the repository keeps; tests/release/README.md tells how to renew those.
"""

import argparse
import re
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from time import process_time

import numpy as np

import kinodyn

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT))  # the cases are shared with the tests

from tests.release import stored  # noqa: E402
from tests.release.runs import (  # noqa: E402
    FORCE_TOLERANCE,
    Case,
    Run,
    count_differing,
    largest_difference,
    read_arrays,
)

# The fields whose largest difference is printed, each under a heading with its unit.
MEASURED = {"force": "force N", "moment": "moment Nm", "cop": "cop m", "force_std": "std N", "residual": "residual"}
BY_SITE = ("in_contact", "force", "cop", "moment", "force_std", "surface", "friction")
COUNTED = ("flags", "contacts", "NaNs")
NAME_WIDTH = 48
COLUMN_WIDTH = 10


def write_cases(folder: Path) -> None:
    """Build the input of every case, with the simulators of this version."""
    from tests.release.cases import all_cases

    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore", category=kinodyn.KinodynWarning):
        cases = all_cases(ROOT.parent / "shared")
    for name, case in cases.items():
        case.save(folder / f"{name}.npz")
    print(f"Wrote {len(cases)} cases to {folder}")


def run_cases(cases: Path, output: Path, only: str) -> None:
    """Save every field of each case's forces, and the processor time that it took."""
    output.mkdir(parents=True, exist_ok=True)
    print(f"Running {Path(kinodyn.__file__).parent}", flush=True)
    paths = matching_files(cases, only)
    for path in paths:
        saved = output / path.name
        saved.unlink(missing_ok=True)  # or a failure would leave an earlier run to be compared
        case = Case.load(path)
        start = process_time()
        run = case.run()
        np.savez(saved, **run, cpu_seconds=process_time() - start)
    print(f"Wrote {len(paths)} runs to {output}, after {process_time():.0f} s of processor time")


def matching_files(folder: Path, only: str) -> list[Path]:
    paths = [path for path in sorted(folder.glob("*.npz")) if re.search(only, path.stem)]
    if not paths:
        sys.exit(f"{folder} has no case whose name matches {only!r}")
    return paths


def read_runs(folder: Path, only: str = "") -> dict[str, Run]:
    return {path.stem: read_arrays(path) for path in matching_files(folder, only)}


def differences(before: Run, after: Run) -> dict[str, float]:
    """Return a case's row of the table. A field that `before` lacks gives NaN."""
    row = {
        heading: largest_difference(before[name], after[name]) if name in before else np.nan
        for name, heading in MEASURED.items()
    }
    row["flags"] = count_differing(before["flags"], after["flags"])
    row["contacts"] = count_differing(before["in_contact"], after["in_contact"])
    numeric = [name for name in before if before[name].dtype.kind == "f"]
    row["NaNs"] = sum(np.count_nonzero(np.isnan(before[name]) != np.isnan(after[name])) for name in numeric)
    return row


def with_sites_of(before: Run, after: Run) -> Run:
    """Leave out the sites that an older version lacks."""
    _, site_count = before["in_contact"].shape
    return {name: values[:, :site_count] if name in BY_SITE else values for name, values in after.items()}


def print_row(name: str, cells: list[str], verdict: str = "") -> None:
    print(name.ljust(NAME_WIDTH), *(cell.rjust(COLUMN_WIDTH) for cell in cells), verdict)


def compare(before: Mapping[str, Run], after: Mapping[str, Run], *, brief: bool) -> None:
    """Print the differences. Exit with a failure if a force, a flag, a contact or a NaN has changed."""
    print_row("case", [*MEASURED.values(), *COUNTED])
    rows = []
    changed = 0
    for name in before:
        if name not in after or len(after[name]["force"]) != len(before[name]["force"]):
            print_row(name, [], "MISSING, or of another length")
            changed += 1
            continue
        row = differences(before[name], with_sites_of(before[name], after[name]))
        same = row[MEASURED["force"]] <= FORCE_TOLERANCE and not any(row[count] for count in COUNTED)
        rows.append(list(row.values()))
        changed += not same
        if not (same and brief):
            print_row(name, [f"{value:.3g}" for value in row.values()], "" if same else "CHANGED")
    if rows:
        print_row("largest", [f"{value:.3g}" for value in np.max(rows, axis=0)])
    print(f"{len(before) - changed} of {len(before)} cases are the same within {FORCE_TOLERANCE:g} N")
    if changed:
        sys.exit(1)


def compare_with_stored() -> None:
    from tests.release.cases import compact_cases

    compare(stored.read(), {name: case.run() for name, case in compact_cases().items()}, brief=True)


def store(run: Path) -> None:
    from tests.release.cases import compact_cases

    runs = read_runs(run)
    stored.write({name: runs[name] for name in compact_cases()})


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command")
    building = commands.add_parser("cases", help="write the input of every case")
    building.add_argument("cases", type=Path)
    running = commands.add_parser("run", help="estimate the cases with whichever kinodyn is imported")
    running.add_argument("cases", type=Path)
    running.add_argument("output", type=Path)
    comparing = commands.add_parser("compare", help="print the differences between two runs")
    comparing.add_argument("before", type=Path)
    comparing.add_argument("after", type=Path)
    comparing.add_argument("--brief", action="store_true", help="leave out the cases that are the same")
    for command in (running, comparing):
        command.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for the names")
    storing = commands.add_parser("store", help="keep a run's compact cases in tests/release")
    storing.add_argument("run", type=Path)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    match arguments.command:
        case "cases":
            write_cases(arguments.cases)
        case "run":
            run_cases(arguments.cases, arguments.output, arguments.only)
        case "compare":
            before = read_runs(arguments.before, arguments.only)
            after = read_runs(arguments.after, arguments.only)
            compare(before, after, brief=arguments.brief)
        case "store":
            store(arguments.run)
        case None:
            compare_with_stored()


if __name__ == "__main__":
    main()
