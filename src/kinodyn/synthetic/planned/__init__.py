"""Any motion on two feet, with forces that balance it, from a plan of footholds and postures.

`gaits` and `exercises` draw a `plan`, from which the `feet` get their paths. The `centre_of_mass` follows by
Newton's law, the `figure` is posed around it, and `sharing` divides the required wrench. `performance` joins these.
"""
