"""A video file, whose parts are one frame of each distinct view."""

from collections.abc import Iterator
from functools import cached_property
from typing import BinaryIO

import av
import numpy as np

from edgel.errors import UnreadablePicture
from edgel.media.chunks import CHUNK_SECONDS, check_duration
from edgel.media.file import MediaFile, Part, length_of, plain_errors, read_at
from edgel.media.images.bands import Samples
from edgel.media.images.cicp import Cicp, color_space
from edgel.media.images.file import needed_scale
from edgel.media.images.render import render
from edgel.media.orientation import Turn
from edgel.media.picture import Picture, scaled, scaled_span
from edgel.media.video.tags import HEAD_BYTES, video_metadata, video_position
from edgel.media.video.track import MIN_GAP, Sample, Track
from edgel.media.video.views import is_blank, is_same_view, miniature
from edgel.schema.facts import Facts

# A sound file's last packet may end this many seconds before its declared end.
_END_TOLERANCE = 1
_TRANSPORT_PACKET_BYTES = 188, 192


class VideoFile(MediaFile):
    def _read_header(self, stream: BinaryIO) -> None:
        head = read_at(stream, 0, HEAD_BYTES)
        try:
            self._track = track = Track(stream)
        except (av.InvalidDataError, av.EOFError) as error:
            raise UnreadablePicture("the video is damaged, or cut off before its index") from error
        tags = track.stream.metadata | track.container.metadata
        self.metadata, self._position = video_metadata(tags, head), video_position(tags)
        self._first = track.frame_at(0)  # Only a frame tells its rotation.
        frame = self._first.frame
        self._turn = _turn_of(frame)
        stretch = track.stream.sample_aspect_ratio or 1
        self._stored_size = max(1, round(frame.width * stretch)), frame.height

    def size_of(self, part: Part) -> tuple[int, int]:
        return self._turn.size(self._stored_size)

    @cached_property
    @plain_errors("video")
    def _length(self) -> tuple[float, bool]:
        """The seconds that can be read, and whether the file lacks its end."""
        declared, (end, cut_off) = self._track.declared_duration(), self._track.readable_end()
        cut_off |= end < declared - _END_TOLERANCE
        # A transport stream declares no length, but consists of whole packets.
        if self._track.container.format.name == "mpegts":
            cut_off |= all(length_of(self.stream) % size for size in _TRANSPORT_PACKET_BYTES)
        return max(0.001, round(end if cut_off else max(end, declared), 3)), cut_off

    @property
    def truncated(self) -> bool:  # type: ignore[override]
        return self._length[1]

    def facts(self) -> Facts:
        check_duration(seconds := self._length[0])
        return Facts("video", *self._position, duration=seconds)

    def cover(self) -> Part:
        return Part(time=self._cover.time)

    @cached_property
    @plain_errors("video")
    def _cover(self) -> Sample:
        """The first frame that shows something, at the start or else in the middle."""
        if not self._is_blank(self._first):
            return self._first
        for start in (0, self._length[0] / 2):
            for sample in self._track.samples(start, start + CHUNK_SECONDS):
                if not self._is_blank(sample):
                    return sample
        return self._first

    def parts(self, chunk: int) -> Iterator[tuple[Part, Picture | None]]:
        start, shown = chunk * CHUNK_SECONDS, None
        if not chunk:
            yield self.cover(), (picture := self._picture(self._cover.frame))
            shown = miniature(picture.pixels)
        # A frame from before the start tells whether the previous chunk's last view goes on.
        for time, frame in self._track.samples(start - MIN_GAP, start + CHUNK_SECONDS):
            picture = self._picture(frame)
            small = miniature(picture.pixels)
            is_new = not (is_blank(small) or (shown is not None and is_same_view(small, shown)))
            shown = small if is_new else shown
            yield Part(time=time), picture if is_new and time >= start else None

    def _decode(self, part: Part, scale: float | None) -> Picture:
        sample = self._cover if part.time is None else self._track.frame_at(part.time)
        return self._picture(sample.frame, part, scale)

    def close(self) -> None:
        self._track.close()

    def _is_blank(self, sample: Sample) -> bool:
        return is_blank(miniature(self._picture(sample.frame).pixels))

    def _picture(
        self, frame: av.VideoFrame, part: Part | None = None, scale: float | None = None
    ) -> Picture:
        left, top, right, bottom = (part or Part()).box_in(self.size)
        factor = min(1, scale or 2 * needed_scale((right - left, bottom - top)))
        width, height = scaled(self._stored_size, factor)
        space = color_space(None, Cicp(frame.color_primaries, frame.color_trc))
        layout = "rgb48le" if space else "rgb24"
        reduced = frame.reformat(width, height, layout, interpolation="AREA", threads=1)
        pixels = self._turn.apply(reduced.to_ndarray())
        if space:
            samples = Samples(pixels.astype(np.float32))
            pixels = render(samples, samples, space)
        down, across = scaled_span(top, bottom, factor), scaled_span(left, right, factor)
        return Picture(pixels[down, across], *self.size)


def _turn_of(frame: av.VideoFrame) -> Turn:
    """By its display matrix, a stored (x, y) is shown at (ax + cy, bx + dy)."""
    if not (matrix := frame.side_data.get("DISPLAYMATRIX")):
        return Turn()
    a, b, c, d = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].tolist()
    return Turn(True, c < 0, b < 0) if abs(b) > abs(a) else Turn(False, a < 0, d < 0)
