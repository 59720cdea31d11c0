"""Run pytest as a Blender script, with the arguments that follow `--`."""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(int(pytest.main(sys.argv[sys.argv.index("--") + 1 :])))
