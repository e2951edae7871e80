"""A simulated conversation, played back onto the stage: its tool calls fill the ledger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scoring.call import Call, EndReason, ToolCall
from scoring.regression.crm.errors import CrmError
from scoring.scenarios.agents.elevenlabs.mocks import mock_json
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.callers import ScriptedCaller
from scoring.scenarios.errors import AgentFailureError, RunError
from scoring.scenarios.ledger import spell_write
from scoring.scenarios.world.world import Specimen
from scoring.tools import decoded

TRANSFER = "transfer_to_number"
"""The platform's own tool, which cannot be mocked."""


class UnmockedError(RunError):
    """A tool gave a reply that we did not write, so it may have been carried out."""


@dataclass(frozen=True)
class MockedTool:
    operation: str
    mocks: Sequence[Specimen]

    def could_give(self, result: object) -> bool:
        return any(decoded(mock_json(mock)["mock_result"]) == result for mock in self.mocks)


def replay(call: Call, stage: Stage, tools: Mapping[str, MockedTool]) -> None:
    """`tools` holds the agent's mocked tools, by name."""
    tool_calls = call.tool_calls or ()
    for used in tool_calls:
        tool = tools.get(used.name)
        if tool and used.status == "ok" and not tool.could_give(used.result):
            raise UnmockedError(
                f"{used.name} gave a reply that is not one of its mocks, and may have run for "
                "real. No more runs were started; check what it did"
            )
    if not any(turn.speaker == "caller" for turn in call.turns):
        raise RunError(
            "ElevenLabs returned a conversation without the caller's turns", retryable=True
        )

    stage.report()
    for number, turn in ((0, None), *call.numbered_turns()):
        if turn:
            stage.add(turn)
        for used in tool_calls:
            if used.after_turn == number:
                _perform(used, stage, tools.get(used.name))
    _end(stage, hung_up=any(used.name == "end_call" for used in tool_calls))


def _perform(used: ToolCall, stage: Stage, tool: MockedTool | None) -> None:
    """Where the mock misled the agent, the run says nothing about it and is an error."""
    stage.report(used)
    if tool is None and used.name != TRANSFER:
        return
    if tool and tool.operation not in stage.world.signatures:
        raise RunError(
            f"the agent called {used.name}, which the scenario does not answer. Add it to the "
            "scenario's tools, or to `operations` in the agent file"
        )
    transfers = (name for name in stage.world.signatures if stage.world.transfers(name))
    operation = tool.operation if tool else next(transfers, TRANSFER)
    arguments = used.arguments if isinstance(used.arguments, dict) else {}
    nothing = next((mock.result for mock in tool.mocks if mock.is_fallback), None) if tool else None
    try:
        result = stage.world.call(operation, arguments)
    except CrmError:
        # A mock that accepted bad arguments is the agent's fault, and the ledger shows it.
        is_misled = tool is None and used.status != "error"
    else:
        found_nothing = nothing is not None and used.result == nothing != result
        is_misled = used.status == "error" or found_nothing
    if is_misled:
        raise RunError(
            f"ElevenLabs did not answer {spell_write(used.name, arguments)} as the scenario would"
        )


def _end(stage: Stage, *, hung_up: bool) -> None:
    if stage.was_transferred:
        stage.end_reason = EndReason.TRANSFERRED
        return
    speakers = [turn.speaker for turn in stage.turns]
    if hung_up:
        stage.end_reason = EndReason.AGENT_HUNG_UP
        lines = stage.scenario.conversation.lines if stage.scenario.conversation else ()
        if not ScriptedCaller(lines[speakers.count("caller") :]).accepts_hang_up(stage.turns):
            raise AgentFailureError("it hung up before the caller had finished")
    if "agent" not in speakers[speakers.index("caller") :]:
        raise AgentFailureError("it said nothing in reply to the caller")
