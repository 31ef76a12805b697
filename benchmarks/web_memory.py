"""The web process's peak memory under mixes of large requests. It needs Linux.

python -m benchmarks.web_memory
"""

import io
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import requests
from PIL import Image

from edgel import Library
from edgel.samples import write_samples

LARGE = 8000, 6000


def encoded(size: tuple[int, int], format: str, mode: str = "RGB", **options: object) -> bytes:
    blocks = np.random.default_rng(0).integers(0, 256, (12, 16, len(mode)), np.uint8)
    file = io.BytesIO()
    Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST).save(file, format, **options)
    return file.getvalue()


def mixes() -> dict[str, list[tuple[str, bytes, dict[str, str]]]]:
    """Each request is a path, a picture and more fields."""
    small, webp = encoded((640, 480), "JPEG"), encoded(LARGE, "WEBP", lossless=True, method=0)
    large = [
        webp,
        encoded(LARGE, "JPEG", progressive=True, subsampling=0),
        encoded(LARGE, "PNG", "RGBA", compress_level=1),
        encoded(LARGE, "AVIF", speed=10),
        encoded(LARGE, "BMP"),
    ]
    ordinary = [("search", small, {"method": m}) for m in ("look", "sketch", "copy", "object")]
    ordinary.append(("search", small, {"text": "a red boat"}))
    return {
        "80 small searches": ordinary * 16,
        "5 WebP files of 48 MP": [("search", webp, {})] * 5,
        "12 bodies of 190 MB": [("search", small.ljust(190_000_000, b"\0"), {})] * 12,
        "12 uploads of 190 MB that are no pictures": [("pictures", bytes(190_000_000), {})] * 12,
        "48 MP in five formats, previews and small searches": [
            *ordinary * 6,
            *[(path, data, {}) for path in ("search", "search", "queries") for data in large],
        ],
    }


def ask(url: str, number: int, path: str, data: bytes, fields: dict[str, str]) -> int:
    with requests.Session() as session:
        session.trust_env = False
        # Another `top` each time, so that no answer comes from the cache.
        fields = fields | ({"top": str(number + 1)} if path == "search" else {})
        reply = session.post(f"{url}api/v1/{path}", fields, files={"image": ("query", data)})
        if path == "queries" and reply.ok:
            reply = session.get(f"{url}api/v1/pictures/{reply.json()['id']}/preview?side=8192")
        return reply.status_code


def peak_megabytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 // 10**6


def main() -> None:
    requests_by_mix = mixes()
    with tempfile.TemporaryDirectory() as store:
        library = Library(store)
        library.index(write_samples(library.store))
        command = Path(sys.executable).with_name("edgel"), "serve", "--port", "0", "--store", store
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(line for line in server.stderr if "Edgel is at" in line).split()[-1]
                print("| Requests at once, one mix after the other | Statuses | Peak, MB |")
                for name, mix in requests_by_mix.items():
                    Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # Resets the peak.
                    with ThreadPoolExecutor(len(mix)) as pool:
                        asked = [pool.submit(ask, url, n, *each) for n, each in enumerate(mix)]
                    statuses = dict(Counter(each.result() for each in asked))
                    print(f"| {name} | {statuses} | {peak_megabytes(server.pid)} |", flush=True)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
