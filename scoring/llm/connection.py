"""Where a provider is reached, and with which key."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Connection:
    """The two are never taken from different places, so a key goes only to its own address."""

    address: str = ""
    key: str = field(default="", repr=False)


Connections = Mapping[str, Connection]
"""By provider. One that is missing is taken from the environment."""


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()
