"""Timings and quality figures, each beside Blender's own way in the same run. None of this is shipped."""
