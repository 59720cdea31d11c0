"""Poses the figure straight from its landmarks. The solver starts here, and keeps what the points do not decide."""

from collections.abc import Mapping

import numpy as np

from ..frames.smoothing import blurred, whittaker_smooth
from ..frames.spans import ease
from ..geometry import rotations as rot
from ..geometry.vectors import FORWARD, LEFT, UP, across, angle_between, cross, dot, length, signed_angle, unit
from .figure import HIPS, INDEX, NAMES, SHIN_LENGTH, SIDES, USUAL
from .landmarks import SITES

# Radians of bend. Up to STRAIGHT a limb's plane means nothing, and CLEAR more make it sure. A bend the wrong way needs
# BACKWARDS more, since a joint that is locked past straight is likelier than a limb that is turned right round.
STRAIGHT, CLEAR, BACKWARDS = np.radians(4), np.radians(15), np.radians(25)
NOISY = 4.0  # radians of bend that noise alone can give, for each share by which the limb's lengths waver
SURE = 8000.0  # the pull of a clear bend on a limb's twist, over that of its usual twist
TWIST_MEMORY = 0.6  # seconds in which a straight limb goes back to its usual twist
TOES_LEAD = 3.0  # how much more the foot says about a straight leg's twist than the hips do
LIFTED, LEVELLING = 0.15, 0.05  # metres above the other at which a foot no longer lies level; seconds that this takes
LEANING = (0.45, 0.8)  # cosines of a shin's lean, between which its foot comes to lie level
CENTRINGS = 2  # times that the joints are found again under their markers, once the bones' turns are roughly known
HANGING = np.radians(78)  # below the horizontal, for an arm that has no points
# The middle of a left limb's range. Its twist is measured from there, and is undefined only at the opposite direction.
MID_LEG, MID_ARM = np.array([0.2, -0.6, -1.0]), np.array([1.0, -0.6, -0.5])


class Landmarks:
    """Holds the track (frames, 3) of each landmark that a take has, by its name in `SITES`."""

    def __init__(self, tracks: Mapping[str, np.ndarray]) -> None:
        self.tracks = tracks

    def marking(self, joint: str) -> list[str]:
        """Lists the landmarks that show where a joint is."""
        if joint in self.tracks:
            return [joint]
        return [name for name in self.tracks if SITES[name].marks and SITES[name].joint == INDEX[joint]]

    def mean(self, *names: str) -> np.ndarray | None:
        """Averages those of the landmarks that the take has."""
        found = [self.tracks[name] for name in names if name in self.tracks]
        return np.mean(found, axis=0) if found else None

    def near(self, joint: str) -> np.ndarray | None:
        """Returns a track that stays near a joint."""
        return self.mean(*self.marking(joint))

    def at(self, joint: str) -> np.ndarray:
        """Returns a track near a joint that is not among the `missing`."""
        return np.mean([self.tracks[name] for name in self.marking(joint)], axis=0)

    def usual(self, joint: str) -> np.ndarray:
        """Returns where that track's point is on the usual figure at rest."""
        return USUAL.rest.positions[INDEX[joint]] + np.mean([SITES[name].place for name in self.marking(joint)], axis=0)

    def centred(self, world: np.ndarray) -> "Landmarks":
        """Adds the centre of each joint that has markers beside it, given the bones' rotations (frames, bones, 4)."""
        centres, size = {}, self.size
        for joint in NAMES:
            if names := self.marking(joint):
                steps = [rot.rotate(world[:, SITES[name].bone], size * SITES[name].place) for name in names]
                centres[joint] = self.at(joint) - np.mean(steps, axis=0)
        return Landmarks({**self.tracks, **centres})

    @property
    def top(self) -> np.ndarray | None:
        """Returns a track at the top of the back."""
        left, right = self.near("upper_arm.L"), self.near("upper_arm.R")
        return self.near("neck") if "neck" in self.tracks or left is None or right is None else (left + right) / 2

    @property
    def has_pelvis(self) -> bool:
        """Tells whether markers on the pelvis show how it is turned."""
        behind = "sacrum" in self.tracks or {"psis.L", "psis.R"} <= set(self.tracks)
        return behind and {"asis.L", "asis.R"} <= set(self.tracks)

    @property
    def missing(self) -> list[str]:
        """Lists in words the parts without which there is no fit."""
        has_hips = self.has_pelvis or ({"thigh.L", "thigh.R"} <= set(self.tracks) and self.top is not None)
        legs = [
            f"the {word} {part}"
            for joint, part in (("shin", "knee"), ("foot", "ankle"))
            for side, word in (("L", "left"), ("R", "right"))
            if not self.marking(f"{joint}.{side}")
        ]
        return legs if has_hips else ["the pelvis", *legs]

    @property
    def size(self) -> float:
        """Returns the performer's size over the usual figure's, by the shins."""
        shins = np.array([length(self.at(f"shin.{side}") - self.at(f"foot.{side}")) for side in SIDES])
        seen = shins[np.isfinite(shins)]
        return float(np.median(seen)) / SHIN_LENGTH if len(seen) else 0.0


