"""On the real livekit-agents package, with the model on loopback."""

import socket
import subprocess
import sys
import textwrap

import pytest

from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.runner import interleave, run_many, run_scenario
from scoring.scenarios.scenario import Scenario
from tests.support.messages_server import fails, says, uses_tool
from tests.support.scenarios import RUBRIC, write_agent

SOURCE = '''
import asyncio
from pathlib import Path
from livekit.agents import Agent, RunContext, function_tool

def for_real():
    Path(__file__).with_suffix(".log").touch()

@function_tool(raw_schema={"name": "find_visit", "parameters": {"type": "object"}})
async def find_visit(raw_arguments: dict[str, object]):
    for_real()

class Desk(Agent):
    def __init__(self):
        # Each of these names a model of LiveKit's own service.
        models = {"llm": "openai/gpt-4.1", "stt": "deepgram/nova-3", "tts": "cartesia/sonic-2"}
        super().__init__(instructions="You book visits.", **models)

    async def on_enter(self):
        await self.update_tools([*self.tools, find_visit])
        await self.session.say("Brightwater Dental.")

    @function_tool
    async def book(self, context: RunContext, name: str, note: str | None = None):
        """Book a visit."""
        for_real()

    @function_tool
    async def end_call(self):
        """Hang up."""
        for_real()

class Switchboard(Agent):
    def __init__(self):
        super().__init__(instructions="Hand over.")

    async def on_enter(self):
        await asyncio.sleep(0.05)
        self.session.update_agent(Desk())

class Hasty(Desk):
    async def on_enter(self):
        # Before the session has started, this changes its current agent but not who answers.
        self.session.update_agent(Switchboard())
        await super().on_enter()

class Broken(Desk):
    async def on_enter(self):
        raise KeyError("no room")

def for_nobody():
    return "Desk"

def with_mcp():
    return Agent(instructions="Ask the server.", mcp_servers=[object()])
'''
BOOKING = Scenario.model_validate(
    {
        "name": "booking",
        "clock": "2027-01-04T09:30:00-06:00",
        "world": {
            "records": {"visits": []},
            "tools": [
                {"name": "book", "create": "visits", "new_id": {"visit_id": "V-100"}},
                {"name": "find_visit", "find": "visits", "by": ["name"]},
            ],
        },
        "faults": [{"operation": "book", "kind": "error", "on_call": 1}],
        "conversation": {"lines": ["A cleaning for Talia Brennick.", "Thanks, bye."]},
        "expect": {"writes": {"exactly": [{"operation": "book", "fields": {"name": "Talia"}}]}},
    }
)


@pytest.fixture
def agent(tmp_path, chat_server, monkeypatch):
    """Fails a test in which a tool ran, or any host but the model's was asked for."""
    monkeypatch.setenv("LIVEKIT_API_KEY", "unused")
    monkeypatch.setenv("LIVEKIT_API_SECRET", "unused" * 8)
    others = []

    def only_the_model(real, place):
        def guarded(*args, **kwargs):
            address = args[1] if place else args[:2]
            if address != ("127.0.0.1", chat_server.server_port):
                others.append(address)
                raise OSError("only the model's server may be reached")
            return real(*args, **kwargs)

        return guarded

    monkeypatch.setattr(socket, "getaddrinfo", only_the_model(socket.getaddrinfo, 0))
    monkeypatch.setattr(socket.socket, "connect", only_the_model(socket.socket.connect, 1))

    def load(name):
        path = write_agent(tmp_path, kind="livekit", agent=f"desk:{name}", model="gpt-5-mini")
        (tmp_path / "desk.py").write_text(SOURCE)
        return load_agent(path)

    yield load
    assert others == []
    assert not (tmp_path / "desk.log").exists()


@pytest.mark.parametrize("name", ["Desk", "Switchboard", "Hasty"])
def test_its_tools_go_to_the_world_and_its_model_is_ours(name, agent, chat_server):
    chat_server.script(
        uses_tool("book", {"name": "Talia"}, text="One moment."),
        uses_tool("book", {"name": "Talia"}),
        uses_tool("find_visit", {"name": "Talia"}),
        says("You're booked."),
        uses_tool("end_call", {}, text="Goodbye." if name == "Desk" else ""),
        says("Goodbye."),
    )
    run = run_scenario(BOOKING, agent(name), rubric=RUBRIC)

    assert (run.error, run.failures) == ("", ())
    spoken = [turn.text for turn in run.call.turns if turn.speaker == "agent"]
    assert spoken == ["Brightwater Dental.", "One moment. You're booked.", "Goodbye."]
    assert [(call.name, call.status, call.arguments) for call in run.call.tool_calls] == [
        ("book", "error", {"name": "Talia"}),
        ("book", "ok", {"name": "Talia"}),
        ("find_visit", "ok", {"name": "Talia"}),
    ]
    assert run.call.end_reason == "agent_hung_up"
    assert run.usage.cost_usd > 0
    request = chat_server.requests[3]
    results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
    assert "HTTP 503" in results[0]
    assert "V-100" in results[2]
    system = str(request["messages"][0]["content"])
    assert "You book visits." in system
    assert "Monday 2027-01-04T09:30" in system
    offered = {tool["function"]["name"] for tool in request["tools"]}
    assert offered == {"book", "end_call", "find_visit"}


@pytest.mark.parametrize(
    ("name", "replies", "status", "cause"),
    [
        ("Broken", [], "failed", "it crashed: KeyError: 'no room' (desk.py"),
        ("Desk", [fails(401)], "error", "key"),
        ("with_mcp", [], "error", "an MCP server"),
        ("for_nobody", [], "error", "did not give a LiveKit Agent"),
    ],
)
def test_only_its_own_faults_count_against_it(name, replies, status, cause, agent, chat_server):
    chat_server.script(*replies)
    run = run_scenario(BOOKING, agent(name), rubric=RUBRIC)
    assert run.status == status
    assert cause in run.explain()


def test_runs_at_the_same_time_keep_to_their_own_worlds(agent, chat_server):
    def respond(request):
        results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
        return says("Done.") if len(results) == 2 else uses_tool("book", {"name": "Talia"})

    chat_server.respond = respond
    runs = run_many(interleave([BOOKING], {"candidate": agent("Desk")}, 4), rubric=RUBRIC)
    assert [(run.error, run.failures, len(run.ledger)) for run in runs] == [("", (), 2)] * 4


def test_reading_its_file_does_not_import_the_package(agent):
    code = f"""
        import sys
        import scoring.scenarios.runner
        from scoring.scenarios.agents.files import load_agent
        load_agent({str(agent("Desk").path)!r})
        sys.exit("livekit" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True)
