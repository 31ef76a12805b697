"""A PDF file, whose parts are its pages. This build of PDFium has no JavaScript and no network."""

import ctypes
import datetime
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]
from PIL.ExifTags import Base

from edgel.errors import TooLarge, UnreadablePicture
from edgel.media.chunks import check_pages
from edgel.media.file import MediaFile, Part, Region, length_of, read_at
from edgel.media.images.file import needed_scale
from edgel.media.metadata import Exif, Metadata
from edgel.media.picture import WORKING_SIDE, Picture, scaled
from edgel.media.video.views import is_blank, miniature
from edgel.schema.facts import Facts
from edgel.schema.lines import Line

# A page's size in pixels, to which boxes and regions refer. A poster gets fewer dots per inch.
DOTS_PER_INCH, MAX_PAGE_PIXELS = 200, 25_000_000
MAX_PAGE_METRES = 50
_POINTS_PER_INCH, _POINTS_PER_METRE = 72, 72 / 0.0254
_END_WITHIN_BYTES = 2048
# Less text than this on a scan is the scanner's stamp, and not the page's own.
_MAX_STAMP_CHARACTERS = 200
# Thinner images are rules and bullets.
_MIN_PICTURE_POINTS = 6
_GRID = 10_000
_MAX_BLANK_FIRST_PAGES = 8
# PDFium's marks for a hyphen that joins two lines, and for a glyph of unknown meaning.
_MARKS = re.compile("[\0\2\ufffd\ufffe\uffff]")
_Rect = tuple[float, float, float, float]
_PDFIUM = threading.RLock()  # It is not thread-safe, even for separate documents.


class PdfFile(MediaFile):
    def _read_header(self, stream: BinaryIO) -> None:
        end = read_at(stream, max(0, length_of(stream) - _END_WITHIN_BYTES))
        self.truncated = b"%%EOF" not in end and any(end)
        with _PDFIUM:
            self._document = _opened(stream)
            try:
                self._pages = len(self._document)
                check_pages(self._pages)
                self._document.init_forms()  # So that filled-in fields are drawn.
                self.metadata = _metadata(self._document)
                self.size_of(Part(1))  # Refuses an oversized page at once.
            except BaseException:
                self.close()
                raise

    def facts(self) -> Facts:
        return Facts("document", pages=self._pages)

    def cover(self) -> Part:
        return Part(self._cover)

    @cached_property
    def _cover(self) -> int:
        """The first page that shows something."""
        for page in range(1, self._pages + 1)[:_MAX_BLANK_FIRST_PAGES]:
            with suppress(UnreadablePicture):
                if not is_blank(miniature(self.decode(Part(page)).pixels)):
                    return page
        return 1

    def size_of(self, part: Part) -> tuple[int, int]:
        with _PDFIUM:
            width, height = self._document.get_page_size((part.page or self._cover) - 1)
        if max(width, height) > MAX_PAGE_METRES * _POINTS_PER_METRE:
            raise TooLarge(f"a page is over {MAX_PAGE_METRES} metres long, which is the limit")
        factor = min(DOTS_PER_INCH / _POINTS_PER_INCH, math.sqrt(MAX_PAGE_PIXELS / width / height))
        return scaled((width, height), max(factor, WORKING_SIDE / max(width, height)))

    def _decode(self, part: Part, scale: float | None) -> Picture:
        size = self.size_of(part)
        left, top, right, bottom = part.box_in(size)
        factor = min(1, scale or 2 * needed_scale((right - left, bottom - top)))
        width, height = scaled((right - left, bottom - top), factor)
        place = -round(left * factor), -round(top * factor), *scaled(size, factor), 0
        flags = pdfium.raw.FPDF_ANNOT | pdfium.raw.FPDF_REVERSE_BYTE_ORDER
        with self._page(part) as page:
            if not self.draws_text_layer:
                for each in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
                    pdfium.raw.FPDFPageObj_SetIsActive(each, False)
            layout = pdfium.raw.FPDFBitmap_BGR
            with closing(pdfium.PdfBitmap.new_native(width, height, layout, True)) as bitmap:
                bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
                pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, *place, flags)
                if page.formenv:
                    pdfium.raw.FPDF_FFLDraw(page.formenv, bitmap, page, *place, flags)
                return Picture(np.array(bitmap.to_numpy()), *size, truncated=self.truncated)

    def text_layer(self, part: Part) -> list[Line]:
        with self._page(part) as page, closing(page.get_textpage()) as text:
            lines = list(_lines(page, text))
            is_short = sum(len(line.text) for line in lines) < _MAX_STAMP_CHARACTERS
            return [] if is_short and _is_unread_scan(page) else lines

    def pictures_on(self, part: Part) -> Region | None:
        with self._page(part) as page:
            # The bounds of an image within a form are not those of the page, so the form's count.
            rects = [
                each.get_bounds() for each in page.get_objects(max_depth=1) if _has_image(each)
            ]
            rects = [r for r in rects if min(r[2] - r[0], r[3] - r[1]) >= _MIN_PICTURE_POINTS]
            if not rects or _has_recognized_text(page):
                return None
            region = Line("", _box_around(page, rects)).box_in(*self.size_of(part))
        return region if min(region[2:]) > 1 else None

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()

    @contextmanager
    def _page(self, part: Part) -> Iterator[pdfium.PdfPage]:
        with _PDFIUM, closing(self._document[(part.page or self._cover) - 1]) as page:
            yield page


