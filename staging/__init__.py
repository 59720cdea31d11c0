"""Scenes and renders that the tools and the benchmarks share. They run inside Blender, and none of this is shipped."""
