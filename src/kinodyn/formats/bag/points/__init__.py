"""The messages in which capture systems send markers, joints and a skeleton's frames, live or in a bag."""
