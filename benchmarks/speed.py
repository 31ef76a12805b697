"""Run Edgel and its peers side by side, and print the tables of docs/internals/benchmarks.md.

    make bench PICTURES=FOLDER [CAMERA=FOLDER] [CLIP=SCRIPT] [BENCH_OPTIONS=...]

It needs Linux, about 30 GB of scratch space, and a machine that does nothing else meanwhile.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As in the `edgel` command; NumPy reads it on import.

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

from benchmarks import speed_indexing, speed_service
from benchmarks.growth import growth
from benchmarks.measuring import linked_copy, pictures_in
from benchmarks.speed_ranking import ranking, synthetic_library
from benchmarks.speed_requests import requests
from edgel import Library
from tests.processes import RedisServer

PARTS = (
    "camera",
    "small",
    "formats",
    "workers",
    "memory",
    "rescan",
    "commands",
    "ranking",
    "service",
    "requests",
    "growth",
)
NEED_A_LIBRARY = {"commands", "ranking", "service", "requests", "growth"}
SIZES = (10_000, 100_000, 1_000_000)
SERVED = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=_folder, help="small JPEGs")
    parser.add_argument("--camera", type=_folder, required=True, help="full-size JPEGs")
    parser.add_argument("--clip", type=_folder, help="a script that runs CLIP on a folder")
    parser.add_argument("--peers", default=speed_indexing.PEERS_PYTHON, help="their Python")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--stores", type=_folder, help="keep the large libraries here, for reuse")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="of those libraries")
    parser.add_argument("--real", type=_folder, nargs="+", default=[], help="more stores to mix in")
    parser.add_argument("--sketches", type=_folder, help="drawings to rank those libraries by")
    parser.add_argument("--photos", type=_folder, help="photos to rank them by")
    arguments = parser.parse_args()
    small, camera = pictures_in(arguments.pictures), pictures_in(arguments.camera)
    peers = Path(arguments.peers)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = RedisServer(scratch)
        stack.callback(redis.stop)
        stores = arguments.stores or scratch
        real = stores / "real"
        if NEED_A_LIBRARY.intersection(arguments.only):
            Library(real).index(arguments.pictures, ocr=False)

        def synthetic(count: int) -> Path:
            return synthetic_library(stores, [real, *arguments.real], count)

        def disposable(count: int) -> Path:
            return stack.enter_context(linked_copy(synthetic(count)))

        def ranking_in_a_new_process() -> None:
            libraries = [synthetic(count) for count in arguments.sizes[-2:]]
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                queries = {"sketches": arguments.sketches, "photos": arguments.photos}
                pool.submit(ranking, libraries, arguments.sizes, **queries).result()

        parts = {
            "camera": lambda: speed_indexing.on_camera_pictures(camera, peers, arguments.clip),
            "small": lambda: speed_indexing.on_small_pictures(small, peers),
            "formats": lambda: speed_indexing.by_format(camera, peers, scratch),
            "workers": lambda: speed_indexing.on_workers(small, redis.url, scratch),
            "memory": lambda: speed_indexing.memory(camera, scratch),
            "rescan": lambda: speed_indexing.rescan(small, scratch),
            "commands": lambda: speed_service.commands(real, small, scratch),
            "ranking": ranking_in_a_new_process,
            "service": lambda: speed_service.service(
                disposable(min(SERVED, max(arguments.sizes))), small, camera, redis.url, scratch
            ),
            "requests": lambda: [requests(synthetic(count)) for count in arguments.sizes],
            "growth": lambda: growth(real, [*map(synthetic, arguments.sizes)]),
        }
        for name in arguments.only:
            parts[name]()


def _folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


if __name__ == "__main__":
    main()
