"""The base of every typed value that crosses a process boundary."""

import json
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from edgel.errors import BadInput


class Record(BaseModel):
    """An immutable value with a JSON form that any file name survives.

    Names that are not UTF-8 hold lone surrogates, which pydantic's own JSON refuses.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        validate_default=True,  # So that a value and its copy from JSON have one spelling.
        use_attribute_docstrings=True,
    )

    def replace(self, **changes: object) -> Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)

    def to_json(self) -> str:
        return json.dumps(self.model_dump(), default=str)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return cls.model_validate(json.loads(text))

    @classmethod
    def checked(cls, values: object) -> Self:
        """A record of a user's values. Raises `BadInput`, which names each fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()]
            raise BadInput(f"{'; '.join(faults)}.") from None
