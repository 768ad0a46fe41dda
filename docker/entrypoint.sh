#!/usr/bin/env bash
# Run a command with kinodyn sourced, as the owner of the working folder.
# Trials are then that user's files. Besides, Fast DDS's shared memory carries nothing from root to another user.
set -e
checkout=$(dirname "$(dirname "$(realpath "$0")")")

if ((EUID == 0)) && [[ ! -O . ]]; then
  exec setpriv --reuid "$(stat -c %u .)" --regid "$(stat -c %g .)" --clear-groups "$0" "$@"
fi

# The image does not know this user, and ROS keeps its logs in their home.
if [[ ! -w $HOME ]]; then
  HOME=$(mktemp --directory)
  export HOME
fi

# shellcheck source=/dev/null
source "$checkout/install/setup.bash"
export PATH=$PATH:$checkout/.venv/bin
exec "$@"
