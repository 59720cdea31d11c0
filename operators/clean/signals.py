"""Tools that change a take's values."""

from math import degrees
from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty

from ...core.errors import MotionError
from ...core.wording import counted, millimetres, replanted
from ...core.work import Work, stage
from ..base.forms import FormOperator
from ..base.runner import QuickOperator
from ..bridge.properties import options
from ..bridge.viewport import curve_widgets

if TYPE_CHECKING:
    from ...core.clip import Clip

MOST_NAMED = 3  # bones in warnings, the worst first


class ValueOperator(options.ScopeOptions, FormOperator):
    """Subclasses give `edit`, which gets the frames in scope and returns them changed, with a word on what it did."""

    needs = "OBJECT"
    allows_gaps = False

    def edit(self, clip: "Clip", bones: Any, gaps: Any) -> Work[tuple["Clip", str]]:
        raise NotImplementedError

    def check_result(self, before: "Clip", after: "Clip") -> None:
        """Warns of whatever the tool should never do to a take."""

    def work(self, context: Any) -> Work[str]:
        from ..bridge.curves import keys

        with keys.read_once():
            return (yield from self._edit_take(context))

    def _edit_take(self, context: Any) -> Work[str]:
        from ...core.edit.scope import furthest_move
        from ..bridge.bodies.adapters import adapted
        from ..bridge.takes import edits

        take = yield from stage(edits.open_keys(context.active_object, self.allows_gaps), 0, 0.1)
        scope, gaps = edits.scope_of(take, self), take.reading.gaps
        part = take.clip.cut(scope.start, scope.stop)
        edited, done = yield from stage(
            self.edit(part, scope.bones, None if gaps is None else gaps[scope.start : scope.stop]), 0.1, 0.5
        )
        result = edited if len(part) == len(take.clip) else scope.applied(take.clip, take.clip.patched([edited]))
        basis, result, count = yield from stage(
            edits.prepared(take, take.reading, result, self.keep_contacts, scope), 0.5, 0.8
        )
        # What is measured is the body that Blender will show, with the feet planted and any constraints at work.
        body, written = adapted(take.rig), take.rig.reading_of(basis, result.fps, result.start, result.channels)
        before = yield from stage(body.showing(take.reading), 0.8, 0.9)
        after = yield from stage(body.showing(written), 0.9, 1)
        self.check_result(before.clip, after.clip)
        moved = furthest_move(before.clip, after.clip)
        take.write(take.reading.stored_basis, basis, result, None)
        return f"{done}. Joints moved by up to {millimetres(moved)}{replanted(count)}"


class MOTIONWRIGHT_OT_filter(options.FilterOptions, ValueOperator):
    """Keep some frequencies of the motion and drop the others, with no lag"""

    bl_idname = "motionwright.filter"
    bl_label = "Filter"

    def unused(self) -> set[str]:
        return set() if self.kind == "BANDPASS" else {"low_cutoff"}

    def edit(self, clip: "Clip", bones: Any, gaps: Any) -> Work[tuple["Clip", str]]:
        from ...core.signal import filters

        yield 0
        loop = {"AUTO": None, "OPEN": False, "LOOP": True}[self.ends]
        if self.kind == "HIGHPASS":
            return filters.high_pass(clip, self.cutoff, bones, loop), f"Kept what is above {self.cutoff:.3g} Hz"
        if self.kind == "BANDPASS":
            return filters.band_pass(
                clip, self.low_cutoff, self.cutoff, bones, loop
            ), f"Kept {self.low_cutoff:.3g} to {self.cutoff:.3g} Hz"
        return filters.low_pass(
            clip, self.cutoff, bones, loop, self.kind == "BSPLINE"
        ), f"Kept what is below {self.cutoff:.3g} Hz"


class MOTIONWRIGHT_OT_denoise(options.DenoiseOptions, ValueOperator):
    """Remove jitter and spikes, repair flips and fill dropouts, and keep the snap of impacts"""

    bl_idname = "motionwright.denoise"
    bl_label = "Denoise"
    allows_gaps = True

    def unused(self) -> set[str]:
        return {"strength" if self.method == "MEDIAN" else "width"}

    def edit(self, clip: "Clip", bones: Any, gaps: Any) -> Work[tuple["Clip", str]]:
        from ...core.signal.denoising import denoise
        from ...core.signal.filters import median

        if self.method == "MEDIAN":
            return median(clip, self.width, bones), f"Took the median over {self.width:.2g} s"
        done = yield from denoise(clip, bones, self.strength, gaps)
        counts = ", ".join(
            counted(count, noun)
            for count, noun in ((done.spikes, "spike"), (done.flips, "flip"), (done.dropouts, "dropout"))
        )
        return done.clip, f"Removed {millimetres(done.jitter)} of jitter, {counts}"

    def check_result(self, before: "Clip", after: "Clip") -> None:
        from ...core.signal.ranges import find_excesses

        for angle, bone, frame in find_excesses(before, after)[:MOST_NAMED]:
            self.warn(f'"{bone}" turns {degrees(angle):.0f}° past the range that it has in the take, at frame {frame}')


