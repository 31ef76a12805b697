"""A library that is large enough to be searched through its vector indexes."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.speed_ranking import queries_for
from benchmarks.synthetic import ROOT
from edgel.descriptors.papers.aeh import AEH
from edgel.schema.filters import Filters
from edgel.schema.query import Query
from edgel.search.methods import method_named
from edgel.search.ranking import best_rows
from edgel.search.run import prepare
from edgel.vector_index.spec import EXACT_UP_TO
from tests.pictures import scene
from tests.search.answers import METHODS, paths, scores
from tests.search.conftest import LARGE_COUNT as COUNT


@pytest.mark.parametrize("method", ["look", "pose", "sketch", "color", "object", "words"])
def test_the_index_keeps_the_exact_results(large, method):
    snapshot = large.store.snapshot()
    # Forty drawn scenes are all much alike, so many scores are nearly tied.
    least = 0.75 if method in ("object", "words") else 0.95
    for query in queries_for(snapshot, method, 2, None):
        plan = prepare(snapshot, *query)
        quick, exact = (best_rows(plan, 30, exact)[0][:30] for exact in (False, True))
        assert np.isin(exact, quick).mean() >= least


@pytest.mark.parametrize("offset", [0, 600])
def test_no_page_scores_the_whole_library(large, rows_scored, offset):
    assert len(large.search(scene(999), offset=offset).results) == 30
    assert 0 < sum(rows_scored) < COUNT / 2


@settings(max_examples=20)
@given(st.integers(0, COUNT - 1), st.integers(0, 12), st.integers(0, 32))
def test_aeh_gives_the_nearest_of_all_that_pass_its_rule(large, row, distance, triangles):
    pictures = large.store.snapshot().pictures
    counts = pictures.take(AEH.key, np.arange(COUNT)).astype(float).reshape(COUNT, 32, 4)
    gaps = np.linalg.norm(counts - counts[row], axis=2)
    passing = gaps[(gaps <= distance).sum(axis=1) >= triangles]
    rule = {"triangle_distance": distance, "min_triangles": triangles, "color_stage": False}
    answer = large.search(pictures.ids(np.array([row]))[0], method="aeh", **rule)
    nearest = np.sort(np.linalg.norm(passing, axis=1))[:30]
    assert scores(answer) == pytest.approx(32 / (32 + nearest), abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_pages_join_up_past_the_reranked_head(large, method):
    query, head = scene(999), method_named(method).shortlist
    whole = large.search(query, method=method, top=4 * head + 50)
    assert len(set(paths(whole))) == 4 * head + 50
    assert scores(whole) == sorted(scores(whole), reverse=True)
    for offset in (0, head - 10, 4 * head - 10):
        page = large.search(query, method=method, offset=offset, top=20)
        assert paths(page) == paths(whole)[offset : offset + 20]


@pytest.mark.parametrize("filters", [{}, {"min_bytes": 1_400_000}])
def test_words_list_each_picture_once_though_their_index_holds_it_twice(large, filters):
    passing = large.store.snapshot().allowed_set(Filters(**filters))
    assert len(passing) > EXACT_UP_TO
    whole = paths(large.search(text="a red circle", top=len(passing), **filters))
    assert len(set(whole)) == len(passing)
    for offset in (0, 80, 350, 5750):
        page = large.search(text="a red circle", offset=offset, top=20, **filters)
        assert paths(page) == whole[offset : offset + 20]


@pytest.mark.parametrize("method", METHODS)
def test_a_filter_holds_whether_it_passes_many_or_few(large, method):
    many = large.search(scene(999), method=method, min_bytes=1_400_000)
    assert [result.size >= 1_400_000 for result in many.results] == [True] * 30
    few = large.search(scene(999), method=method, folders=[f"{ROOT}/2000/album-0003"])
    assert [path.parent.name for path in paths(few)] == ["album-0003"] * 30


@pytest.mark.parametrize("method", ["look", "color", "orientation", "aeh"])
def test_a_score_does_not_depend_on_where_its_row_lies(large, method):
    snapshot = large.store.snapshot()
    rows = np.flatnonzero(snapshot.live)[:700]
    [picture] = snapshot.pictures.ids(rows[:1])
    scanner = prepare(snapshot, Query(picture=picture, method=method, min_triangles=0), {}).scanner
    together = sum(scanner.parts(rows).values())
    alone = [sum(scanner.parts(rows[[n]]).values())[0] for n in range(len(rows))]
    assert together.tolist() == alone


def test_the_pictures_of_a_common_fact_are_kept_for_the_next_search(large):
    snapshot, query = large.store.snapshot(), Query(text="a red circle in 2001", method="words")
    first, second = (prepare(snapshot, query, {}) for _ in range(2))
    [group] = first.interpretation.groups
    assert len(group) > EXACT_UP_TO
    assert second.interpretation.groups[0] is group
    assert group.mask.tolist() == snapshot.allowed_set(Filters(before=2001)).mask.tolist()
