"""The parts of the body that can touch something."""
