"""Rigid-body mechanics: the momentum rate, wrenches and joint loads."""
