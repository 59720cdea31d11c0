"""Motion editing on numpy arrays. Nothing here imports Blender."""
