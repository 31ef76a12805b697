import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from edgel.errors import NotFound
from tests.pictures import write_scenes


def opened(text):
    return Image.open(io.BytesIO(base64.b64decode(text)))


def test_the_shares_are_those_of_the_search(library, tmp_path):
    query, *_ = write_scenes(tmp_path / "in", 4)
    library.index(tmp_path / "in")
    itself, other = library.search(query, top=2).results
    same, unlike = library.explain(query, itself), library.explain(query, other)
    assert unlike.shares == pytest.approx(other.shares, abs=1e-3)
    assert same.query == same.result != unlike.result
    assert [(t.distance, t.matches) for t in same.triangles] == [(0, True)] * 32
    strict = library.explain(query, other, triangle_distance=3).triangles
    assert [t.matches for t in strict] == [t.distance <= 3 for t in strict]
    assert not all(t.matches for t in strict)


def test_a_region_is_explained_alone_and_a_lost_file_by_its_thumbnail(local, tmp_path):
    write_scenes(tmp_path / "in", 1)
    local.index(tmp_path / "in", model=False)
    shutil.rmtree(tmp_path / "in")
    bars = Image.new("RGB", (600, 200), "white")
    ImageDraw.Draw(bars).rectangle((0, 50, 300, 150), "black")
    ImageDraw.Draw(bars).rectangle((450, 0, 500, 200), "black")
    found = local.explain(bars, local.browse().files[0], region=(0, 0, 200, 200))
    assert found.method == "classic"
    assert opened(found.query.picture).size[0] == opened(found.query.picture).size[1]
    assert found.query.orientations[0] == pytest.approx(1)
    assert {round(y, 2) for _, y, _, _ in found.query.segments} <= {0.24, 0.25, 0.75, 0.76}
    assert np.asarray(opened(found.result.edges)).any()
    with pytest.raises(NotFound):
        local.explain(bars, "0" * 64)
