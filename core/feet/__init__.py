"""Finding contacts in a take, and making them hold."""
