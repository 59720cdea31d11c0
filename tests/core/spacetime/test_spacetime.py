from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import box, stairs

from core.feet.checking import find_pops, measure_slide
from core.feet.detection import with_contacts
from core.feet.planting import plant
from core.geometry import rotations as rot
from core.geometry.meshes import Mesh
from core.geometry.surfaces import HalfSpace, Hollow, RoundedBox
from core.geometry.vectors import FORWARD, UP, X, angle_between, length
from core.solve.constraints.points import PointAt
from core.solve.mass import GRAVITY, centre_of_mass
from core.spacetime import goals, joints, windows
from core.spacetime.dragging import Drag
from core.spacetime.flight import jumps
from core.spacetime.goal import OnBone
from core.spacetime.goals import still
from core.spacetime.objectives import Keep, Objectives
from core.spacetime.problem import edit
from core.spacetime.steps import Plan
from core.work import finish


@cache
def walk(fps=30, seconds=5):
    clip, body = takes.walking(seconds, fps)
    return finish(plant(with_contacts(clip, body), body)), body


CLIP, BODY = walk()
N, MIDDLE, PLACES = len(CLIP), 75, CLIP.pose.positions
HIPS, HEAD, HAND, OTHER, FOOT = map(CLIP.skeleton.index, ("hips", "head", "hand.L", "hand.R", "foot.L"))
AHEAD = PLACES[MIDDLE, HIPS] * [1, 1, 0]
SPAN, ALWAYS = {"start": 70, "stop": 81}, {"start": 0, "stop": N}


def pin(shift, frame=MIDDLE, bone=HAND, clip=CLIP, **more):
    target = still(len(clip), clip.pose.positions[frame, bone] + shift)
    return goals.Place(**{"start": frame, "stop": frame + 1} | more, bone=bone, target=target)


def edited(*wanted, clip=CLIP, body=BODY, is_met=True, **objectives):
    """Whatever is asked, the feet stay planted."""
    outcome = finish(edit(clip, body, wanted, Objectives(**objectives)))
    assert all(miss.is_met for miss in outcome.misses) == is_met, outcome.misses
    assert measure_slide(outcome.clip, body).mean < measure_slide(clip, body).mean + 0.0015
    return outcome.clip


@settings(max_examples=8)
@given(st.tuples(*[st.floats(-0.25, 0.25)] * 3), st.integers(0, N - 1), st.floats(0.5, 1.5))
@pytest.mark.quick
def test_a_pin_is_met_smoothly_and_frames_beyond_its_spread_stay_exact(shift, frame, spread):
    result, far = edited(pin(shift, frame), spread=spread), np.abs(np.arange(N) - frame) > spread * 30
    assert length(result.pose.positions[frame, HAND] - PLACES[frame, HAND] - shift) < 1e-3
    assert np.array_equal(result.rotations[far], CLIP.rotations[far])
    assert np.array_equal(result.offsets[far], CLIP.offsets[far]) and not find_pops(result, BODY)


def test_an_edit_says_whether_it_converged(monkeypatch):
    wanted = [pin([0.1, -0.2, 0.3])]
    assert finish(edit(CLIP, BODY, wanted)).converged
    monkeypatch.setattr(windows, "FINE", replace(windows.FINE, steps=1, tolerance=1e-12))
    assert not finish(edit(CLIP, BODY, wanted)).converged


def test_a_new_kind_of_goal_is_one_class():
    @dataclass(frozen=True, eq=False, kw_only=True)
    class AtHeight(OnBone):
        height: float

        def constraint(self, clip, weight):
            return PointAt(self.bone, self.frames, weight, self.track(clip) * [1, 1, 0] + self.height * UP)

        def misses(self, before, after):
            return np.abs(self.track(after)[:, 2] - self.height)

    assert np.abs(edited(AtHeight(**SPAN, bone=HAND, height=1.1)).pose.positions[70:81, HAND, 2] - 1.1).max() < 2e-3
    edited(AtHeight(**SPAN, bone=HAND, height=3.0), is_met=False)


def test_the_frame_rate_and_the_unit_do_not_matter():
    shift, (fine, body) = np.array([0.1, -0.2, 0.3]), walk(120)
    result = edited(pin(shift)).pose.positions
    assert length(edited(pin(shift, 300, clip=fine), clip=fine, body=body).pose.positions[::4] - result).max() < 0.035
    skeleton = replace(CLIP.skeleton, offsets=100 * CLIP.skeleton.offsets, tails=100 * CLIP.skeleton.tails)
    huge = replace(CLIP, skeleton=skeleton, offsets=100 * CLIP.offsets)
    same = edited(pin(100 * shift, clip=huge), clip=huge, body=takes.body_of(huge))
    assert length(same.pose.positions / 100 - result).max() < 1e-3


