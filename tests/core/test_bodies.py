"""Recognition, contacts and retargeting."""

from dataclasses import replace

import numpy as np
import pytest
import takes
from hypothesis import given, settings
from hypothesis import strategies as st

from core.adapt.recognition import recognise
from core.adapt.retargeting import retarget
from core.adapt.settings import Settings
from core.adapt.touches import palm_track
from core.adapt.volumes import CollisionProxies
from core.contacts import Kind, contact_mask
from core.example.figures import PERSON, STUBBY, skeleton_of
from core.feet.checking import measure_sinking, measure_slide
from core.feet.detection import detect_contacts, with_contacts
from core.feet.jolts import despike_trunk
from core.feet.limbs import limb_dofs
from core.feet.planting import plant
from core.frames.spans import runs
from core.geometry import rotations as rot
from core.solve.constraints.points import PointAt
from core.solve.solver import solve
from core.timing.rate import likely_rate
from core.timing.resampling import at_rate
from core.work import finish
from tests import data

# Hips, spine, chest, neck, head; then thigh, shin, foot, toe, shoulder, upper arm, forearm and hand.
NAMINGS = {
    "Mixamo": (
        "Left Right",
        "mixamorig:",
        "Hips Spine Spine1 Neck Head",
        "{}UpLeg {}Leg {}Foot {}ToeBase {}Shoulder {}Arm {}ForeArm {}Hand",
    ),
    "Unreal": (
        "l r",
        "",
        "pelvis spine_01 spine_02 neck_01 head",
        "thigh_{} calf_{} foot_{} ball_{} clavicle_{} upperarm_{} lowerarm_{} hand_{}",
    ),
    "VRM": (
        "L R",
        "J_Bip_",
        "C_Hips C_Spine C_Chest C_Neck C_Head",
        "{}_UpperLeg {}_LowerLeg {}_Foot {}_ToeBase {}_Shoulder {}_UpperArm {}_LowerArm {}_Hand",
    ),
    "MMD": ("左 右", "", "下半身 上半身 上半身2 首 頭", "{}足 {}ひざ {}足首 {}つま先 {}肩 {}腕 {}ひじ {}手首"),
    "Biped": (
        "L R",
        "Bip001_",
        "Pelvis Spine Spine1 Neck Head",
        "{}_Thigh {}_Calf {}_Foot {}_Toe0 {}_Clavicle {}_UpperArm {}_Forearm {}_Hand",
    ),
    "Rokoko": (
        "Left Right",
        "",
        "Hips Spine1 Spine2 Neck Head",
        "{}Thigh {}Shin {}Foot {}Toe {}Shoulder {}Arm {}ForeArm {}Hand",
    ),
    "Xsens": (
        "Left Right",
        "",
        "Hips Chest Chest2 Neck Head",
        "{}Hip {}Knee {}Ankle {}Toe {}Collar {}Shoulder {}Elbow {}Wrist",
    ),
    "Leg as thigh": (
        "Left Right",
        "",
        "Hips Spine Chest Neck Head",
        "{}Leg {}Knee {}Foot {}Toe {}Shoulder {}Arm {}Elbow {}Hand",
    ),
    "Mirrored": (
        "Right Left",
        "",
        "Hips Spine Chest Neck Head",
        "{}UpLeg {}Leg {}Foot {}Toe {}Shoulder {}Arm {}ForeArm {}Hand",
    ),
    "None": ("1 2", "j", "0 1 2 3 4", "{}0 {}1 {}2 {}3 {}4 {}5 {}6 {}7"),
}


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("proportions", [PERSON, STUBBY])
def test_namings(naming, proportions):
    sides, prefix, trunk, limbs = NAMINGS[naming]
    names = trunk.split() + [name.format(side) for side in sides.split() for name in limbs.split()]
    plain = skeleton_of(proportions)
    found = recognise(replace(plain, names=("(Object)", *(prefix + name for name in names))))
    assert {role: plain.names[bone] for role, bone in found.bones.items()} == {
        name: name for name in plain.names[1:] if name not in ("spine", "neck")
    }
    assert bool(found.doubtful) == (naming == "None") or naming in ("Xsens", "Leg as thigh", "Mirrored")


@pytest.mark.parametrize(
    "folder",
    [
        "bandai_namco_1",
        "bandai_namco_2",
        "daz_cmu",
        "fair",
        "games105",
        "kinect_brekel",
        "lafan1",
        "mixed_orders",
        "mocopi",
        "named_end_sites",
        "neuron",
        "poser_like",
        "vicon_pymo",
        "xsens",
    ],
)
def test_every_kind_of_take_retargets(folder):
    clip, body = takes.real(f"skeletons/{folder}/{min(data.path(f'skeletons/{folder}').glob('*.bvh')).name}", 500)
    target = takes.skinned(PERSON)
    done = finish(retarget(clip, body, target))
    assert (
        measure_slide(done.clip, target).mean < 0.002 and measure_sinking(done.clip, target, done.ground).amount < 0.01
    )
    for theirs, ours in zip(body.anatomy.legs, target.anatomy.legs, strict=True):
        a, b = (
            np.diff(each.pose.positions[:, limb.joints], axis=1) for each, limb in ((clip, theirs), (done.clip, ours))
        )
        assert np.degrees(rot.angle(rot.between(a, b))).mean() < 7


