"""Index under fire, and compare the outcome with an undisturbed run's.

    python -m benchmarks.soak FOLDER [--pictures 20000] [--kills 100] [--redis-restarts 2]

Three workers index distinct copies of the folder's pictures while searches run. At random points
of the job a pool child, a consumer or a whole worker gets SIGKILL, and so does Redis, which comes
back empty every second time. Exits with 1 if anything differs.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.measuring import heading, pictures_in, row, seconds, write_distinct
from edgel import EdgelError, Library
from tests.processes import Cluster, RedisServer, kill, until
from tests.stores import catalogue, vectors

WORKERS = 3
GIVE_UP_SECONDS = 3600


class Soak:
    def __init__(self, scratch: Path, paths: list[Path], seed: int) -> None:
        self._rng, self._paths = random.Random(seed), paths
        (scratch / "redis").mkdir()
        self._redis = RedisServer(scratch / "redis")
        self.cluster = Cluster(scratch / "disturbed", self._redis.url)
        self._workers = [self.cluster.add_worker() for _ in range(WORKERS)]
        self.events: Counter[str] = Counter()
        self.memory: list[float] = []

    def run(self, folder: Path, kills: int, restarts: int) -> None:
        library, total = self.cluster.library, len(self._paths)
        blows = [(self._rng.uniform(0.01, 0.95), self._kill) for _ in range(kills)]
        blows += [((n + 1) / (restarts + 1), self._restart_redis) for n in range(restarts)]
        blows.sort(key=lambda blow: -blow[0])
        job, ended = library.start_index(folder).id, threading.Event()
        searcher = threading.Thread(target=self._search, args=[ended])
        searcher.start()
        deadline = time.monotonic() + GIVE_UP_SECONDS
        try:
            while (now := library.job(job)).active and time.monotonic() < deadline:
                if blows and now.files_done >= blows[-1][0] * total:
                    blows.pop()[1]()
                self._sample_memory()
                time.sleep(self._rng.uniform(0.1, 0.6))
        finally:
            ended.set()
            searcher.join()
            self.cluster.stop()
            self._redis.stop()

    def _kill(self) -> None:
        number = self._rng.randrange(WORKERS)
        family = psutil.Process(self._workers[number].pid).children(recursive=True)
        if not family or self._rng.random() < 0.2:
            kill(self._workers[number])
            self._workers[number] = self.cluster.add_worker(wait=False)
            self.events["whole workers killed"] += 1
            return
        try:
            victim = self._rng.choice(family)
            kind = "consumers" if victim.ppid() == self._workers[number].pid else "pool children"
            victim.kill()
            self.events[f"{kind} killed"] += 1
        except psutil.NoSuchProcess:
            self._kill()

    def _restart_redis(self) -> None:
        self._redis.stop()
        if self.events["Redis restarts"] % 2:
            shutil.rmtree(self._redis.folder / "appendonlydir")
        time.sleep(2)
        self._redis.start()
        self.events["Redis restarts"] += 1

    def _search(self, ended: threading.Event) -> None:
        """A picture that has been committed must come first in its own search."""
        library, rng = self.cluster.library, random.Random(0)
        until(lambda: library.browse(limit=1).total, GIVE_UP_SECONDS)
        while not ended.wait(0.5):
            [file] = library.browse(
                offset=rng.randrange(library.browse(limit=1).total), limit=1
            ).files
            try:
                right = library.search(file.id).results[0].path == file.path
                self.events["searches answered" if right else "searches answered wrongly"] += 1
            except EdgelError as error:
                self.events[f"searches refused ({type(error).__name__})"] += 1

    def _sample_memory(self) -> None:
        with suppress(psutil.Error, ValueError):
            family = [
                p for w in self._workers for p in psutil.Process(w.pid).children(recursive=True)
            ]
            indexers = [p.memory_info() for p in family if p.nice() > 0]
            self.memory.append(max(memory.rss - memory.shared for memory in indexers) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pictures", type=int, default=20_000)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--redis-restarts", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = scratch / "pictures"
        paths = write_distinct(pictures_in(arguments.folder), folder, arguments.pictures)
        soak, calm = Soak(scratch, paths, arguments.seed), Library(scratch / "undisturbed")
        taken = seconds(lambda: soak.run(folder, arguments.kills, arguments.redis_restarts))
        calm_taken = seconds(lambda: calm.index(folder))
        disturbed = Library(soak.cluster.store)
        checks = {
            "same catalogue": catalogue(disturbed) == catalogue(calm),
            "same vectors": vectors(disturbed) == vectors(calm),
            "each file counted once": disturbed.status().jobs[0].counts.added == len(paths),
            "`verify` passes": disturbed.verify().ok,
            "no wrong answer": not soak.events["searches answered wrongly"],
        }
    heading(f"Soak, {len(paths):,} pictures", "")
    for what, outcome in (*sorted(soak.events.items()), *checks.items()):
        row(what, outcome)
    row("seconds, disturbed and not", f"{taken:.0f} and {calm_taken:.0f}")
    quarters = [soak.memory[n * len(soak.memory) // 4 :][: len(soak.memory) // 4] for n in range(4)]
    medians = ", ".join(f"{statistics.median(quarter):.0f}" for quarter in quarters)
    row(
        "largest indexing process, own MB, by quarter", f"{medians}; at most {max(soak.memory):.0f}"
    )
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
