"""Words that name dates, places, cameras, labels and printed text; and the same as filters."""

import sqlite3
from contextlib import closing
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgel import Library
from edgel.errors import BadInput, EmptyLibrary
from edgel.schema.filters import FilterArguments, Filters
from edgel.store.tables.filtering import RULES
from tests.pictures import write_scenes
from tests.processes import edgel_json
from tests.search.household import PHOTOS, SCREENS, XMP, write_household
from tests.stores import all_bytes, flip_a_bit

BOOKING, CHAT = SCREENS
ALL = len(PHOTOS) + len(SCREENS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_household(folder := tmp_path_factory.mktemp("homework") / "mine")
    return folder


@pytest.fixture(scope="module")
def home(folder, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("store"))
    library.index(folder)
    return library


def names(files):
    return [Path(file.path).stem for file in files]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("a heart in 2019", ["a"]),
        ("star in Lisbon", ["b", "a"]),
        ("LISBOA heart", ["a", "b"]),
        ("Herz Juli 2019 Portugal", ["a", "b"]),
        ("photos from England", ["c"]),
        ("heart in summer 2019", ["a"]),
        ("a heart in May", ["c"]),
        ("taken with the Nikon", ["c"]),
        ("iphone 12", ["d"]),
        ("grosse 42", ["e"]),
        ("Biscuit", ["e"]),
        ("東京タワー", ["f"]),
        ("Ada with a heart", ["g"]),
        ("my dog Biscuit", ["e"]),
        ("a star that we saw on our Lisbon trip", ["b", "a"]),
        ("リスボン star", ["b", "a"]),
        ("Ada holding a big red heart", ["g"]),
        ("Biscuit lying on tall green grass", ["e"]),
        ("un joli coeur rouge a Reading", ["c"]),
        ("allotment", ["g"]),
        ("harbour festival", ["h"]),
        ("2016 Harbour festival", ["h"]),
        ("IMG_2019", ["IMG_2019"]),
        ("K7XQOPM4", [BOOKING]),
        ("xq0p", [BOOKING]),
        ("K7XQ0PN4", [BOOKING]),
        ("one to three", [CHAT]),
        ("plumber", [BOOKING]),
        ("walnut kettle", [CHAT]),
        ("walnutkettle", [CHAT]),
        ('"see you soon"', [CHAT]),
        ("plumber screenshots 2020", [BOOKING, CHAT]),
    ],
)
def test_what_the_words_name_comes_first_and_nothing_is_hidden(home, words, first):
    answer = home.search(text=words)
    assert names(answer.results)[: len(first)] == first
    assert len(set(names(answer.results))) == len(answer.results) == ALL
    assert answer.results[0].strength != "weak"
    assert answer.results[0].matched
    assert answer.query == words
    scores = [result.score for result in answer.results]
    assert scores == sorted(scores, reverse=True)


def test_the_answer_says_what_it_used(home):
    answer = home.search("a heart in lisboa, July 2019")
    assert [(each.fact, each.words, each.value) for each in answer.understood] == [
        ("place", "lisboa", "Lisbon, Portugal"),
        ("date", "July 2019", "July 2019"),
    ]
    assert answer.results[0].matched == ["Lisbon, Portugal", "July 2019"]
    assert answer.results[-1].matched == []
    assert "Lisbon" in home.explain("heart in Lisbon", answer.results[0]).summary
    assert "No file is from 2003." in home.search("heart 2003").notes
    assert "at once" in home.search("heart Lisbon 2015").notes[0]


def test_word_order_does_not_matter(home):
    one, other = (home.search(text).results for text in ("heart Lisbon 2019", "2019 Lisbon heart"))
    assert [(r.path, r.score) for r in one] == [(r.path, r.score) for r in other]


def test_a_printed_line_is_the_box(home):
    [found] = home.search("K7XQ0PM4", top=1).results
    assert found.matched[0].startswith("booking")
    _, top, _, height = found.box
    assert top < 180 < top + height < 260


@pytest.mark.parametrize("code", ["DY3WXN", "ZZ9X81", "R2B7TT", "K7XQ0PM4"])
def test_a_code_is_no_possible_match_for_pictures_without_it(home, code):
    assert all(each.matched or each.strength != "fair" for each in home.search(code).results)


def test_only_the_exact_phrase_matches_words_in_quotes(home):
    assert names(home.search('"see you soon"', min_strength="fair").results) == [CHAT]


def test_a_common_printed_word_buries_no_photo(home):
    assert set(names(home.search("heart", top=3).results)) == {"a", "c", "g"}


@pytest.mark.parametrize(
    "sentence",
    [
        "a man reading a book on green grass",
        "an orange star lies on the green grass",
        "the heart that you may see on the grass",
        "a star shines over green grass",
        "star shining over tall green grass",
        "green grass , and a man takes a reading",
        "a reading lamp",
        "a red apple",
        "homework",
        "mine",
    ],
)
def test_a_description_is_not_taken_for_facts(home, sentence):
    answer, literal = (home.search(sentence, literal=each, kind="photo") for each in (False, True))
    assert (answer.understood, answer.results) == ([], literal.results)


