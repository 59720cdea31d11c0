"""Posing the whole body by one hand or foot, as the library's takes would."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty
from mathutils import Vector

from ..core.errors import MotionError
from ..core.work import Work
from .bridge.stored.search import LIMBS
from .pulling import HANDLES, Pull, PullOperator
from .wording import millimetres

MISSED = 0.005  # metres on a person


class MOTIONWRIGHT_OT_natural_pose(PullOperator):
    """Drag a hand or foot on this frame. The body follows as in the library's nearest poses, with its feet held"""

    bl_idname = "motionwright.natural_pose"
    bl_label = "Natural Pose"
    hint = "Drag a hand or a foot"

    limb: EnumProperty(name="Limb", description="What is moved", items=LIMBS, default="arm.R")
    location: FloatVectorProperty(
        name="Location",
        description="Where its wrist or ankle goes, in the world. If not given, the 3D cursor",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    as_warp_key: BoolProperty(
        name="As Warp Key",
        description="Make the take pass through the pose, rather than only pose the rig",
        default=True,
    )

    def pull(self, context: Any) -> Work[Pull]:
        pull = yield from self._opened(context)
        HANDLES[:] = map(tuple, pull.ends.values())
        return pull

    def _opened(self, context: Any) -> Work[Any]:
        from .shared.pulls import LimbPull

        pull = yield from LimbPull.open(context.active_object)
        clip = pull.host.take.clip
        if len(clip) > 1 and not 0 <= context.scene.frame_current - clip.start < len(clip):
            raise MotionError(
                f"Go to a frame of the take, which runs from {clip.start} to {clip.start + len(clip) - 1}"
            )
        return pull

    def work(self, context: Any) -> Work[str]:
        import numpy as np

        pull = yield from self._opened(context)
        target = np.array(
            self.location if self.properties.is_property_set("location") else context.scene.cursor.location
        )
        if not (np.abs(target) < 1e6).all():
            raise MotionError("The location is not a usable number")
        pull.choose(self.limb)
        if np.allclose(target, pull.target, atol=1e-4 * pull.host.body.size):
            return f"The {pull.name.lower()} is there already"
        miss, is_keyed = pull.show(target), self.as_warp_key and len(pull.host.take.clip) > 1
        pinned = ""
        if is_keyed:
            try:
                bpy.ops.motionwright.warp_key()  # type: ignore[attr-defined]
            except RuntimeError as error:
                pull.preview.show(context.scene.frame_current, as_keyed=True)
                raise MotionError(str(error).strip().removeprefix("Error: ")) from None
            # The warp plants the feet again, and any constraints act after it.
            real, allowed = self._miss(context, pull, target), MISSED * pull.host.body.size
            if miss < allowed < real - miss:
                frame, tools = context.scene.frame_current, bpy.ops.motionwright  # type: ignore[attr-defined]
                tools.pin(bone=self._bone(pull), frame_start=frame, frame_end=frame, location=target)
                tools.solve()
                real, pinned = self._miss(context, pull, target), " with a pin"
            miss = real
        if miss > MISSED * pull.host.body.size:
            self.warn(
                f"That place is {millimetres(miss)} out of reach with the feet and pins held. This is the nearest"
            )
        return f"{pull.name} posed within {millimetres(miss)}" + f", as a warp key{pinned}" * is_keyed

    def _bone(self, pull: Any) -> str:
        return pull.host.body.skeleton.names[pull.host.body.anatomy.limb(self.limb).end]

    def _miss(self, context: Any, pull: Any, target: Any) -> float:
        """As Blender shows it."""
        rig = context.active_object
        context.scene.frame_set(context.scene.frame_current)
        return (rig.matrix_world @ rig.pose.bones[self._bone(pull)].head - Vector(target)).length
