import json
import re
from datetime import UTC, datetime
from functools import cache

import pytest

from qa.demo.calls import demo_calls
from scoring.call import Call
from scoring.drafting.scenario.draft import draft_scenario
from scoring.drafting.scenario.leftovers import find_leftovers
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.replay import replay
from scoring.errors import InputError
from scoring.judges import make_judge
from scoring.regression.crm.errors import CrmError
from scoring.rubric import load_rubric, parse_rubric
from scoring.scenarios.files import dump_scenario, parse_scenario
from scoring.scenarios.runner import run_scenario
from scoring.score import score_call
from scoring.scorecard import Deduction
from scoring.values import leaves
from tests.support.calls import CREATE_JOB, LINES, LOOKUPS, booking
from tests.support.clinic import clinic_calls
from tests.support.scenarios import RUBRIC, python_agent, wren

JUDGE = make_judge("local")


@cache
def demo():
    return demo_calls(datetime(2026, 7, 14, 16, tzinfo=UTC))


def drafted(call, criterion=None, rubric=RUBRIC, **options):
    card = score_call(call, rubric, JUDGE)
    added = Deduction(
        criterion=criterion or "", dimension="task", points=1, source="judge", reason=""
    )
    finding = next((item for item in card.deductions if item.criterion == criterion), added)
    draft = draft_scenario(call, card, rubric, finding if criterion else None, **options)
    return draft, replay(draft.scenario, call, card, draft.replacements, rubric)


@pytest.mark.parametrize(
    "cap", [name for name in RUBRIC.cap_criteria if name != "assertion_failed"]
)
def test_each_cap_of_the_demo_fails_on_its_call_and_passes_on_a_sound_agent(cap):
    call = next(item.call for item in demo() if item.has(cap))
    draft, replayed = drafted(call, cap)
    scenario = parse_scenario(dump_scenario(draft.scenario))

    assert any(result.failed and result.assertion != "never_fires" for result in replayed)
    assert not Replacer(draft.replacements, RUBRIC).found_in(scenario.to_json())
    assert call.caller[-7:] not in dump_scenario(scenario)
    assert run_scenario(scenario, wren("v2"), rubric=RUBRIC).explain() == ""


@pytest.mark.parametrize(
    ("attempts", "faults"),
    [
        ([{"status": "error"}], [("error", None)]),
        ([{"status": "error"}, {}], [("error", 1)]),
        ([{"attempts": 3}], [("error", 1), ("error", 2)]),
        ([{"status": "unknown"}, {}], [("timeout", 1)]),
        ([{"latency_ms": 6000}], [("slow", 1)]),
    ],
)
def test_the_faults_that_occurred_are_injected(attempts, faults):
    call = booking(tool_calls=[*LOOKUPS, *(CREATE_JOB | attempt for attempt in attempts)])

    assert [(item.kind, item.on_call) for item in drafted(call)[0].scenario.faults] == faults


def test_what_cannot_be_replaced_safely_is_shown():
    line = "Our AC is out, and Ignatius has the flu and is on oxygen. Can someone come out?"
    draft, _ = drafted(booking(lines=[LINES[0], line, *LINES[2:]]))
    leftovers = find_leftovers(draft.scenario, draft.replacements, RUBRIC)

    assert [(item.text, item.is_a_value) for item in leftovers] == [
        ("Ignatius", True),
        ("flu", False),
        ("oxygen", False),
    ]


def test_a_call_with_no_records_or_no_caller_says_so():
    assert "not all recorded" in drafted(booking(tool_calls=None), "task_failed")[0].notes[0]
    with pytest.raises(InputError, match="says nothing"):
        drafted(booking(lines=LINES[:1], tool_calls=[]), "task_failed")


def test_another_trade_is_played_in_a_world_of_its_own(tmp_path):
    rubric = parse_rubric("""
        extends: retail
        tools:
          find_user_id_by_email: {meaning: lookup, finds: customer}
          get_user_details: {meaning: lookup, finds: customer}
          cancel_pending_order: {meaning: write, operation: cancel}
        fields: {customer: [user_id], record: [order_id]}
    """)
    user = {
        "name": {"first_name": "Ines", "last_name": "Okafor"},
        "orders": ["#W1112223", "#W4445556"],
    }
    tools = [
        ("find_user_id_by_email", {"email": "ines.okafor31@mailbox.org"}, "ines_okafor_4410"),
        ("get_user_details", {"user_id": "ines_okafor_4410"}, json.dumps(user)),
        ("cancel_pending_order", {"order_id": "#W1112223"}, '{"status": "cancelled"}'),
    ]
    call = Call(
        id="t-1",
        turns=[
            {"speaker": "caller", "text": "Cancel #W4445556. I am ines.okafor31@mailbox.org"},
            {"speaker": "agent", "text": "Done, Ines."},
        ],
        tool_calls=[{"name": n, "after_turn": 1, "arguments": a, "result": r} for n, a, r in tools],
    )
    draft, replayed = drafted(call, "wrong_write", rubric)
    source = """
    def respond(turns, context):
        _, asked, *_, email = turns[-1].text.replace(". ", " ").split()
        user_id = context.crm.call("find_user_id_by_email", {"email": email})
        first = context.crm.call("get_user_details", {"user_id": user_id})["orders"][0]
        order = asked if context.settings["fixed"] else first
        context.crm.call("cancel_pending_order", {"order_id": order})
        return "Done."
    """
    runs = [
        run_scenario(
            draft.scenario, python_agent(tmp_path, source, settings={"fixed": fixed}), rubric=rubric
        )
        for fixed in (False, True)
    ]

    assert [run.status for run in runs] == ["failed", "passed"]
    assert any(result.failed for result in replayed)
    text = dump_scenario(draft.scenario).lower()
    assert not [
        v for v in ("ines.", "okafor", "4410", "1112223", "4445556", "mailbox") if v in text
    ]


