"""What every tool needs from the machine it runs on: folders, system packages and set-up commands."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Motionwright's tools need Python 3.11 or later.")

CHECKOUT = Path(__file__).resolve().parents[1]
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = USER_CACHE / "motionwright"


class SetupError(Exception):
    """A step failed, for a reason that the message gives in full."""


class UnavailableError(SetupError):
    """This machine has no way to provide what was asked for."""


def say(text: str) -> None:
    """Prints a line of progress, apart from the command's own output."""
    print(text, file=sys.stderr, flush=True)


def finish(main: Callable[[], int]) -> None:
    """Exit with a command's status, and with a message rather than a traceback if its set-up fails."""
    try:
        sys.exit(main())
    except SetupError as error:
        sys.exit(f"error: {error}")


def call(*command: str | Path, env: Mapping[str, str] | None = None) -> str:
    """Run a set-up step and return what it printed, which is shown only on failure."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=env, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise SetupError(f"cannot start {words[0]}: {error.strerror}") from error
    if done.returncode:
        ending = "\n".join((done.stdout + done.stderr).splitlines()[-40:])
        raise SetupError(f"{shlex.join(words)} ended with status {done.returncode}:\n{ending}")
    return done.stdout


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Keep runs that share the cache from filling the same part of it at once."""
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    with open(CACHE / "locks" / name, "a") as file:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError:  # Windows gives up after ten seconds.
                    continue
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def platform_name(system: str = platform.system(), machine: str = platform.machine()) -> str:
    """Returns Blender's name for a platform, such as `macos-arm64`."""
    system, machine = system.lower(), machine.lower()
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    return f"{'macos' if system == 'darwin' else system}-{processor}"


def has_apt() -> bool:
    """Says whether system packages can be installed with apt."""
    return sys.platform == "linux" and shutil.which("apt-get") is not None


def as_root() -> list[str]:
    """Returns the words to put before a command that needs root."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") is None:
        raise UnavailableError("installing system packages needs root or sudo")
    return ["sudo"]


def apt_install(*packages: str) -> None:
    """Install whichever of these Debian packages are missing."""
    if not has_apt():
        raise UnavailableError(f"there is no apt here to install {', '.join(packages)}")
    with lock("apt"):
        listing = call("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n").splitlines()
        if missing := [name for name in packages if f"{name} installed" not in listing]:
            say(f"Installing {', '.join(missing)} with apt")
            apt = [*as_root(), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
            call(*apt, "update")
            call(*apt, "install", "--yes", "--no-install-recommends", *missing)
