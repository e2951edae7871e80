"""The tokens that requests used, and their cost."""

from collections.abc import Iterable

from pydantic import Field

from scoring.frozen import Frozen

CHARACTERS_A_TOKEN = 3
"""An assumption behind estimates, on the dear side."""


class Usage(Frozen):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float = 0
    """What a spending limit counts. To show it, use `known_cost_usd`."""
    unpriced: int = Field(default=0, exclude_if=lambda count: not count)
    """How many of the requests had no known price, and were counted at a dear one."""

    @property
    def known_cost_usd(self) -> float | None:
        return None if self.unpriced else self.cost_usd

    def shown(self) -> dict[str, object]:
        return self.model_dump() | {"cost_usd": self.known_cost_usd}

    @property
    def read_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


def cost_in_words(usage: Usage) -> str:
    if usage.unpriced:
        return f"an unknown amount, which limits count as ${usage.cost_usd:,.2f}"
    return f"about ${usage.cost_usd:,.2f}"


def total_usage(usages: Iterable[Usage | None]) -> Usage:
    spent = [usage for usage in usages if usage]
    return Usage.model_validate(
        {name: sum(getattr(usage, name) for usage in spent) for name in Usage.model_fields}
    )
