"""Frequency bands, with sliders that pose the rig as they are dragged."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty

from ...core.errors import MotionError
from ...core.work import Work, finish
from ..base.runner import QuickOperator
from ..bridge.curves.actions import action_of
from ..bridge.properties.options import BAND_NAMES, BAND_PRESETS, band_gains
from ..bridge.viewport import previews
from ..clean.signals import ValueOperator

if TYPE_CHECKING:
    from ...core.clip import Clip

FLAT = (1.0,) * 7


def preview(settings: Any, context: Any) -> None:
    obj = context.active_object
    if tuple(settings.gains) == FLAT or MOTIONWRIGHT_OT_bands.why_not(context) or not action_of(obj):
        return previews.stop()
    # A slider cannot report. Apply will say what is wrong.
    with suppress(MotionError):
        (previews.running("bands", obj) or _start_preview(settings, obj)).show(context.scene.frame_current)


def _start_preview(settings: Any, obj: Any) -> previews.Preview:
    from ...core.edit.scope import mixed
    from ...core.signal.bands import Bands
    from ..bridge.takes import edits

    previews.stop()
    take = finish(edits.open_keys(obj))
    scope = edits.scope_of(take, settings.scope)
    bands, weights = Bands(take.clip.cut(scope.start, scope.stop), scope.bones), scope.weights(take.clip)

    def pose_at(frame: int) -> "Clip":
        pose = take.clip.poses(slice(frame, frame + 1))
        if not weights[frame]:
            return pose
        return mixed(
            pose,
            bands.mixed(settings.gains, slice(frame - scope.start, frame - scope.start + 1)),
            weights[frame : frame + 1],
        )

    return previews.start(previews.Preview("bands", take, pose_at))


class MOTIONWRIGHT_OT_bands(ValueOperator):
    """Exaggerate or calm the motion, octave by octave"""

    bl_idname = "motionwright.bands"
    bl_label = "Apply Bands"

    gains: band_gains()

    def draw_option(self, layout: Any, name: str) -> None:
        if name != "gains":
            return super().draw_option(layout, name)
        column = layout.column(align=True)
        for index, band in enumerate(BAND_NAMES):
            column.prop(self, name, index=index, text=band)

    def edit(self, clip: "Clip", bones: Any, gaps: Any) -> Work[tuple["Clip", str]]:
        from ...core.signal.bands import Bands

        yield 0
        return Bands(clip, bones).mixed(self.gains), f"Gains {', '.join(f'{gain:.2g}' for gain in self.gains)}"

    def work(self, context: Any) -> Work[str]:
        summary = yield from super().work(context)
        context.scene.motionwright.gains = FLAT
        return summary


class MOTIONWRIGHT_OT_band_preset(QuickOperator):
    """Set the band sliders"""

    bl_idname = "motionwright.band_preset"
    bl_label = "Band Preset"
    bl_options = {"REGISTER"}
    needs, writes = None, False

    preset: EnumProperty(
        name="Preset",
        description="A set of gains",
        items=[
            ("FLAT", "Flat", "The take as it is"),
            *((key, name, about) for key, (name, about, _) in BAND_PRESETS.items()),
        ],
    )

    def run(self, context: Any) -> str:
        context.scene.motionwright.gains = BAND_PRESETS[self.preset][2] if self.preset in BAND_PRESETS else FLAT
        return ""


LISTENERS = {"bands": preview}
