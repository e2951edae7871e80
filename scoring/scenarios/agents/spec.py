"""What every kind of agent file has in common, and the loaded agent with its identity."""

import os
import re
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Annotated, Any, Protocol

from pydantic import AfterValidator, Field

from scoring.call import Name
from scoring.domains.home_services.operations import LOOKUP_BY_PHONE
from scoring.errors import InputError
from scoring.llm import Connections, Model
from scoring.scenarios.scenario import Request
from scoring.section import Section
from scoring.storable import JsonObject, Text

if TYPE_CHECKING:
    from scoring.scenarios.agents.stage import Stage
    from scoring.scenarios.agents.wiring import Probe


def is_address(route: str) -> bool:
    return route.startswith(("http://", "https://", "$"))


def _function(route: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", route):
        raise ValueError("name a function as package.module:function")
    return route


def _address(route: str) -> str:
    if not is_address(route):
        raise ValueError("give an address that starts with http:// or https://")
    return route


Function = Annotated[Text, AfterValidator(_function)]
Address = Annotated[Text, AfterValidator(_address)]
Route = Annotated[Text, AfterValidator(lambda text: text if is_address(text) else _function(text))]


def expand(text: str) -> str:
    """Fill in `${NAME}` from the environment, which keeps secrets out of the file."""
    template = Template(text)
    if missing := [name for name in template.get_identifiers() if not os.environ.get(name)]:
        raise InputError(f"set the environment variable {', '.join(missing)}")
    return template.safe_substitute(os.environ)


class Driver(Protocol):
    """A connected agent. It is shared by parallel runs, so each run's state is on the stage."""

    def check_wiring(self, probe: "Probe") -> None:
        """Raise `WiringError` unless the agent is shown not to reach a real system."""

    def play(self, stage: "Stage") -> None:
        """Act out the scenario. Raises `AgentFailureError` or `RunError`."""


class AgentSpec(Section):
    """An agent file. Paths are relative to it. A new kind subclasses this and joins `KINDS`."""

    kind: str
    name: Name | None = Field(default=None, description="By default, the file's name.")
    description: Text = ""
    prompt: Text | None = Field(default=None, description="A text file.")
    rules: Text | None = Field(default=None, description="A text file.")
    model: Name | None = Field(default=None, description="The model's name.")
    settings: JsonObject = Field(default={}, description="Passed to the agent as they are.")
    greeting: Text = Field(default="", description="The fixed first turn, if the agent has one.")
    handlers: Route | None = Field(default=None, description="Where tool calls and requests go.")
    headers: dict[Name, Text] = Field(default={}, description="Sent to the agent's addresses.")
    path: Text = Field(default=".", description="The folder that Python functions are found in.")
    code: tuple[Text, ...] = Field(default=(), description="More files or folders to hash.")
    outputs: tuple[Text, ...] = Field(default=(), description="What it writes, and is not hashed.")
    revision: Name | None = Field(default=None, description="Such as `${GITHUB_SHA}`.")
    wiring: Request = Field(
        default=Request.model_validate(LOOKUP_BY_PHONE),
        description="The lookup of the wiring check, with `{phone}`, `{name}` or "
        "`{customer_id}` for the made-up customer.",
    )
    turn_timeout_s: float = Field(default=30, gt=0, le=600, description="The limit on one reply.")

    @property
    def routes(self) -> tuple[str, ...]:
        """Every function and address that the file points to."""
        return (self.handlers,) if self.handlers else ()

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(route for route in self.routes if not is_address(route))

    def asked_model(self, connections: Connections) -> Model | None:
        """The model that callqa asks on its behalf, if there is one."""
        return None

    def hosted_digest(self, connections: Connections) -> str:
        """A hash of the settings that a platform holds for it, if one does."""
        return ""

    @abstractmethod
    def connect(self, agent: "AgentFile") -> Driver:
        """Import or address the user's code. Nothing before this runs any of it."""


@dataclass(frozen=True, eq=False)
class AgentFile:
    path: Path
    spec: AgentSpec
    name: str
    identity: str
    """A hash of the file, its prompt and rules, and `revision`, but not of its name or place."""
    connections: Connections
    """Keys to use in place of the environment's."""
    prompt: str
    rules: str = ""
    revision: str = ""
    """Any stated revision, with a hash of the code, its data files and its hosted settings."""
    python_digest: str = ""
    data_digest: str = ""
    hosted_digest: str = ""
    definition: dict[str, Any] | None = None
    """Its keys, if it was described in the browser and so has no file."""

    @property
    def kind(self) -> str:
        return self.spec.kind

    @property
    def model(self) -> str | None:
        return self.spec.model

    @property
    def root(self) -> Path:
        return (self.path.parent / self.spec.path).resolve()

    def describe(self) -> dict[str, Any]:
        """What a release records of the agent. Headers are left out, as they may hold secrets."""
        names = ("name", "kind", "identity", "revision", "model", "prompt", "rules")
        return {name: getattr(self, name) for name in names} | {
            "path": "" if self.definition else str(self.path),
            "description": self.spec.description,
            "settings": self.spec.settings,
        }
