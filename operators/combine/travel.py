"""Where a take goes: root motion, walking in place, mirroring and bending."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ...core.errors import MotionError
from ...core.work import Work, stage
from ..base.choosing import curve_name
from ..base.runner import MotionOperator

if TYPE_CHECKING:
    from ...core.body import Body
    from ...core.clip import Clip
    from ..bridge.takes.takes import Take

MOST_STRETCH = 1.5


class _TravelOperator(MotionOperator):
    """Subclasses give `edit`, which keeps the frames."""

    def edit(self, take: "Take", body: "Body") -> Work[tuple["Clip", str]]:
        raise NotImplementedError

    def work(self, context: Any) -> Work[str]:
        from ..bridge.takes import takes

        take = yield from stage(takes.open_take(context.active_object), 0, 0.2)
        clip, summary = yield from stage(self.edit(take, take.known_body), 0.2, 0.7)
        yield from stage(take.commit(clip), 0.7, 1)
        return summary

    def planted(self, clip: "Clip", body: "Body", summary: str) -> Work[tuple["Clip", str]]:
        from ...core.blend.looped import planted_whole
        from ...core.stack.reports import planting_report

        clip = yield from planted_whole(clip, body)
        report = planting_report(clip, body)
        self.warn(*report.warnings)
        return clip, f"{summary}; {report.summary}"


def _way(clip: "Clip", body: "Body") -> str:
    import numpy as np

    from ...core.edit.bending import distances_along
    from ...core.edit.travel import path_of

    places, headings = path_of(clip, body)
    return f"{distances_along(places)[-1]:.2f} m and a turn of {round(np.degrees(headings[-1] - headings[0]))}°"


class MOTIONWRIGHT_OT_root_motion(_TravelOperator):
    """Move the take's travel and turn to a root, for a game engine, or back to the hips. The body stays where it is"""

    bl_idname = "motionwright.root_motion"
    bl_label = "Root Motion"

    to: EnumProperty(
        name="To",
        description="What carries the body about",
        items=[
            ("ROOT", "Root", "A bone above the hips or, if the rig has none, the object"),
            ("OBJECT", "Object", "The rig's object"),
            ("HIPS", "Hips", "The hips; any root stays at rest"),
        ],
    )
    bone: StringProperty(name="Bone", description="The root. If empty: the top one", options={"SKIP_SAVE"})
    with_turn: BoolProperty(name="Turn", description="The root also faces the way that the body does", default=True)
    smoothing: FloatProperty(
        name="Smoothing",
        description="Sway that is quicker than this stays in the hips",
        default=0.3,
        min=0,
        max=5,
        soft_max=1,
        unit="TIME_ABSOLUTE",
    )

    def edit(self, take: "Take", body: "Body") -> Work[tuple["Clip", str]]:
        from ...core.edit.travel import roots, to_hips, to_root
        from ..bridge.takes.other_takes import rest_of

        yield 0
        clip, names = take.clip, take.clip.skeleton.names
        if self.to == "HIPS":
            if (result := to_hips(clip, body, rest_of(take))) is clip:
                raise MotionError("No root moves: the hips already have all the travel")
            return result, f"The hips have the travel: {_way(clip, body)}"
        if not roots(body):
            raise MotionError("This rig's hips are the object itself, so the object has the travel already")
        found = [*roots(body)[1:], 0] if self.to == "ROOT" else [0]
        root = clip.skeleton.index(self.bone) if self.bone and self.to == "ROOT" else found[0]
        result = to_root(clip, body, root, self.with_turn, self.smoothing, rest_of(take))
        carrier = f'"{names[root]}"' if root else "The object"
        return result, f"{carrier} has the travel: {_way(clip, body)}"


