"""Works out the bone map of a rig from its names, structure and shape together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..clip import Clip
from ..geometry import rotations as rot
from ..geometry.vectors import FORWARD, angle_between, cross, dot, length, unit
from ..skeleton import Skeleton
from ..skin import Skin
from .limb_search import ARM, BENT, LEG, LimbChain, LimbSearch, Pair
from .names import FINGERS, read_names
from .roles import SIDES, chain_from

HIP_WIDTH = 0.6  # of the distance between the knees; hip joints are at least this far apart
THIGH_SHARE = 0.5  # of a shin's length, which a thigh has at least
THIGH_SLANT = np.radians(50)  # from the line of a standing leg; a pelvis lies flatter
PAW_SHARE = 0.25  # of the two parts above it, which a paw or hoof adds to a leg at most
FOOT_SHARE = 0.35  # of a shin's length; joints this near to the foot's bone are in the foot


@dataclass
class BoneMap:
    """The bone for each role that was found. A role is doubtful when the bone's name does not bear it out."""

    bones: dict[str, int] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)


def recognise(
    skeleton: Skeleton, clip: Clip | None = None, chosen: Mapping[str, str] | None = None, skin: Skin | None = None
) -> BoneMap:
    """A take helps where the rest pose is not a body, and a skin tells the body's bones from helpers.

    `chosen` names the artist's bone for a role, or "" for none.
    """
    guess = _Guess(skeleton, clip, chosen or {}, skin)
    guess.limbs()
    guess.trunk()
    for side in SIDES:
        guess.toe(side)
        guess.shoulder(side)
        guess.fingers(side)
    guess.tail()
    return guess.found


