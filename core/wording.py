"""Figures as the artist reads them."""


def millimetres(metres: float) -> str:
    value = 1000 * metres
    return f"{value:.0f} mm" if value >= 9.95 else f"{value:.1f} mm"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def part_name(part: str) -> str:
    """ "ball.L" reads "left foot"."""
    kind, _, side = part.partition(".")
    return f"{'left' if side == 'L' else 'right'} {'foot' if kind in ('heel', 'ball') else kind}"


def replanted(count: int) -> str:
    return f"; {counted(count, 'contact')} planted again" if count else ""


def listed(names: list[str], most: int = 4) -> str:
    """Joins the first few names, and counts the rest."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def first_few(names: list[str], most: int = 6) -> str:
    """Joins the first few names, and trails off if there are more."""
    return ", ".join([*names[:most], "..."] if len(names) > most else names)
