"""ROS 2 nodes around the kinodyn library.

`nodes` has one module for each node, and `common` has what they are built from. `harness` starts
them as processes for the tests, the benchmarks and `demo`. `reference` writes their page of the manual.
"""

import os

# A frame's matrices are small: more threads would only spin against the other nodes.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MKL_NUM_THREADS", "1")
