from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from edgel.ocr.gate import CAREFUL, QUICK, THOROUGH
from edgel.ocr.recognition import in_logical_order
from edgel.ocr.tiles import tiles
from tests.ocr.pages import lines_in, page
from tests.pictures import scene

LINES = ["Hardware shop receipt", "booking AC7H3K", "69.00"]


def texts(lines):
    return [line.text for line in lines]


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 15])
def test_a_page_is_read_in_order_whichever_way_it_lies(angle):
    turned = page(LINES).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert texts(lines_in(turned, QUICK)) == LINES


COLUMNS = [
    ["The ferry leaves the harbour", "at dawn and comes back", "before dusk."],
    ["Tickets are sold on board", "and children under twelve", "travel free of charge."],
    ["Bicycles must be stowed", "on the lower deck beside", "the cars."],
]


@pytest.mark.parametrize(("angle", "offset"), [(0, 0), (0, 13), (90, 0)])
def test_columns_are_read_one_after_the_other(angle, offset):
    heading = "Everything that you need to know about crossing to the islands in summer and winter"
    image = page([heading], (1000, 260), 22)
    for number, lines in enumerate(COLUMNS):
        page(lines, height=20, paper=image, at=(30 + 320 * number, 80 + number * offset), pitch=28)
    page(["Return ticket for one adult"], height=20, paper=image, at=(30, 205))
    page(["12.50"], height=20, paper=image, at=(670, 205))
    found = texts(lines_in(image.rotate(angle, expand=True), CAREFUL))
    assert found == [heading, *chain(*COLUMNS), "Return ticket for one adult", "12.50"]


def test_a_narrow_gutter_parts_lines_that_are_detected_as_one():
    left = [f"the harbour opens at dawn {number}" for number in range(101, 107)]
    right = [f"the ferry sails at dusk {number}" for number in range(201, 207)]
    image = page(left, (1200, 500), 20, pitch=24)
    gutter = image.point(lambda value: 255 * (value < 128)).getbbox()[2] + 10
    page(right, height=20, paper=image, at=(gutter + 10, 30), pitch=24)
    lines = lines_in(image, QUICK)
    assert texts(lines) == left + right
    assert [line.box_in(*image.size)[0] > gutter - 10 for line in lines] == [False] * 6 + [True] * 6


@pytest.mark.parametrize(
    ("right", "offset"),
    [
        (["4.50", "2 x 1,200.00 = 2,400.00", "12.00"], 0),  # A receipt.
        (["free", "sold out", "included"], 0),  # A table.
        (COLUMNS[2], 40),  # A chat.
    ],
)
def test_rows_that_are_no_columns_are_read_across(right, offset):
    image = page(COLUMNS[1], (700, 280), 20, pitch=80)
    page(right, height=20, paper=image, at=(380, 30 + offset), pitch=80)
    assert texts(lines_in(image, CAREFUL)) == [*chain(*zip(COLUMNS[1], right, strict=True))]


@pytest.mark.parametrize("angle", [0, 90])
def test_a_box_holds_its_line_s_ink_and_little_more(angle):
    image = page(LINES[:1], at=(120, 150)).rotate(angle, expand=True)
    left, top, right, bottom = image.point(lambda value: 255 * (value < 128)).getbbox()
    [line] = lines_in(image, QUICK)
    x, y, width, height = line.box_in(*image.size)
    margins = np.array([left - x, top - y, x + width - right, y + height - bottom])
    assert ((margins >= -1) & (margins <= 12)).all()


def test_small_print_in_dark_mode_is_read():
    screen = page(LINES, (1280, 720), 11, ink="#aaa", paper="#111b21", at=(700, 500))
    # At this size the font's spaces are a pixel wide.
    assert "".join(texts(lines_in(screen, THOROUGH))).replace(" ", "") == "".join(LINES).replace(
        " ", ""
    )


def test_a_long_screenshot_is_read_in_sections_and_each_line_once():
    lines = [f"row {number}" for number in range(1000, 1027)]
    # One line lies across the end of the first section.
    screen, asked = page(lines, (500, 10_000), 36, at=(30, 60), pitch=360), []
    assert texts(lines_in(screen, QUICK, asked)) == lines
    assert max(height for height, _, _ in asked) < screen.height


def test_a_line_of_any_length_loses_no_character():
    line = " ".join(f"item{number}" for number in range(10, 40))
    assert " ".join(texts(lines_in(page([line], (2700, 80)), CAREFUL))) == line


def test_a_sign_in_a_48_megapixel_photo_is_read_from_a_reduced_copy():
    photo, asked = scene(3, (500, 375)).resize((8000, 6000), Image.Resampling.NEAREST), []
    ImageDraw.Draw(photo).rectangle((4900, 1900, 6100, 2400), "#135")
    page(["Harbour Road", "Ferry 250 m"], height=100, ink="white", paper=photo, at=(5000, 2000))
    assert texts(lines_in(photo, QUICK, asked)) == ["Harbour Road", "Ferry 250 m"]
    assert max(height * width for height, width, _ in asked) <= 12_000_000


@pytest.mark.parametrize("size", [(320, 240), (1, 1), (9, 9), (3, 5000), (2000, 8)])
def test_a_picture_without_text_has_no_lines_whatever_its_shape(size):
    assert lines_in(scene(0, size), CAREFUL) == []


def test_arabic_is_put_in_the_order_in_which_it_is_typed():
    word = "\u0641\u0627\u062a\u0648\u0631\u0629"
    assert in_logical_order(f"AB-12 {word[::-1]}") == f"{word} AB-12"
    assert in_logical_order("AB-12 paid") == "AB-12 paid"


@given(st.integers(1, 500), st.integers(1, 100), st.integers(0, 20))
def test_the_cores_of_tiles_cover_their_input_once(length, size, margin):
    values, found = list(range(length)), tiles(length, size, margin)
    assert [v for tile in found for v in values[tile.whole][tile.core_in_whole]] == values
    assert max(len(values[tile.whole]) for tile in found) <= size + 2 * margin
