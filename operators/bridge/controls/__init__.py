"""Rigs that are moved through controls: what they are, as data, and the one adapter that keys them."""
