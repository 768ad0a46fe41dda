"""Predictive dynamics: the optimisation of Bataineh et al., Eq. 1, which the surrogates are fitted to.

    Find        q, the control points of B-splines    plan, from splines, channels and unknowns
    Minimise    f(q - q_MoCap)                        seed_cost
                + f(joint torques)                    physics
    Subject to  h(q) = 0 and g(q) <= 0                geometry, physics and joint_ranges
                the equations of motion               dynamics

`problem` puts these together, and `solver` solves it.
"""
