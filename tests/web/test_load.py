import gc
import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Request
from hypothesis import example, given
from hypothesis import strategies as st
from urllib3 import encode_multipart_formdata

from edgel.errors import TooLarge
from edgel.images.load import load
from edgel.memory import MemoryBudget
from edgel_web.fields import fields_of
from edgel_web.spool import CHUNK_BYTES
from tests.pictures import encoded, scene

_NEAR_A_CHUNK_S_END = st.integers(CHUNK_BYTES - 200, CHUNK_BYTES)


@given(st.lists(st.tuples(st.integers(0, 9) | _NEAR_A_CHUNK_S_END, st.binary()), max_size=4))
@example([(CHUNK_BYTES - size, b"\r\n--") for size in (110, 1, 1, 1)])
def test_files_come_out_of_a_spooled_form_as_they_went_in(parts):
    files = [(f"{n}.jpg", bytes(size) + end) for n, (size, end) in enumerate(parts)]
    body, content_type = encode_multipart_formdata([("image", file) for file in files], "b" * 60)
    request = Request.from_values(input_stream=io.BytesIO(body), content_type=content_type)
    assert [(file.name, file.read()) for file in fields_of(request).get("image", [])] == files


def test_work_never_takes_more_than_the_budget_unless_it_runs_alone():
    budget, running, seen, lock = MemoryBudget(1000), [], [], threading.Lock()

    def work(need):
        with budget.reserved(need):
            with lock:
                running.append(need)
                seen.append([*running])
            threading.Event().wait(0.002)
            with lock:
                running.remove(need)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(work, [300, 200, 5000, 100, 900, 400] * 10))
    assert all(sum(needs) <= 1000 or len(needs) == 1 for needs in seen)
    assert max(map(len, seen)) > 1
    with budget.reserved(5000), budget.reserved(10):  # Small work does not wait.
        pass


def test_a_form_s_text_is_bounded_in_all():
    body, content_type = encode_multipart_formdata([("in", "x" * 8000)] * 70)
    with pytest.raises(TooLarge):
        fields_of(Request.from_values(input_stream=io.BytesIO(body), content_type=content_type))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "BMP"])
def test_a_picture_s_bytes_are_freed_without_the_garbage_collector(format):
    data = encoded(scene(1, (64, 48)), format)
    before = sys.getrefcount(data)
    gc.disable()
    try:
        load(data)
        assert sys.getrefcount(data) == before
    finally:
        gc.enable()
