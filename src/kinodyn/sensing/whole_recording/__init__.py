"""Checks that only a whole recording allows: of its vertical, its clock and its scale, and of the person's weight.

They judge a first estimate, so a sound recording pays for no second one. Start at `estimate.checked_estimate`.
"""
