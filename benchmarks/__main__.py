"""Run every benchmark, or those named, each in its own process: python benchmarks [NAME...]"""

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from time import perf_counter

from _common import ONE_THREAD

PACKAGES = ("kinodyn", "numpy", "numba", "polars", "torch", "onnxruntime", "cvxopt", "cvxpy", "clarabel")


def processor() -> str:
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


def describe_machine() -> None:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = {package.name.lower(): package.version for package in distributions()}
    print(f"Hardware: {processor()}, {os.cpu_count()} cores, {memory:.0f} GiB")
    print(f"Load before the run: {os.getloadavg()[0]:.1f}")
    print(f"System: {platform.system()} {platform.machine()}, Python {platform.python_version()}")
    print("Packages:", ", ".join(f"{name} {versions[name]}" for name in PACKAGES if name in versions))


def main(names: list[str]) -> None:
    scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
    if unknown := [name for name in names if name not in scripts]:
        sys.exit(f"there is no benchmark named {unknown[0]}; choose from {', '.join(scripts)}")
    describe_machine()
    failed = []
    for name in names or scripts:
        print(f"\n## {name}", flush=True)
        start = perf_counter()
        if subprocess.run([sys.executable, scripts[name]], env=os.environ | ONE_THREAD).returncode:
            failed.append(name)
        print(f"\n({perf_counter() - start:.0f} s)", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
