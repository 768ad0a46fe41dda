"""The nodes, one to a module. A module has the name of its executable and of its node."""
