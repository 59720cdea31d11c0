"""Opens the real window under Xvfb. With MOTIONWRIGHT_SCREENSHOTS set to a folder, the pictures are kept there."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

SCREEN = 1400, 900


@pytest.fixture(scope="module")
def run(request, tmp_path_factory):
    """The facts that test_NAME.py's script, drive_NAME.py, gathered."""
    across, down = getattr(request.module, "SCREEN", SCREEN)
    folder = tmp_path_factory.mktemp("window")
    pictures, log = Path(os.environ.get("MOTIONWRIGHT_SCREENSHOTS") or folder), folder / "log"
    screen = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", f"{across}x{down}x24"], stdout=subprocess.PIPE, text=True
    )
    env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    words = [
        "--enable-event-simulate",
        "-p",
        "0",
        "0",
        across,
        down,
        "--python",
        request.path.with_name(request.path.name.replace("test_", "drive_")),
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
                crop = f"{width}x{height}+{x}+{down - y - height}"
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
