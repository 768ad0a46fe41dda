"""Which axis of a file points up.

`sample` reduces a motion to the body's outline and centre of mass in some frames. `signs` measures on
those, for one axis, how much the motion looks like one under gravity. `choice` weighs the six axes
against each other and against the format's custom.
"""
