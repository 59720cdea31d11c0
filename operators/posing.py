"""Posing the whole body by one hand or foot, as the library's takes would."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty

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
        if is_keyed:
            try:
                bpy.ops.motionwright.warp_key()  # type: ignore[attr-defined]
            except RuntimeError as error:
                pull.preview.show(context.scene.frame_current, as_keyed=True)
                raise MotionError(str(error).strip().removeprefix("Error: ")) from None
        if miss > MISSED * pull.host.body.size:
            self.warn(f"That place is {millimetres(miss)} out of reach with the feet held. This is the nearest pose")
        return f"{pull.name} posed within {millimetres(miss)}" + ", as a warp key" * is_keyed
