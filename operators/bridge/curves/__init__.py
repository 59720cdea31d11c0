"""F-curves and the actions that hold them."""