class _Guess:
    def __init__(self, skeleton: Skeleton, clip: Clip | None, chosen: Mapping[str, str], skin: Skin | None) -> None:
        self.skeleton, self.tree = skeleton, skeleton.tree
        self.skinned = set(skin.used_bones if skin else ())
        self.hints = read_names(skeleton.names, self.skinned)
        self.rest = skeleton.rest.positions
        self.places = np.concatenate([self.rest[None], clip.sample(16).pose.positions]) if clip else self.rest[None]
        self.usable = np.array([not hint["helper"] for hint in self.hints])
        self.fleshed = np.any(self.tree.below[:, skin.used_bones], axis=1) if skin else np.ones(len(skeleton), bool)
        self.chosen = chosen
        self.found = BoneMap({role: skeleton.index(name) for role, name in chosen.items() if name})
        self.bones = self.found.bones

    def assign(self, role: str, bone: int, sure: bool = False) -> None:
        if role not in self.chosen:
            self.bones[role] = int(bone)
            if not (sure or self.hints[bone][role.partition(".")[0]] > 0.5):
                self.found.doubtful.add(role)

    def each(self, part: str) -> list[int]:
        return [self.bones[role] for side in SIDES if (role := f"{part}.{side}") in self.bones]

    def limbs(self) -> None:
        legs, arms = LimbSearch(self.tree, self.places, self.hints, self.usable, self.fleshed).best()
        legs = legs and self._on_ankles(self._from_hips(legs))
        left = self._leftward(legs, arms)
        named = [
            (1 if side == "L" else -1) * dot(unit(self._apart(pair)), unit(left)).mean()
            for pair in (legs, arms)
            if pair and (side := self.hints[pair.chains[0].joints[2]].side)
        ]
        # Some rigs are mirror images of their names. Going by those, they would walk backward.
        is_mirrored = bool(legs and named and max(named) < -0.8 and self._furthest_child(legs.chains[0].joints[2]))
        for pair, parts in ((legs, LEG), (arms, ARM)):
            if pair:
                side = None if is_mirrored else self.hints[pair.chains[0].joints[2]].side
                in_order = side == "L" if side else dot(self._apart(pair), left).sum() > 0
                for side, chain in zip(SIDES, pair.chains[:: 1 if in_order else -1], strict=True):
                    for part, bone in zip(parts, chain.joints, strict=True):
                        self.assign(f"{part}.{side}", bone)

    def _from_hips(self, legs: Pair) -> Pair:
        """A hind leg zigzags in three long parts. They are thigh, shin and foot, whatever they are called."""
        tops = [int(self.tree.parents[chain.joints[0]]) for chain in legs.chains]
        # The two halves of a pelvis start together.
        if length(self.rest[tops[0]] - self.rest[tops[1]]) < HIP_WIDTH * length(self._apart(legs)[0]):
            return legs
        for top, chain in zip(tops, legs.chains, strict=True):
            above, upper, lower = np.diff(self.places[-1, [top, *chain.joints]], axis=0)
            is_long = length(above) > THIGH_SHARE * length(upper)
            runs_down = angle_between(above, above + upper + lower) < THIGH_SLANT
            zigzags = dot(cross(unit(above), unit(upper)), cross(unit(upper), unit(lower))) < -(np.sin(BENT) ** 2)
            # If much of the leg is still to come, the third part is among it.
            beyond = self.places[-1, self.tree.below[chain.joints[2]]] - self.places[-1, chain.joints[2]]
            is_all = dot(beyond, unit(upper + lower)).max() < PAW_SHARE * chain.reach
            if not (is_long and runs_down and zigzags and is_all):
                return legs
        left, right = (
            chain._replace(joints=(top, *chain.joints[:2])) for top, chain in zip(tops, legs.chains, strict=True)
        )
        return legs._replace(chains=(left, right))

    def _on_ankles(self, legs: Pair) -> Pair:
        """Of a foot's several joints, the ankle is the first that carries skin."""

        def on_ankle(chain: LimbChain) -> LimbChain:
            thigh, shin, foot = chain.joints
            near = FOOT_SHARE * length(self.rest[foot] - self.rest[shin])
            joints = [
                bone
                for bone in self.tree.path(shin, foot)
                if bone in self.skinned and length(self.rest[bone] - self.rest[foot]) < near
                if not (self.hints[bone]["twist"] or self.hints[bone]["shin"] == 1)
            ]
            return chain._replace(joints=(thigh, shin, joints[0] if joints else foot))

        return legs._replace(chains=(on_ankle(legs.chains[0]), on_ankle(legs.chains[1])))

    def _apart(self, pair: Pair) -> np.ndarray:
        return self.places[:, pair.chains[0].joints[0]] - self.places[:, pair.chains[1].joints[0]]

    def _leftward(self, legs: Pair | None, arms: Pair | None) -> np.ndarray:
        """The body's left in each pose, given that toes and knees point forward."""
        left = np.zeros((len(self.places), 3))
        for chain in legs.chains if legs else ():
            hip, knee, ankle = (self.places[:, joint] for joint in chain.joints)
            up, reach = unit(hip - ankle), chain.reach
            toe = self._furthest_child(chain.joints[2])
            if toe is None:
                tail = rot.rotate(self.skeleton.rest.rotations[chain.joints[2]], self.skeleton.tails[chain.joints[2]])
                toes = np.vstack([0.1 * reach * unit(tail), np.zeros((len(up) - 1, 3))])
            else:
                toes = self.places[:, toe] - ankle
            ahead = toes + knee - ankle + 0.005 * reach * FORWARD
            if arms:  # on four legs, the shoulders are far in front
                ahead = ahead + 0.3 * (self.places[:, [arm.joints[0] for arm in arms.chains]].mean(axis=1) - hip)
            left += cross(up, ahead)
        return left

    def _furthest_child(self, bone: int) -> int | None:
        children = [
            child for child in self.tree.children(bone) if self.usable[child] and not self.hints[child]["twist"]
        ]
        return max(children, key=lambda child: length(self.rest[child] - self.rest[bone]), default=None)

    def trunk(self) -> None:
        thighs, arms, tree = self.each("thigh"), self.each("upper_arm"), self.tree
        if len(thighs) < 2:
            return
        hips = tree.common_ancestor(thighs + arms)
        # Some rigs hang the thighs from the first spine bone, and the collar bones from the neck.
        if hips and self.hints[hips]["spine"] and self.hints[tree.parents[hips]]["hips"]:
            hips = int(tree.parents[hips])
        self.assign("hips", hips, sure=hips == tree.parents[thighs[0]] and not self.found.doubtful)
        hips = self.bones.get("hips", hips)
        chest = tree.common_ancestor(arms) if len(arms) == 2 else hips
        if self.hints[chest]["neck"] and tree.parents[chest] != hips:
            chest = int(tree.parents[chest])
        if chest != hips:
            self.assign("chest", chest, sure=not self.found.doubtful)
        self._head(self.bones.get("chest", hips), thighs + arms)

    def _head(self, chest: int, limbs: list[int]) -> None:
        tree = self.tree
        free = tree.below[chest] & ~tree.below[limbs].any(axis=0) & ~tree.below[:, limbs].any(axis=1) & self.usable
        options = np.flatnonzero(free).tolist()
        named = [bone for bone in options if self.hints[bone]["head"] and not self.hints[bone].is_leaf]
        if named := [bone for bone in named if not self.hints[bone].side]:
            return self.assign("head", min(named, key=lambda bone: tree.depths[bone]))
        starts = [bone for bone in options if not free[tree.parents[bone]] and not self.hints[bone]["tail"]]
        if not starts:
            return None
        # The neck leads furthest from the hips along the line of the back; a head has a face or a long last bone.
        back = unit(self.places[-1, chest] - self.places[-1, limbs[:2]].mean(axis=0))
        neck = max(starts, key=lambda start: dot(self.places[-1, tree.below[start]], back).max())
        chain = chain_from(self.skeleton, self.hints, neck)[:4]
        chain = tuple(bone for bone in chain if self.fleshed[bone]) or chain
        # A face's own root starts where the head does.
        chain = tuple(b for b in chain if b == neck or length(self.skeleton.offsets[b]) > 1e-3 * self.skeleton.size)
        forks = [bone for bone in chain if len(tree.children(bone)) > 1]
        steps = length(np.diff(self.rest[list(chain)], axis=0))
        ends_in_marker = len(steps) > 1 and steps[-1] > 1.3 * steps[:-1].max()
        return self.assign("head", forks[0] if forks else chain[-1 - ends_in_marker])

    def toe(self, side: str) -> None:
        if (foot := self.bones.get(f"foot.{side}")) is None or (toe := self._furthest_child(foot)) is None:
            return
        named = [child for child in self.tree.children(foot) if self.hints[child]["toe"]]
        toe = max(named, key=lambda child: self.tree.below[child].sum(), default=toe)
        shin = length(self.rest[foot] - self.rest[self.tree.parents[foot]])
        if length(self.rest[toe] - self.rest[foot]) > 0.05 * shin and not self.hints[toe]["helper"]:
            self.assign(f"toe.{side}", toe)

    def shoulder(self, side: str) -> None:
        arms = self.each("upper_arm")
        if len(arms) == 2 and (path := self.tree.path(self.tree.common_ancestor(arms), arms[SIDES.index(side)])[:-1]):
            self.assign(f"shoulder.{side}", max(path, key=lambda bone: self.hints[bone]["shoulder"]))

    def fingers(self, side: str) -> None:
        if (hand := self.bones.get(f"hand.{side}")) is None:
            return
        members = np.flatnonzero(self.tree.below[hand] & self.usable).tolist()[1:]
        members = [bone for bone in members if not self.hints[bone].is_leaf]
        digits = [bone for bone in members if not self.hints[bone].is_palm]
        # "Finger_01" is a thumb on some rigs, but not beside a bone called "Thumb".
        bases = {
            finger: max(named, key=lambda bone: self.hints[bone][finger])
            for finger in FINGERS
            if (named := [bone for bone in digits if self.hints[bone][finger]])
        }
        if not bases or self.tree.below[np.ix_(*[list(bases.values())] * 2)].sum() > len(bases):
            bases = self._fingers_by_shape(hand, members) or bases
        if bases and "middle" not in bases:
            # One chain may stand for all the fingers that have none of their own.
            below, known = self.tree.below, list(bases.values())
            taken = np.any(below[known] | below[:, known].T, axis=0)
            if merged := [bone for bone in digits if self.hints[bone]["finger"] and not taken[bone]]:
                bases["middle"] = merged[0]
        for finger, bone in bases.items():
            chain = chain_from(self.skeleton, self.hints, bone)
            # A fourth bone that starts at the wrist is the palm's.
            reach = length(self.rest[list(chain[:2])] - self.rest[hand])
            in_palm = len(chain) > 3 and finger != "thumb" and reach[0] < 0.55 * reach[1]
            is_named = bool(self.hints[bone][finger] or self.hints[bone]["finger"])
            self.assign(f"{finger}.{side}", chain[int(in_palm)], sure=is_named)

    def _fingers_by_shape(self, hand: int, members: list[int]) -> dict[str, int]:
        """The thumb's tip lies apart from the others, and the rest follow in order from it."""
        palm = next((bone for bone in [hand, *members] if len(self.tree.children(bone)) >= 3), None)
        bases = [bone for bone in members if self.tree.parents[bone] == palm and self.tree.children(bone)]
        if not 3 <= len(bases) <= 5:
            return {}
        knuckles = self.rest[[self.tree.children(base)[0] for base in bases]]
        tips = self.rest[[chain_from(self.skeleton, self.hints, base)[-1] for base in bases]]
        thumb = int(length(tips - np.median(tips, axis=0)).argmax())
        fingers = np.delete(knuckles, thumb, axis=0)
        row = np.linalg.svd(fingers - fingers.mean(axis=0))[2][0]
        row *= np.sign(dot(fingers.mean(axis=0) - knuckles[thumb], row))
        order = sorted(range(len(bases)), key=lambda index: (index != thumb, dot(knuckles[index], row)))
        return {finger: bases[index] for finger, index in zip(FINGERS, order, strict=False)}

    def tail(self) -> None:
        if "hips" not in self.bones:
            return
        tree, mapped = self.tree, [bone for role, bone in self.bones.items() if role != "hips"]
        spare = ~tree.below[:, mapped].any(axis=1) & ~tree.below[mapped].any(axis=0) & tree.below[self.bones["hips"]]
        starts = [bone for bone in np.flatnonzero(spare & self.usable).tolist() if not spare[tree.parents[bone]]]
        named = [bone for bone in starts if self.hints[bone]["tail"] and not self.hints[bone].side]
        nameless = [bone for bone in starts if not self.hints[bone].meanings and tree.below[bone].sum() >= 3]
        if options := named or (nameless if len(nameless) == 1 else []):
            self.assign("tail", options[0])
