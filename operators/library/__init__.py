"""The library of takes, and new motion from its graph."""
