"""The only code that touches F-curves, pose bones, meshes and stored data. Units, axes and versions end here."""
