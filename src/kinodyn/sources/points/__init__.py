"""Poses from a stream of labelled points: markers, joint centres, or the origins of a skeleton's frames.

`source` takes frames through `intake` into a `window`, until they are enough to start a `capture`. That times
them, and calibrates one of the `followers`, whose poses make a `stream`. `dry_run` loads the compiled code.
"""
