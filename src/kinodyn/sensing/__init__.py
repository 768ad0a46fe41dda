"""Force sensing: from poses to contact wrenches. Start reading at `pipeline`."""
