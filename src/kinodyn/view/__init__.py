"""The person and their forces in a browser, from a recording or from a live stream. It needs the `view` extra."""
