"""Edits of part of a take: ranges, displacement maps, cuts and repairs."""