def _opened(stream: BinaryIO) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(stream)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise UnreadablePicture("the PDF needs a password") from error
        if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
            raise UnreadablePicture("the PDF is encrypted, and needs a certificate") from error
        raise UnreadablePicture("the PDF is damaged, cut off, or has no pages") from error


def _metadata(document: pdfium.PdfDocument) -> Metadata:
    date, title = None, ""
    with suppress(ValueError):
        title = document.get_metadata_value("Title").strip("\0")
    with suppress(ValueError):
        digits = re.split(r"\D", document.get_metadata_value("CreationDate").removeprefix("D:"))[0]
        # All but the year may be left out. What follows the digits is the time zone.
        date = datetime.datetime.strptime(digits + "----0101000000"[len(digits) :], "%Y%m%d%H%M%S")
    return Metadata(exif=Exif({Base.ImageDescription: title} if title else {}), container_date=date)


def _lines(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> Iterator[Line]:
    start = 0
    for line in text.get_text_range(errors="replace").split("\r\n"):
        length = len(line.encode("utf-16-le")) // 2
        first = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text, start)
        start += length + 2
        words = _MARKS.sub("", line).strip()
        if words and first >= 0 and (count := text.count_rects(first, length)):
            yield Line(words, _box_around(page, [text.get_rect(n) for n in range(count)]))


def _box_around(page: pdfium.PdfPage, rects: list[_Rect]) -> tuple[float, float, float, float]:
    corners = _on_page(page, *np.min(rects, 0)[:2]), _on_page(page, *np.max(rects, 0)[2:])
    (left, top), (right, bottom) = np.sort(corners, axis=0).clip(0, 1).tolist()
    return left, top, right - left, bottom - top


def _on_page(page: pdfium.PdfPage, x: float, y: float) -> tuple[float, float]:
    """A point in fractions of the page as it is shown, cropped and turned."""
    across, down = ctypes.c_int(), ctypes.c_int()
    pdfium.raw.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, x, y, across, down)
    return across.value / _GRID, down.value / _GRID


def _is_unread_scan(page: pdfium.PdfPage) -> bool:
    rects = [each.get_bounds() for each in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in rects)
    return covered > math.prod(page.get_size()) / 2 and not _has_recognized_text(page)


def _has_recognized_text(page: pdfium.PdfPage) -> bool:
    """OCR lays invisible text over a scan."""
    texts = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT])
    modes = map(pdfium.raw.FPDFTextObj_GetTextRenderMode, texts)
    return pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE in modes


def _has_image(content: pdfium.PdfObject) -> bool:
    if content.type == pdfium.raw.FPDF_PAGEOBJ_FORM:
        return any(content.page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE], form=content))
    return content.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE
