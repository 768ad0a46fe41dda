"""OpenSim joint angles, with the model that they belong to.

`reader` takes the angles from a `table` and matches them to the model's `coordinates`. The `model` is posed
by OpenSim itself, in the process of `worker`, and the person is fitted to `landmarks` on its bodies.
"""
