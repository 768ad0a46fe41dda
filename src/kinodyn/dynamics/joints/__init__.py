"""The net force and moment at each joint."""
