"""Finds the motions in many takes that are like a given one."""
