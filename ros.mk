# The ROS 2 packages: on the sourced or installed ROS if there is one, and otherwise on wheels in the venv.

# ROS's Docker images set ROS_DISTRO without sourcing anything.
SOURCED_ROS := $(and $(ROS_DISTRO),$(AMENT_PREFIX_PATH))
INSTALLED_ROS ?= $(wildcard /opt/ros/jazzy/setup.sh)

ifneq ($(SOURCED_ROS)$(INSTALLED_ROS),)
UNDERLAY := $(if $(SOURCED_ROS),true,. $(INSTALLED_ROS))
# ROS loads only into the version of Python that runs its own commands, which python3 need not be.
SCRIPT_OF_ROS := $(shell $(UNDERLAY) && { command -v ros2 || command -v colcon; })
SHEBANG_OF_ROS := $(if $(SCRIPT_OF_ROS),$(shell sed -n '1s/^.!//p' $(SCRIPT_OF_ROS)))
PYTHON_OF_ROS := $(shell $(or $(SHEBANG_OF_ROS),python3) -c 'import sys; print(sys.executable)')
PYTHON_OF_COLCON := $(PYTHON_OF_ROS)
COLCON := colcon
ROS_READY := has-colcon
else
UNDERLAY := . $(VENV)/local_setup.sh
PYTHON_OF_COLCON := $(abspath $(BIN))/python
COLCON := $(PYTHON_OF_COLCON) -m colcon
ROS_READY := $(VENV)/.ros-wheels
endif

IN_WORKSPACE := . install/setup.sh && ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
ROS_TESTS_AT_ONCE ?= 2
CMAKE_CACHE := build/kinodyn_interfaces/CMakeCache.txt

.PHONY: has-colcon ros-build ros-test ros-demo ros-bench ros-soak ros-generated

$(VENV)/.ros-wheels: ros-wheels/requirements.txt ros-wheels/install.sh | $(INSTALLED)
	ros-wheels/install.sh $(VENV)
	touch $@

has-colcon:
	@command -v colcon > /dev/null || { echo 'error: colcon is missing; run `sudo apt install ros-dev-tools`.' >&2; exit 1; }

# colcon cannot turn a build of copies, or one on another ROS, into this one. Such a build is removed first.
ros-build: $(ROS_READY) $(INSTALLED)
	@grep -qs '^AMENT_CMAKE_SYMLINK_INSTALL:.*=1' $(CMAKE_CACHE) \
		&& grep -q '^Python3_EXECUTABLE:.*=$(PYTHON_OF_COLCON)$$' $(CMAKE_CACHE) \
		|| rm -rf build/kinodyn_* install/kinodyn_*
	$(UNDERLAY) && $(COLCON) build --base-paths src --symlink-install \
		--cmake-args -DPython3_EXECUTABLE=$(PYTHON_OF_COLCON) --no-warn-unused-cli

# Each worker has a ROS domain of its own. A file stays with one worker, since its tests may share running nodes.
ros-test: ros-build
	$(IN_WORKSPACE) $(BIN)/python -m pytest --numprocesses $(ROS_TESTS_AT_ONCE) --dist loadfile \
		src/kinodyn_nodes/test src/kinodyn_bringup/test

setup:: ros-build
test:: ros-test
demo:: ros-demo
bench:: ros-bench

ros-test: | $(WITH_TOOLS)

ros-demo: ros-build
	$(IN_WORKSPACE) install/kinodyn_nodes/lib/kinodyn_nodes/demo

ros-bench: ros-build
	$(IN_WORKSPACE) $(BIN)/python benchmarks/ros/latency.py
	$(IN_WORKSPACE) $(BIN)/python benchmarks/ros/service.py

ros-soak: ros-build
	$(IN_WORKSPACE) $(BIN)/python benchmarks/ros/soak.py

ros-generated: ros-build
	$(IN_WORKSPACE) $(BIN)/python -m kinodyn_nodes.reference > docs/nodes.md
	$(BIN)/kinodyn predict walk --speed 1.3 --mass 70 --method solve --steps 6 -o bags/walk.mcap
