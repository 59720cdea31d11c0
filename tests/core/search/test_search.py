"""The match web, and searches in it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from takes import real, skinned, walking

from core.adapt.retargeting import retarget
from core.edit.placing import PlanarTransform
from core.errors import MotionError
from core.example.figures import STUBBY
from core.library.library import Library
from core.library.profiles import Motion
from core.search import web as webs
from core.search.finding import find
from core.search.moments import moments_of, parts_of
from core.timing.sampling import clip_at
from core.work import finish

OTHER_PEOPLE = ["skeletons/bandai_namco_1/dataset-1_walk_normal_001.bvh", "skeletons/games105/walk_and_turn_left.bvh"]
WALKS = [f"cmu/{name}.bvh" for name in ("16_15", "16_22", "16_32", "07_01", "02_01", "05_01")] + OTHER_PEOPLE
RUNS = [f"cmu/{name}.bvh" for name in ("16_35", "16_45", "16_55", "09_02", "02_03")]
OTHERS = [f"cmu/{name}.bvh" for name in ("16_01", "16_03", "02_05", "14_04")]
NAMES = WALKS + RUNS + OTHERS


@cache
def library():
    return Library.of({name: Motion(*real(name, 1900)) for name in NAMES}, 60)


def web_of(takes, parts=(), known=None):
    moments = finish(moments_of(takes, parts))
    return webs.MatchWeb(moments, finish(webs.weave(moments, known or {})))


@cache
def whole():
    return web_of(library())


def found_in(matches):
    return {NAMES[match.take] for match in matches}


@pytest.mark.parametrize(("kind", "span"), [(WALKS, (60, 130)), (RUNS, (15, 60))])
def test_a_gait_finds_its_own_kind_by_any_performer_and_no_other(kind, span):
    matches = find(whole(), NAMES.index(kind[0]), *span)
    assert found_in(matches) == set(kind)
    assert (matches[0].start, matches[0].stop, matches[0].likeness) == (*span, 1)
    assert (np.diff([match.likeness for match in matches]) <= 0).all()


@pytest.mark.quick
def test_one_punch_finds_the_others_in_its_take_and_not_the_pauses():
    matches = find(whole(), NAMES.index("cmu/02_05.bvh"), 125, 200)
    assert found_in(matches) == {"cmu/02_05.bvh"} and 8 <= len(matches) <= 10
    spans = np.array(sorted((match.start, match.stop) for match in matches))
    assert (spans[:-1, 1] - spans[1:, 0] < 0.35 * 75).all()


@pytest.mark.parametrize(
    "lengths", [{}, {"leg": 0.36, "back": 0.6, "head": 0.9}, {"back": 1.8, "shoulders": 0.6, "arm": 1.5}]
)
def test_a_cartoon_and_a_person_find_each_other(lengths):
    body = skinned(replace(STUBBY, **lengths))
    chosen = {"walk": WALKS[0], "run": RUNS[0], "jump": OTHERS[0]}
    cartoon = Library.of(
        {kind: Motion(finish(retarget(*real(name), body)).clip, body) for kind, name in chosen.items()}, 60
    )
    web = web_of(replace(cartoon, entries=[*library(), *cartoon]))
    names = [*NAMES, *chosen]
    for kind, span, others in (("walk", (60, 130), WALKS), ("run", (15, 60), RUNS), ("jump", (40, 115), OTHERS[:2])):
        for query in (kind, chosen[kind]):
            assert {names[match.take] for match in find(web, names.index(query), *span)} == {kind, *others}


def test_close_matches_lead_to_far_ones():
    assert max(match.tier for match in find(whole(), 0, 60, 130, reach=0.5)) > 1
    assert len(find(whole(), 0, 60, 130, reach=0.3)) < len(find(whole(), 0, 60, 130))


def test_selected_limbs_alone_count():
    (clip, body), (puncher, _) = real("cmu/02_01.bvh"), real("cmu/02_05.bvh", 1900)
    arms = body.skeleton.tree.below[[arm.upper for arm in body.anatomy.arms]].any(axis=0)
    odd = replace(clip, rotations=np.where(arms[:, None], puncher.rotations[200 : 200 + len(clip)], clip.rotations))
    takes = Library.of({"punch": Motion(puncher, body), "walk": Motion(clip, body), "both": Motion(odd, body)}, 60)
    hand = body.skeleton.mask(["RightHand"])
    assert parts_of(body, hand) == ("arm.R",) and parts_of(body, ~hand | hand) == ()
    assert {match.take for match in find(web_of(takes, ("arm.R",)), 0, 125, 200)} == {0, 2}
    assert {match.take for match in find(web_of(takes), 0, 125, 200)} == {0}


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.floats(0.65, 1.5), st.floats(-3, 3), st.floats(-50, 50))
def test_place_heading_and_speed_do_not_count(speed, angle, shift):
    clip, body = real("cmu/16_05.bvh")
    other = PlanarTransform(np.array(angle), np.array([shift, 0, 0])).applied(
        clip_at(clip, np.arange(4, len(clip), speed)), 0
    )
    takes = Library.of({"own": Motion(clip, body), "other": Motion(other, body), "walk": Motion(*walking())}, 60)
    _, match = find(web_of(takes), 0, 40, 120)
    assert match.take == 1 and np.allclose([match.start * speed + 2, match.stop * speed + 2], [40, 120], atol=6)


def test_only_a_new_take_is_matched_and_one_that_goes_leaves_no_trace():
    takes = library()
    fewer = replace(takes, entries=takes.entries[1:])
    before = finish(webs.weave(finish(moments_of(fewer)), {}))
    after = finish(webs.weave(finish(moments_of(takes)), before))
    assert all(after[key] is before[key] for key in before) and len(after[NAMES[0]].heads) > 10
    assert found_in(find(web_of(takes, known=after), 0, 60, 130)) == set(WALKS)
    without = web_of(replace(takes, entries=takes.entries[:1] + takes.entries[3:]), known=after)
    assert len({match.take for match in find(without, 0, 60, 130)}) == len(WALKS) - 2


@pytest.mark.quick
def test_the_stored_web_is_the_same_and_a_damaged_one_is_dropped():
    strands = finish(webs.weave(whole().moments, {}))
    data = webs.packed(strands)
    assert find(webs.MatchWeb(whole().moments, webs.unpacked(data)), 0, 60, 130) == find(whole(), 0, 60, 130)
    assert len(data) < 60 * len(whole().moments)
    assert webs.unpacked(data[:-40]) == webs.unpacked(b"") == webs.unpacked(b"words") == {}


def test_a_take_with_no_chains_and_a_range_that_is_too_short():
    clip, body = walking()
    web = web_of(Library.of({"step": Motion(clip.cut(0, 20), body)}, 60))
    assert len(web) == 0 and len(find(web, 0, 0, 20)) == 1
    with pytest.raises(MotionError, match="Mark one action"):
        find(web, 0, 3, 6)
