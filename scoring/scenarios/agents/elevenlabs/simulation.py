"""One simulation test at ElevenLabs: create it, run it, wait for it, and remove it."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from scoring.scenarios.agents.elevenlabs.mocks import mock_json
from scoring.scenarios.errors import RunError
from scoring.scenarios.ledger import spell
from scoring.scenarios.scenario import Conversation
from scoring.scenarios.world.world import Specimen
from scoring.values import Json
from scoring.vendors.client import VendorError, path
from scoring.vendors.elevenlabs import ElevenLabs

logger = logging.getLogger(__name__)

MAX_TURNS = 50
POLL_S = 2.0
_MOCK_EVERYTHING = {"mocking_strategy": "all", "fallback_strategy": "raise_error"}


def describe_test(
    name: str, conversation: Conversation, mocks: Mapping[str, Sequence[Specimen]], variables: Json
) -> Json:
    """`mocks` are by tool id: under a name, the platform would silently ignore them."""
    if conversation.lines:
        part = (
            "Say these lines word for word, one each turn and in this order, whatever the agent "
            f"says. Then end the call. The lines, as JSON: {spell(conversation.lines)}"
        )
    else:
        part = (
            "State your goal, then answer what you are asked from your facts, and invent nothing. "
            "When the goal is met or clearly cannot be, say goodbye. Your goal and facts, as JSON: "
            + spell({"goal": conversation.goal, "facts": conversation.facts})
        )
    return {
        "type": "simulation",
        "name": name,
        "simulation_scenario": f"You are a customer on the phone to a business. {part}",
        "simulation_max_turns": min(len(conversation.lines) or conversation.max_turns, MAX_TURNS),
        # One is required. Its verdict is not used: the scenario's assertions decide.
        "success_conditions": ["The conversation came to an end."],
        "dynamic_variables": variables,
        "tool_mock_config": _MOCK_EVERYTHING | {"mocked_tool_ids": list(mocks)},
        "tool_mock_overrides": {
            tool_id: [mock_json(mock) for mock in each] for tool_id, each in mocks.items() if each
        },
    }


@contextmanager
def saved_test(client: ElevenLabs, test: Json) -> Iterator[str]:
    test_id = _id_of(client.request("POST", path("agent-testing", "create"), json=test))
    try:
        # The API ignores keys that it does not know, and without these two the tools are real.
        saved = client.request("GET", path("agent-testing", test_id)).get("tool_mock_config") or {}
        if not _MOCK_EVERYTHING.items() <= saved.items():
            raise RunError(
                "ElevenLabs did not save the test with every tool mocked, so it was not run"
            )
        yield test_id
    finally:
        _tidy(client, "DELETE", path("agent-testing", test_id))


def run_test(client: ElevenLabs, agent_id: str, request: Json, timeout_s: float) -> list[Any]:
    """The conversation's entries."""
    deadline = time.monotonic() + timeout_s
    invocation = client.request("POST", path("agents", agent_id, "run-tests"), json=request)
    address = path("test-invocations", _id_of(invocation))
    while (run := _finished_run(invocation)) is None:
        if time.monotonic() > deadline:
            _tidy(client, "POST", f"{address}/cancel")
            raise RunError(
                f"ElevenLabs did not finish the simulation within {timeout_s:g} s", retryable=True
            )
        time.sleep(POLL_S)
        invocation = client.request("GET", address)
    if run["status"] not in ("passed", "failed"):
        raise RunError(f"the simulation at ElevenLabs was {run['status']}")
    if run.get("ran_against_draft"):
        raise RunError("ElevenLabs ran an unpublished draft; publish or discard it")
    return list(run.get("agent_responses") or ())


def _finished_run(invocation: Json) -> Json | None:
    runs: list[Json] = invocation.get("test_runs") or []
    return next((run for run in runs if run.get("status") not in (None, "pending")), None)


def _id_of(reply: Json) -> str:
    if not isinstance(found := reply.get("id"), str):
        raise RunError("ElevenLabs replied without an id")
    return found


def _tidy(client: ElevenLabs, method: str, address: str) -> None:
    """A test that is left behind does no harm, and must not cost the run."""
    try:
        client.request(method, address)
    except VendorError as error:
        logger.warning("%s %s failed with status %s", method, address, error.status)