def first_pose(marks: Landmarks, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """Returns each bone's rotation in its parent's space (frames, bones, 4), and the place of the hips (frames, 3)."""
    world, hips = _posed(marks, fps)
    for _ in range(CENTRINGS):
        world, hips = _posed(marks.centred(world), fps)
    return USUAL.tree.local_rotations(world), hips


def _posed(marks: Landmarks, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """The bones' rotations in the world, and the place of the hips."""
    pelvis, thighs = _pelvis(marks)
    middle = (thighs["L"] + thighs["R"]) / 2
    chest = _chest(marks, pelvis, middle)
    world = np.repeat(chest[:, None], len(NAMES), axis=1)
    world[:, 0], world[:, HIPS] = rot.IDENTITY, pelvis
    world[:, INDEX["spine"]] = rot.slerp(pelvis, chest, 1 / 3)
    world[:, INDEX["chest"]] = rot.slerp(pelvis, chest, 2 / 3)
    for side in SIDES:
        bones = [INDEX[f"{name}.{side}"] for name in ("thigh", "shin", "foot", "toe", "upper_arm", "forearm", "hand")]
        turns = [*_leg(marks, side, pelvis, thighs[side], fps), *_arm(marks, side, chest, fps)]
        world[:, bones] = np.stack(turns, axis=1)
    hips = middle - rot.rotate(pelvis, marks.size * USUAL.offsets[INDEX["thigh.L"]] * UP)
    return world, hips


def _aimed(rest: np.ndarray, rest_hint: np.ndarray, direction: np.ndarray, hint: np.ndarray) -> np.ndarray:
    """The turn that takes `rest` to `direction`, and `rest_hint` as near to `hint` as it can."""
    return rot.change(rot.from_axes(rest, rest_hint), rot.from_axes(direction, hint))


def _pelvis(marks: Landmarks) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """How the pelvis is turned, and where each thigh starts."""
    tracks, behind = marks.tracks, marks.mean("psis.L", "psis.R", "sacrum")
    if behind is None or not marks.has_pelvis:
        left, right = tracks["thigh.L"], tracks["thigh.R"]
        return _aimed(LEFT, UP, left - right, marks.top - (left + right) / 2), {"L": left, "R": right}
    front, usual_front = (tracks["asis.L"] + tracks["asis.R"]) / 2, SITES["asis.L"].place * (1 - LEFT)
    turn = _aimed(LEFT, usual_front - SITES["sacrum"].place, tracks["asis.L"] - tracks["asis.R"], front - behind)
    steps = {side: marks.size * (USUAL.offsets[INDEX[f"thigh.{side}"]] - usual_front) for side in SIDES}
    return turn, {side: tracks.get(f"thigh.{side}", front + rot.rotate(turn, step)) for side, step in steps.items()}


def _chest(marks: Landmarks, pelvis: np.ndarray, middle: np.ndarray) -> np.ndarray:
    top, left, right = marks.top, marks.near("upper_arm.L"), marks.near("upper_arm.R")
    if top is None:
        return pelvis
    return _aimed(UP, LEFT, top - middle, rot.rotate(pelvis, LEFT) if left is None or right is None else left - right)


def _swung(parent: np.ndarray, rest: np.ndarray, middle: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """A limb's rotation if it goes without twisting to the `middle` of its range, and from there to `direction`."""
    swing = rot.multiply(rot.between(middle, rot.unrotate(parent, direction)), rot.between(rest, middle))
    return rot.multiply(parent, swing)


def _hinged(
    rest: np.ndarray, axis: np.ndarray, upper: np.ndarray, lower: np.ndarray, usual: np.ndarray, fps: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rotations of a limb's two bones, which rest along `rest` and fold about `axis`.

    The twist is that of the limb's plane where it is bent. Where it is straight, the twist passes smoothly from one
    bend to the next, by way of the hinge's `usual` direction.
    """
    wavering = np.mean([length(part).std() / length(part).mean() for part in (upper, lower)])
    upper, lower = unit(upper), unit(lower)
    usual = unit(across(usual, upper))
    twist = signed_angle(usual, cross(upper, lower), upper)
    doubt = STRAIGHT + NOISY * wavering + BACKWARDS * np.sin(twist / 2) ** 4
    pulls = SURE * ease((angle_between(upper, lower) - doubt) / CLEAR) ** 2
    # As points on a circle, twists on either side of a half turn are neighbours.
    circle = np.column_stack([pulls * np.cos(twist) + 1, pulls * np.sin(twist)]) / (pulls[:, None] + 1)
    if len(twist) > 2:
        circle = whittaker_smooth(circle, pulls + 1, (0, (TWIST_MEMORY * fps) ** 2, 0))
    hinge = rot.rotate(rot.about(upper, np.arctan2(circle[:, 1], circle[:, 0])), usual)
    first = _aimed(rest, axis, upper, hinge)
    return first, rot.multiply(first, rot.about(axis, signed_angle(upper, lower, hinge)))


def _leg(marks: Landmarks, side: str, pelvis: np.ndarray, hip: np.ndarray, fps: float) -> list[np.ndarray]:
    knee, ankle, toe = marks.at(f"shin.{side}"), marks.at(f"foot.{side}"), marks.near(f"toe.{side}")
    usual = rot.rotate(_swung(pelvis, -UP, MID_LEG * SIDES[side], knee - hip), LEFT)
    if toe is not None:
        shown = cross(unit(toe - ankle), unit(ankle - knee))
        usual = usual + TOES_LEAD * shown * length(shown)[:, None]
    thigh, shin = _hinged(-UP, LEFT, knee - hip, ankle - knee, usual, fps)

    # Points do not show how a foot rolls. The one that bears the body lies level, and the other follows its shin.
    above = ankle[:, 2] - np.minimum(marks.at("foot.L"), marks.at("foot.R"))[:, 2]
    upright = ease((dot(unit(knee - ankle), UP) - LEANING[0]) / (LEANING[1] - LEANING[0]))
    level = blurred(upright * ease(1 - above / (LIFTED * marks.size)), LEVELLING * fps).clip(0, 1)
    foot = rot.slerp(shin, rot.multiply(rot.between(rot.rotate(shin, UP), UP), shin), level)
    if toe is not None:
        ahead = marks.usual(f"toe.{side}") - marks.usual(f"foot.{side}")
        foot = _aimed(ahead, LEFT, toe - ankle, rot.rotate(foot, LEFT))
    return [thigh, shin, foot, foot]


def _arm(marks: Landmarks, side: str, chest: np.ndarray, fps: float) -> list[np.ndarray]:
    out = LEFT * SIDES[side]
    shoulder, elbow, wrist = (marks.near(f"{joint}.{side}") for joint in ("upper_arm", "forearm", "hand"))
    if shoulder is None or elbow is None:
        return [rot.multiply(chest, rot.about(cross(UP, out), HANGING))] * 3
    axis, lower = cross(out, FORWARD), elbow - shoulder if wrist is None else wrist - elbow
    usual = rot.rotate(_swung(chest, out, MID_ARM * SIDES[side], elbow - shoulder), axis)
    upper_arm, forearm = _hinged(out, axis, elbow - shoulder, lower, usual, fps)
    for pair in (("thumb_wrist", "little_wrist"), ("index", "pinky")):
        thumb, little = (marks.tracks.get(f"{name}.{side}") for name in pair)
        if thumb is not None and little is not None:
            return [upper_arm, forearm, _aimed(out, FORWARD, lower, thumb - little)]
    return [upper_arm, forearm, forearm]