def test_a_point_follows_a_moving_target_or_stays_where_it_lands():
    moving = still(N)._replace(positions=PLACES[:, HIPS] + [0.2, -0.3, 0.3])
    result = edited(goals.Place(bone=HAND, target=moving, **SPAN), goals.Stay(bone=OTHER, **SPAN)).pose.positions
    assert length(result[70:81, HAND] - moving.positions[70:81]).max() < 1e-3
    assert np.ptp(result[70:81, OTHER], axis=0).max() < 1e-3 < 0.05 < np.ptp(PLACES[70:81, OTHER], axis=0).max()


def test_a_path_is_kept_while_the_body_crouches():
    crouch = pin([0, 0, -0.15], bone=HIPS)
    moved = [
        length(edited(crouch, *more).pose.positions - PLACES)[:, HAND].max()
        for more in ([], [goals.KeepPath(bone=HAND, **ALWAYS)])
    ]
    assert moved[0] > 0.1 and moved[1] < 1e-3


def test_orientation_gaze_and_distance():
    turn, seen, face = rot.about(X, -1.0), AHEAD + [2, -2, 1], BODY.direction(HEAD, FORWARD)
    turn = rot.multiply(turn, CLIP.pose.rotations[MIDDLE, HAND])
    turns, places = edited(
        goals.Orient(bone=HAND, target=still(N, rotation=turn), **SPAN),
        goals.LookAt(bone=HEAD, axis=face, target=still(N, seen), **SPAN),
        goals.Distance(bone=HAND, other=OTHER, distance=0.3, **SPAN),
    ).pose.at(slice(70, 81))
    assert rot.angle(rot.change(turns[:, HAND], turn)).max() < 0.002
    assert angle_between(rot.rotate(turns[:, HEAD], face), seen - places[:, HEAD]).max() < 0.002
    assert np.allclose(length(places[:, HAND] - places[:, OTHER]), 0.3, atol=1e-3)
    together = edited(goals.Distance(bone=HAND, other=OTHER, **SPAN)).pose.positions[70:81]
    assert length(together[:, HAND] - together[:, OTHER]).max() < 1e-3


def test_planes_regions_and_limits_act_only_where_they_are_broken():
    level = PLACES[:, HAND, 2].max() + 0.1
    above = edited(goals.Clear(bone=HAND, shape=HalfSpace(), target=still(N, level * UP), **SPAN))
    assert above.pose.positions[70:81, HAND, 2].min() > level - 1e-3
    ball = goals.Clear(bone=HAND, shape=Hollow(RoundedBox.sphere(0.1)), target=still(N, PLACES[MIDDLE, HAND]), **SPAN)
    assert length(edited(ball).pose.positions[70:81, HAND] - PLACES[MIDDLE, HAND]).max() < 0.101
    assert edited(replace(ball, shape=Hollow(RoundedBox.sphere(9)))) is CLIP
    stiff = joints.own_limits(CLIP, OTHER, np.full(3, 0.3), np.full(3, 0.5), 0, N)
    assert stiff.angles(CLIP).min() < 0.2 and stiff.angles(edited(stiff)).min() > 0.295


def test_human_limits_stop_a_head_from_turning_right_round():
    back = rot.multiply(rot.about(UP, 3.0), CLIP.pose.rotations[MIDDLE, HEAD])
    goal = goals.Orient(bone=HEAD, target=still(N, rotation=back), **SPAN)
    limits = joints.human_limits(BODY, [HEAD], 0, N)
    free, held = (finish(edit(CLIP, BODY, [goal], Objectives(human_limits=on))).clip for on in (False, True))
    assert limits.misses(CLIP, held).max() < 0.1 < 0.25 < limits.misses(CLIP, free).max()


def test_objectives_share_the_change_out():
    def moved(bone, goal=None, **objectives):
        return length(edited(goal or pin([0, -0.35, 0.2]), **objectives).pose.positions - PLACES)[:, bone]

    assert moved(HEAD, stiffness={"spine": 20, "hips": 20}).max() < 0.3 * moved(HEAD).max()
    assert moved(OTHER, keep=Keep.POSITIONS).max() < 0.3 * moved(OTHER).max()
    slopes = [
        np.abs(np.diff(moved(HAND, pin([0, 0, 0.1]), keep=keep))).max() for keep in (Keep.VELOCITIES, Keep.ANGLES)
    ]
    assert slopes[0] < 0.9 * slopes[1]
    assert 0.3 < moved(HAND, pin([0, -0.2, 0.2], weight=0.5))[MIDDLE] / moved(HAND, pin([0, -0.2, 0.2]))[MIDDLE] < 0.7


