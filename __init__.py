"""Motionwright. Blender is imported only on registration, so that `motionwright.core` works without it."""


def register() -> None:
    from . import operators, panels

    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels

    panels.unregister()
    operators.unregister()
