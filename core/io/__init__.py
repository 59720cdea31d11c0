"""Motion in files."""
