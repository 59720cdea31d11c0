"""Runs inside a real Blender window. A timer steps `script`, and each yield lets Blender draw and take events."""

import json
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Quaternion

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


def shoot(name, part=None):
    """The test takes the picture, from outside."""
    for step in range(8):  # panels slide into place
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


def script():
    settings = bpy.context.scene.motionwright
    bpy.data.batch_remove(list(bpy.data.objects))
    area.spaces.active.show_region_ui = True
    yield 1
    region("UI").active_panel_category = "Motionwright"
    yield from shoot("start", region("UI"))
    with here():
        stage.ops.add_example("INVOKE_DEFAULT")
        stage.ops.retarget("INVOKE_DEFAULT", True)
    while window.modal_operators:
        yield 0.1
    rig, view = bpy.context.view_layer.objects.active, area.spaces.active.region_3d
    facts["steps"] = len(stage.planted(rig))
    bpy.context.scene.frame_set(50)
    view.view_location, view.view_distance, view.view_rotation = (
        (0.6, -1.4, 0.6),
        4.2,
        Euler((1.25, 0, 0.9)).to_quaternion(),
    )
    with here():
        stage.ops.check_motion(jump=False)
    yield from shoot("retarget")

    with here():
        stage.ops.show_volumes()
        bpy.context.scene.frame_set(50)
    area.spaces.active.shading.show_xray = True
    yield from show_only("Bone Map", "Body", "Offsets and Reach")
    yield from shoot("fitting")
    area.spaces.active.shading.show_xray = False
    with here():
        stage.ops.show_volumes()
        stage.ops.add_point_pair(source_bone="hips", bone="hips")
    yield from show_only("Options", "Batch", "Point Pairs")
    yield from shoot("options", region("UI"))
    rig.motionwright.pairs.clear()
    yield from show_only("Retarget", "Take", "Contacts")
    yield from shoot("contacts", region("UI"))

    with here():
        stage.ops.spectrum()
        stage.ops.reset_curve(curve="SHAPE")
        stage.ops.reset_curve(curve="SPEED")
        stage.ops.add_frame_pair()
        rig.pose.bones["upper_arm.L"].rotation_quaternion @= Quaternion((1, 0, 0), 1.0)
        stage.ops.warp_key()
    keys = stage.digest(rig)
    with here():
        stage.action(rig).motionwright.warp.influence = 0.5
    facts["slider_writes_at_once"] = stage.digest(rig) != keys
    yield 1.5
    facts["slider_writes_later"] = stage.digest(rig) != keys

    groups = {
        "clean": ("Scope", "Clean", "Filter", "Reduce Keys"),
        "restyle": ("Restyle", "Shape"),
        "time": ("Time", "Warp Time"),
        "warp": ("Warp Pose", "Cut and Heal"),
    }
    for editor in ("VIEW_3D", "GRAPH_EDITOR"):
        area.type = editor
        area.spaces.active.show_region_ui = True
        for name, labels in groups.items():
            yield from show_only(*labels)
            yield from shoot(
                name if editor == "VIEW_3D" else f"graph-{name}", None if name == "clean" else region("UI")
            )
    area.type = "VIEW_3D"

    for menu in ("MOTIONWRIGHT_MT_tools", "MOTIONWRIGHT_MT_set_up"):
        with here():
            bpy.ops.wm.call_menu(name=menu)
        yield 0.4
        press("ESC")
        yield 0.2

    long_walk = stage.walker(400)
    stage.activate(rig)
    before = stage.state()
    with here():
        facts["long_work"] = sorted(stage.ops.retarget("INVOKE_DEFAULT", source=long_walk.name))
    press("ESC")
    started = time.monotonic()
    while window.modal_operators:
        yield 0.05
    facts["cancel_seconds"], facts["cancel_changes_nothing"] = time.monotonic() - started, stage.state() == before

    stage.activate(long_walk)
    with here():
        stage.ops.detect_contacts()
        stage.ops.retime("INVOKE_DEFAULT", speed=2)
    yield 0.5
    press("RET")
    yield 0.3
    facts["modal_after_dialog"] = len(window.modal_operators)
    while window.modal_operators:
        yield 0.1
    facts["frames_after_dialog"] = len(stage.frames(long_walk))
    yield from show_only()
    for panel in (panel for panel in panels.CLASSES if not panel.is_registered):
        bpy.utils.register_class(panel)
    facts["panels"] = [panel.__name__ for panel in panels.CLASSES if issubclass(panel, bpy.types.Panel)]
    facts["finite"] = bool(np.isfinite(stage.track(rig, times=[9])).all() and settings.source)


def step(run=script()):  # noqa: B008
    try:
        return next(run)
    except StopIteration:
        pass
    except Exception:
        facts["error"] = traceback.format_exc()
    facts.pop("twins", None)
    (FOLDER / "facts.json").write_text(json.dumps(facts, default=sorted))
    bpy.ops.wm.quit_blender()


bpy.context.preferences.view.show_splash = bpy.context.preferences.view.use_save_prompt = False
bpy.app.timers.register(step, first_interval=1, persistent=True)
