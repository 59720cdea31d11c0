"""A rig as a body: its adapter, bone map and fit, and what is decided of it."""
