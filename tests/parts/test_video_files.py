"""Which frames of a video are chosen, how they look, and what the file says of itself."""

import datetime
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edgel import media
from edgel.errors import TooLarge, UnreadablePicture
from edgel.media.chunks import CHUNK_SECONDS
from edgel.media.file import Part
from tests.parts.files import RATE, SIZE, prose, shot, write_video
from tests.pictures import scene


def views(path):
    with media.open(path) as file:
        chunks = range(int(-(-file.facts().duration // CHUNK_SECONDS)))
        return {p.time: picture for chunk in chunks for p, picture in file.parts(chunk) if picture}


def gap_between(picture, pixels):
    expected = Image.fromarray(np.ascontiguousarray(pixels)).resize(picture.pixels.shape[1::-1])
    return np.abs(picture.pixels - np.asarray(expected, float)).mean()


@pytest.mark.parametrize(
    ("name", "codec", "gap"),
    [
        ("a.mp4", "libx264", 250),
        ("a.mov", "libx265", 10),
        ("a.mkv", "libx264", 27),
        ("a.webm", "libvpx-vp9", 20),
        ("a.avi", "mpeg4", 12),
        ("b.avi", "mjpeg", 1),
        ("a.mts", "libx264", 45),
        ("a.3gp", "mpeg4", 70),
    ],
)
def test_each_shot_of_three_seconds_gives_one_frame(tmp_path, name, codec, gap):
    """The shots lie across the end of the first chunk, after black."""
    random = np.random.default_rng(gap)
    starts = np.cumsum([random.integers(500, 560), *random.choice([30, 30, 47], 5)]) / RATE
    frames = shot(None, starts[0])
    for seed, length in enumerate(np.diff(starts)):
        frames += shot(seed, length)
    found = views(path := write_video(tmp_path / name, frames, codec, gap))
    shots = np.searchsorted(starts, np.add([*found], 0.01)) - 1
    assert set(shots) == set(range(5))
    assert len(shots) <= 6
    with media.open(path) as file:
        assert not file.truncated
        assert file.facts().duration == pytest.approx(starts[-1], abs=0.3)
        assert gap_between(file.decode(), shot(0, 1)[0]) < 12
        for (time, picture), seed in zip(found.items(), shots, strict=True):
            assert gap_between(picture, shot(seed, 1)[0]) < 12
            assert gap_between(file.decode(Part(time=time)), picture.pixels) < 1


def test_a_pan_gives_new_views_and_a_lecture_only_its_slides(tmp_path):
    wide = np.hstack([scene(seed, SIZE) for seed in range(4)])
    assert (
        len(
            views(
                write_video(tmp_path / "pan.mp4", [wide[:, x : x + 160] for x in range(0, 480, 4)])
            )
        )
        >= 5
    )
    frames, font = [], ImageFont.load_default(11)
    for number in range(3):
        slide = Image.new("RGB", (320, 180), "white")
        draw = ImageDraw.Draw(slide)
        draw.rectangle((0, 0, 320, 30), "navy")
        draw.text((15, 40), "\n".join(line[:40] for line in prose(number, 7)), "black", font)
        for second in range(50):
            frames.append(np.array(slide))
            frames[-1][140:175, 270 + second % 7 :][:, :20] = 90  # The speaker sways.
    assert len(views(write_video(tmp_path / "talk.mp4", frames, gap=2, rate=1))) == 3


def test_a_frame_that_a_screen_recording_holds_for_long_is_found(tmp_path):
    frames = [shot(seed, 1)[0] for seed in range(4)]
    found = views(write_video(tmp_path / "a.mkv", frames, gap=250, times=[0, 5, 100, 200]))
    assert [*found] == [0, 0.5, 10, 20]


@pytest.mark.parametrize(("turns", "mirrored"), [(1, False), (2, False), (3, False), (0, True)])
def test_frames_are_upright_with_square_pixels(tmp_path, turns, mirrored):
    def adjust(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    stored = shot(1, 1)
    path = write_video(tmp_path / "a.mp4", stored, adjust=adjust)
    with media.open(path) as file:
        assert file.size == ((120, 320) if turns % 2 else (320, 120))
        shown = np.rot90(stored[0], turns)[:, :: -1 if mirrored else 1]
        assert gap_between(file.decode(), shown) < 12


@pytest.mark.parametrize(("transfer", "white"), [(16, 0.58), (18, 0.75)])
def test_hdr_is_tone_mapped(tmp_path, transfer, white):
    """ITU-R BT.2408 gives the signal of reference white."""

    def adjust(stream):
        stream.pix_fmt, stream.color_trc, stream.color_primaries = "yuv420p10le", transfer, 9

    frame = np.zeros((*SIZE[::-1], 3), np.uint8)
    frame[:60] = round(255 * white)
    [picture] = views(write_video(tmp_path / "a.mp4", [frame] * 3, adjust=adjust)).values()
    assert picture.pixels[:50].min() > 240
    assert picture.pixels[70:].max() < 10


@pytest.mark.parametrize(
    ("tags", "date"),
    [
        ({"com.apple.quicktime.creationdate": "2019-07-24T11:25:40+0300"}, "2019-07-24T11:25:40"),
        ({"com.samsung.android.utc_offset": "-0500"}, "2019-07-24T03:25:57"),
        ({"location": "+38.7139-009.1335/"}, "2019-07-24T09:25:57"),
    ],
)
def test_the_date_is_local(local, tmp_path, tags, date):
    tags |= {"creation_time": "2019-07-24T08:25:57Z", "make": "Apple", "model": "iPhone 12"}
    write_video(tmp_path / "in/a.mov", shot(1, 1), tags=tags, movflags="use_metadata_tags")
    local.index(tmp_path / "in", model=False)
    [file] = local.list_files()
    assert (file.kind, file.date, file.camera, file.duration) == (
        "video",
        date,
        "Apple iPhone 12",
        1,
    )
    assert ("Lisbon" in (file.place or "")) == ("location" in tags)


def test_a_camcorder_keeps_its_date_inside_the_stream(tmp_path):
    record = b"MDPM\4\x18\2\x20\x19\4\x19\x24\x22\0\0\3\xe0\1\x08\0\1\xe4A7\0\1"
    path = write_video(tmp_path / "a.mts", shot(1, 1))
    with media.open(path.read_bytes() + (b"\0\0\0\0G\x1f\xff\x10" + record).ljust(192)) as file:
        assert file.metadata.taken() == datetime.datetime(2019, 4, 24, 22)
        assert [*file.metadata.exif.main.values()] == ["Sony", "A7"]


@pytest.mark.parametrize(
    ("suffix", "codec", "recordings", "zeros"),
    [
        ("mts", "libx264", [(0, 9), (0, 9)], 0),
        ("ts", "mpeg2video", [(0, 3), (0, 66), (0, 6)], 0),
        ("ts", "libx264", [(600, 63), (0, 3), (9000, 6)], 0),
        ("ts", "libx264", [(0, 6), (0, 66), (0, 6)], 188 * 2000),
        ("mts", "mpeg2video", [(0, 9), (0, 9)], 192 * 2000),
    ],
)
def test_recordings_that_were_joined_with_cat_follow_each_other(
    tmp_path, suffix, codec, recordings, zeros
):
    """Each is the second at which its clock starts, and its length. A shot lasts three seconds."""
    joined, seeds = b"", 0
    for start, seconds in recordings:
        frames = [frame for seed in range(seconds // 3) for frame in shot(seeds + seed, 3)]
        times, seeds = range(start * RATE, (start + seconds) * RATE), seeds + seconds // 3
        joined += write_video(tmp_path / f"a.{suffix}", frames, codec, times=times).read_bytes()
        joined += bytes(zeros)
    (path := tmp_path / "joined.mts").write_bytes(joined)
    found = views(path)
    assert {int((time + 0.3) // 3) for time in found} == set(range(seeds))
    with media.open(path) as file:
        assert file.facts().duration == pytest.approx(3 * seeds, abs=0.3)
        assert zeros or not file.truncated
        for time, picture in found.items():
            assert gap_between(file.decode(Part(time=time)), picture.pixels) < 1
        for seed in range(seeds):
            assert gap_between(file.decode(Part(time=3 * seed + 1.5)), shot(seed, 1)[0]) < 12


def test_a_recording_of_many_hours_keeps_its_own_clock(tmp_path):
    """Far into it, one step of the search for joins covers more than an hour."""
    minutes = range(12 * 60)
    frames = [shot(0, 1)[0]] * (len(minutes) - 1) + [shot(1, 1)[0]]
    times = [minute * 60 * RATE for minute in minutes]
    with media.open(write_video(tmp_path / "a.ts", frames, "mpeg2video", times=times)) as file:
        assert file.facts().duration >= 60 * minutes[-1]
        assert gap_between(file.decode(Part(time=60 * minutes[-2] - 1)), frames[0]) < 12


@pytest.mark.parametrize("share", [0.5, 1])
def test_a_run_of_zeros_in_a_transport_stream_is_passed_over(local, tmp_path, share):
    """A recorder that loses power leaves one at the end, and a rescued file has some within."""
    frames = [frame for seed in range(6) for frame in shot(seed, 3)]
    path = write_video(tmp_path / "in" / "a.mts", frames, "mpeg2video")
    data = path.read_bytes()
    at = int(len(data) * share)
    path.write_bytes(data[:at] + bytes(1 << 18) + data[at:])
    local.index(path.parent, model=False)
    [file] = local.list_files()
    assert file.duration == pytest.approx(18, abs=0.5)
    assert {int((time + 0.3) // 3) for time in views(path)} == set(range(6))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.mts"])
def test_a_cut_off_video_keeps_its_start(local, tmp_path, name):
    frames = [frame for seed in range(6) for frame in shot(seed, 3)]
    options = {"movflags": "faststart"} if name == "a.mp4" else {}
    path = write_video(tmp_path / "in" / name, frames, "mpeg4", **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    local.index(path.parent, model=False)
    [file] = local.list_files()
    assert 2 <= len(local.parts(file.id)) <= 4
    assert 5 < file.duration < 12
    assert [each.path for each in local.incomplete_files().files] == [str(path)]


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile {name}\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{name}\n#EXT-X-ENDLIST\n",
        # This one starts as a QuickTime file does, and so reaches FFmpeg.
        '<!--free--><MPD profiles="dash:profile:isoff-live"><BaseURL>{name}</BaseURL></MPD>',
    ],
)
def test_a_playlist_is_never_followed(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "private.ts", shot(1, 1))
    (tmp_path / "list.mp4").write_text(text.format(name="private.ts"))
    with pytest.raises(UnreadablePicture), media.open(tmp_path / "list.mp4"):
        pass


def test_a_video_past_the_limit_is_refused(tmp_path):
    path = write_video(tmp_path / "a.mkv", shot(1, 2, rate=1), rate=1, times=[0, 49 * 3600])
    with pytest.raises(TooLarge, match="49 hours, and the limit is 48"), media.open(path) as file:
        file.facts()
