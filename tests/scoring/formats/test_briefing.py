import json
from pathlib import Path

import pytest

from scoring.formats import read_call

HELLO = [{"role": "assistant", "content": "Hello."}, {"role": "user", "content": "Hi."}]
BOOK = {"name": "book", "description": "Books a table."}


def body(name):
    return json.loads(Path(f"tests/fixtures/{name}.json").read_text())


def described(call):
    return {tool.name: tool.built_in or tool.description for tool in call.tools}


@pytest.mark.parametrize(
    "log",
    [
        {
            "messages": [{"role": "system", "content": "Be brief."}, *HELLO],
            "tools": [{"type": "function", "function": BOOK}],
        },
        {"instructions": "Be brief.", "input": HELLO, "tools": [{"type": "function", **BOOK}]},
        {"system": [{"type": "text", "text": "Be brief."}], "messages": HELLO, "tools": [BOOK]},
        {"turns": [{"speaker": "system", "text": "Be brief."}], "tools": {"book": BOOK}},
    ],
)
def test_a_log_keeps_its_prompt_and_its_tools(log):
    call = read_call(log)
    assert (call.instructions, described(call)) == ("Be brief.", {"book": "Books a table."})
    assert read_call(call.to_json()) == call


def test_keys_that_another_program_uses_otherwise_lose_no_call():
    call = read_call({"turns": [], "tools": 3, "language": {}, "direction": "up", "variables": [1]})
    assert (call.tools, call.language, call.direction, call.variables) == ((), None, None, {})


def test_retell_tools_are_known_by_type_and_not_by_name():
    types = {"End Call": "end_call", "Desk": "transfer_call", "Transfer": "agent_swap"}
    entries = [
        {"role": "tool_call_invocation", "name": name, "type": kind}
        for name, kind in (types | {"send_sms": "custom"}).items()
    ]
    call = read_call(
        {
            "call_id": "r",
            "direction": "outbound",
            "retell_llm_dynamic_variables": {"clinic": "Northside"},
            "transcript_with_tool_calls": entries,
        }
    )
    assert described(call) == {"End Call": "other", "Desk": "transfer", "Transfer": "other"}
    assert (call.variables, call.direction) == ({"clinic": "Northside"}, "outbound")


def test_elevenlabs_keeps_an_overriding_prompt_and_no_secret():
    data = body("vendors/elevenlabs_transfer")["data"]
    data["conversation_initiation_client_data"] = {
        "conversation_config_override": {"agent": {"prompt": {"prompt": "Be brief."}}},
        "dynamic_variables": {"name": "Ann", "secret__token": "t"},
    }
    data["transcript"][0]["tool_calls"] = [{"tool_name": "knowledge_base_rag", "type": "system"}]
    call = read_call(data)
    assert (call.instructions, call.variables) == ("Be brief.", {"name": "Ann"})
    assert (call.language, call.direction) == ("en", "inbound")
    assert described(call) == {"knowledge_base_rag": "knowledge", "transfer_to_number": "transfer"}


def test_vapi_describes_the_assistants_tools():
    data = body("vendors/vapi_end_of_call_report")
    tools = [
        {"type": "function", "function": BOOK},
        {"type": "query", "function": {"name": "faq"}},
        {"type": "transferCall", "destinations": [{"type": "assistant"}]},
    ]
    data["message"]["assistant"] = {"model": {"tools": tools}, "transcriber": {"language": "es"}}
    call = read_call(data)
    assert call.instructions == data["message"]["artifact"]["messages"][0]["message"]
    assert described(call) == {
        "book": "Books a table.",
        "faq": "knowledge",
        "transferCall": "other",
    }
    assert (call.language, call.direction) == ("es", "inbound")


def test_livekit_turns_are_timed_by_when_they_were_made():
    call = read_call(body("exports/livekit-clinic"))
    assert [turn.at_s for turn in call.turns] == [0, 4, 12]


def test_the_metadata_that_a_business_gave_its_platform_is_kept():
    own = {"clinic": "Northside", "source": "an advert"}
    vapi = body("vendors/vapi_end_of_call_report")
    vapi["message"]["call"]["metadata"] = own
    retell = {"call_id": "r", "transcript": "Agent: Hello.\nUser: Hi.", "call_status": "ended"}
    retell |= {"transcript_object": [{"role": "user", "content": "Hi."}], "metadata": own}
    for source, data in (("vapi", vapi), ("retell", retell)):
        metadata = read_call(data).metadata
        assert (metadata["clinic"], metadata["source"]) == ("Northside", source)
