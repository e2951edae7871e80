"""The tokens that requests used, and their cost."""

from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict

CHARACTERS_A_TOKEN = 3
"""An assumption behind estimates, on the dear side."""


class Usage(BaseModel):
    model_config = ConfigDict(frozen=True)

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float = 0

    @property
    def read_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


def total_usage(usages: Iterable[Usage | None]) -> Usage:
    spent = [usage for usage in usages if usage]
    return Usage.model_validate(
        {name: sum(getattr(usage, name) for usage in spent) for name in Usage.model_fields}
    )