@pytest.mark.parametrize("shift", [(0, -3, 0), (0, 0, 3), (300, 0, 0)])
def test_a_goal_out_of_reach_is_named_and_the_motion_stays_smooth(shift):
    outcome = finish(edit(CLIP, BODY, [pin(shift)]))
    (miss,), gap = outcome.misses, length(outcome.clip.pose.positions[MIDDLE, HAND] - PLACES[MIDDLE, HAND] - shift)
    assert (
        not miss.is_met
        and miss.frame == MIDDLE
        and miss.amount == pytest.approx(gap)
        and gap < max(map(abs, shift)) - 0.5
    )
    assert outcome.feet.is_met and not find_pops(outcome.clip, BODY)


def test_in_a_conflict_the_greater_weight_wins():
    outcome = finish(edit(CLIP, BODY, [pin([0, -0.2, 0.2], weight=4), pin([0, 0.2, 0.2])]))
    assert outcome.misses[0].amount < 0.003 and outcome.misses[1].amount == pytest.approx(0.4, abs=0.01)
    assert not find_pops(outcome.clip, BODY)


def test_a_step_is_moved_whole_by_its_footprint_or_by_a_pin():
    step = next(step for step in Plan(CLIP, BODY).of_foot(0) if step.start > 60)
    shift, stance = np.array([0.1, -0.1, 0.15]), slice(step.start, step.stop)
    footprint = goals.Footprint(start=step.frame, stop=step.frame + 1, bone=FOOT, place=step.place + shift)
    for goal in (footprint, pin(shift, step.frame, FOOT)):
        assert length((edited(goal).pose.positions - PLACES)[stance, FOOT] - shift).max() < 0.002


def bone_points(clip):
    """Along every bone, and between the frames too."""
    places, parents = clip.pose.positions, clip.skeleton.parents
    along = np.linspace(places[:, 2:], places[:, parents[2:]], 6)
    return np.linspace(along[:, :-1], along[:, 1:], 5)


@pytest.mark.parametrize(
    ("halves", "height", "way"),
    [((3, 0.1, 0.1), 1.5, -UP), ((3, 0.005, 0.005), 1.4, -UP), ((3, 0.1, 0.1), 0.1, UP), ((0.1, 0.1, 3), 1, X)],
    ids=["beam", "wire", "log", "post"],
)
@pytest.mark.parametrize("as_mesh", [False, True], ids=["box", "mesh"])
@pytest.mark.quick
def test_a_walk_goes_under_over_or_round(halves, height, way, as_mesh):
    halves, centre = np.array(halves), AHEAD + height * UP
    shape = Mesh(box(-halves, halves), 0.1) if as_mesh else RoundedBox(halves)
    result = edited(goals.Avoid(shape=shape, target=still(N, centre), **ALWAYS))
    before, after = (RoundedBox(halves).nearest(bone_points(clip) - centre)[0].min() for clip in (CLIP, result))
    assert before < 0.02 < after
    sideways = np.abs(result.pose.positions - PLACES)[:, HIPS, 0].max()
    assert sideways > 0.2 if way[0] else sideways < 0.12
    if way[2] < 0:
        assert result.pose.positions[MIDDLE, HEAD, 1] < result.pose.positions[MIDDLE, HIPS, 1] - 0.1, (
            "it stoops forward"
        )


def test_a_thrown_ball_is_dodged():
    path = still(N)._replace(positions=PLACES[MIDDLE, HEAD] + 0.1 * UP + np.outer(np.arange(N) - MIDDLE, 0.3 * X))
    result = edited(goals.Avoid(shape=RoundedBox.sphere(0.12), target=path, **ALWAYS))
    assert length(result.pose.point(HEAD, CLIP.skeleton.tails[HEAD] / 2) - path.positions).min() > 0.2


def soles(clip):
    return np.stack([clip.pose.point(f.limb.end, end) for f in BODY.feet for end in (f.heel, f.ball)], axis=1)


@pytest.mark.parametrize("rise", [0.15, -0.15])
def test_on_stairs_each_foot_is_on_one_tread_and_swings_clear(rise):
    ground = Mesh(stairs(AHEAD[1] + 1, 0.32, rise, 6), 0.1)
    result = edited(goals.Terrain(ground=ground, **ALWAYS))
    points = soles(result)
    under = np.nan_to_num(ground.heights(points.reshape(-1, 3)[:, :2], np.full(4 * N, 9))).reshape(N, 4)
    assert (points[..., 2] - under).min() > -0.005 and under[-1] == pytest.approx(6 * rise)
    for step in (step for step in Plan(CLIP, BODY).steps if step.start > 45):
        own = step.frame, slice(2 * step.foot, 2 * step.foot + 2)
        assert np.allclose(points[own][:, 2] - under[own], soles(CLIP)[own][:, 2] - step.place[2], atol=0.002)


