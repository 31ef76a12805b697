import re
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def test_the_web_app_and_the_command_reach_the_store_only_through_the_library():
    # An import of the store's modules, or the attribute of anything but a `Status`.
    reach = re.compile(r"(?<!status)\.(store|runner)\b(?<!edgel_workers.runner)")
    sources = [*PROJECT.glob("web/**/*.py"), *PROJECT.glob("cli/**/*.py")]
    assert len(sources) > 30
    lines = [line for path in sources for line in path.read_text().splitlines()]
    assert [line.strip() for line in lines if reach.search(line)] == []
