"""Random operators one after another, with undo, saving and reopening between them."""

import random

import bpy
import numpy as np
import pytest
import stage
from listed import EDITS, OTHERS, POSES, SET_UPS
from stage import ops

OPTIONS = EDITS | OTHERS


def attempt(call):
    """A refusal is a fair answer to a random order. A crash is not."""
    try:
        return call() == {"FINISHED"}
    except RuntimeError as error:
        assert "Traceback" not in str(error), error
        return False


@pytest.mark.parametrize("seed", range(6))
def test_random_chains(seed, tmp_path):
    chance, done = random.Random(seed), []
    source = stage.walker(3)
    source.name, original = "Source", stage.digest(source)
    stage.retarget(source, stage.character())
    stage.select_bones(bpy.context.object, "upper_arm.L", "forearm.L")
    bpy.context.scene.frame_set(25)
    for name in chance.sample(sorted(OPTIONS), 14):
        rig = stage.activate(bpy.data.objects["Pudding"])
        if name in SET_UPS:
            attempt(lambda: SET_UPS[name](rig, bpy.data.objects["Source"]))  # noqa: B023
        bpy.ops.ed.undo_push()
        before = stage.state()
        if name in POSES:
            POSES[name](rig)
        if not attempt(lambda: getattr(ops, name)("EXEC_DEFAULT", True, **OPTIONS[name])):  # noqa: B023
            assert stage.state() == before, [*done, name]
            continue
        done.append(name)
        times = stage.frames(rig)[::15]
        after, shown = stage.state(), stage.track(rig, times=times)
        assert np.isfinite(shown).all(), done
        if (luck := chance.random()) < 0.25:
            bpy.ops.ed.undo()
            assert stage.state() == before, done
        elif luck < 0.5:
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "chain.blend"))
            bpy.ops.wm.revert_mainfile()
            assert stage.state().items() <= after.items(), done
            assert np.allclose(stage.track(bpy.data.objects["Pudding"], times=times), shown, atol=1e-6), done
    assert len(done) >= 8 and stage.digest(bpy.data.objects["Source"]) == original


def test_disabling_leaves_nothing_behind():
    def leftovers():
        lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
        handlers = [handler for found in lists if isinstance(found, list) for handler in found]
        ours = [handler for handler in handlers if handler.__module__.startswith(stage.MODULE)]
        return ours + [name for name in dir(bpy.types) if name.startswith("MOTIONWRIGHT_")]

    stage.walker(2)
    bpy.context.scene.motionwright.gains = (2,) * 7
    enabled = len(leftovers())
    bpy.ops.preferences.addon_disable(module=stage.MODULE)
    try:
        assert leftovers() == [] and not hasattr(bpy.context.scene, "motionwright")
    finally:
        bpy.ops.preferences.addon_enable(module=stage.MODULE)
    assert len(leftovers()) == enabled > 50
