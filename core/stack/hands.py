"""The edit that poses the fingers."""

from dataclasses import dataclass

from ..body import Body
from ..clip import Clip
from ..contacts import contact_mask
from ..edit.hands import POSES, with_hand_pose
from ..errors import MotionError
from ..wording import counted
from ..work import Work
from .edit import BodyEdit, Edited, ScopedEdit

SIDE_NAMES = {"L": "left", "R": "right"}


@dataclass(frozen=True)
class PoseHands(BodyEdit, ScopedEdit):
    """Gives the `hands` LEFT, RIGHT or BOTH one of the `POSES`. With `keep_contacts`, one that presses stays flat."""

    pose: str = "RELAXED"
    hands: str = "BOTH"

    def apply_to_body(self, clip: Clip, body: Body) -> Work[Edited]:
        yield 0
        if body.is_quadruped:
            raise MotionError("This body stands on four legs, and has no hands to pose")
        asked = [side for side, name in SIDE_NAMES.items() if self.hands in ("BOTH", name.upper())]
        arms = [arm for arm in body.free_arms if arm.side in asked and arm.fingers]
        if not arms:
            raise MotionError("No fingers were found to pose. If the rig has some, fill in their rows in Bone Map")
        scope, result, posed = self.scope(clip), clip, [arm.side for arm in arms]
        warnings = [f"The {SIDE_NAMES[side]} hand has no fingers to pose" for side in asked if side not in posed]
        for arm in arms:
            result = with_hand_pose(result, body, arm, POSES[self.pose], self.keep_contacts)
            hand = f"The {SIDE_NAMES[arm.side]} hand"
            down = contact_mask(clip.contacts, len(clip), f"hand.{arm.side}")[scope.start : scope.stop]
            if self.keep_contacts and self.pose != "FLAT" and down.any():
                frames = counted(int(down.sum()), "frame")
                warnings.append(f"{hand} stays flat on {frames} of contact. Switch Keep Contacts off to pose those too")
            if POSES[self.pose].points and len(arm.fingers.keys() - {"thumb"}) == 1:
                warnings.append(f"{hand} has one chain of bones for its fingers, so they all point")
        which = "both hands" if len(arms) == 2 else f"the {SIDE_NAMES[posed[0]]} hand"
        summary = f"Gave {which} the {self.pose.lower()} pose on {counted(scope.frames, 'frame')}"
        return Edited(scope.applied(clip, result), summary, warnings=tuple(warnings))
