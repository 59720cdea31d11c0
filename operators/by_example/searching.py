"""Finding motion by example, and looking at what was found."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Object

from ...core.errors import MotionError
from ...core.wording import counted
from ...core.work import Work, finish, stage
from ..base.runner import MotionOperator, QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.access import active_object, current_scene, scene_settings
from ..bridge.properties.scene import SceneSettings
from ..bridge.properties.search import SearchOptions, SearchSettings, SpanItem
from ..bridge.viewport import previews

if TYPE_CHECKING:
    from ...core.library.library import Entry, Library

MOST_NAMED = 3  # takes that were not searched; more would hide the result


class MOTIONWRIGHT_OT_find_similar(SearchOptions, MotionOperator):
    """Find every motion in this take and in the library that is like a range of frames, whoever performs it"""

    bl_idname = "motionwright.find_similar"
    bl_label = "Find Similar"
    writes = False

    def work(self, context: Context) -> Work[str]:
        from ...core.search.finding import MOST, find
        from ..bridge.library import library, matches, webs

        obj, settings = active_object(context), scene_settings(context.scene)
        takes, own = yield from stage(matches.searched(obj), 0, 0.4)
        query, parts = self._range(takes[own]), (yield from self._parts(obj, takes, own))
        web = yield from stage(webs.open_web(takes, parts), 0.4, 1)
        found = find(web, own, *query, self.reach)

        webs.store_web()
        stored = {item.uid: item for item in library.settings().takes}
        settings.matches.clear()
        settings.active_match = 0
        for match in found if len(found) > 1 else ():
            item, entry = settings.matches.add(), takes[match.take]
            kept = stored.get(entry.uid)
            matches.store_span(item, matches.Span(entry, match.start, match.stop), kept, obj)
            item.likeness = match.likeness
        settings.search.frame_start, settings.search.frame_end = map(takes[own].own_frame, (query[0], query[1] - 1))
        self.warn(*(f'"{name}" was not searched: {why}' for name, why in takes.left_out[:MOST_NAMED]))
        if len(found) == 1:
            where = "this take. Add takes to the library" if len(takes) == 1 else f"{len(takes)} takes. Add takes"
            self.warn(f"Nothing like it was found in {where}, mark a shorter range, or raise Reach")
            return ""
        others, holders = len(found) - 1, len({match.take for match in found[1:]})
        best = "the best " if len(found) == MOST else ""
        where = f"{holders} of {len(takes)} takes" if len(takes) > 1 else "this take"
        return f"Found {best}{counted(others, 'other motion')} like it in {where}"

    def _range(self, entry: "Entry") -> tuple[int, int]:
        first, last = entry.own_frame(0), entry.own_frame(len(entry) - 1)
        if self.frame_start > self.frame_end:
            raise MotionError(f"The range ends on frame {self.frame_end}, before it starts on {self.frame_start}")
        if self.frame_start == self.frame_end:
            return entry.profile.span
        if self.frame_end < first or self.frame_start > last:
            asked = f"Frames {self.frame_start} to {self.frame_end}"
            raise MotionError(f"{asked} are not in the take, which runs from {first} to {last}")
        return entry.frame_at(self.frame_start), entry.frame_at(self.frame_end) + 1

    def _parts(self, obj: Object, takes: "Library", own: int) -> Work[tuple[str, ...]]:
        from ...core.search.moments import parts_of
        from ..bridge.bodies.adapters import rig_for
        from ..bridge.takes import edits

        if not self.only_selected:
            return ()
        rig = rig_for(obj)
        names = [rig.skeleton.names[bone] for bone in edits.selected_bones(rig).nonzero()[0]]
        body = (yield from takes.motion(takes[own])).body
        return parts_of(body, body.skeleton.mask(name for name in names if name in body.skeleton.indices))


class MOTIONWRIGHT_OT_mark_range(QuickOperator):
    """Start or end the motion to look for on the current frame"""

    bl_idname = "motionwright.mark_range"
    bl_label = "Mark Motion to Find"
    needs = None

    end: EnumProperty(
        name="End",
        description="Which end of the range",
        items=[("START", "Start", "Its first frame"), ("END", "End", "Its last frame")],
    )

    def run(self, context: Context) -> str:
        setattr(scene_settings(context.scene).search, f"frame_{self.end.lower()}", current_scene(context).frame_current)
        return ""


class MOTIONWRIGHT_OT_tick_matches(QuickOperator):
    """Tick the matches down to the highlighted one, and untick the rest"""

    bl_idname = "motionwright.tick_matches"
    bl_label = "Tick Down to Here"
    needs = None

    def run(self, context: Context) -> str:
        settings = scene_settings(context.scene)
        for index, item in enumerate(settings.matches):
            item.is_used = index <= settings.active_match
        return ""


def ticked_matches(context: Context) -> list[SpanItem]:
    """Returns the ticked matches, and refuses if there are none."""
    if not (found := [item for item in scene_settings(context.scene).matches if item.is_used]):
        raise MotionError("No match is ticked. Use Find Similar first")
    return found


class MOTIONWRIGHT_OT_cut_out_matches(MotionOperator):
    """Make an action for this rig of each ticked match. The rig goes on playing what it does"""

    bl_idname = "motionwright.cut_out_matches"
    bl_label = "Cut Out as Actions"

    margin: FloatProperty(
        name="Margin", description="How much is kept before and after each", min=0, max=5, unit="TIME_ABSOLUTE"
    )

    def work(self, context: Context) -> Work[str]:
        from ..bridge.library import library, matches
        from ..bridge.takes import new_takes

        items, opened, spans = ticked_matches(context), dict[tuple, "Entry"](), []
        host = yield from stage(new_takes.open_host(active_object(context)), 0, 0.1)
        takes = matches.empty_library(host)
        for index, item in enumerate(items):
            try:
                spans.append(span := (yield from stage(matches.open_span(item, opened), 0.1, 0.1)))
                shares = [0.1 + 0.9 * done / len(items) for done in (index, index + 1)]
                yield from stage(takes.excerpt(*span), *shares)
            except MotionError as error:
                raise MotionError(f'"{matches.title(item)}" cannot be used: {error}') from None
        more = round(self.margin * takes.fps)
        for item, (entry, start, stop) in zip(items, spans, strict=True):
            cut = max(start - more, entry.profile.span[0]), min(stop + more, entry.profile.span[1])
            finish(library.as_action(host, takes, replace(entry, name=matches.title(item)), *cut))
        return f"Cut out {counted(len(items), 'action')}"


def pick(settings: SceneSettings, _context: Context) -> None:
    """Turns the preview on when a match is clicked."""
    settings.search.show_preview = len(settings.matches) > 0


def preview(_search: SearchSettings, context: Context) -> None:
    """Shows the highlighted match on the rig, or stops showing it."""
    obj, settings = active_object(context), scene_settings(context.scene)
    earlier = previews.running("match", obj)
    previews.stop()
    if not (settings.search.show_preview and 0 <= settings.active_match < len(settings.matches)):
        return
    if action_of(obj) and not MOTIONWRIGHT_OT_cut_out_matches.why_not(context):
        with suppress(MotionError):  # a list cannot report
            found = _preview_of(obj, settings.matches[settings.active_match], settings.search.frame_start, earlier)
            previews.start(found).show(current_scene(context).frame_current)


def _preview_of(obj: Object, item: SpanItem, first: int, earlier: previews.Preview | None) -> previews.Preview:
    """The match begins where and when the marked motion does. An `earlier` preview saves reading the take again."""
    import numpy as np

    from ...core.clip import Clip
    from ...core.family.parameters import stand_of
    from ..bridge.library import matches
    from ..bridge.library.target_rigs import TargetRig

    host = TargetRig(earlier.take) if earlier else finish(TargetRig.open(obj))
    own, body = host.take.clip, host.body
    clip = finish(matches.empty_library(host.take).excerpt(*finish(matches.open_span(item, {}))))
    first = min(max(first - own.start, 0), len(own) - 1)
    clip = stand_of(clip, body).inverse.then(stand_of(own, body, first)).applied(clip, body.root_bone)

    def pose_at(frame: int) -> Clip:
        return host.shown(clip.poses(np.array([round((frame - first) * clip.fps / own.fps) % len(clip)])), frame)

    return previews.Preview("match", host.take, pose_at)


LISTENERS = {"match": preview, "pick_match": pick}
