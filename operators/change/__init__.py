"""Changing one take's style, time and pose."""
