import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import kinodyn
from kinodyn import InvalidInput, KinodynWarning, UnreadableFile, UnusableMotion, read_motion
from kinodyn.body.segments import INDEX, MIRROR, PARENTS, SEGMENTS

Y_UP = Rotation.from_euler("x", -90, degrees=True)
FACING_Z = Rotation.from_matrix(np.eye(3)[[1, 2, 0]])
LIMBS = [at for at, name in enumerate(SEGMENTS) if re.search("arm|hand|leg|foot|toe", name)]


def names(spine, limbs, pattern):
    sides = [(side, limb) for limb in (limbs[:4], limbs[4:]) for side in ("Right", "Left")]
    return [*spine, *(pattern.format(side=side, s=side[0].lower(), part=p) for side, limb in sides for p in limb)]


USUAL = ("Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase")
SPINE = ("Hips", "Spine", "Spine1", "Spine2", "Spine3", "Neck", "Head")
CMU = names(("Hips", "LowerBack", "Spine", "Spine1", "Spine2", "Neck1", "Head"), USUAL, "{side}{part}")
MIXAMO = [f"mixamorig:{name}" for name in names(SPINE, USUAL, "{side}{part}")]
LAFAN1 = names(SPINE, (*USUAL[:-1], "Toe"), "{side}{part}")
UNREAL = names(SPINE, ("clavicle", "upperarm", "lowerarm", "hand", "thigh", "calf", "foot", "ball"), "{part}_{s}")


def rest_pose(**turns):
    """Return each segment's orientation at zero angles: the T-pose, but for whole limbs turned about X."""
    angles = np.zeros((len(SEGMENTS), 3))
    for limb, degrees in turns.items():
        for side, sign in (("right", 1.0), ("left", -1.0)):
            first = INDEX[f"{side}_upper_{limb}"]
            angles[first : first + (3 if limb == "arm" else 4), 0] = sign * degrees
    return FACING_Z * Rotation.from_rotvec(angles, degrees=True)


def bones_along_x(skeleton):
    """Return the same for an armature such as LAFAN1's, where zero angles give no human shape."""
    turns = []
    for at, name in enumerate(SEGMENTS):
        sideways = re.search("shoulder|arm|hand", name)
        outwards = [0.0, -1.0 if "right" in name else 1.0, 0.0]
        bone = outwards if sideways else [0.0, 0.0, -1.0 if "leg" in name else 1.0]
        bone = skeleton.offsets[at + 1] if "foot" in name else [1.0, 0.0, 0.0] if "toe" in name else bone
        across = [0.0, 0.0, 1.0] if sideways else [0.0, -1.0 if at >= INDEX["right_upper_leg"] else 1.0, 0.0]
        turns.append(Rotation.align_vectors(np.eye(3)[[0, 2]], [bone / np.linalg.norm(bone), across])[0])
    return Rotation.concatenate(turns)


def bvh_text(motion, joints=CMU, *, rest=None, unit=0.01, order="ZYX", world=Y_UP, inserted=False):
    """Animate an armature, independently of the project's own writer."""
    rest, skeleton = rest or rest_pose(), motion.skeleton
    ends = {"head": skeleton.head_top, "right_hand": skeleton.fingertip, "right_toe": skeleton.toe_tip}
    ends |= {name.replace("right", "left"): MIRROR * end for name, end in ends.items() if "right" in name}

    def offset(segment, vector):
        return "OFFSET {:.8f} {:.8f} {:.8f}".format(*rest[segment].apply(vector) / unit)

    def joint(at):
        channels = ["Xposition", "Yposition", "Zposition"] * (not at) + [f"{axis}rotation" for axis in order]
        yield from (f"{'JOINT' if at else 'ROOT'} {joints[at]}", "{", offset(PARENTS[at], skeleton.offsets[at]))
        yield f"CHANNELS {len(channels)} {' '.join(channels)}"
        for child in np.flatnonzero(at == PARENTS):
            yield from joint(child)
        if SEGMENTS[at] in ends:
            yield from ("End Site", "{", offset(at, ends[SEGMENTS[at]]), "}")
        yield "}"

    turns = [world * Rotation.from_quat(motion.orientations[:, at]) * rest[at].inv() for at in range(23)]
    local = [turns[PARENTS[at]].inv() * turn if at else turn for at, turn in enumerate(turns)]
    with warnings.catch_warnings(action="ignore"):  # gimbal lock
        angles = [turn.as_euler(order, degrees=True) for turn in local]
    rows = np.hstack([world.apply(motion.positions[:, 0]) / unit, *angles])
    if inserted:
        rows[0] = 0.0
    header = ["HIERARCHY", *joint(0), "MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / motion.rate:.6f}"]
    return "\n".join([*header, *(" ".join(f"{value:.7f}" for value in row) for row in rows), ""])


