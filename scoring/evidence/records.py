"""What the user's own service and the carrier report about a call."""

from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from scoring.call import Milliseconds, Name, Seconds, ToolStatus
from scoring.errors import explained
from scoring.formats.cells import snake
from scoring.formats.payload import Moment
from scoring.formats.words import TOOL_STATUSES
from scoring.frozen import Strict
from scoring.storable import JsonObject, JsonValue
from scoring.tools import decoded

MAX_RECORDS = 500
ID_KEYS = ("call_id", "conversation_id", "call_sid", "CallSid")


class _Report(Strict):
    # A misspelt key is refused, since a write that went unread would look like no write.
    model_config = ConfigDict(coerce_numbers_to_str=True)


class ServiceRecord(_Report):
    """One tool call, as the service that carried it out saw it."""

    name: Name
    id: Name | None = Field(
        default=None, description="Unique to this execution. A later post under it is an update."
    )
    at: Moment | None = None
    arguments: Annotated[JsonValue, BeforeValidator(decoded)] = None
    result: Annotated[JsonValue, BeforeValidator(decoded)] = None
    status: ToolStatus = "ok"
    attempts: int = Field(default=1, ge=1, le=1000)
    latency_ms: Milliseconds | None = None

    @field_validator("status", mode="before")
    @classmethod
    def _in_our_words(cls, status: object) -> object:
        return TOOL_STATUSES.get(snake(status), status) if isinstance(status, str) else status

    @field_validator("latency_ms", mode="before")
    @classmethod
    def _whole(cls, latency: object) -> object:
        return round(latency, 0) if isinstance(latency, float) else latency


class CarrierEvent(_Report):
    """The state of one leg: the call's own (`status`) or one dialled from it (`transfer`)."""

    kind: Literal["status", "transfer"]
    status: Name
    leg: Name | None = None
    sequence: int = Field(default=0, ge=0)
    is_dial_result: bool = Field(default=False, description="It knows if the legs were joined.")
    at: Moment | None = None
    duration_s: Seconds | None = None


class Recording(_Report):
    """A recording that the carrier holds. Its address is left out: no payload chooses a host."""

    sid: Name
    account_sid: Name | None = None
    status: Name = "completed"
    started_at: Moment | None = None
    duration_s: Seconds | None = None
    channels: int | None = None


class Evidence(_Report):
    """One post about one call, which may come before or after the call's transcript."""

    call_id: Name = Field(description="The conversation's id, or an alias such as a CallSid.")
    aliases: tuple[Name, ...] = Field(default=(), max_length=20)
    at: Moment | None = Field(default=None, description="Decides which final state is the last.")
    tool_calls: tuple[ServiceRecord, ...] = Field(default=(), max_length=MAX_RECORDS)
    complete: bool = Field(default=False, description="This post lists every tool call made.")
    final_state: JsonObject | None = Field(default=None, description="`outcome`, and anything.")
    telephony: tuple[CarrierEvent, ...] = Field(default=(), max_length=MAX_RECORDS)
    recording: Recording | None = None

    @model_validator(mode="before")
    @classmethod
    def _under_any_id(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        ids = [data[key] for key in ID_KEYS if data.get(key) not in (None, "")]
        rest = {key: item for key, item in data.items() if key not in ID_KEYS and item is not None}
        if not ids:
            raise ValueError("say which call this is about, with conversation_id or call_sid")
        if ids[1:] and isinstance(aliases := rest.get("aliases", ()), list | tuple):
            rest["aliases"] = [*aliases, *ids[1:]]
        return {**rest, "call_id": ids[0]}

    @property
    def ids(self) -> tuple[str, ...]:
        """Every name under which the call may be known."""
        return tuple(dict.fromkeys((self.call_id, *self.aliases)))


def read_evidence(data: object) -> Evidence:
    """Read a decoded JSON post. Raises InputError with the cause."""
    with explained():
        return Evidence.model_validate(data)
