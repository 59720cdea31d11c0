"""How alike poses are, and which frames of two takes belong together."""
