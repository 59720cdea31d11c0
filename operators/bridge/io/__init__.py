"""Takes and presets in files."""
