"""The exports are constructed. Each passes its vendor's SDK model, and marks its secrets."""

import json
from functools import reduce
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.agents.imports.models import model_keys
from scoring.scenarios.runner import run_scenario
from scoring.scenarios.scenario import Scenario
from tests.support.messages_server import uses_tool
from tests.support.scenarios import RUBRIC
from tests.support.vendor_server import VendorServer

EXPORTS = Path(__file__).parents[2] / "fixtures" / "agents"
PROMPT = "conversation_config.agent.prompt"
LOOKUP = Scenario.model_validate(
    {
        "name": "lookup",
        "clock": "2027-01-04T09:30:00-07:00",
        "caller_phone": "+16025550110",
        "world": {
            "records": {"patients": [{"phone": "+16025550110", "patient_id": "P-77"}]},
            "tools": [{"name": "lookup_patient", "find": "patients", "by": ["phone"]}],
        },
        "conversation": {"lines": ["This is Talia Brennick."]},
        "expect": {"says": ["found you"]},
    }
)


def export(platform, **changes):
    data = json.loads((EXPORTS / f"{platform}.json").read_text(encoding="utf-8"))
    for place, value in changes.items():
        *above, key = place.split(".")
        reduce(dict.__getitem__, above, data)[key] = value
    return data


@pytest.fixture
def imported(tmp_path):
    def run(source, *options, folder="live"):
        if not isinstance(source, str):
            (tmp_path / "export.json").write_text(json.dumps(source))
            source = str(tmp_path / "export.json")
        call_command("import_agent", source, str(tmp_path / folder), *options)
        return load_agent(tmp_path / folder / "agent.yaml")

    return run


@pytest.mark.parametrize("platform", ["retell", "vapi", "elevenlabs"])
def test_an_imported_agent_runs_on_the_world_and_holds_no_secret(
    platform, imported, chat_server, capsys
):
    agent = imported(export(platform))
    written = "".join(file.read_text() for file in agent.path.parent.iterdir())
    output = capsys.readouterr().out
    assert "SECRET" not in written + output
    assert "https://" not in written
    assert "A replay is in text" in output
    assert "lookup_patient is called without its fixed token" in output

    hang_up = agent.spec.tools[-1].name
    chat_server.script(
        uses_tool("lookup_patient", {"name": "Talia Brennick"}),
        uses_tool(hang_up, {}, text="I found you. Goodbye."),
    )
    run = run_scenario(LOOKUP, agent, rubric=RUBRIC)

    assert run.passed, run.explain()
    assert run.call.turns[0].text == "Thank you for calling Brightwater Dental in Mesa."
    assert run.call.tool_calls[0].result["patient_id"] == "P-77"
    assert run.call.end_reason == "agent_hung_up"
    first = chat_server.requests[0]
    system = str(first["messages"][0]["content"])
    # Only two of the prompts name a zone. The rubric's is Chicago.
    clock = "T10:30-06:00" if platform == "elevenlabs" else "at 09:30 AM MST"
    assert all(part in system for part in ("Mesa", "Monday", clock, "+16025550110"))
    assert "{{" not in system
    offered = {tool["function"]["name"]: tool["function"] for tool in first["tools"]}
    assert (first["model"], len(offered)) == ("gpt-4.1", 3)
    assert offered["lookup_patient"]["parameters"] == {
        "type": "object",
        "properties": {"name": {"type": "string", "description": "The patient’s full name."}},
        "required": ["name"],
    }


def test_the_api_gives_the_same_agent_as_the_export(imported, elevenlabs, monkeypatch):
    retell, vapi, eleven = export("retell"), export("vapi"), export("elevenlabs")
    llm = retell.pop("retellLlmData")
    tools = dict(enumerate(vapi["model"].pop("tools")))
    vapi["model"]["toolIds"] = list(map(str, tools))
    webhook = eleven["conversation_config"]["agent"]["prompt"].pop("tools")[0]
    elevenlabs.route("GET", "/agents/a1", lambda request: eleven)
    elevenlabs.route("GET", "/tools/tool_01", lambda request: {"tool_config": webhook})
    monkeypatch.setenv("ELEVENLABS_API_KEY", elevenlabs.api_key)
    with VendorServer() as server:
        server.credentials = ("Authorization", "Bearer the-key")
        server.route("GET", "/get-agent/a1", lambda request: retell)
        server.route("GET", "/get-retell-llm/llm_01", lambda request: llm)
        server.route("GET", "/assistant/a1", lambda request: vapi)
        server.route("GET", "/tool/{number}", lambda request, number: tools[int(number)])
        for name in ("RETELL", "VAPI"):
            monkeypatch.setenv(f"CALLQA_{name}_URL", server.url)
            monkeypatch.setenv(f"{name}_API_KEY", "the-key")
        for name in ("retell", "vapi", "elevenlabs"):
            by_file = imported(export(name), folder=f"{name}-file")
            assert imported(f"{name}:a1", folder=name).identity == by_file.identity
        assert [each.query for each in server.requests[:2]] == [
            {"version": "latest_published"},
            {"version": "7"},
        ]
        monkeypatch.setenv("VAPI_API_KEY", "another")
        with pytest.raises(CommandError, match="Vapi refused the key"):
            imported("vapi:a1")