def test_facts_can_be_taken_back(home):
    answer = home.search("heart Lisbon 2019", literal_parts=["Lisbon"])
    assert [each.fact for each in answer.understood] == ["date"]
    [literal] = edgel_json("search", "heart in Lisbon", "--literal", "--store", home.path)
    assert literal["understood"] == []
    assert not any(result["matched"] for result in literal["results"])


def test_pages_join_up(home):
    for words in ("heart in 2019", "see you", "plumber"):
        pages = [home.search(words, top=2, offset=at).results for at in range(0, ALL, 2)]
        assert names(chain(*pages)) == names(home.search(words).results)


@given(st.text(max_size=30) | st.text('"*-:()^ ORANDnear2019', max_size=30))
def test_any_text_can_be_looked_up(home, text):
    for name in ("place", "camera", "keyword", "has_text"):
        assert home.browse(**{name: text}).total <= ALL
    assert len(home.suggest(text, 3)) <= 3


def test_without_the_model_facts_and_names_still_work(folder, local):
    local.index(folder, model=False)
    answer = local.search("a heart in Lisbon")
    assert sorted(names(answer.results)) == ["a", "b"]
    assert answer.notes[0].startswith("Only dates, places")
    assert names(local.search("biscuit").results) == ["e"]
    with pytest.raises(EmptyLibrary):
        local.search("a heart")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"place": "lisboa"}, "a b"),
        ({"place": "Reading, UK"}, "c"),
        ({"place": "Reading, Portugal"}, ""),
        ({"place": "Biscuit"}, ""),
        ({"camera": "nikon"}, "c"),
        ({"keyword": "GROSSE 42"}, "e"),
        ({"keyword": ["biscuit", "star"]}, ""),
        ({"keyword": "Ada Lovelace"}, "g"),
        ({"keyword": "Ada"}, ""),
        ({"min_rating": 3}, "a"),
        ({"kind": "screenshot"}, f"{BOOKING} {CHAT}"),
        ({"has_text": "see plumber"}, BOOKING),
        ({"has_text": '"you soon"'}, CHAT),
        ({"has_text": '"soon you"'}, ""),
        ({"has_text": "art"}, ""),
        ({"after": "2019", "before": "2019-07"}, "a b"),
        ({"after": "2019-12", "before": 2019}, "d"),
    ],
    ids=str,
)
def test_filters_are_strict(home, filters, expected):
    assert names(home.list_files(**filters)) == expected.split()
    assert sorted(names(home.search("a heart", **filters).results)) == expected.split()
    assert home.vectors(**filters).shape[0] == len(expected.split())


def test_each_filter_has_a_keyword_a_rule_and_an_option(home):
    assert Filters.model_fields.keys() == FilterArguments.__annotations__.keys() == RULES.keys()
    options = "--place", "Portugal", "--min-rating", 2, "--kind", "photo", "--store", home.path
    assert len(edgel_json("list", *options, "--before", "2019-07")) == 2
    [group] = edgel_json("groups", "--count", 1, *options)
    assert len(group["paths"]) == 2
    with pytest.raises(BadInput, match="after: give a year, a month or a day"):
        home.browse(after="2019-13")


def test_the_library_counts_and_suggests_its_labels(home):
    places = [(each.text, each.count) for each in home.places()]
    assert places[:2] == [("Portugal", 2), ("Lisbon, Portugal", 2)]
    months = [(each.text, each.count) for each in home.months(after=2019, kind="photo")]
    assert months == [("2019-12", 1), ("2019-07", 2)]
    assert [each.text for each in home.suggest("LOVE")] == ["Ada Lovelace"]
    assert [each.text for each in home.suggest("lisboa")] == ["Lisbon, Portugal"]


def test_keywords_without_letters_are_told_apart(local, tmp_path):
    dog, heart = write_scenes(tmp_path / "tagged", 2)
    for path, keyword in ((dog, "🐶"), (heart, "❤\ufe0f")):
        xmp = XMP.format(rating=0, keywords=f"<rdf:li>{keyword}</rdf:li>", people="")
        path.with_suffix(".xmp").write_text(xmp, encoding="utf-8")
    local.index(dog.parent, model=False)
    for keyword, paths in (("🐶", [dog]), ("❤", [heart]), ("🐱", []), (["🐶", "❤"], [])):
        assert [Path(file.path) for file in local.list_files(keyword=keyword)] == paths


def test_an_index_on_disk_is_made_again_and_leaves_with_its_files(folder, local):
    with patch("edgel.store.tables.text_indexes._MOST_BYTES_WITHOUT_A_FILE", 0):
        local.index(folder, model=False)
        assert local.browse(keyword="Biscuit").total == 1
        [index] = local.path.glob("derived/*.sqlite")
        with closing(sqlite3.connect(f"{index.as_uri()}?immutable=1", uri=True)) as database:
            assert database.execute("SELECT 1 FROM keys WHERE key = 'biscuit'").fetchone()
        flip_a_bit(index)
        assert not local.verify().ok
        assert Library(local.path).browse(keyword="Biscuit").total == 1
        assert local.verify().ok
        local.forget(folder)
    assert b"biscuit" not in all_bytes(local.path).lower()
