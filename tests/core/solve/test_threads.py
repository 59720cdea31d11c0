"""A solve keeps BLAS to one thread, and leaves it as it was."""

import subprocess
import sys
from pathlib import Path

import takes
from scipy import linalg
from threadpoolctl import threadpool_info, threadpool_limits

from core.feet.detection import with_contacts
from core.feet.planting import plant


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_wide_bands_are_solved_on_one_thread(monkeypatch):
    seen, solve = set(), linalg.solveh_banded

    def watched(band, *arguments, **options):
        if len(band) > 4:
            seen.update(threads())
        return solve(band, *arguments, **options)

    monkeypatch.setattr(linalg, "solveh_banded", watched)
    clip, body = takes.walking(2, 30)
    with threadpool_limits(2):
        before = threads()
        assert all(threads() == before for _ in plant(with_contacts(clip, body), body))
    assert seen == {1}


def test_the_solver_runs_without_threadpoolctl():
    code = "import sys; sys.modules['threadpoolctl'] = None\n"
    code += "from core.solve.solver import one_thread\nwith one_thread(): pass"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=True)
