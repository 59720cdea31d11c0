"""Libraries of takes that are in memory."""

from core.library.labels import suggested
from core.library.library import Entry, Library
from core.library.profiles import Profile
from core.work import finish


def library_of(takes, fps, performer=None):
    """From motions by name, with the labels that they suggest."""

    def entry(name, motion):
        def read():
            yield 0
            return motion

        profile = Profile.of(ready := finish(motion.prepare(fps)))
        return Entry(name, name, profile, read, suggested(profile), False, ready.clip.start, motion.clip.fps / fps)

    return Library([entry(*pair) for pair in takes.items()], fps, performer)
