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
# Children and giants are commoner in these than anybody is in feet. In natural logarithms of size: how much worse
# they may fit and still win, and how much further from the usual they are believed.
COMMON_UNITS, HEAD_START, LEEWAY = ("metres", "centimetres"), 0.25, 0.35


def likely_unit(size: float, is_quadruped: bool) -> tuple[str, float]:
    """Returns a unit's name and its length in metres, for a body that is `size` times a person if read in metres."""
    usual, spread = ANIMAL if is_quadruped else PERSON
    misfits = {name: abs(math.log(size * metres / usual)) for name, metres in UNITS.items()}
    best = min(misfits, key=lambda name: misfits[name] - (HEAD_START if name in COMMON_UNITS else 0))
    if misfits[best] < math.log(spread) + (LEEWAY if best in COMMON_UNITS else 0):
        return f"from {best}", UNITS[best]
    return "scaled to life size", usual / size


def unit_note(metres: float) -> str:
    """Words the unit that a file was read in."""
    return "from " + next((name for name, size in UNITS.items() if size == metres), f"units of {metres:.3g} m")
