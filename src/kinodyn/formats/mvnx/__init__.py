"""Xsens MVNX files."""
