"""Motion prediction after Bataineh et al., "Neural Network for Dynamic Human Motion Prediction".

A `task` turns its `parameters` into a plan: a `person`, a contact `schedule` and a seed motion. The
`optimiser` solves the plan by predictive dynamics (Eq. 1), and the physical `check` judges the result.
The `surrogates` (Eq. 2 to 5) blend a library of such solutions into an instant answer. Either answer
is read out as a `trajectory`.
"""
