"""Measure search quality on the public sets, and what the query tools add.

    python -m benchmarks.quality DATA STORES

STORES is a folder in which the sets are indexed, once. Figures come in pairs: over every query,
and over the queries from classes that no constant was fitted on.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.labelled import folders, indexed, photo_of, pictures, split
from edgel import Library


def found(library: Library, query: object, **options: object) -> list[Path]:
    return [Path(result.path) for result in library.search(query, **options).results]


def precision(query: Path, hits: list[Path], top: int = 30) -> float:
    return sum(hit.parent == query.parent for hit in [h for h in hits if h != query][:top]) / top


def average_precision(query: Path, hits: list[Path]) -> float:
    others = [hit for hit in hits if hit != query]
    ranks = [rank for rank, hit in enumerate(others, 1) if hit.parent == query.parent]
    return sum(n / rank for n, rank in enumerate(ranks, 1)) / (len([*query.parent.iterdir()]) - 1)


def bullseye(query: Path, hits: list[Path]) -> float:
    return sum(hit.parent == query.parent for hit in hits) / len([*query.parent.iterdir()])


def own_photo(sketch: Path, hits: list[Path]) -> float:
    return photo_of(sketch) in hits


BY_EXAMPLE = ("look", "pose", "classic")
TASKS = (
    ("corel", "corel", BY_EXAMPLE, 31, precision),
    ("caltech", "caltech", BY_EXAMPLE, 31, precision),
    ("holidays", "holidays", BY_EXAMPLE, 101, average_precision),
    ("shapes", "shapes", BY_EXAMPLE, 40, bullseye),
    ("sketchy/photos", "sketchy/sketches", ("sketch",), 10, own_photo),
    ("shoes/photos", "shoes/sketches", ("sketch",), 1, own_photo),
)


def rankings(data: Path, stores: Path) -> None:
    for name, query_folder, methods, top, measure in TASKS:
        library, queries = indexed(data, stores, name), pictures(data / query_folder)
        if name == "holidays":
            queries = [query for query in queries if query.stem.endswith("00")]
        unfitted = name.startswith(("shapes", "shoes"))
        held_out = set(queries if unfitted else split(data / query_folder)[1])
        for method in methods:
            marks = {q: measure(q, found(library, q, method=method, top=top)) for q in queries}
            both = np.mean([*marks.values()]), np.mean([marks[q] for q in held_out & {*queries}])
            print(f"{name}, {method}: {both[0]:.4f}, held out {both[1]:.4f}", flush=True)


def feedback(data: Path, stores: Path) -> None:
    """Mark the first ten results by class, then judge only the pictures that were not marked."""
    for name, method, query_folder in (
        ("caltech", "look", "caltech"),
        ("caltech", "classic", "caltech"),
        ("sketchy/photos", "look", "sketchy/photos"),
        ("sketchy/photos", "sketch", "sketchy/sketches"),
    ):
        search = partial(found, indexed(data, stores, name), method=method, top=21)
        marks = []
        for query in pictures(data / query_folder)[::8]:
            before = search(query)
            seen = [hit for hit in before if hit != query][:10]
            like = [hit for hit in seen if hit.parent.name == query.parent.name]
            after = search(query, like=like, unlike=[hit for hit in seen if hit not in like])
            unseen = ([h for h in hits if h not in (query, *seen)][:10] for hits in (before, after))
            marks.append([np.mean([h.parent.name == query.parent.name for h in u]) for u in unseen])
        print(f"feedback, {name}, {method}: precision of the next ten", np.mean(marks, 0).round(3))


def pose(data: Path) -> None:
    """Caltech's vehicles face one way. Does another one beat its own mirrored or tilted self?"""
    paths = [
        path
        for path in pictures(data / "caltech")
        if path.parent.name.lower() in ("airplanes", "motorbikes", "car_side")
    ][::2]
    edits = {"same": Image.Image.copy, "mirrored": ImageOps.mirror, "tilted": _tilted}
    with tempfile.TemporaryDirectory() as scratch:
        for number, path in enumerate(paths):
            for name, edit in edits.items():
                with Image.open(path) as image:
                    edit(image).save(Path(scratch, f"{number}-{name}.png"))
        library = Library(Path(scratch, ".store"))
        library.index(scratch)
        for method in ("pose", "look"):
            wins = []
            for number, path in enumerate(paths):
                hits = found(library, path, method=method, top=len(edits) * len(paths))
                place = {hit.stem: rank for rank, hit in enumerate(hits)}
                wins += [
                    [place[f"{n}-same"] < place[f"{n}-{edit}"] for edit in ("mirrored", "tilted")]
                    for n, other in enumerate(paths)
                    if n != number and other.parent == path.parent
                ]
            print(f"{method}: same facing above mirrored, tilted", np.mean(wins, axis=0).round(3))


def _tilted(image: Image.Image) -> Image.Image:
    return image.rotate(25, Image.Resampling.BICUBIC, fillcolor=image.getpixel((0, 0)))


def regions(data: Path, stores: Path) -> None:
    """Paste an object into a ninth of a holiday photo, and look for its class."""
    library, scenes = indexed(data, stores, "caltech"), pictures(data / "holidays")
    marks = []
    for number, path in enumerate(pictures(data / "caltech")[::8]):
        x, y = number % 3 * 300, number // 3 % 3 * 220
        with Image.open(scenes[number]) as scene, Image.open(path) as thing:
            query = scene.convert("RGB").resize((900, 660))
            query.paste(thing.resize((300, 220)), (x, y))
        asked = (found(library, query, region=r, top=31) for r in (None, (x, y, 300, 220)))
        marks.append([precision(path, hits) for hits in asked])
    print("precision by the whole picture, by the region", np.mean(marks, axis=0).round(3))


if __name__ == "__main__":
    data, stores = folders(__doc__)
    rankings(data, stores)
    feedback(data, stores)
    pose(data)
    regions(data, stores)
