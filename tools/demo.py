"""Retarget the example, or a take onto a character, and leave a .blend and a before-and-after picture."""

import argparse
import sys
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from tools import debian
from tools.blender import find, installed
from tools.host import CHECKOUT, finish, say


def main() -> int:
    """Runs the demonstration in Blender, on the files that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("take", nargs="?", type=Path, metavar="TAKE", help="the file with the motion")
    parser.add_argument("character", nargs="?", type=Path, metavar="CHARACTER", help="the file with the rig to move")
    parser.add_argument("--output", type=Path, default=CHECKOUT / "demo", metavar="DIR", help="default: demo/")
    parser.add_argument("--debian", choices=debian.SUITES.values(), help="use Debian's Blender from this suite")
    options = parser.parse_intermixed_args()
    files = [path.resolve() for path in (options.take, options.character) if path]
    if len(files) == 1:
        parser.error("give both a take and a character, or neither")
    for path in files:
        if not path.is_file():
            parser.error(f"there is no file {path}")
    output = options.output.resolve()
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {output}: {error.strerror}")
    with installed(find(options.debian)) as profile:
        say(f"Running in {profile.blender}")
        return profile.run(CHECKOUT / "tools" / "demo_scene.py", "--output", output, *files).returncode


if __name__ == "__main__":
    finish(main)
