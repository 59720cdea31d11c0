"""A take's original, its contacts and its feet."""
