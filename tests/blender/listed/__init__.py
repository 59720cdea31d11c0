"""Every operator, for the test of the promises. Each module lists one family of tools.

`EDITS` change the rig's keys and `OTHERS` leave them; both give an operator's options. Those `ELSEWHERE` are tested on
their own. Before an operator runs, its entry in `SET_UPS` is called with the rig and the source, and after the undo
step is made, its entry in `POSES` with the rig.
"""

import importlib
import pkgutil

_FAMILIES = [importlib.import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)]
EDITS, OTHERS, SET_UPS, POSES = (
    {name: value for family in _FAMILIES for name, value in getattr(family, kind, {}).items()}
    for kind in ("EDITS", "OTHERS", "SET_UPS", "POSES")
)
ELSEWHERE = {name for family in _FAMILIES for name in getattr(family, "ELSEWHERE", ())}
