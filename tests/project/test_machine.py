"""The limits of the machine that Edgel runs on."""

import subprocess
import sys

from tests.processes import with_mounts


def printed_by(code, *prefix):
    return subprocess.check_output([*prefix, sys.executable, "-c", code], text=True).strip()


def test_a_containers_cpu_quota_bounds_the_processes():
    code = (
        "import os; os.cpu_count = lambda: 64; os.sched_getaffinity = lambda _: set(range(64));"
        "from edgel.settings import settings; print(settings().process_count)"
    )
    quota = "mount -t tmpfs none /sys/fs/cgroup; echo 300000 100000 > /sys/fs/cgroup/cpu.max"
    assert printed_by(code, *with_mounts(quota)) == "3"


def test_a_library_raises_a_low_limit_on_open_files():
    code = (
        "import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (256, 900));"
        "import edgel; edgel.Library(); print(r.getrlimit(r.RLIMIT_NOFILE))"
    )
    assert printed_by(code) == "(900, 900)"