def test_soles_follow_a_slope():
    corners = box([-9, -9, -1], [9, 9, 0]) @ np.array([[1, 0, 0.1], [0, 1, -0.25], [0, 0, 1]])
    points = soles(edited(goals.Terrain(ground=Mesh(corners, 0.1), **ALWAYS)))
    for step in Plan(CLIP, BODY).steps[1:-1]:
        own = step.frame, slice(2 * step.foot, 2 * step.foot + 2)
        assert np.allclose(points[own] @ [-0.1, 0.25, 1], soles(CLIP)[own][:, 2] - step.place[2], atol=0.004)


@pytest.mark.parametrize("by_pin", [False, True])
def test_a_higher_jump_stays_in_the_air_longer(by_pin):
    clip, body = takes.real("cmu/16_05.bvh")
    clip, metre = with_contacts(clip.cut(1, len(clip)), body), 1 / 0.056444
    ((up, down),), before = jumps(clip), centre_of_mass(clip, body) / metre
    wanted = [goals.Flight(start=up + 1, stop=down, rise=0 if by_pin else 0.25 * metre, spread=0.7)]
    wanted += [pin(0.25 * metre * UP, int(before[:, 2].argmax()), body.anatomy.hips, clip, spread=0.7)] * by_pin
    result = edited(*wanted, clip=clip, body=body)
    ((first, last),), after = jumps(result), centre_of_mass(result, body) / metre
    assert after[:, 2].max() - before[:, 2].max() == pytest.approx(0.25, abs=0.03 if by_pin else 0.01)
    assert last - first > down - up + 12 and np.array_equal(result.rotations[: up - 84], clip.rotations[: up - 84])
    pull = 2 * np.polyfit(np.arange(first, last + 1) / clip.fps, after[first : last + 1], 2)[0]
    assert np.allclose(pull, -GRAVITY * UP, atol=0.05)


def test_without_a_body_points_are_still_met_and_the_rest_is_named():
    wanted = [pin([0.1, -0.2, 0.3]), goals.Flight(**ALWAYS)]
    wanted.append(
        goals.Avoid(shape=RoundedBox(np.array([3, 0.1, 0.1])), target=still(N, AHEAD + [0, -1.5, 1.7]), **ALWAYS)
    )
    point, flight, obstacle = finish(edit(CLIP, None, wanted)).misses
    assert point.is_met and obstacle.is_met and "recognised as a body" in flight.reason


@pytest.mark.quick
def test_a_drag_shows_what_the_solve_gives_whatever_the_length():
    rows, shift = [], np.array([0.1, -0.3, 0.3])
    for clip, body in (walk(), walk(30, 50)):
        drag = Drag(clip, body, pin(np.zeros(3), clip=clip), [], Objectives())
        for share in np.linspace(0.1, 1, 10):
            drag.move(share * shift)
            drag.step()
            assert length(drag.miss()) < 0.005
        assert any(drag.step() for _ in range(30))
        final = edited(pin(shift, clip=clip), clip=clip, body=body).pose.positions
        assert length(drag.moved().pose.positions - final[drag.span]).max() < 0.005
        assert length(drag.pose_at(60).pose.positions - final[60]).max() < 0.005
        rows.append(drag.tracker.rows)
    assert rows[1] == pytest.approx(rows[0], rel=0.05)


def test_a_dragged_footprint_shows_what_the_solve_gives():
    step, shift = next(step for step in Plan(CLIP, BODY).of_foot(0) if step.start > 60), np.array([0.25, -0.1, 0])
    goal = goals.Footprint(start=step.frame, stop=step.frame + 1, bone=FOOT, place=step.place)
    drag = Drag(CLIP, BODY, goal, [], Objectives())
    drag.move(shift)
    assert any(drag.step() for _ in range(30))
    final = edited(replace(goal, place=step.place + shift)).pose.positions
    assert length(drag.moved().pose.positions - final[drag.span]).max() < 0.01


@pytest.mark.parametrize("shift", [0.02, 0.06])
def test_a_knee_cannot_pull_its_foot_off_the_floor(shift):
    step = next(step for step in Plan(CLIP, BODY).of_foot(0) if step.start > 60)
    outcome = finish(edit(CLIP, BODY, [pin(shift * UP, step.frame, BODY.feet[0].limb.middle)]))
    assert outcome.feet.amount < 1e-3 and not outcome.misses[0].is_met
