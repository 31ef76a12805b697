"""A file's video track: seeking in it, and decoding as few of its frames as will do."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer

from edgel.errors import UnreadablePicture
from edgel.media.formats import check_pixels
from edgel.media.video.recordings import Recordings

if TYPE_CHECKING:
    Packet = av.Packet[Any]
else:
    Packet = av.Packet

# Samples are this many seconds apart at most, so that a shot of three seconds has one.
MAX_GAP = 2.5
# With half of that, key frames alone serve wherever they are at most MAX_GAP apart.
MIN_GAP = MAX_GAP / 2
# Among this many packets, frames that none refers to are skipped. Among fewer, one may be a shot.
_MANY_PACKETS = 20
# No playlist is among these formats, and no protocol is allowed, so only the given stream is read.
_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf",
    "protocol_whitelist": "none",
}
_FIRST_STEP_BACK = 4


class Sample(NamedTuple):
    time: float
    """Seconds from the start of the file."""
    frame: av.VideoFrame


class Track:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._open()

    def _open(self) -> None:
        self._file.seek(0)
        self.container: InputContainer = av.open(
            self._file, "r", container_options=_OPTIONS, metadata_errors="replace"
        )
        cover_art = av.stream.Disposition.attached_pic
        streams = [s for s in self.container.streams.video if not s.disposition & cover_art]
        if not (streams := [stream for stream in streams if stream.codec_context]):
            self.close()
            raise UnreadablePicture("the file has no video track that Edgel can decode")
        self.stream = max(streams, key=lambda stream: stream.width * stream.height)
        self._decoder = self.stream.codec_context
        self._decoder.thread_count = 1
        self._is_at_start = True  # Nothing has been read since the file was opened.
        self._origin = (self.container.start_time or 0) / av.time_base
        check_pixels(self.stream.width or 1, self.stream.height or 1)
        self._joined: Recordings | None = None
        if self.container.format.name == "mpegts":
            recordings = Recordings(self.container, self.stream)
            self._joined = recordings if recordings.are_several else None
            self.container.seek(0, unsupported_byte_offset=True)

    def close(self) -> None:
        self.container.close()

    def declared_duration(self) -> float:
        """What the header says, or 0."""
        if self.container.format.name == "avi":  # FFmpeg shortens that of a cut-off file itself.
            return float(self.stream.frames * (self.stream.time_base or 0))
        if self._joined:
            return self._joined.end - self._origin
        return (self.container.duration or 0) / av.time_base

    def readable_end(self) -> tuple[float, bool]:
        """Where the last packet of any track ends, and whether that packet is cut off."""
        end, cut_off = 0.0, False
        for packet in self._packets_from(self.declared_duration(), every_track=True):
            length = float((packet.duration or 0) * (packet.time_base or 0))
            end, cut_off = max(end, self._time_of(packet) + length), packet.is_corrupt
        return end, cut_off

    def frame_at(self, time: float) -> Sample:
        """The first frame from this moment on, or else the last."""
        sample = None
        for packet in chain(self._packets_from(time), [None]):
            for sample in self._decoded([packet]):
                if sample.time >= time:
                    return sample
        if sample is None:
            raise UnreadablePicture("no frame of the video can be decoded")
        return sample

    def samples(self, start: float, stop: float) -> Iterator[Sample]:
        """Frames from the key frame before `start` to just past `stop`, MIN_GAP to MAX_GAP apart.

        Packets are held back, and decoded only if the next key frame comes too late.
        """
        held: list[Packet | None] = []
        last, newest, key_frame_due = -math.inf, None, True

        def chosen() -> Iterator[Sample]:
            nonlocal last, newest, key_frame_due
            for sample in self._decoded(held):
                # At a variable frame rate, the frame before may have been shown for long.
                if newest and newest.time > last and sample.time > last + MAX_GAP:
                    last = newest.time
                    yield newest
                if key_frame_due or sample.time > last + MAX_GAP:
                    last, key_frame_due = sample.time, False
                    yield sample
                newest = sample
            held.clear()

        def drained(until: float) -> Iterator[Sample]:
            nonlocal last
            if key_frame_due or until > last + MAX_GAP:
                held.append(None)
                yield from chosen()
                if newest and newest.time > last and until > last + MAX_GAP:
                    last = newest.time
                    yield newest

        time = start
        for packet in self._packets_from(start):
            if (time := self._time_of(packet)) > stop + MAX_GAP:
                break
            if packet.is_keyframe and time >= last + MIN_GAP:
                if newest or held:
                    yield from drained(time)
                self._decoder.flush_buffers()
                held, newest, key_frame_due = [], None, time >= last + MIN_GAP
            held.append(packet)
            if key_frame_due or time > last + MAX_GAP:
                yield from chosen()
        yield from drained(min(stop + MAX_GAP, max(time, self.declared_duration())))

    def _decoded(self, packets: Sequence[Packet | None]) -> Iterator[Sample]:
        """None drains the decoder. Damaged packets are passed over, as players do."""
        self._decoder.skip_frame = "NONREF" if len(packets) >= _MANY_PACKETS else "DEFAULT"
        for packet in packets:
            with suppress(av.FFmpegError):
                for frame in self._decoder.decode(packet):
                    yield Sample(max(0, round(self._time_of(frame), 3)), frame)

    def _time_of(self, item: Packet | av.VideoFrame) -> float:
        ticks = item.dts if item.pts is None else item.pts
        unit = item.time_base or self.stream.time_base or 0
        return float((ticks or 0) * unit) - self._origin

    def _packets_from(self, time: float, every_track: bool = False) -> Iterator[Packet]:
        """From a key frame at or before `time`. Some formats seek to just any packet."""
        is_at_start = self._is_at_start and time <= 0
        self._is_at_start = False
        back = 0
        while time - back > 0:
            with suppress(av.FFmpegError):
                self._seek(self._origin + time - back)
                packets = self._packets(every_track)
                for packet in (each for each in packets if each.stream == self.stream):
                    if self._time_of(packet) > time + 0.001:
                        break
                    if packet.is_keyframe:
                        return chain([packet], packets)
            back = 4 * back or _FIRST_STEP_BACK
        if not is_at_start:
            self.close()
            self._open()
            self._is_at_start = False
        return self._packets(every_track)

    def _seek(self, seconds: float) -> None:
        if self._joined:
            self.container.seek(self._joined.position_at(seconds), unsupported_byte_offset=True)
        else:
            self.container.seek(int(seconds * av.time_base))

    def _packets(self, every_track: bool) -> Iterator[Packet]:
        if self._joined:  # Another track's packet beside a join may have either clock.
            return self._joined.shifted(self._demuxed(self.stream))
        return self._demuxed() if every_track else self._demuxed(self.stream)

    def _demuxed(self, *streams: av.VideoStream) -> Iterator[Packet]:
        with suppress(av.InvalidDataError, av.EOFError):
            while True:
                # After 64 kB with no packet, as in a run of zeros, FFmpeg wants to be asked again.
                with suppress(av.BlockingIOError):
                    yield from (packet for packet in self.container.demux(*streams) if packet.size)
                    return
