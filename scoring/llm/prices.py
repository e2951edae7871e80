"""What tokens cost: by a setting, or by the list that `genai-prices` ships. Nothing is fetched."""

from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from scoring.errors import InputError
from scoring.llm.usage import Usage

CACHE_WRITE_RATE = 1.25
CACHE_READ_RATE = 0.1
BATCH_RATE = 0.5


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    output: Annotated[float, Field(ge=0, allow_inf_nan=False)]

    def of(self, usage: Usage) -> float:
        read = (
            usage.input_tokens
            + usage.cache_write_tokens * CACHE_WRITE_RATE
            + usage.cache_read_tokens * CACHE_READ_RATE
        )
        return (read * self.input + usage.output_tokens * self.output) / 1_000_000


DEAR = Price(10, 50)
"""What an unknown price counts as, so that a spending limit still holds."""


@lru_cache(maxsize=8)
def stated_prices(setting: str) -> dict[str, Price]:
    try:
        return TypeAdapter(dict[str, Price]).validate_json(setting or "{}")
    except ValidationError:
        raise InputError(
            "CALLQA_MODEL_PRICES must give dollars for a million input and output tokens, "
            'such as {"my-model": [2, 10]}'
        ) from None


def listed_cost(usage: Usage, name: str, *, seller: str = "", address: str = "") -> float | None:
    """At the list price of this seller, or of whoever has this address."""
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.read_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    try:
        if seller:
            return float(genai_prices.calc_price(tokens, name, provider_id=seller).total_price)
        return float(genai_prices.calc_price(tokens, name, provider_api_url=address).total_price)
    except LookupError:
        return None
