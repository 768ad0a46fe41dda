"""The check stage: finding what no body can do in a capture, and repairing or flagging it.

Markers are checked before the fit, whatever their labels mean: `markers` finds those that are held or
jump away, and `swaps` labels that change places. After the fit, `strays` finds those that leave their segment,
and `marker_faults` tells which of all that the forces can feel.

Poses are checked by `watch`, one at a time and without seeing the future, for `holds`, `jumps` and `surges`.
A live stream acts on its findings as they come, and `recording` acts on those of a whole file.
`steps` has the tests that all share.
"""
