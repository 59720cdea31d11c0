"""Vectors, rotations, poses and shapes. Nothing here knows of motion."""
