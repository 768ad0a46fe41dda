"""Simulated motions in which hands or the seat share the weight with the feet."""