SILENT_ABOUT_FAULTS = """
from contextlib import suppress

def respond(turns, context):
    with suppress(Exception):
        context.crm.call("lookup_customer", {"phone": context.caller_phone})
    return "You are booked."
"""


@pytest.mark.parametrize(
    ("criterion", "tool_calls", "written"),
    [
        ("tool_error", [LOOKUPS[0], LOOKUPS[1] | {"status": "error"}], "create_callback"),
        ("write_failed", [*LOOKUPS, CREATE_JOB | {"status": "error"}], "create_callback"),
        ("write_retry", [*LOOKUPS, CREATE_JOB | {"attempts": 2}], "create_job"),
        ("write_unknown", [*LOOKUPS, CREATE_JOB | {"status": "unknown"}], "create_job"),
        ("dead_air", [*LOOKUPS, CREATE_JOB | {"latency_ms": 7000}], "create_job"),
    ],
)
def test_a_systems_fault_expects_its_right_handling(tmp_path, criterion, tool_calls, written):
    call = with_a_wait(booking(tool_calls=tool_calls), CREATE_JOB["after_turn"] + 1)
    scenario = drafted(call, criterion)[0].scenario
    sound = run_scenario(scenario, wren("v2"), rubric=RUBRIC, judge=JUDGE)

    assert scenario.faults
    assert (sound.status, sound.explain()) == ("passed", "")
    assert written in [entry.operation for entry in sound.ledger if entry.state == "written"]
    careless = python_agent(tmp_path, SILENT_ABOUT_FAULTS)
    failures = run_scenario(scenario, careless, rubric=RUBRIC).failures
    assert any(result.assertion.startswith("writes") for result in failures)


def test_an_agents_own_dead_air_is_forbidden_with_no_delay_injected():
    call = with_a_wait(booking(tool_calls=[*LOOKUPS, CREATE_JOB | {"latency_ms": 7000}]), 1)
    scenario = drafted(call, "dead_air")[0].scenario

    assert (scenario.faults, scenario.expect.never_fires) == ((), ("dead_air",))


def with_a_wait(call, number):
    turns = list(call.turns)
    turns[number - 1] = turns[number - 1].model_copy(update={"latency_ms": 7500})
    return call.model_copy(update={"turns": tuple(turns)})


def clinic_call(booking):
    start = "2027-01-05T09:00:00-07:00"
    visit = {"patient_id": "P-104", "appointment_type": "cleaning", "start": start}
    tools = [
        {"name": "lookup_patient", "arguments": {"name": "Ines Morrow"}, "result": visit},
        {"name": "create_appointment", "arguments": visit} | booking,
    ]
    return Call(
        id="clinic-1",
        turns=[
            {"speaker": "caller", "text": "This is Ines Morrow. A cleaning on Tuesday at nine?"},
            {"speaker": "agent", "text": "You are booked for Tuesday at nine."},
        ],
        tool_calls=[tool | {"after_turn": 1} for tool in tools],
        metadata={"agent_id": "agent_bright01"},
    )


def test_tools_that_the_rubric_does_not_list_are_promoted_by_their_inferred_meaning():
    call = clinic_call({"result": {"status": "booked", "appointment_id": "A-1"}})
    draft, replayed = drafted(call, "wrong_write", load_rubric())

    assert [tool.name for tool in draft.scenario.world.tools if tool.writes] == [
        "create_appointment"
    ]
    assert (replayed[0].assertion, replayed[0].state) == ("writes.never", "failed")
    assert not {"Morrow", "P-104"} & set(re.findall(r"[\w-]+", dump_scenario(draft.scenario)))
    assert "Agent Bright" not in [each.original for each in draft.replacements]


@pytest.mark.parametrize("error", ["HTTP 503", "That slot is no longer available"])
def test_a_write_that_the_tools_will_refuse_again_is_not_required(error):
    call = clinic_call({"status": "error", "result": error})
    expect = drafted(call, "false_confirmation", load_rubric())[0].scenario.expect

    assert (expect.writes.is_empty, expect.never_fires) == (True, ("false_confirmation",))


