"""`colcon test` runs pytest in the Python of colcon, which need not have the library."""

import sys
from importlib.metadata import distributions
from pathlib import Path

if not any(distributions(name="kinodyn")):
    sys.exit(f"error: these tests need kinodyn's own environment; run `make -C {Path(__file__).parents[2]} ros-test`.")
