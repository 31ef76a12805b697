import os
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageOps

from edgel import Library
from tests.collection.edits import EDITS, SIZE, captioned, form, product, save, shot
from tests.pictures import scene, write_scenes


def named(library, kind="copy", **filters):
    groups = [group for group in library.duplicates(**filters).groups if group.kind == kind]
    return sorted(sorted(Path(path).stem for path in group.paths) for group in groups)


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """Each edit of a source of its own, among other pictures."""
    folder = tmp_path_factory.mktemp("edited")
    write_scenes(folder, 15, first_seed=100)
    for seed, (name, edit) in enumerate(EDITS.items()):
        save(folder / "sources", {f"{name} source": scene(seed, SIZE)})
        save(folder / "copies", {name: edit(scene(seed, SIZE))})
    return folder


@pytest.fixture(scope="module", params=[True, False], ids=["model", "no model"])
def edited_library(request, edited, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("store"))
    library.index(edited, model=request.param)
    return library


def test_each_edit_is_grouped_with_its_source_which_is_kept(edited_library):
    found = edited_library.duplicates()
    pairs = {Path(group.keep).stem: [Path(p).stem for p in group.paths] for group in found.groups}
    assert pairs == {f"{name} source": [f"{name} source", name] for name in EDITS}
    assert {group.kind for group in found.groups} == {"copy"}


def test_filters_choose_the_files_that_are_compared(edited_library, edited):
    assert named(edited_library, name="turned*") == [["turned", "turned source"]]
    assert named(edited_library, folders=[edited / "sources"]) == []


def test_the_copy_method_puts_each_source_first(local, edited):
    local.index(edited / "sources")
    for name in EDITS:
        first, second = local.search(edited / "copies" / f"{name}.jpg", method="copy").results[:2]
        assert Path(first.path).stem == f"{name} source"
        assert (first.strength, second.strength) == ("copy", "weak")


def test_the_copy_method_is_not_fooled_by_a_shared_caption_or_a_second_shot(local, tmp_path):
    images = {"source": shot(1), "panned": shot(1, left=60), "other": captioned(scene(2, SIZE))}
    local.index(Path(save(tmp_path / "in", images)["source"]).parent)
    results = local.search(captioned(shot(1)), method="copy").results
    assert [(Path(result.path).stem, result.strength) for result in results] == [
        ("source", "copy"),
        ("panned", "strong"),
        ("other", "weak"),
    ]


def collage():
    sheet = Image.new("RGB", (2 * SIZE[0], SIZE[1]))
    for place in range(2):
        sheet.paste(scene(20 + place, SIZE), (place * SIZE[0], 0))
    return sheet


def test_pictures_that_only_look_alike_are_kept_apart(local, tmp_path):
    gradient = Image.linear_gradient("L")
    images = {
        **{f"panned {left}": shot(1, left) for left in (0, 6, 50)},
        **{f"burst {place}": shot(2, subject_at=place) for place in (None, 200, 210, 300)},
        **{f"form {seed}": form(seed) for seed in range(3)},
        **{f"mug {color}": product(color) for color in ("#d02020", "#2060e0")},
        **{f"captioned {seed}": captioned(scene(seed, SIZE)) for seed in (10, 11)},
        **{f"tile {seed}": scene(seed, SIZE) for seed in (20, 21)},
        **{f"blank {color}": Image.new("RGB", SIZE, color) for color in ("white", "navy")},
        "collage": collage(),
        "gradient": gradient,
        "other gradient": ImageOps.colorize(gradient, "navy", "orange"),
        "dot": Image.new("RGB", (1, 1)),
        "line": scene(3, (900, 2)),
        "other line": scene(3, (800, 2)),
        "form 0 source": form(0),
    }
    save(tmp_path / "in", images)
    local.index(tmp_path / "in")
    assert named(local) == [["form 0", "form 0 source"]]


def test_a_logo_without_texture_is_found_at_another_size(local, tmp_path):
    def logo(corner):
        image = Image.new("RGB", (400, 400), "white")
        ImageDraw.Draw(image).polygon([(60, 340), (340, 340), corner], "teal")
        return image

    save(
        tmp_path / "in", {"a": logo((90, 60)), "b": logo((90, 60)).reduce(2), "c": logo((130, 60))}
    )
    local.index(tmp_path / "in", model=False)
    assert named(local) == [["a", "b"]]


def test_the_time_of_the_shot_tells_a_still_burst_from_a_copy(local, tmp_path):
    (tmp_path / "in").mkdir()
    for name, time, quality in (
        ("a", "10:00:00", 90),
        ("b", "10:00:00", 60),
        ("c", "10:00:01", 80),
    ):
        exif = Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2020:05:01 {time}"
        scene(1).save(tmp_path / "in" / f"{name}.jpg", quality=quality, exif=exif)
    local.index(tmp_path / "in", model=False)
    assert named(local) == [["a", "b"]]


