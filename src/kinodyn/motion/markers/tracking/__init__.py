"""Following a calibrated person a frame at a time, without a look at later frames.

`tracker` poses the model on those markers that `screening` admits. Whenever they change, so does the
best pose, and `blending` hides that step from the forces.
"""
