"""The tables of later passes: vectors, facts, pairs and text."""

import os
from pathlib import Path

import numpy as np
import pytest

from edgel import Library
from edgel.schema.lines import Line
from edgel.store.log.state import Commit
from edgel.store.maintenance.compaction import FAN_IN, compact
from edgel.store.maintenance.purge import purge
from edgel.store.tables.rows import write_facts, write_pairs, write_vectors
from edgel.store.tables.table import ABSENT
from edgel.store.tables.text import write_text
from tests.pictures import write_scenes
from tests.stores import all_bytes, ids_of


def add(library, entries):
    library.store.commit(lambda _: Commit(added=tuple(entries)))


def windows_of(picture_id):
    return np.frombuffer(bytes.fromhex(picture_id), np.uint8).reshape(4, 8)


@pytest.fixture
def ids(local, tmp_path):
    """Of ten pictures; the last two are in the folder `private`."""
    paths = write_scenes(tmp_path / "public", 10)
    (tmp_path / "private").mkdir()
    paths[8:] = [path.rename(tmp_path / "private" / path.name) for path in paths[8:]]
    local.index(tmp_path / "public", tmp_path / "private", model=False)
    return list(ids_of(paths).values())


def test_later_vectors_are_read_by_picture_row_before_and_after_a_merge(local, ids):
    add(local, write_vectors(local.store.path, {ids[1]: {"windows@1": windows_of(ids[0])}}))
    for picture_id in ids[1:]:
        vectors = {picture_id: {"windows@1": windows_of(picture_id)}}
        add(local, write_vectors(local.store.path, vectors))
    for segments in (10, 1):
        pictures = local.store.snapshot().pictures
        rows = pictures.rows_of(ids)
        assert pictures.having("windows@1", "color@1")[rows].tolist() == [False] + [True] * 9
        assert (pictures.take("windows@1", rows[1:]) == [*map(windows_of, ids[1:])]).all()
        scanned = [
            (row, vector.tobytes().hex())
            for segment, its_rows in pictures.scan("windows@1")
            for row, vector in zip(its_rows, segment["windows@1"], strict=True)
            if row != ABSENT
        ]
        assert sorted(scanned) == sorted(zip(rows[1:], ids[1:], strict=True))
        assert len(list(pictures.scan("windows@1"))) == segments
        compact(local.store)
    assert sorted(np.concatenate([rows for _, rows in pictures.scan("color@1")])) == sorted(rows)


def test_pairs_and_facts_are_merged_by_topic_and_change_no_search(local, ids):
    version = local.store.state().version
    pairs = [(ids[n], ids[n + 1]) for n in range(FAN_IN)]
    for number, pair in enumerate(pairs):
        add(local, write_pairs(local.store.path, "verdicts@1", [pair], {"n": np.array([number])}))
    add(local, write_pairs(local.store.path, "verdicts@2", pairs, {"n": np.arange(8) * 2}))
    add(local, write_facts(local.store.path, "checked@1", ids[:3]))
    compact(local.store)
    snapshot = local.store.snapshot()
    first, second = snapshot.pairs("verdicts@1"), snapshot.pairs("verdicts@2")
    assert len(first.segments) == 1
    assert first.take("n", first.rows_of(pairs)).tolist() == list(range(8))
    assert second.take("n", second.rows_of(pairs)).tolist() == list(range(0, 16, 2))
    assert first.rows_of([pairs[0][::-1]]).tolist() == [ABSENT]
    assert (snapshot.facts("checked@1").rows_of(ids[2:4]) != ABSENT).tolist() == [True, False]
    assert not len(snapshot.facts("checked@2"))
    assert snapshot.version == version


def test_forgetting_leaves_no_trace_in_any_table(local, ids, store, tmp_path):
    pairs = [(ids[0], ids[1]), (ids[0], ids[9]), (ids[8], ids[1])]
    add(local, write_vectors(store, {i: {"windows@1": windows_of(i)} for i in ids}))
    add(local, write_facts(store, "checked@1", ids) + write_pairs(store, "verdicts@1", pairs, {}))
    local.forget(tmp_path / "private")
    everything = b"".join(path.read_bytes() for path in store.rglob("*.h5"))
    assert [bytes.fromhex(i) in everything for i in ids] == [True] * 8 + [False] * 2
    assert local.store.snapshot().pairs("verdicts@1").ids(np.arange(1)) == pairs[:1]
    assert Library(store).verify().ok


def test_a_vector_gives_way_to_its_later_version(local, ids, store):
    add(local, write_vectors(store, {i: {"windows@9": windows_of(i)} for i in ids}))
    add(local, write_vectors(store, {i: {"windows@10": windows_of(i)} for i in ids[:6]}))
    purge(local.store)
    tables = local.store.snapshot().vector_tables
    assert tables["windows@9"].ids(np.arange(4)) == sorted(ids[6:])
    assert (len(tables["windows@9"]), len(tables["windows@10"])) == (4, 6)


def test_a_dismissal_can_be_withdrawn(local):
    local.store.commit(lambda _: Commit(dismissed=(("a", "b"), ("c",))))
    local.store.commit(lambda _: Commit(withdrawn=(("a", "b"),)))
    assert local.store.snapshot().dismissed == (("c",),)


def test_an_edit_of_the_same_size_and_time_is_a_change_and_a_touch_is_none(local, ids):
    edited, touched = (Path(local.files(picture_id)[0].path) for picture_id in ids[:2])
    before = edited.stat()
    edited.write_bytes(edited.read_bytes()[::-1])
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    touched.touch()
    assert [len(list(local.unchanged_files(picture_id))) for picture_id in ids[:3]] == [0, 1, 1]


def test_text_survives_a_merge_and_leaves_every_file_with_its_picture(local, ids, tmp_path):
    box = (0.25, 0.5, 0.5, 0.125)
    written = {each: [Line(f"secret{n}", box), Line("東京 é", box)] for n, each in enumerate(ids)}
    written[ids[0]] = []
    version = local.store.state().version
    for picture_id, lines in written.items():
        add(local, write_text(local.store.path, {picture_id: lines}))
    assert local.store.state().version != version
    compact(local.store)
    snapshot = local.store.snapshot()
    assert len(snapshot.text.segments) == 1
    assert {picture_id: snapshot.lines(picture_id) for picture_id in ids} == written
    del snapshot  # Or Windows could not delete its segments.

    local.forget(tmp_path / "private")
    stored = all_bytes(local.path)
    assert [n for n in range(10) if b"secret%d" % n in stored] == [1, 2, 3, 4, 5, 6, 7]
