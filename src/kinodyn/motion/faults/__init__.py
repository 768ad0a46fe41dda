"""The check stage: finding what no body can do in a capture, and repairing or flagging it.

Markers are checked before the fit, whatever their labels mean: `markers` finds those that are held or
jump away, and `swaps` labels that change places. After the fit, `strays` finds those that leave their
segment, and `marker_faults` tells which of all that the forces can feel.

`watch` checks poses for `holds`, `stalls`, `jumps` and `surges`, one at a time and without seeing the
future. A live stream acts on its findings as they come, and `recording` acts on those of a whole file.

Both share the tests of `steps`, and of `fills` for frames that an exporter made up.
"""
