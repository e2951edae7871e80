"""Playing a scenario against a hosted agent."""

import weakref

from scoring.call import Call
from scoring.errors import InputError
from scoring.formats import read_call
from scoring.scenarios.agents.dialogue import BaseDriver
from scoring.scenarios.agents.elevenlabs.hosted_agent import (
    HostedAgent,
    fetch_agent,
    fingerprint_of,
    inspect_agent,
    open_client,
    settings_digest,
)
from scoring.scenarios.agents.elevenlabs.mocks import mocks_for
from scoring.scenarios.agents.elevenlabs.replay import MockedTool, UnmockedError, replay
from scoring.scenarios.agents.elevenlabs.settings import HostedSettings
from scoring.scenarios.agents.elevenlabs.simulation import describe_test, run_test, saved_test
from scoring.scenarios.agents.prompt import filled_prompt
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.agents.wiring import Probe
from scoring.scenarios.errors import RunError, WiringError
from scoring.scenarios.scenario import Conversation
from scoring.values import Json
from scoring.vendors.client import VendorError


class ElevenLabsDriver(BaseDriver):
    def __init__(self, agent: AgentFile, spec: HostedSettings) -> None:
        self._client = open_client(agent.connections)
        weakref.finalize(self, self._client.close)
        self._spec = spec
        super().__init__(agent)
        self._hosted: HostedAgent
        self._unmocked: UnmockedError | None = None

    def check_wiring(self, probe: Probe) -> None:
        try:
            self._hosted = inspect_agent(self._client, self._fetch())
            if settings_digest(self._client, self._spec) != self._agent.hosted_digest:
                raise InputError("it was edited at ElevenLabs after its file was read; start again")
        except InputError as error:
            raise WiringError(f"{self._agent.name}: {error}") from error
        super().check_wiring(probe)

    def talk(self, stage: Stage) -> None:
        assert stage.scenario.conversation is not None
        if stage.scenario.is_variation:
            raise RunError("ElevenLabs plays the caller, and in no variation")
        if self._unmocked:
            raise RunError(str(self._unmocked))
        tools = {name: self._mocked(name, stage) for name in self._hosted.tool_names.values()}
        try:
            call = self._simulate(stage, stage.scenario.conversation, tools)
        except InputError as error:
            retryable = isinstance(error, VendorError) and error.retryable
            raise RunError(str(error), retryable=retryable) from error
        try:
            replay(call, stage, tools)
        except UnmockedError as error:
            self._unmocked = error
            raise

    def _fetch(self) -> Json:
        return fetch_agent(self._client, self._spec.agent_id, self._spec.branch_id)

    def _mocked(self, name: str, stage: Stage) -> MockedTool:
        operation = name if name in stage.world.tools else self._spec.operations.get(name, name)
        return MockedTool(operation, mocks_for(operation, stage))

    def _simulate(
        self, stage: Stage, conversation: Conversation, tools: dict[str, MockedTool]
    ) -> Call:
        if fingerprint_of(self._fetch()) != self._hosted.fingerprint:
            raise RunError(
                "the agent was edited at ElevenLabs after its tools were checked; start again"
            )
        run_id, spec = stage.context.run_id, self._spec
        mocks = {tool_id: tools[name].mocks for tool_id, name in self._hosted.tool_names.items()}
        name = f"callqa {stage.scenario.name} {run_id}"
        with saved_test(
            self._client, describe_test(name, conversation, mocks, spec.settings)
        ) as test:
            request = {
                "tests": [{"test_id": test}],
                "agent_config_override": {"conversation_config": {"agent": self._override(stage)}},
            } | ({"branch_id": spec.branch_id} if spec.branch_id else {})
            entries = run_test(self._client, spec.agent_id, request, spec.run_timeout_s)
        return read_call(
            {"conversation_id": run_id, "agent_id": spec.agent_id, "transcript": entries}
        )

    def _override(self, stage: Stage) -> Json:
        """What is left out stays as the hosted agent has it."""
        prompt: Json = {"prompt": filled_prompt(stage.context)}
        if self._spec.model:
            prompt["llm"] = self._spec.model
        if self._hosted.tells_the_time:
            prompt["timezone"] = None
        greeting = self._spec.greeting
        return {"prompt": prompt} | ({"first_message": greeting} if greeting else {})
