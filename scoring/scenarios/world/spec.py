"""A world as a scenario declares it."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from scoring.call import Milliseconds, Name
from scoring.scenarios.patterns import Fields
from scoring.scenarios.world.functions import Function
from scoring.section import Section
from scoring.storable import JsonObject, JsonValue, Text
from scoring.values import as_object

Action = Literal["find", "list", "create", "change", "remove"]
ACTIONS: tuple[Action, ...] = get_args(Action)
LONGEST_DELAY_MS = 120_000
_WRITING = ("create", "change", "remove", "transfers")


def _paired(value: object) -> object:
    """`[dob]` is short for `{dob: dob}`."""
    names = [value] if isinstance(value, str) else value
    return {str(name): name for name in names} if isinstance(names, list | tuple) else value


Keys = Annotated[
    dict[Name, Name],
    BeforeValidator(_paired, json_schema_input_type=str | list[str] | dict[str, str]),
    PlainSerializer(lambda keys: [*keys] if [*keys] == [*keys.values()] else keys),
]
"""Arguments, each with the field of a record that it is compared with."""


class Answer(Section):
    result: JsonValue = None
    error: Text | None = Field(default=None, description="Fail with this message instead.")
    refused: bool = Field(default=False, description="The result says that nothing was done.")
    unknown: bool = Field(default=False, description="There is no telling, so the run is an error.")


class FixedAnswer(Answer):
    when: Fields = Field(default={}, description="Arguments to match. Empty matches any call.")


class Signature(Section):
    """A tool as an agent and the ledger see it."""

    name: Name
    description: Text = ""
    writes: bool = Field(default=False, description="Whether its calls go to the ledger.")
    transfers: bool = Field(default=False, description="It hands the call over, and so ends it.")
    parameters: JsonObject = Field(default={}, description="The arguments, as a JSON Schema.")

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(as_object(self.parameters.get("properties")))


class Tool(Signature):
    """A tool of any trade. Its `results` come first, then its action or function."""

    find: Name | None = Field(default=None, description="The collection to give one record of.")
    list: Name | None = Field(default=None, description="The collection to give records of.")
    create: Name | None = Field(default=None, description="The collection to add a record to.")
    change: Name | None = Field(default=None, description="The collection to change a record of.")
    remove: Name | None = Field(default=None, description="The collection to take a record from.")
    function: Function | None = Field(
        default=None, description="`file.py:name`, from the scenario's folder."
    )
    by: Keys = Field(default={}, description="The arguments that choose records.")
    where: Fields = Field(default={}, description="What a chosen record must also match.")
    needs: dict[Name, Keys] = Field(default={}, description="Other records that must exist.")
    takes: dict[Name, Keys] = Field(default={}, description="Other records that it uses up.")
    set: JsonObject = Field(default={}, description="Written along with the arguments.")
    new_id: dict[Name, int | Name] = Field(default={}, description="A field, and its first value.")
    reply: JsonValue = Field(default=None, description="By default, the record or records.")
    missing: Answer | None = Field(default=None, description="When there is no such record.")
    results: tuple[FixedAnswer, ...] = Field(default=(), description="The first match answers.")

    @model_validator(mode="before")
    @classmethod
    def _writes_if_it_must(cls, keys: Any) -> Any:
        is_write = isinstance(keys, dict) and any(map(keys.get, _WRITING))
        return keys | {"writes": True} if is_write else keys

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        ways = [name for name in (*ACTIONS, "function") if getattr(self, name)]
        if len(ways) > 1 or not (ways or self.results):
            raise ValueError(f"give results, or one of {', '.join(ACTIONS)} or function")
        for key, actions in _ONLY_FOR.items():
            if getattr(self, key) and self.action not in actions:
                raise ValueError(f"{key} is only for {', '.join(actions)}")
        if self.action in ("find", "change", "remove") and not (self.by or self.where):
            raise ValueError("give `by`: the arguments that say which record is meant")
        return self

    @property
    def action(self) -> Action | None:
        return next((action for action in ACTIONS if getattr(self, action)), None)

    @property
    def collection(self) -> str:
        return str(getattr(self, self.action)) if self.action else ""


_CHOOSING = ("find", "list", "change", "remove")
_ONLY_FOR = {
    "by": _CHOOSING,
    "where": _CHOOSING,
    "missing": _CHOOSING,
    "needs": ACTIONS,
    "reply": ACTIONS,
    "takes": ("create", "change"),
    "set": ("create", "change"),
    "new_id": ("create",),
}


class WorldSpec(Section):
    records: dict[Name, tuple[JsonObject, ...]] = Field(
        default={}, description="Each collection, with the records that it starts with."
    )
    tools: tuple[Tool, ...] = ()

    @model_validator(mode="after")
    def _tools_fit_the_records(self) -> Self:
        for number, tool in enumerate(self.tools, start=1):
            for problem in self._misfits(tool):
                raise ValueError(f"tools[{number}]: {problem}")
        return self

    def _misfits(self, tool: Tool) -> Iterator[str]:
        own = [(tool.collection, tool.by)] if tool.action else []
        is_written = {it.collection for it in self.tools if it.action in ("create", "change")}
        for name, keys in (*own, *tool.needs.items(), *tool.takes.items()):
            if name not in self.records:
                yield f"there is no collection {name}; add `{name}: []` under records"
            elif self.records[name] and name not in is_written:
                # A misspelt field would find nothing, for ever.
                fields = {field for record in self.records[name] for field in record}
                for path in keys.values():
                    if path.partition(".")[0] not in fields:
                        yield f"no record of {name} has the field {path}"


class Fault(Section):
    """`error` does nothing; `timeout` does the work and loses the reply; `slow` replies late."""

    operation: Name = Field(description="A tool or operation, or `*` for all of them.")
    kind: Literal["error", "timeout", "slow"] = Field(
        description="An `error` does nothing. A `timeout` does the work and loses the reply. A "
        "`slow` reply is late."
    )
    on_call: int | None = Field(default=None, ge=1, description="The nth call. By default, all.")
    status: int = Field(default=503, ge=400, le=599, description="The HTTP status of an `error`.")
    delay_ms: Milliseconds = Field(
        default=0,
        le=LONGEST_DELAY_MS,
        description="How late the reply is. Over HTTP the time passes; in Python it is only "
        "added to the turn's latency.",
    )

    @model_validator(mode="after")
    def _slow_has_a_delay(self) -> Self:
        if self.kind == "slow" and not self.delay_ms:
            raise ValueError("a slow fault needs delay_ms")
        return self
