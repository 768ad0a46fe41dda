"""From labelled markers to a Motion. Start at `fit.fit_markers`, which calls the rest in this order:

- `landmarks` and `labels` tell which marker is which, and `checks` whether they are enough.
- `paths` fills short gaps and samples some frames.
- `unit` finds the scale, which the file may not state.
- `calibration` sizes a `model` of the person on those frames, by the steps of `adjustment`.
- `inverse_kinematics` poses it in every frame, held by `posture` and solved by `articulated_body`.
- `kinodyn.motion.up_axis` tells from those poses which way is up.
- `repairs` mends what single frames cannot tell, and `kinodyn.motion.floor_clearance` sunken hands.
"""
