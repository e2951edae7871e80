"""The base of values that are never changed once they are made."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Strict(Frozen):
    """For what people and other programs send, where a misspelt key must not pass unnoticed."""

    model_config = ConfigDict(extra="forbid")
