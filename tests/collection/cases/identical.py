"""Identical files."""

import os
import shutil

from tests.collection.cases import Right, aged, half, original, xmp


def older_and_fresh(photo, out):
    original(photo, out, "Photos/2017/original.jpg")
    shutil.copy(out / "Photos/2017/original.jpg", out / "a.jpg")
    aged(out / "Photos/2017/original.jpg", 2017)
    return Right({"a.jpg": "identical"})


def a_date_in_a_name(photo, out):
    source = original(photo, out, "image0.jpg", exif=b"")
    for name in ("IMG-20190704-WA0001.jpg", "Party 2018-01-01.jpg"):
        shutil.copy(out / "image0.jpg", out / name)
    half(source).save(out / "Screenshot_20200102-101112.jpg")
    half(source).save(out / "2019-07-04 small.jpg", quality=60)
    aged(out / "image0.jpg", 2001)
    return Right({"image0.jpg": "no date in its name", "2019-07-04 small.jpg": "smaller"})


def dates_in_names_beside_the_time_of_the_shot(photo, out):
    source = original(photo, out)
    half(source).save(out / "IMG-20210803-WA0001.jpg")
    half(source).save(out / "Wedding 1985-06-01.jpg", quality=60)
    return Right({"IMG-20210803-WA0001.jpg": "smaller"})


def copies_that_kept_the_time(photo, out):
    original(photo, out, "IMG_0001 (2).jpg")
    for name in ("IMG_0001.jpg", "zz.jpg"):
        shutil.copy2(out / "IMG_0001 (2).jpg", out / name)
    return Right({"IMG_0001 (2).jpg": "identical", "zz.jpg": "identical"})


def companions(photo, out):
    beside = {"live": "a.MOV", "edited": "a.jpg.xmp", "raw": "A.CR2", "backup of raw": "a.cr2"}
    for year, folder in enumerate(("bare", *beside), 2001):
        original(photo, out, f"{folder}/a.jpg")
        aged(out / folder / "a.jpg", year)
        if folder in beside:
            (out / folder / beside[folder]).write_bytes(b"a companion")
    original(photo, out, "edited again/a.jpg")
    (out / "edited again/a.jpg.xmp").write_bytes(b"other edits")
    return Right({"bare/a.jpg": "no companion files", "backup of raw/a.jpg": "identical"})


def sidecars_under_other_names(photo, out):
    long = "a name that is too long for Takeout to keep in full.jpg"
    half(original(photo, out, "a.png")).save(out / "a.jpg")
    (out / "a.jpg.xmp").write_bytes(xmp("lake"))
    shutil.copy(out / "a.jpg", out / long)
    (out / f"{long[:46]}.json").write_text('{"description": "At the lake"}')
    return Right()


def inside_libraries(photo, out):
    for folder in ("Photos Library.photoslibrary/originals/A", "Shoot/Capture", "Lightroom/2021"):
        original(photo, out, f"{folder}/a.jpg")
    (out / "Shoot/Shoot.cosessiondb").touch()
    (out / "Lightroom/Catalog.lrcat").touch()
    original(photo, out, "export.jpg")
    aged(out / "export.jpg", 2001)
    return Right({"export.jpg": "identical"})


def links(photo, out):
    original(photo, out)
    os.link(out / "original.jpg", out / "the hard link.jpg")
    os.symlink("original.jpg", out / "a.jpg")
    return Right({"a.jpg": "a link", "the hard link.jpg": "a hard link"})


def kept_link_and_the_way_to_its_target(photo, out):
    original(photo, out)
    os.symlink("original.jpg", out / "step.jpg")
    os.symlink("step.jpg", out / "live.jpg")
    (out / "live.mov").write_bytes(b"a companion")
    return Right()
