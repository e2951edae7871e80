"""What is taken from a platform's agent.

Only the fields named here are copied, so no address, header, credential or code of an export can
reach an agent file.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from scoring.errors import InputError, printable
from scoring.formats.payload import Payload
from scoring.scenarios.agents.imports.models import model_keys
from scoring.scenarios.agents.model import ModelSpec
from scoring.scenarios.agents.prompt import tells_the_time, unfilled, variables_in
from scoring.scenarios.document import validate
from scoring.typed_yaml import dump_mapping
from scoring.values import Json, as_object
from scoring.vendors.client import VendorClient

AGENT_FILE, PROMPT_FILE = "agent.yaml", "prompt.md"
IN_TEXT = (
    "A replay is in text: it has no voice, speech recognition, interruptions or silences, none of "
    "the platform's own additions to the prompt, and the model's default temperature."
)
_SCHEMA_KEYS = ("type", "description", "enum", "format", "pattern", "minimum", "maximum")
_SET_BY_PLATFORM = ("const", "value", "constant_value", "dynamic_variable", "is_system_provided")


class Named(Payload):
    """Any part of an export of which only these are read."""

    name: str = ""
    type: str = ""


@dataclass
class ImportedAgent:
    platform: str
    name: str
    prompt: str
    model: str
    seller: str = ""
    """Who serves the model, if the platform says."""
    greeting: str = ""
    variables: Json = field(default_factory=dict)
    tools: list[Json] = field(default_factory=list)
    has_unread_tools: bool = False
    """Then a run offers the tools of the scenario's world."""
    essential: list[str] = field(default_factory=list)
    """What cannot be carried over, and without which it is another agent."""
    separable: list[str] = field(default_factory=list)
    """What cannot be carried over, and may be left out on request."""
    differences: list[str] = field(default_factory=list)

    def add_tool(self, name: str, description: str, *schemas: Json) -> None:
        """Its arguments are the properties of all the `schemas`."""
        properties: Json = {}
        given, required = {}, []
        for schema in schemas:
            required += _listed(schema, "required")
            for argument, about in _properties(schema).items():
                if (value := _set_value(about)) is None:
                    properties[argument] = _plain(about)
                elif _is_of_the_call(value):
                    given[argument] = value
                else:
                    self.differences.append(f"{name} is called without its fixed {argument}.")
        parameters = _plain({"type": "object", "properties": properties, "required": required})
        tool = {"name": name, "description": description, "parameters": parameters, "given": given}
        self.tools.append({key: value for key, value in tool.items() if value})

    def add_hang_up(self, name: str, description: str) -> None:
        about = {"description": description} if description else {}
        self.tools.append({"name": name, **about, "hangs_up": True})

    def name_unread_tools(self, ids: list[str]) -> None:
        self.has_unread_tools = True
        self.separable.append(
            f"the tools that it gives only by id ({', '.join(ids)}), in whose place a run would "
            "offer those of the scenario"
        )

    def definition(self, *, partial: bool = False, provider: str = "", model: str = "") -> Json:
        """The keys of its agent file."""
        carried = self.carried(partial=partial, model=model)
        keys = model_keys(model or self.model, "" if model else self.seller, provider) | carried
        validate(ModelSpec, keys)
        return keys

    def carried(self, *, partial: bool = False, model: str = "") -> Json:
        """All of them but the model's."""
        if self.essential:
            raise InputError(printable(f"{self._cannot(self.essential)} {_INSTEAD}"))
        if self.separable and not partial:
            raise PartialImportError(printable(self._cannot(self.separable)))
        if not self.prompt.strip():
            raise InputError(f"{printable(self.name)} has no prompt.")
        keys: Json = {
            "name": printable(self.name)[:100],
            "description": "\n".join([f"Imported from {self.platform}.", *self.notes(model)]),
            "prompt": PROMPT_FILE,
            "greeting": self.greeting,
            "settings": self._settings,
        }
        keys = {key: value for key, value in keys.items() if value}
        return keys | ({} if self.has_unread_tools else {"tools": self.tools})

    def notes(self, model: str = "") -> list[str]:
        """How a replay differs from a call."""
        return list(dict.fromkeys(map(printable, self._notes(model))))

    def _notes(self, model: str) -> Iterator[str]:
        yield IN_TEXT
        if model and model != self.model:
            yield f"It runs on {model}, and on {self.platform} on {self.model or 'the default'}."
        yield from (f"Left out: {each}." for each in self.separable)
        yield from self.differences
        if not self.greeting:
            yield "It has no fixed greeting, so the caller speaks first."
        if not tells_the_time(self.prompt):
            yield "The prompt does not give the time. A replay adds it, and the caller's number."
        if names := unfilled(self._spoken, self._settings):
            yield f"These variables have no value, and stay as written: {', '.join(names)}."
        if "{%" in self.prompt:
            yield "The prompt's {% … %} conditions are not worked out: the model sees every branch."

    @property
    def _spoken(self) -> str:
        return f"{self.prompt}\n{self.greeting}"

    @property
    def _settings(self) -> Json:
        """A variable that the model never sees may be a credential for a tool."""
        seen = (name for name in variables_in(self._spoken) if not name.startswith("secret__"))
        return {name: self.variables[name] for name in seen if name in self.variables}

    def _cannot(self, parts: list[str]) -> str:
        return f"{self.name} has what cannot be carried over: {'; '.join(parts)}."


