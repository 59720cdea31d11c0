"""Runs inside a real Blender window. A timer steps a script, and each yield lets Blender draw and take events."""

import json
import sys
import traceback
from pathlib import Path

import bpy

sys.path[:0] = [str(Path(__file__).parents[1] / "blender"), str(Path(__file__).parents[2])]
import stage  # noqa: E402

FOLDER = Path(sys.argv[-1])
facts = {"drawn": set(), "shots": []}
window = bpy.context.window_manager.windows[0]
area = max(window.screen.areas, key=lambda area: area.width * area.height)
panels = stage.module("panels")


def region(kind):
    return next(found for found in area.regions if found.type == kind)


def here():
    return bpy.context.temp_override(window=window, area=area, region=region("WINDOW"))


def press(key):
    for value in ("PRESS", "RELEASE"):
        window.event_simulate(key, value, x=area.x + 300, y=area.y + 300)


def shoot(name, part=None, redraws=8):
    """The test takes the picture, from outside."""
    for step in range(redraws):  # panels slide into place
        window.event_simulate("MOUSEMOVE", "NOTHING", x=area.x + 300 + step, y=area.y + 300)
        area.tag_redraw()
        yield 0.1
    part = part or area
    (FOLDER / "request").write_text(json.dumps([name, part.x, part.y, part.width, part.height]))
    while (FOLDER / "request").exists():
        yield 0.05
    facts["shots"].append(name)


def _recorded(panel):
    def draw(self, context):
        panel.draw(self, context)
        facts["drawn"].add(panel.__name__)

    return draw


def show_only(*labels):
    """Blender cannot open a panel from Python, so those wanted are registered afresh, open and under new names."""
    wanted = [panel for panel in panels.CLASSES if issubclass(panel, bpy.types.Panel)]
    for panel in reversed(wanted):
        if panel.is_registered:
            bpy.utils.unregister_class(panel)
    for twin in reversed(facts.pop("twins", [])):
        bpy.utils.unregister_class(twin)
    facts["twins"], suffix = [], str(len(facts["shots"]))
    for panel in (panel for panel in wanted if panel.bl_label in labels and panel.bl_space_type == area.type):
        members = {
            name: value for name, value in vars(panel).items() if name in ("fill", "poll", "bl_label", "bl_space_type")
        }
        members |= {"draw": _recorded(panel), "bl_options": set(), "bl_parent_id": ""}
        facts["twins"].append(type(panel.__name__ + suffix, panel.__bases__, members))
        bpy.utils.register_class(facts["twins"][-1])
    yield 0.4
    if labels:
        region("UI").active_panel_category = "Motionwright"


def restore_panels():
    for twin in reversed(facts.pop("twins", [])):
        bpy.utils.unregister_class(twin)
    for panel in (panel for panel in panels.CLASSES if not panel.is_registered):
        bpy.utils.register_class(panel)


def start(script):
    """The facts are saved when it ends."""

    def step():
        try:
            return next(script)
        except StopIteration:
            pass
        except Exception:
            facts["error"] = traceback.format_exc()
        restore_panels()
        (FOLDER / "facts.json").write_text(json.dumps(facts, default=sorted))
        bpy.ops.wm.quit_blender()

    bpy.context.preferences.view.show_splash = bpy.context.preferences.view.use_save_prompt = False
    bpy.context.preferences.use_preferences_save = False  # the next test starts in the same profile
    bpy.app.timers.register(step, first_interval=1, persistent=True)
