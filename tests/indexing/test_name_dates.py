"""Dates in file names."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgel.indexing.name_dates import date_in_name

MOMENT = datetime.datetime(2019, 7, 4, 13, 30, 5)


@pytest.mark.parametrize(
    "name",
    [
        "IMG_20190704_133005.jpg",
        "IMG20190704133005.jpg",
        "20190704_133005(1).jpg",
        "PXL_20190704_133005123.MP.jpg",
        "00000IMG_00000_BURST20190704133005123_COVER.jpg",
        "WIN_20190704_13_30_05_Pro.jpg",
        "2019-07-04 13.30.05.jpg",
        "2019-07-04T13:30:05.png",
        "Screenshot_20190704-133005_Maps.jpg",
        "Screenshot_2019-07-04-13-30-05-123_com.android.chrome.jpg",
        "Screenshot_2019-07-04-13-30-05-12_40deb401b9ffe8e1df2f1cc5ba480b12.jpg",
        "Screenshot 2019-07-04 133005.png",
        "Screenshot from 2019-07-04 13-30-05.png",
        "Screenshot 2019-07-04 at 1.30.05\u202fPM.png",
        "Bildschirmfoto 2019-07-04 um 13.30.05.png",
        "Captura de pantalla 2019-07-04 a las 1.30.05 p. m..png",
        "스크린샷 2019-07-04 오후 1.30.05.png",
        "WhatsApp Image 2019-07-04 at 13.30.05 (2).jpeg",
        "signal-2019-07-04-133005_002.jpeg",
        "photo_2019-07-04_13-30-05.jpg",
        "photo_12@04-07-2019_13-30-05.jpg",
        f"FB_IMG_{MOMENT.timestamp():.0f}123.jpg",
    ],
)
def test_a_date_and_a_time(name):
    assert date_in_name(name) == MOMENT


@pytest.mark.parametrize(
    "name",
    [
        "IMG-20190704-WA0001.jpg",
        "IMG-20190704-WA123456.jpg",
        "2019_07_04 beach.jpg",
        "Urlaub 04.07.2019.jpg",
        "DSC_12345678_20190704_999999.jpg",
    ],
)
def test_a_date_alone(name):
    assert date_in_name(name) == datetime.datetime(2019, 7, 4)


@pytest.mark.parametrize(
    "name",
    [
        "IMG_1234.jpg",
        "holiday 2019-07.jpg",
        "IMG_20191345.jpg",
        "IMG_20190230_133005.jpg",
        "DSC_20891231.jpg",
        "sku-19010101.jpg",
        "20190704123_8f3a6c1b2d_o.jpg",
        "120190704.jpg",
        "20190704996699.jpg",
        "20190704_10154923456789012_1234567890_n.jpg",
        "20190704-1a2b-4c3d-8e4f-5a6b7c8d9e0f.jpg",
        "9e107d9d372bb6a20190704f3542a419.jpg",
        "04-07-2019.jpg",
        "1562243405123.jpg",
    ],
)
def test_digits_that_are_no_date(name):
    assert date_in_name(name) is None


@settings(max_examples=100, derandomize=True)
@given(
    st.datetimes(datetime.datetime(1990, 1, 1), datetime.datetime(2025, 1, 1)),
    st.sampled_from(["IMG_%Y%m%d_%H%M%S.jpg", "Screenshot %Y-%m-%d at %I.%M.%S %p.png"]),
)
def test_any_moment_comes_back(moment, form):
    assert date_in_name(moment.strftime(form)) == moment.replace(microsecond=0)
