"""The wiring check: before any scenario, a read-only lookup of someone who exists only in the fake.

Code that still points at the real system would otherwise write to it.
"""

import json
import re
import secrets
import string
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from scoring.domains.home_services.seed import seed_of_one
from scoring.phones import is_phone
from scoring.scenarios.agents.routes import Route
from scoring.scenarios.agents.spec import AgentFile, Driver
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.errors import AgentFailureError, RunError, WiringError
from scoring.scenarios.ledger import spell
from scoring.scenarios.pool import Task, supervise
from scoring.scenarios.scenario import Request, Scenario
from scoring.scenarios.world.spec import Tool, WorldSpec
from scoring.scenarios.world.templates import filled
from scoring.tools import at
from scoring.values import leaves, with_leaves

_ADVICE = (
    "It may be pointing at your real CRM, so no scenario was run. Make it use the run's CRM "
    "(context.world, or the address in the X-Callqa-Crm header); if its lookup has another name "
    "or other arguments, give them under `wiring` in the agent file."
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Probe:
    """A customer made up on the spot, in a world like those that the agent is about to meet."""

    def __init__(self, agent: AgentFile, scenarios: Iterable[Scenario] = ()) -> None:
        self._agent = agent
        surname = _like("Xxxxxxxxxx")
        self._values = {
            "name": f"Probe {surname}",
            "phone": f"+151255501{secrets.randbelow(100):02}",  # A range that is kept for fiction.
            "customer_id": str(900_000_000 + secrets.randbelow(99_999_999)),
        }
        self._signs = {surname, self._values["customer_id"]}
        """What only the fake can know. A reply must hold one, if the lookup shows any."""
        self._request, self._details = agent.spec.wiring, ""
        worlds = [scenario.world for scenario in scenarios if scenario.world]
        self._scenario = self._setting(worlds)

    def check_handlers(self, handlers: Route) -> None:
        request = self._request
        if request.tool in self._writes:
            raise WiringError(f"{self._agent.path}: wiring.tool: it must be a read")
        arguments = json.loads(self._fill(json.dumps(request.arguments)))

        def look_up(stage: Stage) -> None:
            reply = spell(handlers.handle(request.tool, arguments, stage.context))
            if self._signs and not any(sign in reply for sign in self._signs):
                raise AgentFailureError(f"{request.tool} did not find a customer of the fake CRM")

        self._check(look_up)

    def check_by_conversation(self, driver: Driver) -> None:
        """For an agent with no handlers of its own to ask: ring it, and watch for the lookup."""
        self._check(driver.play)

    def _setting(self, worlds: list[WorldSpec]) -> Scenario:
        is_stated = "wiring" in self._agent.spec.model_fields_set
        reads = [
            (tool, world)
            for world in worlds
            for tool in world.tools
            if not tool.writes and (tool.name == self._request.tool or not is_stated)
        ]
        keys: dict[str, Any] = {"crm": seed_of_one(self._values)}
        if reads:
            tool, world = min(reads, key=lambda read: (not read[0].find, not read[0].by))
            keys = {"world": self._world(tool, world, is_stated=is_stated)}
        hello = self._fill("Hello, this is {name}, on {phone}. ") + self._details
        keys |= {
            "name": "wiring-check",
            "clock": datetime.now(UTC),
            "caller_phone": self._values["phone"],
            "conversation": {"lines": [f"{hello}When is my appointment? Please change nothing."]},
            "expect": {"writes": {"exactly": []}},
        }
        scenario = Scenario.model_validate(keys)
        known = (*scenario.signatures.values(), *(t for world in worlds for t in world.tools))
        self._writes = {tool.name for tool in known if tool.writes}
        if self._request.tool in scenario.signatures:
            return scenario
        return scenario.model_copy(update={"tools": (self._canned(self._request.tool),)})

    def _world(self, tool: Tool, world: WorldSpec, *, is_stated: bool) -> WorldSpec:
        """The same tools, and one record in the collection that the lookup reads."""
        arguments, records, lookup = {}, dict(world.records), self._canned(tool.name)
        if sample := next(iter(records.get(tool.collection, ())), None):
            record = with_leaves(sample, lambda value, _: self._disguised(value))
            records[tool.collection] = (record,)
            lookup = tool.model_copy(update={"results": (), "where": {}, "needs": {}})
            arguments = {name: at(record, path) for name, path in tool.by.items()}
            self._values |= {name: str(value) for name, value in arguments.items()}
            self._details = "".join(f"My {name} is {it}. " for name, it in arguments.items())
            shown = filled(tool.reply or "$record", {"record": record, "records": [record]})
            self._signs = _texts(shown) & _texts(record) - _texts([sample, arguments])
        if not is_stated:
            self._request = Request(tool=tool.name, arguments=arguments)
        tools = tuple(lookup if each is tool else each for each in world.tools)
        return world.model_copy(update={"records": records, "tools": tools})

    def _disguised(self, value: Any) -> Any:
        """Another value in the same form, since a handler may check the form of an id."""
        if type(value) is int:
            return int(self._values["customer_id"]) + value if value > 99 else value
        if not isinstance(value, str) or _DATE.match(value):
            return value
        if is_phone(value) and not value.isdecimal():
            return self._values["phone"]
        if any(map(str.isdigit, value)):
            return re.sub(r"\d+", lambda digits: _like(digits[0]), value)
        return value if value.islower() or value.isupper() else _like(value)

    def _canned(self, name: str) -> Tool:
        return Tool.model_validate({"name": name, "results": [{"result": self._values}]})

    def _fill(self, text: str) -> str:
        for key, value in self._values.items():
            text = text.replace(f"{{{key}}}", value)
        return text

    def _check(self, look_up: Callable[[Stage], None]) -> None:
        agent = self._agent
        with Stage(self._scenario, agent) as stage:
            try:
                next(supervise([Task(stage.context.watch, lambda: look_up(stage), _fail)]))
                if not stage.world.tool_calls:
                    raise AgentFailureError("it made no request to the fake CRM")
            except RunError as error:
                raise WiringError(f"{agent.name}: {error} No scenario was run.") from error
            except AgentFailureError as error:
                message = f"{agent.name} failed the wiring check: {error}. {_ADVICE}"
                raise WiringError(message) from error


def _texts(value: Any) -> set[str]:
    return {str(leaf) for _, leaf in leaves(value)}


def _like(text: str) -> str:
    """Letters for letters and digits for digits, and never the same one."""
    kinds = (string.digits[1:], string.ascii_lowercase, string.ascii_uppercase)
    return "".join(
        next((secrets.choice(kind.replace(old, "")) for kind in kinds if old in kind), old)
        for old in text
    )


def _fail(failure: AgentFailureError) -> None:
    raise failure
