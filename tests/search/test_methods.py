import shutil

import pytest
from PIL import Image, ImageDraw, ImageOps

from edgel import Library
from edgel.errors import BadInput, EmptyLibrary
from tests.pictures import encoded, scene, write_scenes
from tests.processes import edgel_json
from tests.search.answers import METHODS, paths, scores

BY_EXAMPLE = [method for method in METHODS if method != "sketch"]


@pytest.mark.parametrize("method", METHODS)
def test_the_picture_itself_is_a_copy_with_a_score_of_one(scenes, scene_paths, method):
    answer = scenes.search(scene_paths[3], method=method)
    assert (answer.method, answer.good_match) == (method, True)
    assert (paths(answer)[0], scores(answer)[0]) == (scene_paths[3], 1)
    assert answer.results[0].strength == "copy"
    assert scores(answer) == sorted(scores(answer), reverse=True)
    for result in answer.results:
        assert sum(result.shares.values()) == pytest.approx(1, abs=1e-3)
        assert min(result.shares.values()) >= 0


@pytest.mark.parametrize("method", BY_EXAMPLE)
def test_a_recompressed_picture_finds_its_source_first(scenes, scene_paths, method):
    # The 20° rule is off: where two bins are nearly level, any change can flip the main one.
    answer = scenes.search(encoded(scene(5), quality=80), method=method, main_angle=90)
    assert paths(answer)[0] == scene_paths[5]
    assert scores(answer)[0] > scores(answer)[1]
    assert answer.good_match
    if method in ("look", "classic", "copy"):
        assert [result.strength == "copy" for result in answer.results[:2]] == [True, False]


def test_copy_finds_the_source_of_a_mirrored_crop_and_says_when_there_is_none(scenes, scene_paths):
    answer = scenes.search(ImageOps.mirror(scene(8).crop((60, 40, 280, 210))), method="copy")
    assert (paths(answer)[0], answer.results[0].strength) == (scene_paths[8], "copy")
    assert answer.results[0].box == pytest.approx((60, 40, 220, 170), abs=3)
    assert answer.results[1].box is None
    stranger = scenes.search(scene(999), method="copy")
    assert not stranger.good_match
    assert "no copy" in stranger.notes[0]


def test_the_source_of_a_framed_crop_is_a_copy(scenes, scene_paths):
    framed = ImageOps.expand(scene(8).crop((60, 40, 280, 210)), (15, 45, 15, 15), "white")
    ImageDraw.Draw(framed).text((20, 8), "For sale", "red", font_size=24)
    [found] = scenes.search(framed, method="copy", top=1).results
    assert (found.path, found.strength) == (str(scene_paths[8]), "copy")
    assert found.box == pytest.approx((60, 40, 220, 170), abs=4)


def test_pose_prefers_the_same_facing(local, tmp_path):
    seen = scene(1).crop((10, 10, 310, 230))
    edits = {"same": seen, "mirrored": ImageOps.mirror(seen), "tilted": seen.rotate(25)}
    for name, image in edits.items():
        image.save(tmp_path / f"{name}.png")
    local.index(tmp_path, words=False)
    first, second = local.search(scene(1), method="pose").results[:2]
    assert first.path.endswith("same.png")
    assert first.score > second.score + 0.1


def test_a_query_with_nothing_like_it_says_so(scenes):
    letter = Image.new("RGB", (300, 400), "white")
    ImageDraw.Draw(letter).text((20, 20), "Nothing here is like a colorful scene.\n" * 20, "black")
    answer = scenes.search(letter)
    assert not answer.good_match
    assert {result.strength for result in answer.results} == {"weak"}
    assert "Nothing in the library" in answer.notes[0]


def test_the_orientation_options_reach_the_ranking(scenes, scene_paths):
    def by_path(**options):
        answer = scenes.search(scene_paths[0], method="orientation", top=40, **options)
        return {result.path: result for result in answer.results}

    halved, cosine = by_path(), by_path(main_angle=90)
    assert {round(halved[p].score / cosine[p].score, 3) for p in cosine} == {0.5, 1}
    dice, jaccard = (by_path(main_angle=90, coefficient=name) for name in ("dice", "jaccard"))
    for path, result in dice.items():
        assert jaccard[path].score == pytest.approx(result.score / (2 - result.score), abs=1e-4)
    for result in [*by_path(similar_from=0.7, unlike_below=0.4).values()][1:]:
        expected = "strong" if result.score >= 0.7 else "fair" if result.score >= 0.4 else "weak"
        assert result.strength == expected


