"""Predictive dynamics: the optimisation that the surrogates are fitted to."""