@pytest.mark.parametrize("name", ["LocomotionFlat04_000", "LocomotionFlat09_000"])
def test_touchdowns_match_the_public_labels(name):
    clip, body = takes.real(f"contacts/pfnn/{name}.bvh", 3000)
    contacts, lines = (
        detect_contacts(clip, body),
        data.path(f"contacts/pfnn/{name}_footsteps.txt").read_text().splitlines(),
    )
    inside = []
    for column, side in enumerate("RL"):
        down = contact_mask(contacts, len(clip), f"heel.{side}") | contact_mask(contacts, len(clip), f"ball.{side}")
        labels = [int(line.split()[column]) for line in lines if len(line.split()) > column]
        inside += [down[max(label - 12, 0) : label + 12].any() for label in labels]
        assert len([start for start, _ in runs(down) if labels[0] - 40 < start < labels[-1] + 12]) <= 1.15 * len(labels)
    assert np.mean(inside) > 0.95


@settings(max_examples=12)
@given(
    scale=st.sampled_from([0.01, 1, 100]),
    fps=st.sampled_from([24, 30, 120]),
    noise=st.floats(0, 0.3),
    skate=st.floats(0.85, 1.15),
)
def test_steps_are_found_and_planted_at_any_scale_and_rate(scale, fps, noise, skate):
    clip = takes.noisy(takes.walking(4, fps)[0], noise)
    skeleton = replace(clip.skeleton, offsets=clip.skeleton.offsets * scale, tails=clip.skeleton.tails * scale)
    offsets = clip.offsets * scale
    offsets[:, 1, :2] *= skate
    clip = replace(clip, skeleton=skeleton, offsets=offsets)
    body = takes.body_of(clip)
    planted = finish(plant(with_contacts(clip, body), body))
    slide = measure_slide(planted, body)
    assert 7 <= slide.steps <= 10 and slide.mean < 0.001
    assert np.allclose(planted.offsets[:, 2:], clip.offsets[:, 2:]), "nothing stretches"


def test_a_slide_on_purpose_still_slides():
    clip, body = takes.walking()
    still = clip.poses(np.full(180, 12))
    glide = np.clip(np.arange(180) - 60, 0, 60)[:, None] * [0, -0.02, 0]
    clip = with_contacts(still.moved(1, glide), body)
    assert Kind.SLIDING in {contact.kind for contact in clip.contacts}
    assert takes.distances(finish(plant(clip, body)), clip).max() < 0.1


def test_a_wrong_frame_rate_is_noticed():
    clip, body = takes.real("cmu/02_01.bvh")
    assert likely_rate(clip, body) == likely_rate(replace(clip, fps=24), body) == 120
    assert likely_rate(at_rate(clip, 24), body) == 24


def with_palms_at(clip, body, goals):
    flesh, frames = CollisionProxies(body), np.arange(len(clip))
    arms = [body.anatomy.limb(name) for name in goals]
    wanted = [
        PointAt(arm.end, frames, 300.0, places, flesh.palm(arm)[0])
        for arm, places in zip(arms, goals.values(), strict=True)
    ]
    for _ in range(3):
        clip = finish(solve(clip, [freedom for arm in arms for freedom in limb_dofs(body, arm)], wanted)).clip
    return clip


def palms(clip, body):
    return [palm_track(clip, CollisionProxies(body), arm) for arm in body.anatomy.arms]


@pytest.mark.parametrize("gap", [0.05, 0.4])
def test_hands_that_meet_or_share_a_prop_still_do(gap):
    clip, body = takes.walking()
    standing, target = clip.poses(np.full(120, 15)), takes.skinned(replace(PERSON, shoulders=0.3, belly=0.16))
    chest = (
        standing.pose.positions[:, body.anatomy.chest]
        + [0, -0.35, 0.05]
        + np.sin(np.arange(120) / 15)[:, None] * [0, 0, 0.15]
    )
    source = with_palms_at(standing, body, {"arm.L": chest + [gap / 2, 0, 0], "arm.R": chest - [gap / 2, 0, 0]})
    kept, lost = (
        np.linalg.norm(
            np.subtract(*palms(finish(retarget(source, body, target, Settings(keep_touches=on))).clip, target)), axis=1
        )
        for on in (True, False)
    )
    assert np.abs(kept - gap).max() < 0.015 and lost.min() > gap + 0.15


@pytest.mark.parametrize(
    ("bone", "volume", "spot"), [("hips", "pelvis", [0.17, -0.02, 0.03]), ("head", "head", [0, -0.16, 0.03])]
)
def test_a_hand_on_the_body_lands_on_the_new_surface(bone, volume, spot):
    clip, body = takes.walking()
    standing, target = clip.poses(np.full(90, 15)), takes.skinned(replace(PERSON, belly=0.2, head=0.34, arm=0.7))
    source = with_palms_at(standing, body, {"arm.L": standing.pose.positions[:, clip.skeleton.index(bone)] + spot})
    source = replace(source, contacts=standing.contacts)
    result = finish(retarget(source, body, target)).clip
    surface = CollisionProxies(target).volumes[volume].moving(result, target)
    gaps = surface.nearest(palms(result, target)[0][:, None], np.arange(90))[0]
    assert gaps.min() > 0 and gaps.max() < 0.085


def test_a_jolt_of_the_chest_is_not_passed_on_to_the_head():
    clip, body = takes.real("cmu/16_32.bvh", 200)
    clip = clip.cut(110, 140)
    tracks = (c.pose_of([body.anatomy.head]).positions[:, 0] for c in (clip, despike_trunk(clip, body)))
    before, after = (np.linalg.norm(np.diff(track, 2, axis=0), axis=-1).max() for track in tracks)
    assert after < 1.2 * before
