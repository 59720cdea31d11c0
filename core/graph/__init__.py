"""Motion graphs: where the takes of a library can pass into each other, and new motion along those ways."""
