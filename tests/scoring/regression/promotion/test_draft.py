import json
from datetime import UTC, datetime
from functools import cache

import pytest

from qa.demo.calls import demo_calls
from scoring.call import Call
from scoring.errors import InputError
from scoring.judges import make_judge
from scoring.regression.files import dump_scenario, parse_scenario
from scoring.regression.promotion.draft import draft_scenario
from scoring.regression.promotion.leftovers import find_leftovers
from scoring.regression.promotion.replacing import Replacer
from scoring.regression.promotion.replay import replay
from scoring.regression.runner import run_scenario
from scoring.rubric import parse_rubric
from scoring.score import score_call
from scoring.scorecard import Deduction
from tests.support.calls import CREATE_JOB, LINES, LOOKUPS, booking
from tests.support.scenarios import RUBRIC, python_agent, wren

JUDGE = make_judge("local")


@cache
def demo():
    return demo_calls(datetime(2026, 7, 14, 16, tzinfo=UTC))


def drafted(call, criterion=None, rubric=RUBRIC):
    card = score_call(call, rubric, JUDGE)
    added = Deduction(
        criterion=criterion or "", dimension="task", points=1, source="judge", reason=""
    )
    finding = next((item for item in card.deductions if item.criterion == criterion), added)
    draft = draft_scenario(call, card, rubric, finding if criterion else None)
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


def test_another_trade_is_played_through_canned_tools(tmp_path):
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
