"""Edits as data, and the one pipeline that runs them."""
