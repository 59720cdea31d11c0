"""Drags that pose the rig from arrays: a family's target, and a hand or foot with the library's poses."""

from collections.abc import Callable

import numpy as np
from bpy.types import Object

from ...core.clip import Clip
from ...core.errors import MotionError
from ...core.family.family import Member
from ...core.family.posing import PoseDatabase, Poser
from ...core.family.reaching import limb_named, place_of
from ...core.geometry.vectors import dot, length
from ...core.wording import millimetres
from ...core.work import Work, finish, stage
from ..bridge.library import pose_databases
from ..bridge.library.families import OpenFamily, TargetRig, open_family
from ..bridge.properties.access import current_scene
from ..bridge.properties.search import LIMBS, VALUES, FamilyItem
from ..bridge.viewport import previews
from ..bridge.viewport.pointing import Mouse
from ..by_example.pulling import HANDLES


def _preview(host: TargetRig, pose: Callable[[], Clip]) -> previews.Preview:
    return previews.Preview("pull", host.take, lambda frame: host.shown(pose(), frame))


def _pulled(mouse: Mouse, point: np.ndarray, notches: int) -> np.ndarray:
    return np.array(mouse.beside(point + notches * np.array(mouse.step_away)))


class FamilyPull:
    """Drags a family's target, or its value along the line of its samples."""

    def __init__(self, opened: OpenFamily, goal: np.ndarray) -> None:
        self.opened, self.goal = opened, goal
        if len(goal) > 1 and not opened.family.parameter.limb:
            raise MotionError("A function of several numbers cannot be dragged. Type its value, and press Apply")
        self.preview = _preview(finish(opened.host.as_posed()), lambda: self.pose)
        self.show(goal)

    def show(self, goal: np.ndarray) -> str:
        """Poses the rig for a goal, and says what it shows."""
        opened, family = self.opened, self.opened.family
        self.goal, (self.pose, value) = goal, finish(family.pose(goal))
        self.pose = opened.placed(self.pose)
        self.preview.show(current_scene().frame_current)
        HANDLES[:] = [tuple(opened.in_world(family.region.spot(goal)))]
        if not family.parameter.limb:
            return opened.worded(goal)
        outside = "" if family.is_met(goal, value) else f"{millimetres(float(length(goal - value)))} out of reach    "
        return f"{outside}Wheel: nearer or further"

    def grab(self, mouse: Mouse) -> None:
        """Does nothing, since there is only the target to take hold of."""

    def move(self, mouse: Mouse, notches: int) -> str:
        """Follows the mouse, and says what the rig shows."""
        opened, samples = self.opened, self.opened.family.samples
        if opened.family.parameter.limb:
            point = _pulled(mouse, opened.in_world(self.goal), notches)
            return self.show(opened.home.inverse.of(opened.host.upright(point)))
        # The nearest point, on the screen, of the line through the samples.
        points = np.array([mouse.on_screen(spot) for spot in opened.in_world(samples.spots)])
        steps = np.diff(points, axis=0)
        shares = (-dot(points[:-1], steps) / np.maximum(dot(steps, steps), 1e-9)).clip(0, 1)
        near = int(length(points[:-1] + shares[:, None] * steps).argmin())
        return self.show(samples.values[near] + shares[near] * (samples.values[near + 1] - samples.values[near]))

    def options(self) -> dict[str, object]:
        """Returns the value that was dragged to."""
        return {VALUES[self.opened.kind]: self.opened.setting(self.goal)}


class LimbPull:
    """Drags a hand or foot, from the pose that the rig has now, keyed or not."""

    def __init__(self, host: TargetRig, database: PoseDatabase) -> None:
        self.host, self.database, now = host, database, finish(host.as_posed())
        self.pose = self.start = now.take.clip
        self.preview = _preview(now, lambda: self.pose)
        self.ends = {limb.name: host.in_world(place_of(self.start, limb)[0]) for limb in host.body.anatomy.limbs}

    @classmethod
    def open(cls, obj: Object) -> Work["LimbPull"]:
        """Reads a rig, and the library's poses on it."""
        host = yield from stage(TargetRig.open(obj), 0, 0.1)
        return cls(host, (yield from stage(pose_databases.open_database(host.take), 0.1, 1)))

    def choose(self, name: str) -> None:
        """Picks the limb to move."""
        self.poser = Poser(self.database, self.start, limb_named(self.host.body, name))
        self.target = self.ends[name]

    def show(self, target: np.ndarray) -> float:
        """Poses the rig for a target, and returns how far that is out of reach."""
        self.target, goal = target, self.host.upright(target)
        self.pose = finish(self.poser.at(goal))
        self.preview.show(current_scene().frame_current)
        return float(length(place_of(self.pose, self.poser.limb)[0] - goal))

    @property
    def name(self) -> str:
        """Returns the name of the chosen hand or foot."""
        return next(label for key, label, *_ in LIMBS if key == self.poser.limb.name)

    def grab(self, mouse: Mouse) -> None:
        """Picks the hand or foot that is nearest to the mouse."""
        self.choose(min(self.ends, key=lambda name: mouse.on_screen(self.ends[name]).length))
        self.grip = mouse.on_screen(self.target)

    def move(self, mouse: Mouse, notches: int) -> str:
        """Follows the mouse, and says what the rig shows."""
        mouse.place += self.grip
        self.show(_pulled(mouse, self.target, notches))
        HANDLES[:] = [tuple(self.target)]
        return f"{self.name}    Wheel: nearer or further"

    def options(self) -> dict[str, object]:
        """Returns the limb, and where it was dragged to."""
        return {"limb": self.poser.limb.name, "location": self.target.tolist()}


class SliderPreview(previews.Preview):
    """On the frame where the slider was moved, the pose that shows its value. On others, the blend as it plays."""

    def __init__(self, kind: str, opened: OpenFamily) -> None:
        super().__init__(kind, opened.host.take, self._pose_at)
        self.opened = opened
        self.member: Member | None = None

    @classmethod
    def open(cls, kind: str, obj: Object, item: FamilyItem) -> Work["SliderPreview"]:
        """Opens a stored family on a rig."""
        return cls(kind, (yield from open_family((yield from TargetRig.open(obj)), item, item.examples)))

    def follow(self, item: FamilyItem, frame: int) -> None:
        """Shows the value that the item has now."""
        self.goal, self.frame, self.member = self.opened.goal(item), frame, None
        self.opened.mark(item, self.goal)
        self.show(frame)

    def _pose_at(self, index: int) -> Clip:
        family, host, frame = self.opened.family, self.opened.host, current_scene().frame_current
        if frame == self.frame:
            return host.shown(self.opened.placed(finish(family.pose(self.goal))[0]), index)
        self.member = member = self.member or family.solve(self.goal)
        pose = member.blend.poses(np.array([min(max(frame - 1, 0), len(member.blend) - 1)]))
        return host.shown(self.opened.placed(member.move.applied(pose, host.body.root_bone)), index)
