"""The spacetime solver: the smallest smooth change to a whole take that meets a set of constraints."""