@pytest.fixture(scope="module")
def motion(stroll):
    return stroll.motion[:200]


@pytest.fixture(scope="module")
def text(motion):
    return bvh_text(motion)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "take.bvh").write_bytes(text.encode())
        return read_motion(tmp_path / "take.bvh", **options)

    return read


@pytest.mark.parametrize(
    "export",
    [
        {"joints": CMU, "unit": 0.0254 / 0.45, "rest": rest_pose(leg=-20.0)},
        {"joints": MIXAMO, "order": "XYZ"},
        {"joints": MIXAMO, "unit": 1.0, "rest": rest_pose(arm=45.0)},
        {"joints": UNREAL, "unit": 0.001, "order": "ZXY", "rest": rest_pose(arm=90.0)},
        {"joints": MIXAMO, "unit": 0.0254},
        {"joints": UNREAL, "world": Rotation.identity(), "rest": FACING_Z.inv() * rest_pose()},
        {"joints": LAFAN1, "rest": bones_along_x},
    ],
    ids=["CMU", "Mixamo", "A-pose in m", "arms down in mm", "inches", "Z up", "LAFAN1"],
)
def test_any_names_unit_and_rest_pose_give_the_motion(read, motion, assert_same_poses, export):
    if callable(export.get("rest")):
        export = export | {"rest": export["rest"](motion.skeleton)}
    found = read(bvh_text(motion, **export))
    assert_same_poses(found, motion, metres=0.005, radians=0.3, segments=LIMBS)
    assert_same_poses(found, motion, metres=0.02, radians=0.3)
    # Without a rest pose, nothing tells how far a forearm is twisted, or a toe pitched.
    untwisted = [at for at, name in enumerate(kinodyn.SEGMENTS) if not name.endswith(("forearm", "hand", "toe"))]
    assert_same_poses(found, motion, metres=0.02, radians=0.05, segments=untwisted)
    assert found.skeleton.height == pytest.approx(1.75, abs=0.03)
    np.testing.assert_allclose(found.skeleton.heel, motion.skeleton.heel, atol=0.005)


def test_an_unknown_unit_is_reported_and_the_height_settles_it(read, motion):
    text = bvh_text(motion, MIXAMO, unit=0.2)
    assert "give the height" in read(text).notes[0]
    found = read(text, height=1.75)
    assert not found.notes
    assert found.skeleton.leg_length == pytest.approx(motion.skeleton.leg_length, rel=0.02)


def test_an_inserted_first_pose_is_a_missing_frame(read, motion, text, assert_same_poses):
    found = read(bvh_text(motion, inserted=True))
    assert found.valid.tolist() == [False] + [True] * (len(motion) - 1)
    assert_same_poses(found[1:], read(text)[1:])


@pytest.mark.parametrize("frames", [3, 9, 120])
def test_cutting_changes_neither_the_skeleton_nor_the_earlier_poses(read, stroll, frames):
    export = {"joints": LAFAN1, "rest": bones_along_x(stroll.body.skeleton), "unit": 0.3}
    whole, cut = (read(bvh_text(stroll.motion[110 : 110 + count], **export)) for count in (200, frames))
    np.testing.assert_array_equal(cut.skeleton.offsets, whole.skeleton.offsets)
    np.testing.assert_array_equal(cut.positions, whole.positions[:frames])
    np.testing.assert_array_equal(cut.orientations, whole.orientations[:frames])


