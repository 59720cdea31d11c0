"""Blending, joining and looping takes, and moving their travel."""
