"""An animated object as a `Clip`, by Blender's own rules."""
