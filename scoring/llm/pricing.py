"""What tokens cost. The figures are list prices in December 2026, and a setting overrides them."""

import os
import re
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from scoring.errors import InputError
from scoring.llm.usage import Usage

CACHE_WRITE_RATE = 1.25
CACHE_READ_RATE = 0.1  # Some newer models charge less, so their cost is a little overstated.
BATCH_RATE = 0.5


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    output: Annotated[float, Field(ge=0, allow_inf_nan=False)]


PRICES = {
    "claude-haiku-4-5": Price(1, 5),
    "claude-haiku-5-5": Price(0.5, 2.5),  # The rate for long prompts; short ones cost less.
    "claude-sonnet-4-6": Price(3, 15),
    **dict.fromkeys(("claude-sonnet-5", "claude-sonnet-5-5", "claude-sonnet-5-6"), Price(2, 10)),
    **{f"claude-opus-{number}": Price(5, 25) for number in ("4-5", "4-6", "4-7", "4-8", "5")},
    **dict.fromkeys(("claude-opus-5-5", "claude-opus-5-6"), Price(4, 20)),
    **dict.fromkeys(("claude-fable-5", "claude-fable-5-1"), Price(10, 50)),
    "claude-fable-5-2": Price(8, 40),
}


def price_of(model: str) -> Price:
    """A model that is not listed costs as much as the dearest, so a spending limit still holds."""
    prices = PRICES | _overrides(os.environ.get("CALLQA_MODEL_PRICES", "").strip())
    return prices.get(model) or prices.get(re.sub(r"-\d{8}$", "", model)) or max(PRICES.values())


@lru_cache(maxsize=8)
def _overrides(setting: str) -> dict[str, Price]:
    try:
        return TypeAdapter(dict[str, Price]).validate_json(setting or "{}")
    except ValidationError:
        raise InputError(
            "CALLQA_MODEL_PRICES must give dollars for a million input and output tokens, "
            'such as {"claude-sonnet-5-6": [2, 10]}'
        ) from None


def priced(usage: Usage, model: str, *, batch: bool = False) -> Usage:
    """The same tokens, with their cost."""
    price = price_of(model)
    read = (
        usage.input_tokens
        + usage.cache_write_tokens * CACHE_WRITE_RATE
        + usage.cache_read_tokens * CACHE_READ_RATE
    )
    cost = (read * price.input + usage.output_tokens * price.output) / 1_000_000
    return usage.model_copy(update={"cost_usd": cost * (BATCH_RATE if batch else 1)})
