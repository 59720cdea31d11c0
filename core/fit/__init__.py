"""Fits a skeleton to points: the joints that a tracker or a generator gives, or markers on the skin."""