_INSTEAD = "Put it under test as an `http`, `python` or `elevenlabs` agent instead."


class PartialImportError(InputError):
    """The rest could be imported, if the user asks for that."""


class Platform(ABC):
    name: ClassVar[str]
    address: ClassVar[str]
    marks: ClassVar[set[str]]
    """An export is this platform's if it has one of these keys."""

    @abstractmethod
    def read(self, export: Json) -> ImportedAgent: ...

    @abstractmethod
    def fetch(self, agent_id: str, key: str, address: str) -> Json:
        """An export, with all that the agent refers to by id. Nothing is written."""

    def client(self, key: str, address: str) -> VendorClient:
        client = VendorClient(address, {"Authorization": f"Bearer {key}"})
        client.name = self.name
        return client


def write_agent(folder: Path, definition: Json, prompt: str) -> Path:
    """Nothing that exists is overwritten."""
    files = {folder / PROMPT_FILE: prompt, folder / AGENT_FILE: dump_mapping(definition)}
    try:
        if taken := next(filter(Path.exists, files), None):
            raise InputError(f"{taken} already exists, so nothing was written. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}") from error
    return folder / AGENT_FILE


def _listed(schema: Json, key: str) -> list[Any]:
    return list(found) if isinstance(found := schema.get(key), list) else []


def _properties(schema: Json) -> dict[str, Json]:
    named = as_object(schema.get("properties")).items()
    schemas = {name: about for name, about in named if isinstance(about, dict)}
    return {name: about for name, about in schemas.items() if not about.get("is_omitted")}


def _set_value(schema: Json) -> str | None:
    """What the platform fills in, for an argument that the model is not asked for."""
    for key in _SET_BY_PLATFORM:
        value = schema.get(key)
        if value not in (None, "") and (value or key != "is_system_provided"):
            text = value if isinstance(value, str) else json.dumps(value)
            return f"{{{{{text}}}}}" if key == "dynamic_variable" else text
    return None


def _is_of_the_call(value: str) -> bool:
    """Only the caller's number or the time. Any other fixed value may be a credential."""
    names = variables_in(value)
    is_whole = len(names) == 1 and value.strip("{} ") == names[0]
    return is_whole and not unfilled(value, {})


def _plain(schema: Json) -> Json:
    """Standard JSON Schema, without the platform's keys or any value that it fills in."""
    plain = {key: schema[key] for key in _SCHEMA_KEYS if schema.get(key) not in (None, "", [])}
    if isinstance(items := schema.get("items"), dict):
        plain["items"] = _plain(items)
    if choices := [_plain(each) for each in _listed(schema, "anyOf") if isinstance(each, dict)]:
        plain["anyOf"] = choices
    if "properties" in schema:
        asked = {name: it for name, it in _properties(schema).items() if _set_value(it) is None}
        plain["properties"] = {name: _plain(about) for name, about in asked.items()}
        if required := [name for name in asked if name in _listed(schema, "required")]:
            plain["required"] = required
    return plain


def text_arguments(*names: str) -> Json:
    return {"properties": {name: {"type": "string"} for name in names}}
