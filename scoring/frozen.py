"""The base of values that are never changed once they are made."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # A command uses few of the models that it imports, so each is built when first needed.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Strict(Frozen):
    """For what people and other programs send, where a misspelt key must not pass unnoticed."""

    model_config = ConfigDict(extra="forbid")
