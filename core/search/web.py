"""The match web (Kovar and Gleicher 2004): chains of moments that belong together, within and between takes."""

import io
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..library.packing import arrays_in
from ..work import Work, stage
from .moments import Moments
from .valleys import STRIDE, Chain, Embedding, valleys

VERSION = 2  # of the stored form, and of the way that chains are found
QUANTUM = 0.002  # of a stored distance
BIN = 8  # moments that share a row of the index of chains
LOST = 0.3  # a take is matched afresh once this share of its chains leads to takes that are gone


class TakeMatches(NamedTuple):
    """One take's chains. For each: `heads` (chains, 4) has its partner, first row, first column and length.

    A partner is a place in `partners`, and columns count within it. `steps` and `distances` have a byte for each cell.
    """

    partners: np.ndarray
    heads: np.ndarray
    steps: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, chains: list[Chain], moments: Moments) -> "TakeMatches":
        """Packs the chains that were found for a take."""
        firsts = np.array([chain.columns[0] for chain in chains], int)
        takes, partners = np.unique(moments.takes[firsts], return_inverse=True)
        rows, lengths = [chain.row for chain in chains], [len(chain.columns) for chain in chains]
        heads = np.column_stack([partners, rows, firsts - moments.starts[takes][partners], lengths]).astype(np.int32)
        steps = np.diff(np.concatenate([[0], *(chain.columns for chain in chains)]))
        steps[np.cumsum(lengths, dtype=int) - np.array(lengths, int)] = 0
        distances = np.concatenate([[], *(chain.distances for chain in chains)]) / QUANTUM
        keys = np.array([moments.keys[take] for take in takes], str)
        return cls(keys, heads, steps.astype(np.uint8), distances.round().astype(np.uint8))

    def lost(self, keys: Collection[str]) -> float:
        """Returns the share of the chains that lead to none of these takes."""
        is_gone = np.array([key not in keys for key in self.partners.tolist()], bool)
        return np.count_nonzero(is_gone[self.heads[:, 0]]) / max(len(self.heads), 1)


def weave(moments: Moments, known: Mapping[str, TakeMatches]) -> Work[dict[str, TakeMatches]]:
    """Finds each take's chains. Only takes that are not `known` are matched: each with itself and all before it."""
    keys = set(moments.keys)
    found = {key: known[key] for key in moments.keys if key in known and known[key].lost(keys) <= LOST}
    if len(found) == len(keys):
        return found
    # New takes go last, so that they meet every old one.
    order = np.argsort([key not in found for key in moments.keys], kind="stable")
    moments = moments if (np.diff(order) == 1).all() else moments.reordered(order)
    done, embedding = moments.starts[len(found)], Embedding.of(moments.shapes)
    for take in range(len(found), len(keys)):
        shares = (moments.starts[take : take + 2] - done) / (len(moments) - done)
        work = valleys(embedding, moments.starts[: take + 2])
        found[moments.keys[take]] = TakeMatches.of((yield from stage(work, *shares)), moments)
    return found


def packed(matches: Mapping[str, TakeMatches]) -> bytes:
    """Packs the chains of all takes into bytes."""
    file = io.BytesIO()
    columns = dict(zip(TakeMatches._fields, zip(*matches.values(), strict=True), strict=True))
    sizes = [[len(values) for values in own] for own in matches.values()]
    arrays: dict = {name: np.concatenate(values) for name, values in columns.items()}
    np.savez_compressed(file, version=VERSION, keys=list(matches), sizes=sizes, **arrays)
    return file.getvalue()


def unpacked(data: bytes) -> dict[str, TakeMatches]:
    """Reads what `packed` wrote. Empty if it is damaged or of another version, since it can be made again."""
    if (arrays := arrays_in(data)).get("version") != VERSION:
        return {}
    ends = np.cumsum(arrays["sizes"], axis=0)[:-1].T
    columns = [np.split(arrays[name], at) for name, at in zip(TakeMatches._fields, ends, strict=True)]
    return {key: TakeMatches(*own) for key, *own in zip(arrays["keys"].tolist(), *columns, strict=True)}


class MatchWeb:
    """Every chain twice, once from either side, in tables that answer for many ranges at once."""

    def __init__(self, moments: Moments, matches: Mapping[str, TakeMatches]) -> None:
        self.moments, start_of = moments, dict(zip(moments.keys, moments.starts.tolist(), strict=False))
        parts = [_cells(matches[key], start_of[key], start_of) for key in moments.keys]
        lengths, rows, columns, distances = map(np.concatenate, zip(*parts, strict=True))
        self._ends = np.cumsum(np.r_[lengths, lengths]) - 1
        self._starts = self._ends + 1 - np.r_[lengths, lengths]
        here, self._there, self._distances = np.r_[rows, columns], np.r_[columns, rows], np.r_[distances, distances]
        self.firsts, self.lasts = here[self._starts], here[self._ends]
        # Laid one after another, all chains make one rising line, on which a single search finds any cell.
        extents = self.lasts - self.firsts + 1
        self._shifts = (np.cumsum(extents) - extents - self.firsts).astype(np.int32)
        self._line = here + np.repeat(self._shifts, np.r_[lengths, lengths])

    def __len__(self) -> int:
        return len(self.firsts) // 2

    @cached_property
    def _bins(self) -> sparse.csr_array:
        first, counts = self.firsts // BIN, self.lasts // BIN - self.firsts // BIN + 1
        chains = np.repeat(np.arange(len(first), dtype=np.int32), counts)
        bins = np.arange(len(chains)) - np.repeat(np.cumsum(counts) - counts - first, counts)
        shape = (len(self.moments) // BIN + 1, len(first))
        return sparse.csr_array((np.ones(len(chains), bool), (bins, chains)), shape=shape)

    def crossing(self, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns pairs of a place in `moments` and a chain that passes through that moment."""
        which, chains = self._bins[moments.astype(int) // BIN].nonzero()
        inside = (self.firsts[chains] <= moments[which]) & (moments[which] <= self.lasts[chains])
        return which[inside], chains[inside]

    def across(self, chains: np.ndarray, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Follows chains from (chains, n) moments to those that match them, and tells how well.

        Past a chain's ends, time just goes on.
        """
        chains = chains[:, None]
        inside = moments.clip(self.firsts[chains], self.lasts[chains])
        along = inside + self._shifts[chains]
        cells = np.searchsorted(self._line, along.astype(np.int32), "right").clip(max=self._ends[chains]) - 1
        share = (along - self._line[cells]) / (self._line[cells + 1] - self._line[cells])
        there = self._there[cells] + share * (self._there[cells + 1] - self._there[cells])
        return there + moments - inside, self._distances[cells] * QUANTUM


def _cells(matches: TakeMatches, start: int, start_of: Mapping[str, int]) -> tuple[np.ndarray, ...]:
    """The lengths of the chains that lead to takes at hand; and their cells' rows, columns and distances."""
    partners, rows, columns, lengths = matches.heads.T
    origins = np.array([start_of.get(key, -1) for key in matches.partners.tolist()], int)[partners]
    firsts, climbed = np.cumsum(lengths) - lengths, np.cumsum(matches.steps, dtype=int)
    kept = np.repeat(origins >= 0, lengths)
    rows = start + STRIDE * (np.arange(len(kept)) + np.repeat(rows - firsts, lengths))
    columns = climbed + np.repeat(origins + columns - climbed[firsts], lengths)
    return lengths[origins >= 0], rows[kept].astype(np.int32), columns[kept].astype(np.int32), matches.distances[kept]
