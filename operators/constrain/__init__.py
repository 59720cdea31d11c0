"""Constraints, and dragging."""
