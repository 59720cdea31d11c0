import bpy
import pytest
import stage
from examples import add_files, take
from stage import ops


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A boxer whose punches have been found, and a library of turning walks."""
    folder = tmp_path_factory.mktemp("searching")
    for name in ("boxer", "walks"):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        if name == "boxer":
            take("02_05")
            ops.find_similar(frame_start=62, frame_end=102)
        else:
            add_files("16_11", "16_13", "16_15", "16_17", "16_19")
            stage.activate(stage.person())
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"), copy=True)
    return folder


@pytest.fixture
def boxer(files):
    bpy.ops.wm.open_mainfile(filepath=str(files / "boxer.blend"))
    return bpy.context.active_object


@pytest.fixture
def walker(files):
    bpy.ops.wm.open_mainfile(filepath=str(files / "walks.blend"))
    return bpy.context.active_object
