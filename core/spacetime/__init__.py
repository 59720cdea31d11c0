"""Editing by constraints: what an artist asks of a take, turned into work for the solver."""
