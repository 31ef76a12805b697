"""A file is spare only when the kept file has everything that it has."""

import io
import os
import random
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageEnhance

from edgel import Library
from tests.collection.cases import (
    CAPTION,
    camera,
    copies,
    different,
    edited,
    identical,
    lesser,
    photo_of,
    xmp,
)
from tests.stores import relative

CASES = {
    name: write
    for subject in (different, edited, copies, lesser, identical)
    for name, write in vars(subject).items()
    if getattr(write, "__module__", None) == subject.__name__
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """The folder of all cases, what is right for each, and what one search finds."""
    root, rights = tmp_path_factory.mktemp("cases"), {}
    for seed, (name, write) in enumerate(CASES.items(), 500):
        (root / name).mkdir()
        rights[name] = write(photo_of(seed), root / name)
    library = Library(tmp_path_factory.mktemp("store"))
    library.index(root, model=False)
    with_versions = [root / name for name, right in rights.items() if right.versions]
    groups = library.duplicates().groups
    return root, rights, groups, library.duplicates(versions=True, folders=with_versions).groups


@pytest.mark.parametrize("name", CASES)
def test_exactly_the_right_files_are_spare(cases, name):
    root, rights, groups, with_versions = cases
    folder, right = root / name, rights[name]
    files = [
        file for group in groups for file in group.files[1:] if folder in Path(file.path).parents
    ]
    reasons = {relative(file.path, folder): file.reason for file in files}
    assert reasons.keys() == right.spare.keys()
    assert all(right.spare[spare] in reason for spare, reason in reasons.items()), reasons
    if together := {str(folder / version) for version in right.versions}:
        assert any(together == {*g.paths} for g in with_versions if g.kind == "version")


def test_a_group_lists_its_kept_file_and_spare_ones_and_no_file_twice(cases):
    root, _, groups, with_versions = cases
    paths = [path for group in groups for path in group.paths]
    assert len(paths) == len(set(paths))
    assert all(group.paths == [group.keep, *group.spare] for group in groups)
    for group in groups:
        one_content = len({file.id for file in group.files}) == 1
        assert (group.kind == "identical") == bool(one_content and group.spare)
        assert group.spare or group.also_kept
        of_links = Path(group.keep).parent == root / "links"
        assert group.frees == (0 if of_links else sum(map(os.path.getsize, group.spare)))
    versions = [group.model_dump() for group in with_versions if group.kind == "version"]
    assert all(group["spare"] == [] and "keep" not in group for group in versions)


class Family:
    """Files made from each other at random, each with a record of what it holds."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.holds = random.Random(seed), folder, {}
        folder.mkdir()
        self.save(photo_of(seed, (240, 160)), {"content": (seed,), "width": 240, "notes": set()})
        steps = [self.copy, self.reduce, self.reduce, self.edit, self.annotate, self.link]
        for _ in range(11):
            source = self.rng.choice(sorted(self.holds))
            self.rng.choice([*steps, self.add_sidecar])(source, self.holds[source])
        for path in self.holds:
            os.utime(path, (self.rng.uniform(1e9, 2e9),) * 2)

    def new_path(self, suffix):
        return self.folder / f"{self.rng.randrange(10**6)}{suffix}"

    def save(self, image, holds):
        exif, suffix = camera(), self.rng.choice([".jpg", ".jpg", ".png", ".webp"])
        if captions := sorted(note for note in holds["notes"] if note.startswith("caption")):
            exif[CAPTION] = captions[-1]
        keywords = [note for note in holds["notes"] if note.startswith("keyword")]
        if suffix == ".png":
            keywords = []
        path = self.new_path(suffix)
        image.save(path, quality=self.rng.randint(70, 95), exif=exif, xmp=xmp(*keywords))
        self.holds[path] = holds | {"notes": {*captions[-1:], *keywords}}

    def read(self, source):
        return Image.open(io.BytesIO(source.read_bytes())).convert("RGB")

    def copy(self, source, holds):
        self.holds[Path(shutil.copy(source, self.new_path(source.suffix)))] = holds

    def link(self, source, holds):
        path = self.new_path(source.suffix)
        self.rng.choice([os.symlink, os.link])(source.resolve(), path)
        self.holds[path] = holds

    def reduce(self, source, holds):
        width = max(120, holds["width"] * self.rng.choice([3, 4]) // 4 // 3 * 3)
        notes = self.rng.choice([holds["notes"], set()])
        image = self.read(source).resize((width, width * 2 // 3))
        self.save(image, holds | {"width": width, "notes": notes})

    def edit(self, source, holds):
        image, mark = self.read(source), self.rng.randrange(10**6)
        x, y = self.rng.randrange(image.width - 12), self.rng.randrange(image.height - 12)
        if self.rng.random() < 0.5:
            image = ImageEnhance.Brightness(image).enhance(self.rng.uniform(0.5, 0.9))
        ImageDraw.Draw(image).ellipse((x, y, x + 9, y + 9), "white", "black", 2)
        self.save(image, holds | {"content": (*holds["content"], mark)})

    def annotate(self, source, holds):
        note = f"{self.rng.choice(['caption', 'keyword'])} {self.rng.randrange(10**6)}"
        self.save(self.read(source), holds | {"notes": {*holds["notes"], note}})

    def add_sidecar(self, source, holds):
        source.with_suffix(".xmp").write_text(source.name)


def test_removing_all_spare_files_loses_no_content_and_no_metadata(inline, tmp_path):
    (tmp_path / "in").mkdir()
    families = [Family(seed, tmp_path / "in" / str(seed)) for seed in range(12)]
    inline.index(tmp_path / "in", model=False)
    spare = inline.duplicates().spare()
    assert len(spare) >= 3 * len(families)
    for path in spare:
        os.remove(path)
    for family in families:
        left = [holds for path, holds in family.holds.items() if path.exists()]
        for path, holds in family.holds.items():
            assert path.exists() or not (path.is_symlink() or path.with_suffix(".xmp").exists())
            assert any(
                other["content"] == holds["content"]
                and other["width"] >= holds["width"]
                and other["notes"] >= holds["notes"]
                for other in left
            ), path
