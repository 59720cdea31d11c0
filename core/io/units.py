"""Guesses the unit of length of a file that does not state one."""

import math

UNITS = {
    "metres": 1.0,
    "centimetres": 0.01,
    "inches": 0.0254,
    "CMU units": 0.056444,
    "millimetres": 0.001,
    "decimetres": 0.1,
    "feet": 0.3048,
}
# Legs as a share of a 0.9 m person's: what is usual, and the factor either way that is still believable.
PERSON, ANIMAL = (0.93, 1.35), (0.55, 2.0)


def likely_unit(size: float, is_quadruped: bool) -> tuple[str, float]:
    """Its name and its length in metres, for a body that is `size` times a person if the unit is the metre."""
    usual, spread = ANIMAL if is_quadruped else PERSON
    misfits = {name: abs(math.log(size * metres / usual)) for name, metres in UNITS.items()}
    # Children and giants are commoner in metres and centimetres than anybody is in feet.
    best = min(misfits, key=lambda name: misfits[name] - 0.25 * (UNITS[name] in (1, 0.01)))
    if misfits[best] < math.log(spread) + 0.35 * (UNITS[best] in (1, 0.01)):
        return f"from {best}", UNITS[best]
    return "scaled to life size", usual / size
