"""Blender as a Python module, for machines that have no Blender installed."""

from tools.host import UnavailableError, apt_install, has_apt, platform_name
from tools.venvs import RUNNING, venv

# The major versions published for each platform.
PUBLISHED = {"linux-x64": (4, 5), "windows-x64": (4, 5), "macos-arm64": (4, 5), "macos-x64": (4,)}

# The module links against these even in the background, and renders through the last three.
LINUX_LIBRARIES = (
    *("libsm6", "libxfixes3", "libxi6", "libxkbcommon0", "libxrender1", "libxxf86vm1"),
    *("libgl1", "libegl1", "libgl1-mesa-dri"),
)


def command(major: int) -> list[str]:
    """Returns the words that start a Python which can import this major version of bpy."""
    if major not in PUBLISHED.get(platform_name(), ()):
        raise UnavailableError(f"there is no bpy {major}.x wheel for {platform_name()}")
    if has_apt():
        apt_install(*LINUX_LIBRARIES)
    # Each release runs on one CPython: 3.11 up to 5.0, then 3.13. Of 4.x, take the oldest that is supported.
    python = "3.13" if major == 5 and RUNNING == "3.13" else "3.11"
    requirements = ["bpy==4.2.*", "numpy<2"] if major == 4 else ["bpy==5.*"]
    return [str(venv(f"bpy{major}", requirements, python)), "-P"]
