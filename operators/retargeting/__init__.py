"""Bringing takes in, and putting them on characters."""
