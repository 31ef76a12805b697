import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from edgel.errors import BadInput, NotFound
from tests.pictures import scene, write_scenes
from tests.search.answers import METHODS, paths


def collage():
    both = Image.new("RGB", (1280, 480))
    both.paste(scene(4, (640, 480)))
    both.paste(scene(9, (640, 480)), (640, 0))
    return both


@pytest.mark.parametrize("method", METHODS)
def test_an_id_gives_the_answer_of_its_file(scenes, scene_paths, method):
    by_file = scenes.search(scene_paths[1], method=method)
    assert scenes.search(by_file.results[0].id, method=method).results == by_file.results


def test_an_unknown_id_is_not_found(scenes):
    with pytest.raises(NotFound):
        scenes.search("0" * 64)


def test_a_region_finds_what_it_shows(scenes, scene_paths):
    for x, seed in ((0, 4), (640, 9)):
        assert paths(scenes.search(collage(), region=(x, 0, 640, 480)))[0] == scene_paths[seed]


def test_a_region_of_a_library_picture_survives_a_change_to_its_file(local, tmp_path):
    files = write_scenes(tmp_path / "few", 10)
    both = tmp_path / "few/both.png"
    collage().save(both)
    local.index(tmp_path / "few")
    picture_id = local.search(both).results[0].id
    assert paths(local.search(picture_id, region=(640, 0, 640, 480)))[0] == files[9]
    scene(1).save(both)
    assert paths(local.search(picture_id, region=(0, 0, 640, 480)))[0] == files[4]
    with pytest.raises(BadInput, match="outside"):
        local.search(picture_id, region=(2000, 0, 9, 9))


@pytest.mark.parametrize("method", [m for m in METHODS if m != "sketch"])
def test_any_rotation_finds_a_turned_and_mirrored_picture(scenes, scene_paths, method):
    with Image.open(scene_paths[6]) as image:
        turned = ImageOps.mirror(image.rotate(90, expand=True))
    assert paths(scenes.search(turned, method=method, any_rotation=True))[0] == scene_paths[6]


@pytest.mark.parametrize("method", METHODS)
def test_feedback_lifts_the_liked_and_sinks_the_unliked(scenes, scene_paths, method):
    options = {"method": method, "top": 40, "color_stage": False, "min_triangles": 0}
    before = paths(scenes.search(scene_paths[0], **options))
    after = paths(scenes.search(scene_paths[0], like=before[30], unlike=before[1], **options))
    assert after.index(before[30]) < 5
    assert after[-1] == before[1]


@pytest.mark.parametrize("method", METHODS)
def test_filters_apply_before_the_cut(scenes, scene_paths, method):
    other = scene_paths[-1].parent
    answer = scenes.search(scene_paths[0], method=method, folders=[other], top=15)
    assert [path.parent for path in paths(answer)] == [other] * 15
    nothing = scenes.search(scene_paths[0], method=method, name="no such name")
    assert (nothing.results, nothing.good_match) == ([], False)
    assert nothing.notes == ["No picture passes the filters."]


@settings(max_examples=40)
@given(method=st.sampled_from(METHODS), offset=st.integers(0, 45), top=st.integers(1, 45))
def test_a_page_is_a_slice_of_the_whole_list(scenes, scene_paths, method, offset, top):
    whole = scenes.search(scene_paths[2], method=method, top=99)
    page = scenes.search(scene_paths[2], method=method, offset=offset, top=top)
    assert page.results == whole.results[offset : offset + top]
    assert page.more == (offset + top < len(whole.results))
    assert page.good_match == whole.good_match


def test_changing_an_answer_leaves_the_cached_one_whole(scenes, scene_paths):
    for _ in range(3):
        results = scenes.search(scene_paths[0], top=7).results
        assert len(results) == 7
        results.pop()
