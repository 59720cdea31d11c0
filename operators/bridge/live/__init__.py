"""Edits that stay editable, which are warps and constraints, and dragging them."""
