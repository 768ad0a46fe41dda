"""Loads that are picked up and put down."""
