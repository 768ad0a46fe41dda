"""The physical check, which trusts nothing of the optimiser's.

It sees what a user sees: segment poses and contact forces. It differentiates the poses numerically,
runs them through the body's own Pinocchio model with spherical joints, and finds what touches from
the geometry. Of the prediction it knows only the rules: the person's outline and limits, and the
obstacles. Start at `verification.verify`.
"""
