"""Errors whose message is meant for the artist."""


class MotionError(Exception):
    """The input cannot be used. The message says what is wrong and what to do."""


class UnknownBodyError(MotionError):
    """A rig lacks parts that the tool needs."""