class MOTIONWRIGHT_OT_shape(options.ShapeOptions, ValueOperator):
    """Send each bone's swing through a curve, to limit or restyle it"""

    bl_idname = "motionwright.shape"
    bl_label = "Shape"

    def unused(self) -> set[str]:
        return {"amount"} if self.curve == "CUSTOM" else set()

    def edit(self, clip: "Clip", bones: Any, gaps: Any) -> Work[tuple["Clip", str]]:
        import bpy

        from ...core.signal.shaping import PRESETS, shaped

        yield 0
        if self.curve != "CUSTOM":
            return shaped(clip, lambda values: PRESETS[self.curve](values, self.amount), bones), "Shaped"
        curve = curve_widgets.curve_function(bpy.context.scene, curve_widgets.SHAPE)
        return shaped(clip, lambda values: 2 * curve((values + 1) / 2) - 1, bones), "Shaped"


class MOTIONWRIGHT_OT_reset_curve(QuickOperator):
    """Make a curve to edit: the chosen shape, or an even speed"""

    bl_idname = "motionwright.reset_curve"
    bl_label = "Edit Curve"
    needs, writes = None, False

    curve: EnumProperty(
        name="Curve",
        description="Which curve is made afresh",
        items=[("SHAPE", "Shape", "The curve that Shape uses"), ("SPEED", "Speed", "The curve that Warp Time uses")],
    )

    def run(self, context: Any) -> str:
        import numpy as np

        from ...core.signal.shaping import PRESETS

        shape, values = context.scene.motionwright.shape, np.linspace(-1, 1, 7)
        if self.curve == "SPEED":
            curve_widgets.reset_curve(context.scene, curve_widgets.SPEED, [0.5] * 3)
        else:
            values = PRESETS[shape.curve](values, shape.amount) if shape.curve in PRESETS else values
            curve_widgets.reset_curve(context.scene, curve_widgets.SHAPE, ((values + 1) / 2).tolist())
            shape.curve = "CUSTOM"
        return ""


class MOTIONWRIGHT_OT_spectrum(options.RangeOptions, options.BoneOptions, FormOperator):
    """Plot the frequencies in the motion, and suggest a cutoff"""

    bl_idname = "motionwright.spectrum"
    bl_label = "Spectrum"
    needs, writes = "OBJECT", False

    def work(self, context: Any) -> Work[str]:
        from ...core.signal.spectrum import spectrum
        from ..bridge.takes import edits

        take = yield from edits.open_keys(context.active_object)
        scope, settings = edits.scope_of(take, self), context.scene.motionwright
        found = spectrum(take.clip.cut(scope.start, scope.stop), scope.bones)
        settings.spectrum.clear()
        for hertz, level in zip(found.hertz, found.levels, strict=True):
            point = settings.spectrum.add()
            point.hertz, point.level = hertz, level
        settings.suggested_cutoff, settings.show_spectrum = found.suggested, True
        return f"Suggested cutoff: {found.suggested:g} Hz"


class MOTIONWRIGHT_OT_use_suggested_cutoff(QuickOperator):
    """Set the filter's cutoff to what the spectrum suggests"""

    bl_idname = "motionwright.use_suggested_cutoff"
    bl_label = "Use Suggested Cutoff"
    needs, writes = None, False

    @classmethod
    def why_not(cls, context: Any) -> str:
        return "" if context.scene.motionwright.suggested_cutoff else "Press Spectrum first"

    def run(self, context: Any) -> str:
        context.scene.motionwright.filter.cutoff = context.scene.motionwright.suggested_cutoff
        return ""


class MOTIONWRIGHT_OT_reduce_keys(options.ReduceOptions, options.RangeOptions, options.BoneOptions, FormOperator):
    """Fit a few Bezier keys to the motion, so that no joint moves further than the tolerance"""

    bl_idname = "motionwright.reduce_keys"
    bl_label = "Reduce Keys"
    needs = "OBJECT"

    def work(self, context: Any) -> Work[str]:
        from ..bridge.curves import actions
        from ..bridge.takes import edits
        from ..bridge.takes.reducing import Reduction

        obj, unit = context.active_object, context.scene.unit_settings.scale_length
        if not self.properties.is_property_set("tolerance"):
            self.tolerance = options.usual_tolerance(context.scene)
        take = yield from stage(edits.open_keys(obj, every_bone=True), 0, 0.05)
        scope, before = edits.scope_of(take, self), actions.count_keys(obj)
        if scope.stop - scope.start < 3:
            raise MotionError(f"{counted(scope.stop - scope.start, 'frame')} cannot be reduced. It takes at least 3")
        reduction = Reduction(take, scope, self.share_frames)
        if not reduction.moving.any():
            raise MotionError("Nothing that is keyed moves in these bones and frames")
        reduced, error = yield from stage(reduction.solve(self.tolerance, self.planted_share), 0.05, 1)
        if reduced.keyed.sum() >= before:
            return f"The take's {counted(before, 'key')} are already as few as this tolerance allows"
        reduction.write(reduced)
        moved = millimetres(error * unit)
        if error > self.tolerance:
            self.warn(f"The rig's constraints move a joint by {moved}, which is over the tolerance")
        after = actions.count_keys(obj)
        return f"{before:,} keys to {after:,} ({after / before:.1%}); no joint moved more than {moved}"
