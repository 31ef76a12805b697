"""What the machine allows a process."""

import resource
from contextlib import suppress

# macOS refuses a higher soft limit, although its hard limit is "unlimited".
OPEN_FILES = 10240


def usable_cores() -> int:
    """The fewest of the machine's cores, the affinity mask's, and a container's CPU quota."""
    from loky import cpu_count

    return cpu_count()


def raise_open_file_limit() -> None:
    """Each mapped segment holds a file open, and macOS starts a process with room for 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