def test_aeh_gates_by_triangles_and_then_reorders_by_color(scenes, scene_paths):
    nearest, by_color = (
        paths(scenes.search(scene(999), method="aeh", color_stage=on)) for on in (False, True)
    )
    assert set(nearest) == set(by_color)
    assert nearest != by_color
    strict = scenes.search(scene(999), method="aeh", triangle_distance=0, min_triangles=32)
    assert strict.results == []
    assert "fewer matching triangles" in strict.notes[0]


@pytest.mark.parametrize("count", [1, 2])
def test_small_libraries(local, tmp_path, count):
    files = write_scenes(tmp_path / "few", count)
    local.index(tmp_path / "few")
    for method in METHODS:
        for query in (files[0], scene(0)):
            answer = local.search(query, method=method, min_triangles=0)
            assert sorted(paths(answer)) == files
            assert not answer.more
            assert method == "sketch" or paths(answer)[0] == files[0]


def test_twins_alone_in_a_library_are_alike(local, tmp_path):
    for quality in (70, 90):
        scene(0).save(tmp_path / f"{quality}.jpg", quality=quality)
    local.index(tmp_path)
    assert scores(local.search(tmp_path / "70.jpg"))[1] > 0.9


def test_identical_files_are_separate_results_with_one_id(local, tmp_path):
    first, _ = write_scenes(tmp_path / "few", 2)
    shutil.copy(first, tmp_path / "few/twin.jpg")
    local.index(tmp_path / "few", model=False)
    one, two = (local.search(first, top=1, offset=n).results[0] for n in (0, 1))
    assert (one.id, one.score, one.path) == (two.id, two.score, str(first))
    assert two.path.endswith("twin.jpg")


def test_an_empty_library_says_so(local):
    with pytest.raises(EmptyLibrary):
        local.search(scene(0))


def test_a_blank_query_is_refused_unless_it_is_in_the_library_or_asks_for_color(local, tmp_path):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "dot.png")
    write_scenes(tmp_path, 2)
    local.index(tmp_path, words=False)
    blank = Image.new("RGB", (64, 64), "red")
    assert paths(local.search(blank, method="color"))[0].name == "dot.png"
    for method in METHODS:
        assert scores(local.search(tmp_path / "dot.png", method=method, any_rotation=True))[0] == 1
        if method != "color":
            with pytest.raises(BadInput, match="blank"):
                local.search(blank, method=method)


def test_a_machine_without_the_model_falls_back(scenes, scene_paths, tmp_path):
    scene(2).save(tmp_path / "query.png")
    nowhere = {"EDGEL_CACHE_DIR": str(tmp_path), "EDGEL_MODEL_DIR": str(tmp_path)}
    [answer] = edgel_json(
        "search", tmp_path / "query.png", "--store", scenes.store.path, env=nowhere
    )
    assert (answer["method"], answer["results"][0]["path"]) == ("classic", str(scene_paths[2]))
    assert "EDGEL_MODEL_DIR" in answer["notes"][0]


def test_a_library_without_embeddings_never_fetches_the_model(local, scene_paths, tmp_path):
    local.index(scene_paths[0].parent, model=False)
    cache = tmp_path / "cache"
    [answer] = edgel_json(
        "search", scene_paths[-1], "--store", local.store.path, env={"EDGEL_CACHE_DIR": str(cache)}
    )
    assert answer["method"] == "classic"
    assert not list(cache.glob("dinov2*"))


def test_answers_do_not_depend_on_the_order_of_indexing(scenes, scene_paths, tmp_path):
    other = Library(tmp_path / "other")
    other.index(scene_paths[-1].parent)
    other.index(scene_paths[0].parent)
    for method in METHODS:
        ours, theirs = (each.search(scene(999), method=method) for each in (scenes, other))
        assert ours.results == theirs.results
