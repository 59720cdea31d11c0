"""Like motions as one clip that a natural parameter controls."""