class MOTIONWRIGHT_OT_make_in_place(_TravelOperator):
    """Take out the travel, so that the take stays on the spot where it starts"""

    bl_idname = "motionwright.make_in_place"
    bl_label = "Make In Place"

    keep_turn: BoolProperty(name="Keep Turn", description="The body still turns on the spot", default=True)

    def edit(self, take: "Take", body: "Body") -> Work[tuple["Clip", str]]:
        from ...core.edit.travel import in_place
        from ...core.feet.detection import with_contacts

        yield 0
        return in_place(
            with_contacts(take.clip, body), body, None, self.keep_turn
        ), f"The take had {_way(take.clip, body)}"


class MOTIONWRIGHT_OT_add_travel(_TravelOperator):
    """Carry a walk in place along by its own steps"""

    bl_idname = "motionwright.add_travel"
    bl_label = "Add Travel"

    def edit(self, take: "Take", body: "Body") -> Work[tuple["Clip", str]]:
        from ...core.edit.travel import is_in_place, with_travel
        from ...core.feet.detection import with_contacts

        if not is_in_place(clip := with_contacts(take.clip, body)):
            raise MotionError("The take does not walk in place. If its feet slide, use Fix Footskate without Keep Path")
        clip = with_travel(clip, body)
        return self.planted(clip, body, f"The take has {_way(clip, body)}")


class MOTIONWRIGHT_OT_mirror(_TravelOperator):
    """Swap left and right"""

    bl_idname = "motionwright.mirror"
    bl_label = "Mirror"

    def edit(self, take: "Take", body: "Body") -> Work[tuple["Clip", str]]:
        from ...core.edit.mirroring import mirrored, moves_feet, twins
        from ...core.feet.detection import with_contacts
        from ...core.signal.signals import Signals

        pairs, clip = twins(body), mirrored(with_contacts(take.clip, body), body)
        if lone := [clip.skeleton.names[bone] for bone in Signals(clip).turning if pairs[bone] < 0]:
            self.warn(
                f"These bones have no twin, and keep their motion: {', '.join(lone[:6])}" + ", ..." * (len(lone) > 6)
            )
        summary = f"Swapped {(pairs > range(len(pairs))).sum()} pairs of bones"
        return (yield from self.planted(clip, body, summary)) if moves_feet(take.clip, clip, body) else (clip, summary)


class MOTIONWRIGHT_OT_bend(_TravelOperator):
    """Lay the take's path along a curve, from the curve's start"""

    bl_idname = "motionwright.bend"
    bl_label = "Bend Along Curve"

    curve: curve_name("The line to follow. If empty: the latest annotation stroke")
    fit: BoolProperty(name="Fit Length", description="Lengthen or shorten the steps, to end where the curve does")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self.curve = next((obj.name for obj in context.selected_objects if obj.type == "CURVE"), self.curve)
        self.asks_first = True
        return super().invoke(context, event)

    def edit(self, take: "Take", body: "Body") -> Work[tuple["Clip", str]]:
        from ...core.edit.bending import bent, distances_along
        from ...core.edit.placing import first_moving_frame
        from ...core.feet.detection import with_contacts
        from ...core.geometry import rotations as rot
        from ...core.geometry.vectors import UP
        from ..bridge.viewport import paths

        points = rot.rotate(rot.between(take.up, UP), paths.points_named(self.curve))
        clip, start, whole = with_contacts(take.clip, body), first_moving_frame(take.clip), distances_along(points)[-1]
        result, covered = bent(clip, body, points, start=start)
        if self.fit and not 1 / MOST_STRETCH <= whole / covered <= MOST_STRETCH:
            raise MotionError(
                f"The curve is {whole:.1f} m long and the take goes {covered:.1f} m: too far apart to fit. "
                "Repeat it with Make Loop, trim it, or use Follow Path"
            )
        if self.fit:
            result, covered = bent(clip, body, points, whole / covered, start)
        beyond = ", and straight on" * bool(covered > whole * 1.001)
        return self.planted(result, body, f"Follows {min(covered, whole):.1f} m of the curve's {whole:.1f} m{beyond}")
