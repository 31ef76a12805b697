"""One timeline for the recordings in a transport stream, each of which has its own clock.

Joining files with `cat` makes such a stream. FFmpeg's duration and seeking assume one clock.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

import av
from av.container import InputContainer

# Times are in the ticks of MPEG's clock. A longer step forward is taken for another clock.
_TICKS_PER_SECOND = 90_000
_MAX_STEP = 3600 * _TICKS_PER_SECOND
_USUAL_FRAME = _TICKS_PER_SECOND // 25
# Each probe lies this share further into a recording. More may pass a join unseen.
_GROWTH, _FIRST_STEP_BYTES = 0.25, 2048
_MAX_RECORDINGS = 200


class _Probe(NamedTuple):
    position: int
    ticks: int
    duration: int

    def follows(self, earlier: "_Probe") -> bool:
        """Whether the two can be on one clock."""
        return 0 <= self.ticks - earlier.ticks < _MAX_STEP


class Recordings:
    """Found by reading a few dozen packets of each, and not the whole file."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream, self._length = container, stream, container.size or 0
        self._starts: list[int] = []
        self._shifts: list[int] = []
        """For each recording, its first byte and the ticks to add to its times."""
        self._gaps: list[range] = []
        """The bytes before each. They may hold a frame or two, which zeros hide from a probe."""
        first, last, end = self._probe(0, self._length), None, 0
        while first and len(self._starts) < _MAX_RECORDINGS:
            # Hours into a recording, a step of the search is so long that it passes for a join.
            if not (last and first.follows(last)):
                self._shifts.append(end - first.ticks if last else 0)
                self._starts.append(first.position)
                self._gaps.append(range(last.position + 1 if last else 0, first.position))
            last = self._last_of(first)
            end = last.ticks + self._shifts[-1] + (last.duration or _USUAL_FRAME)
            first = self._probe(last.position + 1, self._length)
        self.end = end / _TICKS_PER_SECOND
        self.are_several = len(self._starts) > 1

    def position_at(self, seconds: float) -> int:
        def seconds_at(position: int) -> float:
            found = self._probe(position, self._length)
            ticks = found and found.ticks + self._shift_at(found.position)
            return self.end if ticks is None else ticks / _TICKS_PER_SECOND

        return bisect_left(range(self._length), seconds, key=seconds_at)

    def shifted(self, packets: "Iterator[av.Packet[Any]]") -> "Iterator[av.Packet[Any]]":
        shift = 0
        for packet in packets:
            if packet.pos is not None:
                if any(packet.pos in gap for gap in self._gaps):
                    continue  # Its time would be one of the next recording's.
                shift = self._shift_at(packet.pos)
            if packet.pts is not None:
                packet.pts += shift
            if packet.dts is not None:
                packet.dts += shift
            yield packet

    def _shift_at(self, position: int) -> int:
        return self._shifts[max(0, bisect_right(self._starts, position) - 1)]

    def _last_of(self, first: _Probe) -> _Probe:
        """The last packet before the clock jumps, or before a run of zeros."""
        last, stop = first, self._length
        while last.position + 1 < stop:
            at = _next_position(first.position, last.position, stop)
            if (found := self._probe(at, at + 1)) and found.follows(last):
                last = found
            else:
                stop = at
        return last

    def _probe(self, position: int, stop: int) -> _Probe | None:
        """The first video packet from this byte on. The end of any zeros is sought up to `stop`."""
        found, at, in_zeros = None, position, position - 1
        while in_zeros + 1 < stop:
            try:
                found, stop = self._packet_from(at), at
            except av.BlockingIOError:  # FFmpeg has read 64 kB with no packet.
                in_zeros = at
            except av.FFmpegError:
                stop = at
            at = _next_position(position, in_zeros, stop)
        return found

    def _packet_from(self, position: int) -> _Probe | None:
        self._container.seek(position, unsupported_byte_offset=True)
        for packet in self._container.demux(self._stream):
            if packet.dts is not None and packet.pos is not None and packet.pos >= position:
                return _Probe(packet.pos, packet.dts, packet.duration or 0)
        return None


def _next_position(start: int, reached: int, stop: int) -> int:
    """In a search for the end of a stretch: growing steps, and then a bisection."""
    step = _FIRST_STEP_BYTES + int(_GROWTH * (reached - start))
    return min(reached + step, (reached + stop) // 2)
