"""What the operators that change a take's constraints share: the solve, and what it says."""

from collections.abc import Sequence

from bpy.types import Object

from ...core.wording import counted, millimetres
from ...core.work import Work
from ..base.runner import QuickOperator
from ..bridge.live import entries as listed
from ..bridge.live.entries import Entry
from ..bridge.live.remaking import remake, trouble
from ..bridge.live.warps import WarpedTake

MOST_WARNINGS = 5  # the list shows the rest


def open_list(obj: Object) -> tuple[WarpedTake, list[Entry]]:
    """Opens a take for live edits, and reads its constraints."""
    live = WarpedTake.open(obj)
    return live, listed.read(obj, live.was_live)


def solve(operator: QuickOperator, live: WarpedTake, entries: Sequence[Entry]) -> Work[str]:
    """Keys the take to meet the entries, warns of each miss, and returns a summary."""
    remade = yield from remake(live, entries)
    missed = [(entry, miss) for entry, miss in remade.misses if not miss.is_met]
    warnings = [
        f'"{listed.title(entry)}" is left out: {miss.reason}'
        if miss.reason
        else f'"{listed.title(entry)}" {trouble(miss)} at frame {remade.clip.start + miss.frame}'
        for entry, miss in missed[:MOST_WARNINGS]
    ]
    if not remade.feet.is_met:
        frame = remade.clip.start + remade.feet.frame
        warnings.append(f"A planted foot is pulled {millimetres(remade.feet.amount)} at frame {frame}")
    operator.warn(*warnings)
    if not remade.misses:
        return "No constraint is switched on"
    if missed:
        summary = f"{len(remade.misses) - len(missed)} of {counted(len(remade.misses), 'constraint')} met"
    else:
        lengths = [miss.amount for entry, miss in remade.misses if not miss.is_angle and entry.weight >= 1]
        summary = f"{counted(len(remade.misses), 'constraint')} met" + (
            f" within {millimetres(max(lengths))}" if lengths else ""
        )
    return f"{summary}; {counted(remade.changed, 'frame')} changed"
