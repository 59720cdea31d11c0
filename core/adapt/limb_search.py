"""Finds the two legs and two arms: mirrored chains of two long bones, with names as a tie-breaker."""

from itertools import combinations
from math import dist
from typing import NamedTuple

import numpy as np

from ..geometry.kinematics import Tree
from ..geometry.vectors import angle_between, length
from .names import Hint

LEG, ARM = ("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand")
LONGEST_GAP = 4  # bones from one joint to the next, twist bones included
SHORTLIST = 60
BENT = np.radians(14)  # a bone that is split for its twist bends less
BARE_COST = 0.8  # for a joint that moves no skin; a fitting name earns 1


class LimbChain(NamedTuple):
    joints: tuple[int, int, int]
    reach: float
    score: float


class Pair(NamedTuple):
    chains: tuple[LimbChain, LimbChain]
    score: float


class LimbSearch:
    """`places` (poses, bones, 3) holds the rest pose and any poses of a take.

    `usable` bones may be part of a limb, and `fleshed` ones, which move the skin, are preferred.
    """

    def __init__(
        self, tree: Tree, places: np.ndarray, hints: list[Hint], usable: np.ndarray, fleshed: np.ndarray
    ) -> None:
        self.tree, self.places, self.hints, self.usable = tree, places, hints, usable
        self.fleshed = fleshed

    def best(self) -> tuple[Pair | None, Pair | None]:
        """The legs and the arms."""
        chains = self._chains()
        legs, arms = self._pairs(chains, LEG, ARM), self._pairs(chains, ARM, LEG)
        options: list[tuple[float, Pair | None, Pair | None]] = [(0.0, None, None)]
        options += [(pair.score, pair, None) for pair in legs] + [(pair.score - 0.1, None, pair) for pair in arms]
        for leg_pair in legs:
            for arm_pair in arms:
                if not self._overlap(leg_pair, arm_pair) and arm_pair.chains[0].reach > 0.25 * leg_pair.chains[0].reach:
                    # Legs branch off nearer the root than arms do.
                    order = np.sign(self._fork_depth(arm_pair) - self._fork_depth(leg_pair))
                    options.append((leg_pair.score + arm_pair.score + 0.3 * order, leg_pair, arm_pair))
        return max(options, key=lambda option: option[0])[1:]

    def _chains(self) -> list[LimbChain]:
        """Every three joints in a line of descent, scored by shape alone."""
        links = self._links()
        beyond = {
            end: float(length(self.places[-1, self.tree.below[end]] - self.places[-1, end]).max()) for end in links
        }
        found = []
        for end, ups in links.items():
            for middle, lower, lower_cost in ups:
                for top, upper, upper_cost in links.get(middle, []):
                    # A hand or foot is shorter than the bone above it.
                    cost = lower_cost + upper_cost + min(max(beyond[end] / lower - 0.9, 0), 0.5)
                    cost += sum(BARE_COST for joint in (top, end) if not self.fleshed[joint])
                    found.append(((top, middle, end), upper + lower, min(upper, lower), cost))
        longest = max((shorter for _, _, shorter, cost in found if cost < 0.25), default=0.0) or 1.0
        return [LimbChain(joints, reach, min(shorter / longest, 1.2) - cost) for joints, reach, shorter, cost in found]

    def _links(self) -> dict[int, list[tuple[int, float, float]]]:
        """For each bone: the ancestors that could be the joint above it, their distance, and the cost of skipping."""
        parents, places = self.tree.parents, self.places
        tiny = 1e-4 * float(np.ptp(places[0], axis=0).max())
        links: dict[int, list[tuple[int, float, float]]] = {}
        bones = np.flatnonzero(self.usable & (parents > 0))
        previous, above, costs = bones, parents[bones], np.zeros(len(bones))
        twists = np.array([hint["twist"] > 0 for hint in self.hints])
        for _ in range(LONGEST_GAP):
            spans = np.median(length(places[:, bones] - places[:, above]), axis=0)
            for bone, top, span, cost in zip(bones.tolist(), above.tolist(), spans, costs, strict=True):
                if span > tiny and self.usable[top] and not twists[top] and not twists[bone]:
                    links.setdefault(bone, []).append((top, float(span), float(cost)))
            going = parents[above] > 0
            bones, previous, above, costs = bones[going], above[going], parents[above[going]], costs[going]
            # A joint that bends is a real one, and a limb's bone cannot run past it.
            before, after = places[:, previous] - places[:, above], places[:, bones] - places[:, previous]
            bends = np.percentile(angle_between(before, after), 90, axis=0) if len(bones) else np.zeros(0)
            is_real = (bends > BENT) & (np.minimum(length(before[0]), length(after[0])) > tiny)
            costs = costs + np.where(twists[previous], 0, np.where(is_real, 1.5, 0.3))
        return links

    def _pairs(self, chains: list[LimbChain], roles: tuple[str, ...], others: tuple[str, ...]) -> list[Pair]:
        """The best mirrored pairs for a kind of limb; no two of them share a branch."""
        scores = [[_name_score(hint, role, roles, others) for hint in self.hints] for role in roles]
        named = [
            chain._replace(score=chain.score + sum(own[joint] for own, joint in zip(scores, chain.joints, strict=True)))
            for chain in chains
        ]
        shortlist = sorted((chain for chain in named if chain.score > 0.15), key=lambda chain: -chain.score)[:SHORTLIST]
        pairs, depths, rest = [], self.tree.depths.tolist(), self.places[0].tolist()
        for a, b in combinations(shortlist, 2):
            mismatch = abs(a.reach - b.reach) / max(a.reach, b.reach)
            if mismatch < 0.25 and not self._related(a, b):
                sides = {self.hints[chain.joints[2]].side for chain in (a, b)}
                is_uneven = any(depths[ours] != depths[theirs] for ours, theirs in zip(a.joints, b.joints, strict=True))
                doubt = 3 * mismatch + 0.3 * is_uneven + 2 * (sides not in ({None}, {"L", "R"}))
                # Collar bones start together; limbs do not.
                doubt += 1.0 * (dist(rest[a.joints[0]], rest[b.joints[0]]) < 0.09 * a.reach)
                pairs.append(Pair((a, b), a.score + b.score - doubt))
        distinct: list[Pair] = []
        for pair in sorted(pairs, key=lambda pair: -pair.score):
            if pair.score > 0 and len(distinct) < 6 and not any(self._overlap(pair, other) for other in distinct):
                distinct.append(pair)
        return distinct

    def _related(self, a: LimbChain, b: LimbChain) -> bool:
        return bool(self.tree.below[a.joints[0], b.joints[0]] or self.tree.below[b.joints[0], a.joints[0]])

    def _overlap(self, first: Pair, second: Pair) -> bool:
        return any(self._related(a, b) for a in first.chains for b in second.chains)

    def _fork_depth(self, pair: Pair) -> int:
        return int(self.tree.depths[self.tree.common_ancestor([chain.joints[0] for chain in pair.chains])])


def _name_score(hint: Hint, role: str, roles: tuple[str, ...], others: tuple[str, ...]) -> float:
    foreign = hint.meanings and not any(hint[own] for own in roles)
    return hint[role] - 0.7 * bool(foreign) - 0.5 * any(hint[other] for other in others) - 0.4 * hint.is_leaf
