"""Motion graphs: building for a library and for ten times that, then paths, random walks and steering.

The library is every CMU take, at 60 frames a second. To reach a size, the takes come again, mirrored and at other
speeds, so that no two are the same.
"""

import resource
import time
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks import scenes
from benchmarks.scenes import finish, module, ops, say

FPS = 60
library, graphs, files = (module(f"operators.bridge.library.{name}") for name in ("library", "graphs", "library_takes"))
packing, hosts = module("core.library.packing"), module("operators.bridge.takes.new_takes")


def timed(call: Any, **options: Any) -> float:
    """Processor time, which other work on the machine disturbs less."""
    start = time.process_time()
    call(**options)
    return time.process_time() - start


def peak_megabytes() -> int:
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def grow(frames: int) -> int:
    stored, recognise = library.settings(), module("core.adapt.recognition").recognise
    total, originals = sum(map(len, finish(library.open_library()))), [item.packed for item in stored.takes][:115]
    while total < frames:
        count = len(stored.takes)
        clip = finish(files.FileTake(None, 0, "", "", originals[count % len(originals)]).read()).clip
        clip = replace(clip, fps=clip.fps * (0.85 + 0.3 * (count * 0.618 % 1)))
        data = packing.packed(clip, recognise(clip.skeleton, clip).bones)
        take = files.FileTake(scenes.DATA / f"copy {count}", 0, f"copy {count}", f"copy{count}", data)
        entry = finish(library.open_entry(take, bool(count // len(originals) % 2)))
        library.store(take, entry)
        total += len(entry)
    return total


def steering(rig: Any) -> tuple[float, float, float]:
    """Seconds to get ready, and the mean and the 99th percentile of a frame in ms, with the rig posed."""
    start, wish = time.process_time(), module("core.graph.commands").SteeringCommand
    host = finish(hosts.open_host(rig))
    opened, spot = finish(graphs.open_graph(host)), module("operators.bridge.library.results").spot_of(host, 1)
    driver = finish(module("core.graph.steering").GraphDriver.prepare(opened.graph, opened.library, spot))
    puppet, ready = module("operators.bridge.library.puppets").LivePoser(host), time.process_time() - start
    costs = [
        1000 * timed(lambda n=n: puppet.show(driver.advance(wish(n // 90 * 110, driver.labels[n // 400 % 2]))))
        for n in range(1200)
    ]
    puppet.let_go()
    return ready, float(np.mean(costs)), float(np.percentile(costs, 99))


def build(frames: int, before: int) -> None:
    frames = grow(frames)
    module("operators.bridge.cache").clear()
    cold = timed(ops.build_graph)
    graphs._built.clear()
    say(frames, cold, timed(ops.build_graph), graphs.settings().summary.split()[0], peak_megabytes() - before)


def play() -> None:
    rig = scenes.character("m2m_human-female.glb")
    curve = module("operators.bridge.bodies.example").add_curve("Path", [(6 * n, 3 * (n % 2), 0) for n in range(11)])
    first, again = (timed(ops.follow_path, curve=curve.name) for _ in range(2))
    lasts = len(scenes.takes.take_span(rig)) / FPS
    say("path s", "times faster than it plays", "with its takes retargeted already")
    say(lasts, lasts / first, lasts / again)
    say("steering: ready s", "ms a frame", "99th percentile")
    say(*steering(rig))
    say("ten minutes of random walk s", timed(ops.random_walk, seconds=600))


if __name__ == "__main__":
    scenes.clear()
    module("operators.bridge.scenes").set_scene_rate(FPS)
    empty = peak_megabytes()
    say("adding the folder s", timed(ops.library_add_files, directory=str(scenes.DATA / "cmu")))
    say("frames", "Build Graph s", "takes measured already s", "transitions", "peak MB")
    build(37_000, empty)
    usual = len(library.settings().takes)
    build(370_000, empty)
    # Long results come last, since their keys would count as the graph's memory.
    for item in library.settings().takes[usual:]:
        item.is_used = False
    play()
