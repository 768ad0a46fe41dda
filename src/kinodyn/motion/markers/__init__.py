"""From labelled markers to a Motion. Start at `fit.fit_markers`, which calls the rest in this order:

- `landmarks` and `labels` tell which marker is which, and `checks` whether they are enough.
- `paths` fills short gaps and samples some frames.
- `unit_and_axis` finds what the file does not state.
- `calibration` sizes a `model` of the person on those frames, by the steps of `adjustment`.
- `inverse_kinematics` poses it in every frame, held by `posture` and solved by `articulated_body`.
- `repairs` mends what single frames cannot tell.
"""
