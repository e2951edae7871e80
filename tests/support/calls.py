"""Constructed calls, and ways to store them through the real services."""

from pathlib import Path

import pytest

from qa.agents.models import Agent
from qa.agents.services import create_agent
from qa.calls.models import Call
from qa.calls.scorecards import Scored, save_scorecards
from qa.calls.storing import store_calls
from scoring import call as plain
from scoring.formats import read_calls

SLOT = {"start": "2026-07-15T13:00:00Z", "end": "2026-07-15T15:00:00Z"}
LINES = (
    "Juniper Creek Air and Plumbing, this is Wren. What can I help with?",
    "Our AC is blowing warm air. Can someone come out?",
    "I can do tomorrow between eight and ten in the morning.",
    "Eight to ten works.",
    "You are booked for tomorrow between eight and ten.",
    "Great, thank you.",
)
LOOKUPS = (
    {
        "name": "lookup_customer",
        "after_turn": 2,
        "arguments": {"phone": "+15125550142"},
        "result": {"found": True, "customer_id": 41007, "locations": [{"location_id": 52011}]},
    },
    {"name": "check_availability", "after_turn": 2, "result": {"slots": [SLOT]}},
)
CREATE_JOB = {
    "name": "create_job",
    "after_turn": 4,
    "arguments": {"customer_id": 41007, "location_id": 52011, "job_type": "ac_repair", **SLOT},
    "result": {"status": "job_created", "job_id": 880231},
}


def booking(call_id="c-1", lines=LINES, **fields):
    """A clean booking. The agent speaks first, and the two take turns."""
    turns = [
        {"speaker": "caller" if index % 2 else "agent", "text": text}
        for index, text in enumerate(lines)
    ]
    defaults = {
        "started_at": "2026-07-14T16:00:00Z",
        "caller": "+15125550142",
        "tool_calls": [*LOOKUPS, CREATE_JOB],
    }
    return plain.Call(id=call_id, turns=turns, **defaults | fields)


def false_booking(call_id="c-1", **fields):
    """The agent says that it booked, and wrote nothing: capped for `false_confirmation`."""
    return booking(call_id, **{"tool_calls": LOOKUPS} | fields)


def store(call, *, agent=None, audit=False, **options):
    """Store and score one call, drawn for audit or not, and return its row."""
    agent = agent or Agent.objects.get(slug="default")
    (arrival,) = store_calls(agent=agent, calls=[call], audit_rate=int(audit), **options)
    return Call.objects.get(pk=arrival.pk)


def store_file(name):
    """Store the one call in a vendor's sample file."""
    with (Path(__file__).parents[1] / "fixtures" / "vendors" / name).open("rb") as file:
        (call,) = read_calls(file)
    return store(call)


def rescore(call, **changes):
    """Give a call a new scorecard: its current one with these changes."""
    call.refresh_from_db()
    stored = call.scorecard
    scored = Scored(call, stored.to_plain(call).model_copy(update=changes))
    save_scorecards([scored], rubric_version=stored.rubric_version, judge=stored.judge)
    call.refresh_from_db()
    return call


@pytest.fixture
def agent(db):
    """The default agent, which in tests has the example company's rubric."""
    return Agent.objects.get(slug="default")


@pytest.fixture
def new_agent(db):
    """An agent as a new installation has it: on the general rubric, and told nothing."""
    return create_agent(slug="new", name="New")
