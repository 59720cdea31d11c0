"""Run checks two at a time, keep their output apart, and sum them up."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from tools.host import CHECKOUT, SetupError, UnavailableError

PASSED, FAILED, NOT_RUN, EMPTY = "passed", "FAILED", "NOT RUN", "empty"
PYTEST_TOTALS = re.compile(r"^=* ?((?:\d+ \w+|no tests ran).*) in [\d.]+s", re.MULTILINE)
PYTEST_FOUND_NOTHING = 5


@dataclass
class Job:
    """One check. Its work runs commands through `run`, and its state follows their statuses."""

    title: str
    work: Callable[["Job"], None]
    state: str = PASSED
    note: str = ""
    output: str = ""
    seconds: float = 0.0
    live: bool = False

    def write(self, text: str) -> None:
        """Keeps output, and shows it at once if the job is live."""
        self.output += text
        if self.live:
            print(text, end="", flush=True)

    def run(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None, cwd: Path = CHECKOUT) -> None:
        """Runs a command, and notes its status and pytest's totals."""
        with subprocess.Popen(
            command, env=env, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process:
            for line in process.stdout or ():
                self.write(line)
        totals = PYTEST_TOTALS.findall(self.output)
        if process.returncode:
            self.state = EMPTY if totals and process.returncode == PYTEST_FOUND_NOTHING else FAILED
            self.note = f"status {process.returncode}"
        if totals:
            self.note = totals[-1]

    def perform(self) -> "Job":
        """Does the work and times it. A failed set-up is noted, not raised."""
        print(f"Started: {self.title}", flush=True)
        start = time.monotonic()
        try:
            self.work(self)
        except SetupError as error:
            self.state = NOT_RUN if isinstance(error, UnavailableError) else FAILED
            self.note = str(error).splitlines()[0] if self.state == NOT_RUN else "its set-up failed"
            self.write(f"{error}\n")
        self.seconds = time.monotonic() - start
        return self


def perform(jobs: Sequence[Job], may_be_empty: bool) -> bool:
    """Run the jobs and say whether all is well. Under CI, a job that cannot run is a failure."""
    if len(jobs) == 1:
        jobs[0].live = True
        jobs[0].perform()
    else:
        pool = ThreadPoolExecutor(2)
        try:
            for future in as_completed([pool.submit(job.perform) for job in jobs]):
                job = future.result()
                print(f"\n#### {job.title}\n{job.output}", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)  # After Ctrl-C, start no more.
    print("\n#### Summary")
    width = max(len(job.title) for job in jobs)
    for job in jobs:
        print(f"{job.state:8}{job.title:{width}} {job.seconds:4.0f} s  {job.note}".rstrip())
    states = {job.state for job in jobs}
    allowed = {PASSED}
    if may_be_empty:
        allowed.add(EMPTY)
    if not os.environ.get("CI"):
        allowed.add(NOT_RUN)
    return PASSED in states and states <= allowed