@pytest.mark.parametrize(
    ("platform", "place", "value", "named"),
    [
        ("retell", "response_engine.type", "conversation-flow", "a conversation flow"),
        ("retell", "response_engine.type", "custom-llm", "a custom LLM"),
        ("retell", "retellLlmData.states", [{"name": "intake"}], "its states .intake"),
        ("retell", "retellLlmData.s2s_model", "gpt-realtime", "takes speech.*--model"),
        ("retell", "retellLlmData.general_prompt", None, "has no prompt"),
        ("retell", "retellLlmData.general_tools", "none", "not as Retell writes.*general_tools"),
        ("vapi", "members", [{"assistantId": "a"}], "a squad"),
        ("vapi", "model.provider", "custom-llm", "a custom LLM"),
        ("elevenlabs", "workflow.nodes.pay", {"type": "tool"}, "a workflow"),
        ("elevenlabs", f"{PROMPT}.llm", "qwen3-4b", "where to ask the model qwen3-4b"),
    ],
)
def test_what_would_be_another_agent_is_refused_by_name(
    platform, place, value, named, imported, tmp_path
):
    with pytest.raises(CommandError, match=named):
        imported(export(platform, **{place: value}), "--partial")
    assert not (tmp_path / "live").exists()


@pytest.mark.parametrize(
    ("platform", "place", "value", "named"),
    [
        ("retell", "retellLlmData.knowledge_base_ids", ["kb_1"], "the knowledge base kb_1"),
        ("retell", "retellLlmData.general_tools", [{"type": "new", "name": "x"}], "new tool x"),
        ("vapi", "model.tools", [{"type": "handoff"}], "the hand-off"),
        ("vapi", "model.toolIds", ["t1"], "only by id"),
        ("elevenlabs", f"{PROMPT}.tools", [], "only by id"),
        ("elevenlabs", f"{PROMPT}.mcp_server_ids", ["m1"], "the MCP server m1"),
    ],
)
def test_a_part_is_left_out_only_on_request(platform, place, value, named, imported):
    data = export(platform, **{place: value})
    with pytest.raises(CommandError, match=f"{named}.*--partial"):
        imported(data)
    spec = imported(data, "--partial").spec
    assert named in spec.description
    assert (spec.tools is None) == (named == "only by id")


def test_other_files_are_refused_and_nothing_is_overwritten(imported):
    with pytest.raises(CommandError, match="not the export of"):
        imported({"call_id": "c1"})
    with pytest.raises(CommandError, match="It is not JSON"):
        imported(__file__)
    assert imported(export("vapi"), "--model=claude-haiku-5-5").kind == "claude"
    with pytest.raises(CommandError, match="already exists"):
        imported(export("retell"))


@pytest.mark.parametrize(
    ("theirs", "kind", "ours"),
    [
        ("claude-4.5-haiku", "claude", "claude-haiku-4-5"),
        ("claude-5-sonnet", "claude", "claude-sonnet-5"),
        ("claude-haiku-4-5@20251001", "claude", "claude-haiku-4-5-20251001"),
        ("gpt-5.6-luna:westus3", "openai", "gpt-5.6-luna"),
        ("ft:gpt-4o:acme::7p4lURel", "openai", "ft:gpt-4o:acme::7p4lURel"),
        ("gemini-3.5-flash", "openai", "gemini-3.5-flash"),
    ],
)
def test_a_model_gets_the_name_that_its_maker_uses(theirs, kind, ours):
    keys = model_keys(theirs)
    assert (keys["kind"], keys["model"]) == (kind, ours)
    assert keys.get("api_key") == ("${GEMINI_API_KEY}" if "gemini" in theirs else None)
