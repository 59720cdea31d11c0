"""The match web and its searches, at two sizes."""

import time
import tracemalloc
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.scenes import DATA, finish, module, ops, say

FRAMES, FPS = 37_000, 60
FOLDERS = ["cmu", *(f"skeletons/{name}" for name in ("bandai_namco_1", "bandai_namco_2", "games105", "lafan1"))]
SPEEDS = (0.86, 0.93, 1, 1.07, 1.15)
QUERIES = {"16_16": (55, 125), "16_56": (20, 65), "16_01": (40, 115), "02_05": (125, 200), "14_21": (105, 405)}
webs, finding, libraries = module("core.search.web"), module("core.search.finding"), module("core.library.library")


def seconds(call: Any) -> float:
    """Of the processor, so that other work on the machine does not count."""
    start = time.process_time()
    call()
    return time.process_time() - start


def real_library() -> Any:
    """Whole takes, until there are enough frames."""
    scenes.clear()
    scene: Any = bpy.context.scene
    scene.render.fps = FPS
    for folder in FOLDERS:
        ops.library_add_files(directory=str(DATA / folder))
    lengths = np.cumsum([len(entry) for entry in finish(module("operators.bridge.library.library").open_library())])
    for item in scene.motionwright.library.takes[int(np.searchsorted(lengths, FRAMES)) + 1 :]:
        item.is_used = False
    return finish(module("operators.bridge.library.library").open_library())


def tenfold(library: Any) -> Any:
    """Each take at five speeds, and each of those mirrored."""
    profiles, entries = module("core.library.profiles"), []
    for speed in SPEEDS:
        for entry in library:
            clip, body = finish(library.motion(entry))
            for is_mirrored in (False, True):
                profile = profiles.Profile.of(
                    profiles.Motion(replace(clip, fps=FPS * speed), body).prepared(FPS, is_mirrored)
                )
                name = entry.name + f" {speed} {is_mirrored}" * (speed != 1 or is_mirrored)
                entries.append(replace(entry, key=name, name=name, profile=profile))
    return replace(library, entries=entries)


def measure(library: Any) -> Any:
    def built(known: dict) -> tuple[dict, Any]:
        moments = finish(module("core.search.moments").moments_of(library))
        strands = finish(webs.weave(moments, known))
        return strands, webs.Web(moments, strands)

    start = time.process_time()
    strands, web = built({})
    building, names = time.process_time() - start, [entry.name for entry in library]
    adding = seconds(lambda: built({key: own for key, own in strands.items() if key != library[-1].key}))
    searches = [
        np.median([seconds(lambda n=name, s=span: finding.find(web, names.index(n), *s)) for _ in range(5)])
        for name, span in QUERIES.items()
    ]
    tracemalloc.start()
    built({})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sizes = round(peak / 1e6), len(webs.packed(strands)) / 1e6
    say(
        sum(map(len, library)),
        len(library),
        len(web),
        building,
        *sizes,
        adding,
        *(1000 * float(f(searches)) for f in (np.median, np.max)),
    )
    return web


def kind_of(name: str, described: dict[str, str]) -> str | None:
    """By the publisher's description. None for takes that may hold some steps of either gait."""
    words = described.get(name, name).lower()
    if any(word in words for word in ("stop", "leap", "navigate", "fall", "dance", "sit", "climb", "forward jump")):
        return None
    return "run" if "run" in words or "dash" in words else "walk" if "walk" in words else "other"


def accuracy(library: Any, web: Any) -> None:
    """A cycle from the middle of each walk and each run is the query in turn."""
    rows = [line.split("\t") for line in (DATA / "cmu" / "index.tsv").read_text().splitlines()]
    kinds = [kind_of(entry.name, {row[0].removesuffix(".bvh"): row[3] for row in rows}) for entry in library]
    say("queries", "count", "mean recall", "median recall", "mean precision")
    for kind, frames in (("walk", 66), ("run", 42)):
        figures = []
        for take in (take for take, own in enumerate(kinds) if own == kind):
            start = max((len(library[take]) - frames) // 2, 0)
            found = [kinds[own] for own in {match.take for match in finding.find(web, take, start, start + frames)}]
            figures.append((found.count(kind) / kinds.count(kind), found.count(kind) / len(list(filter(None, found)))))
        recall, precision = np.transpose(figures)
        say(kind, len(figures), float(recall.mean()), float(np.median(recall)), float(precision.mean()))


def main() -> None:
    library = real_library()
    say("frames", "takes", "chains", "build s", "peak MB", "stored MB", "add a take s", "search ms", "slowest ms")
    accuracy(library, measure(library))
    scenes.take("cmu/16_16.bvh")
    bpy.context.scene.render.fps = FPS
    say("Find Similar: first s", "next s")
    say(*(seconds(lambda: ops.find_similar(frame_start=110, frame_end=250)) for _ in range(2)))
    measure(tenfold(library))


if __name__ == "__main__":
    main()
