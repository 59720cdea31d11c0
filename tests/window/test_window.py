"""Opens the real window under Xvfb. With MOTIONWRIGHT_SCREENSHOTS set to a folder, the pictures are kept there."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

WIDTH, HEIGHT = 1400, 900


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("window")
    pictures, log = Path(os.environ.get("MOTIONWRIGHT_SCREENSHOTS") or folder), folder / "log"
    screen = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"], stdout=subprocess.PIPE, text=True
    )
    env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    words = [
        "--enable-event-simulate",
        "-p",
        "0",
        "0",
        WIDTH,
        HEIGHT,
        "--python",
        Path(__file__).with_name("drive.py"),
        "--",
        folder,
    ]
    with log.open("w") as output:
        blender = subprocess.Popen(
            [*json.loads(os.environ["MOTIONWRIGHT_BLENDER"]), *map(str, words)], env=env, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + 300
        while blender.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
            if (request := folder / "request").exists() and request.stat().st_size:
                name, x, y, width, height = json.loads(request.read_text())
                crop = f"{width}x{height}+{x}+{HEIGHT - y - height}"
                subprocess.run(
                    ["import", "-window", "root", "-crop", crop, "+repage", "-strip", pictures / f"panel-{name}.png"],
                    env=env,
                    check=True,
                )
                request.unlink()
    finally:
        blender.kill()
        screen.terminate()
    assert (folder / "facts.json").exists(), log.read_text()
    facts = json.loads((folder / "facts.json").read_text())
    assert "error" not in facts, facts["error"]
    return facts | {"log": log.read_text(), "pictures": pictures}


def test_every_panel_draws(run):
    assert sorted(run["drawn"]) == sorted(run["panels"])
    assert not any(word in run["log"] for word in ("Traceback", "unknown operator", "property not found")), run["log"]
    assert all((run["pictures"] / f"panel-{name}.png").stat().st_size > 3000 for name in run["shots"])


def test_the_example_retargets_from_its_buttons(run):
    assert run["steps"] >= 10 and run["finite"]


def test_a_warp_slider_writes_keys_once_it_is_still(run):
    assert not run["slider_writes_at_once"] and run["slider_writes_later"]


def test_long_work_is_modal_and_escape_changes_nothing(run):
    assert run["long_work"] == ["RUNNING_MODAL"] and run["cancel_changes_nothing"]


def test_an_operator_that_asks_first(run):
    assert run["modal_after_dialog"] == 1 and run["frames_after_dialog"] == 4801
