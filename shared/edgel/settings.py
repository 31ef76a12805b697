"""Settings of the core, read from `EDGEL_*` environment variables."""

import os
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path, user_data_path
from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from edgel.errors import BadInput


class EnvironmentSettings(BaseModel, extra="forbid"):
    """Each field that is not given comes from its variable, unless that is unset or empty."""

    def __init__(self, **values: Any) -> None:
        found = {name: os.getenv(f"EDGEL_{name.upper()}") for name in type(self).model_fields}
        try:
            super().__init__(**{name: text for name, text in found.items() if text} | values)
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInput(f"EDGEL_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None


def default_store() -> Path:
    return user_data_path("edgel", appauthor=False) / "store"


class Settings(EnvironmentSettings):
    store: Path = Field(default_factory=default_store)
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("edgel", appauthor=False))
    model_dir: Path | None = None
    ocr_model: Path | None = None
    processes: PositiveInt | None = None
    max_megapixels: PositiveFloat = 500
    max_file_megabytes: PositiveFloat = 2000
    max_seconds_per_file: PositiveFloat = 60
    watch_seconds: PositiveFloat = 2

    @cached_property
    def process_count(self) -> int:
        """By default the fewest of the machine's cores, the affinity mask's, and a CPU quota."""
        if self.processes:
            return self.processes
        from loky import cpu_count

        return cpu_count()


@cache
def settings() -> Settings:
    return Settings()
