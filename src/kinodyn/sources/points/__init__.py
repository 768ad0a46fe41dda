"""Poses from a stream of labelled points: markers, joint centres, or the origins of a skeleton's frames.

`source` times the frames and decides when to calibrate. A follower of `followers` is one calibration
at work, and `window` holds the recent frames from which it is made.
"""
