"""Where a provider is reached, and with which key."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scoring.llm.prices import Price


@dataclass(frozen=True)
class Connection:
    """Key and address always come from one place, so a key goes only to its own address."""

    address: str = ""
    key: str = field(default="", repr=False)
    price: Price | None = None
    """Of the models here that the price list does not have."""


Connections = Mapping[str, Connection]
"""By provider. One that is missing is taken from the environment."""
