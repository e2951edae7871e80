"""The wiring check: before any scenario, a read-only lookup of someone who exists only in the fake.

Code that still points at the real CRM would otherwise book real jobs.
"""

import json
import secrets
from collections.abc import Callable
from datetime import UTC, datetime

from scoring.domains.home_services.operations import OPERATIONS, READS, WRITES
from scoring.scenarios.agents.routes import Route
from scoring.scenarios.agents.spec import AgentFile, Driver
from scoring.scenarios.errors import AgentFailureError, RunError, WiringError
from scoring.scenarios.pool import Task, supervise
from scoring.scenarios.scenario import Scenario
from scoring.scenarios.stage import Stage

_ADVICE = (
    "It may be pointing at your real CRM, so no scenario was run. Make it use the run's CRM "
    "(context.crm, or the address in the X-Callqa-Crm header); if its lookup has another name "
    "or other arguments, give them under `wiring` in the agent file."
)


class _Probe:
    """A customer made up on the spot. The number is in the range kept for fiction."""

    def __init__(self) -> None:
        self.surname = "".join(secrets.choice("bcdfghklmnprstvz") for _ in range(10)).title()
        self.values = {
            "name": f"Probe {self.surname}",
            "phone": f"+151255501{secrets.randbelow(100):02}",
            "customer_id": str(900_000_000 + secrets.randbelow(99_999_999)),
        }

    def fill(self, text: str) -> str:
        for key, value in self.values.items():
            text = text.replace(f"{{{key}}}", value)
        return text

    def scenario(self, tool: str) -> Scenario:
        line = "Hello, this is {name}, on {phone}. When is my appointment? Please change nothing."
        customer = self.values | {"locations": [{"location_id": 1, "street": "1 Probe Street"}]}
        canned = {"name": tool, "results": [{"result": self.values}]}
        return Scenario.model_validate(
            {
                "name": "wiring-check",
                "clock": datetime.now(UTC),
                "caller_phone": self.values["phone"],
                "crm": {"customers": [customer]},
                "tools": [] if tool in OPERATIONS else [canned],
                "conversation": {"lines": [self.fill(line)]},
                "expect": {"writes": {"exactly": []}},
            }
        )


def check_handlers(agent: AgentFile, handlers: Route) -> None:
    probe, request = _Probe(), agent.spec.wiring
    if request.tool in WRITES:
        raise WiringError(
            f"{agent.path}: wiring.tool: it must be a read, such as {next(iter(READS))}"
        )
    arguments = json.loads(probe.fill(json.dumps(request.arguments)))

    def look_up(stage: Stage) -> None:
        reply = json.dumps(handlers.handle(request.tool, arguments, stage.context))
        if probe.surname not in reply and probe.values["customer_id"] not in reply:
            raise AgentFailureError(f"{request.tool} did not find a customer of the fake CRM")

    _check(agent, probe, look_up)


def check_by_conversation(agent: AgentFile, driver: Driver) -> None:
    """For an agent with no handlers of its own to ask: ring it, and watch for the lookup."""
    _check(agent, _Probe(), driver.play)


def _check(agent: AgentFile, probe: _Probe, look_up: Callable[[Stage], None]) -> None:
    with Stage(probe.scenario(agent.spec.wiring.tool), agent) as stage:
        try:
            next(supervise([Task(stage.context.watch, lambda: look_up(stage), _fail)]))
            if not stage.crm.tool_calls:
                raise AgentFailureError("it made no request to the fake CRM")
        except RunError as error:
            raise WiringError(f"{agent.name}: {error} No scenario was run.") from error
        except AgentFailureError as error:
            message = f"{agent.name} failed the wiring check: {error}. {_ADVICE}"
            raise WiringError(message) from error


def _fail(failure: AgentFailureError) -> None:
    raise failure