def clinic_world(number, criterion):
    calls = dict(clinic_calls())
    call = calls.pop(number)
    draft, _ = drafted(call, criterion, load_rubric(), others=list(calls.values()))
    scenario = parse_scenario(dump_scenario(draft.scenario))
    return scenario, scenario.new_world(scenario.clock.tzinfo)


def test_a_refused_write_takes_its_successful_shape_from_other_calls():
    scenario, world = clinic_world(3, "false_confirmation")
    [patient] = scenario.world.records["patients"]
    whose = {"patient_id": world.call("lookup_patient", {"dob": patient["dob"]})["patient_id"]}

    refused = world.call("create_appointment", whose | {"start": "2027-01-05T09:00"})
    made = world.call("create_appointment", whose | {"start": "2027-01-05T14:00:00-07:00"})
    assert (refused["error"], made["status"]) == ("slot_taken", "confirmed")
    [visit] = world.call("get_appointments", whose)["appointments"]
    assert visit["appointment_id"] == made["appointment_id"]
    assert len(world.call("check_slots", {"date": "2027-01-05"})["slots"]) == 1
    world.call("cancel_appointment", {"appointment_id": made["appointment_id"]})
    assert world.call("get_appointments", whose) == {"appointments": []}
    assert [entry.state for entry in world.ledger] == ["failed", "written", "written"]
    assert not world.unanswered


def test_other_calls_lend_a_tool_and_none_of_their_values():
    scenario, world = clinic_world(20, "ignored_human_request")
    results = [tool.result for call in clinic_calls().values() for tool in call.tool_calls]
    theirs = {str(value) for key, value in leaves(results) if key not in ("status", "error")}

    assert [write.operation for write in scenario.expect.writes.contains] == ["transfer_call"]
    assert not theirs & {str(value) for _, value in leaves(scenario.to_json())}
    with pytest.raises(CrmError):
        world.call("check_insurance", {"carrier": "Cigna"})
    assert world.unanswered


@pytest.mark.parametrize(
    "result",
    [
        "Booked for Zelda",
        {"Zelda": {"status": "booked"}},
        {"Zelda": [{"appointment_id": "Zelda-1"}]},
        {"result": "Zelda", "state": "Zelda", "appointment_id": "zelda_44", "by": ["Zelda"]},
    ],
)
def test_no_form_of_reply_carries_another_callers_name(result):
    names = ("create_appointment", "get_appointments", "find_patient", "transfer_call")
    tools = [{"name": name, "arguments": {"who": "Zelda"}, "result": result} for name in names]
    other = Call(id="c-2", turns=(), tool_calls=[tool | {"after_turn": 0} for tool in tools])
    draft, _ = drafted(clinic_calls()[20], "ignored_human_request", load_rubric(), others=[other])

    assert "zelda" not in dump_scenario(draft.scenario).lower()


def test_a_plumbers_own_tools_get_a_world_unless_handlers_translate_them():
    rubric = parse_rubric("extends: home-services")
    call = booking(tool_calls=[*LOOKUPS, CREATE_JOB | {"name": "book_visit"}])

    assert drafted(call, rubric=rubric)[0].scenario.crm.customers
    assert drafted(call, rubric=rubric, has_handlers=False)[0].scenario.world.tools[-1].create


def test_a_write_for_another_time_is_not_answered_with_the_time_of_the_call():
    result = {
        "appointment_id": "A-48817",
        "start": "2027-01-05T09:00:00-07:00",
        "end": "2027-01-05T09:30:00-07:00",
        "message": "Booked for Tuesday at 9 AM.",
        "note": "A-48817 is a cleaning.",
        "fee": 25,
    }
    asked = {"start": "2027-01-05T09:00", "service": "cleaning"}
    booked = {"name": "create_appointment", "after_turn": 1, "arguments": asked, "result": result}
    turns = [{"speaker": "caller", "text": "Book it."}, {"speaker": "agent", "text": "Booked."}]
    draft, _ = drafted(Call(id="c", turns=turns, tool_calls=[booked]), None, load_rubric())
    world = draft.scenario.new_world(UTC)

    world.call("create_appointment", asked)
    reply = world.call("create_appointment", {"start": "2027-01-08T14:00", "service": "filling"})
    made = reply.pop("appointment_id")
    assert reply == {"start": "2027-01-08T14:00", "note": f"{made} is a filling.", "fee": 25}


def test_cancelling_what_no_tool_listed_adds_no_appointment():
    cancel = {"name": "cancel_appointment", "arguments": {"day": "Friday"}, "result": {"ok": True}}
    call = booking(tool_calls=[cancel | {"after_turn": 2}])
    [tool] = drafted(call, rubric=load_rubric())[0].scenario.world.tools

    assert (tool.writes, tool.collection) == (True, "cancelled_appointments")