@pytest.mark.parametrize(
    ("written", "rate"), [("0.016667", 60), (".0083333", 120), ("0.0333", 30), ("0.004167", 240), ("0.04", 25)]
)
def test_a_rounded_frame_time_gives_the_true_rate(read, text, written, rate):
    assert read(text.replace("Time: 0.010000", f"Time: {written}")).rate == pytest.approx(rate, rel=1e-9)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t").replace("Frame\tTime", "Frame Time"),
        lambda text: "\ufeffExported on Monday\n" + text.rstrip(),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\n{", " {"),
        lambda text: text.replace("End Site", "End tip_dup"),
        lambda text: re.sub(r"JOINT (L|R)(?:eft|ight)(\w+)", r"JOINT \2.\1 1", text),
        lambda text: re.sub(r"(JOINT \w+)", r"\1_bind", text),
        str.lower,
        str.upper,
    ],
)
def test_other_ways_of_saving_change_nothing(read, text, assert_same_poses, change):
    assert_same_poses(read(change(text)), read(text), metres=0.0, radians=0.0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "time,x\n0,1\n", "not a BVH"),
        (lambda text: text[:500], "cut off"),
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda text: text.replace("Frames: 200", "Frames: 0"), "no frames"),
        (lambda text: text.replace("Frames: 200", "Frames: 999999999"), "limit"),
        (lambda text: text.replace("Time: 0.010000", "Time: 0"), "frame rate"),
        (lambda text: text.replace("CHANNELS 3", "CHANNELS 4", 1), "miscounted"),
        (lambda text: text.replace("}", "", 1), "brace"),
        (lambda text: text.replace("End Site", "JOINT a { OFFSET 0 0 0 " * 200 + "End Site", 1), "100 deep"),
        (lambda text: text.rstrip() + "x\n", "not a number"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(read, text, change, message):
    with pytest.raises(UnreadableFile, match=message):
        read(change(text))


def test_rows_beyond_the_stated_frames_are_ignored_with_a_note(read, text):
    found = read(text.replace("Frames: 200", "Frames: 150"))
    assert len(found) == 150
    assert "rows beyond the 150 frames" in found.notes[0]


def test_a_trimmed_file_with_its_old_count_and_no_word_motion_is_read_with_a_note(read, text):
    found = read(text.replace("MOTION\nFrames: 200", "Frames: 300"))
    assert found.frame_numbers.tolist() == list(range(200))
    assert found.unit == 0.01
    assert "counts 300 frames, but the file ends after 200" in found.notes[0]


def with_sides_exchanged(text):
    return re.sub("Left|Right", lambda side: "Left" if side[0] == "Right" else "Right", text)


def with_x_reversed(text):
    """Mirror a file that `bvh_text` wrote with the order ZYX."""
    header, rows = text.split("Time: 0.010000\n")
    header = re.sub(r"OFFSET (\S+)", lambda offset: f"OFFSET {-float(offset[1])}", header)
    table = np.loadtxt(rows.splitlines()) * [-1, 1, 1, *[-1, -1, 1] * 23]
    return header + "Time: 0.010000\n" + "\n".join(" ".join(map(str, row)) for row in table)


@pytest.mark.parametrize("has_a_rest_pose", [True, False])
@pytest.mark.parametrize(("mirror", "cause"), [(with_x_reversed, "axes"), (with_sides_exchanged, "labels")])
def test_a_mirror_image_is_refused_or_corrected(read, motion, assert_same_poses, mirror, cause, has_a_rest_pose):
    text = bvh_text(motion, LAFAN1, rest=None if has_a_rest_pose else bones_along_x(motion.skeleton))
    with pytest.raises(UnusableMotion, match=f"--mirrored {cause}"):
        read(mirror(text))
    found = read(mirror(text), mirrored=cause)
    assert "mirror image" in found.notes[0]
    assert_same_poses(found, read(text))
    assert_same_poses(read(text, mirrored=cause), read(text))


@pytest.mark.parametrize("share_a_root", [False, True])
def test_one_of_two_people_is_chosen_by_name_or_number(read, motion, stroll, assert_same_poses, share_a_root):
    texts = {
        name: bvh_text(part, [f"{name}:{joint}" for joint in LAFAN1])
        for name, part in (("Ann", motion), ("Bob", stroll.motion[100:300]))
    }
    trees = "".join(text.removeprefix("HIERARCHY").partition("MOTION")[0] for text in texts.values())
    if share_a_root:
        trees = f" ROOT Stage {{ OFFSET 0 0 0 {trees.replace('ROOT', 'JOINT')} }} "
    rows = map(" ".join, zip(*(text.splitlines()[-200:] for text in texts.values()), strict=True))
    both = "\n".join([f"HIERARCHY{trees}MOTION", "Frames: 200", "Frame Time: 0.01", *rows])
    with pytest.raises(UnusableMotion, match="2 people: Ann, Bob; choose one with --person"):
        read(both)
    with pytest.raises(InvalidInput, match="give one of Ann, Bob"):
        read(both, person="Eve")
    assert_same_poses(read(both, person="ann"), read(texts["Ann"]))
    assert_same_poses(read(both, person="2"), read(texts["Bob"]))


def test_a_clip_for_retargeting_starts_after_an_inserted_pose(read, motion, tmp_path):
    kinodyn.estimate(read(bvh_text(motion, inserted=True)), 70.0).save(tmp_path / "clip.npz")
    clip = np.load(tmp_path / "clip.npz")
    assert clip["time"][0] == pytest.approx(0.01)
    assert all(np.isfinite(clip[name]).all() for name in ("global_joint_positions", "wrenches", "contacts"))


@pytest.mark.filterwarnings("ignore::kinodyn.KinodynWarning")
@pytest.mark.parametrize("name", ["hip_link_then_hip", "inserted_pose"])
def test_the_shared_cases_carry_their_weight_in_every_exported_frame(cases, tmp_path, name):
    kinodyn.estimate(cases / "files" / f"{name}.bvh", 70.0).save(tmp_path / "clip.npz")
    clip = np.load(tmp_path / "clip.npz")
    assert np.isfinite(clip["positions"]).all()
    assert clip["wrenches"][..., 2].sum(axis=1).mean() == pytest.approx(9.81 * 70.0, rel=0.05)


def with_position_channels(text, joint, values):
    """Give a joint position channels before its rotations, with the same three values in every frame."""
    header, rows = text.split("Time: 0.010000\n")
    before, after = header.split(f"JOINT {joint}\n")
    column = sum(int(count) for count in re.findall(r"CHANNELS (\d)", before))
    after = after.replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition", 1)
    table = np.insert(np.loadtxt(rows.splitlines()), [column] * 3, values, axis=1)
    rows = "\n".join(" ".join(map(str, row)) for row in table)
    return f"{before}JOINT {joint}\n{after}Time: 0.010000\n{rows}"


def test_position_channels_set_a_bones_length_unless_they_stay_near_zero(read, motion, text):
    longer = read(with_position_channels(text, "LeftLeg", [0.0, -47.0, 0.0]))
    assert longer.skeleton.length("left_lower_leg") == pytest.approx(0.47)
    same = read(with_position_channels(text, "LeftLeg", [0.0, 0.1, 0.0]))
    assert same.skeleton.length("left_lower_leg") == pytest.approx(motion.skeleton.length("left_lower_leg"))


def test_a_turned_root_above_the_hips_carries_their_translation(read, motion, text, assert_same_poses):
    turn = Rotation.from_euler("y", 90, degrees=True)
    header, rows = bvh_text(motion, world=turn.inv() * Y_UP).split("MOTION")
    root = "ROOT Reference\n{\nOFFSET 0 0 0\nCHANNELS 1 Yrotation\nJOINT Hips"
    header = header.replace("ROOT Hips", root).replace("Hips\n{\nOFFSET 0.0", "Hips\n{\nOFFSET 9.0")
    rows = re.sub(r"(?m)^(?=-?\d)", "90 ", rows)
    assert_same_poses(read(f"{header}}}\nMOTION{rows}"), read(text))


def test_a_skeleton_without_a_leg_lists_what_is_missing_and_what_it_has(read, text):
    with pytest.raises(UnusableMotion, match=r"left foot.*It has: Hips, LowerBack"):
        read(text.replace("LeftFoot", "Strut"))


def test_walking_on_the_spot_with_a_pinned_pelvis_is_refused(read, motion):
    with pytest.raises(UnusableMotion, match="root translation"):
        read(bvh_text(replace(motion, positions=motion.positions - motion.positions[:, :1] + [0, 0, 0.9])))


def test_a_real_xsens_file_walks_on_the_floor(samples):
    motion = read_motion(samples / "rushed_walk.bvh")
    foot = INDEX["right_foot"]
    heel = motion.positions[:, foot] + motion.rotations()[:, foot] @ motion.skeleton.heel
    assert motion.rate == pytest.approx(60.0)
    assert np.quantile(heel[:, 2], 0.2) == pytest.approx(0.0, abs=0.015)


def test_what_is_written_reads_back(stroll, tmp_path, assert_same_poses):
    stroll.save(tmp_path / "walk.bvh")
    assert_same_poses(read_motion(tmp_path / "walk.bvh"), stroll.motion)


def test_missing_frames_are_written_only_at_the_ends(stroll, tmp_path):
    positions = stroll.motion.positions.copy()
    result = replace(stroll, motion=replace(stroll.motion, positions=positions))
    positions[0] = np.nan
    with pytest.warns(KinodynWarning, match="1 missing frame"):
        result.save(tmp_path / "ends.bvh")
    positions[50] = np.nan
    with pytest.raises(InvalidInput, match="without a gap"):
        result.save(tmp_path / "gap.bvh")
    assert [path.name for path in tmp_path.iterdir()] == ["ends.bvh"]