@pytest.fixture
def family(tmp_path):
    """A source, an identical file and a smaller copy."""
    paths = save(tmp_path / "in", {"source": scene(1, SIZE), "small": scene(1, (240, 180))})
    return paths | {"twin": shutil.copy(paths["source"], tmp_path / "in" / "twin of it.jpg")}


def test_identical_files_and_copies_agree_on_the_file_to_keep(library, family, tmp_path):
    library.index(tmp_path / "in", model=False)
    found = library.duplicates()
    assert [(g.kind, len(g.paths), g.keep) for g in found.groups] == [
        ("identical", 2, family["source"]),
        ("copy", 3, family["source"]),
    ]
    assert set(found.spare()) == {family["small"], str(family["twin"])}
    assert "without the model" in found.notes[0]


def test_a_link_is_never_kept_instead_of_its_target(local, tmp_path):
    (target,) = write_scenes(tmp_path / "elsewhere", 1)
    (tmp_path / "in").mkdir()
    os.symlink(target, tmp_path / "in" / "a.jpg")
    real = shutil.copy(target, tmp_path / "in" / "the real file.jpg")
    local.index(tmp_path / "in", model=False)
    assert [group.keep for group in local.duplicates().groups] == [str(real)]


def test_dismissals_hold_after_a_move(local, family, tmp_path):
    local.index(tmp_path / "in", model=False)
    local.dismiss([family["source"], family["small"]])
    os.rename(family["small"], tmp_path / "in" / "moved.jpg")
    local.index(tmp_path / "in", model=False)
    assert (named(local), named(local, "identical")) == ([], [["source", "twin of it"]])
    local.dismiss([family["source"], family["twin"]])
    assert local.duplicates().groups == []


def test_many_copies_of_one_picture_make_one_group(local, tmp_path):
    sizes = {f"{width}": scene(1, (width, width * 3 // 4)) for width in range(208, 520, 16)}
    save(tmp_path / "in", sizes)
    local.index(tmp_path / "in", model=False)
    (group,) = local.duplicates().groups
    assert (len(group.paths), Path(group.keep).stem) == (len(sizes), "512")


def test_the_order_of_indexing_changes_nothing(edited, tmp_path):
    at_once, piecemeal = Library(tmp_path / "one"), Library(tmp_path / "other")
    at_once.index(edited / "sources", edited / "copies", model=False)
    piecemeal.index(edited / "copies", model=False)
    piecemeal.index(edited / "sources", model=False)
    assert at_once.duplicates() == piecemeal.duplicates()
    assert at_once.groups(method="classic") == piecemeal.groups(method="classic")


def test_a_half_filled_library_is_compared_as_a_whole(local, tmp_path):
    save(tmp_path / "a", {"source": scene(1, SIZE)})
    save(tmp_path / "b", {"turned": EDITS["turned"](scene(1, SIZE))})
    local.index(tmp_path / "a")
    local.index(tmp_path / "b", model=False)
    assert named(local) == [["source", "turned"]]


def test_an_empty_library_has_no_groups(local):
    assert local.duplicates().groups == local.groups().groups == []


def test_a_file_is_never_spare_for_the_sake_of_one_that_is_gone(local, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new disk"
    save(old, {"source": scene(1, SIZE), "crop": scene(1, SIZE).crop((20, 20, 300, 220))})
    shutil.copytree(old, new)
    local.index(old, new, model=False)
    shutil.rmtree(old)
    found = local.duplicates()
    assert [[Path(p).parent for p in group.paths] for group in found.groups] == [[new, new]]
    assert "2 files" in found.notes[-1]


def test_one_file_under_two_paths_is_no_duplicate_of_itself(local, tmp_path):
    [picture] = write_scenes(tmp_path / "nas", 1)
    for root in (tmp_path / "one", tmp_path / "two"):
        root.mkdir()
        (root / "nas").symlink_to(picture.parent)
    assert local.index(tmp_path / "one", tmp_path / "two", model=False).added == 2
    assert local.duplicates().groups == []
    (tmp_path / "one/a.jpg").symlink_to(tmp_path / "one/nas" / picture.name)
    local.index(tmp_path / "one", model=False)
    assert list(local.duplicates().spare()) == [str(tmp_path / "one/a.jpg")]


def test_a_file_that_was_overwritten_at_the_same_size_is_not_kept(local, tmp_path):
    paths = [tmp_path / "in" / name for name in ("a.bmp", "backup.bmp")]
    paths[0].parent.mkdir()
    for path in paths:
        scene(1).save(path)
    local.index(paths[0].parent, model=False)
    paths[0].chmod(0o600)
    assert len(local.duplicates().groups) == 1
    scene(2).save(paths[0])
    assert local.duplicates().groups == []
