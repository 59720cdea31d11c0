"""What the operators that change a take's constraints share: the solve, and what it says."""

from collections.abc import Sequence
from typing import Any

from ...core.work import Work
from ..bridge import entries as listed
from ..bridge.entries import Entry
from ..bridge.remaking import remake, trouble
from ..bridge.warps import WarpedTake
from ..wording import counted, millimetres

MOST_WARNINGS = 5


def open_list(obj: Any) -> tuple[WarpedTake, list[Entry]]:
    live = WarpedTake.open(obj)
    return live, listed.read(obj, live.was_live)


def solve(operator: Any, live: WarpedTake, entries: Sequence[Entry]) -> Work[str]:
    settings = listed.settings_of(live.obj)
    retired = (
        not live.was_live
        and settings
        and any(item.is_used and item.solved_for == item.digest() for item in settings.entries)
    )
    remade = yield from remake(live, entries)
    missed = [(entry, miss) for entry, miss in remade.misses if not miss.is_met]
    warnings = [
        f'"{listed.title(entry)}" is left out: {miss.reason}'
        if miss.reason
        else f'"{listed.title(entry)}" {trouble(miss)} at frame {remade.start + miss.frame}'
        for entry, miss in missed[:MOST_WARNINGS]
    ]
    if not remade.feet.is_met:
        warnings.append(
            f"A planted foot is pulled {millimetres(remade.feet.amount)} at frame {remade.start + remade.feet.frame}"
        )
    if retired:
        warnings.append("The take was changed by hand, so the earlier constraints are part of it now, and switched off")
    operator.warn(*warnings, remade.shortfall)
    if not remade.misses:
        return "No constraint is switched on"
    if missed:
        summary = f"{len(remade.misses) - len(missed)} of {counted(len(remade.misses), 'constraint')} met"
    else:
        lengths = [miss.amount for entry, miss in remade.misses if not miss.is_angle and entry.weight >= 1]
        summary = f"{counted(len(remade.misses), 'constraint')} met" + (
            f" within {millimetres(max(lengths))}" if lengths else ""
        )
    # The status bar shows only the last report.
    return "; ".join([summary, f"{counted(remade.changed, 'frame')} changed", *warnings[:1]])
