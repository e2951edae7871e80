"""Stored scenarios and agents under test, through the real services."""

from qa.agents.models import Agent
from qa.scenarios.edits import create_scenario, edit_scenario
from qa.scenarios.lifecycle import move
from qa.scenarios.promotion import promote_worst
from qa.scenarios.under_test import register
from scoring.scenarios.files import dump_scenario
from tests.support.calls import booking, store
from tests.support.reviews import review
from tests.support.scenarios import example, wren


def stored(name, /, state="protected", agent=None, origin="written", **changes):
    """One of the example's scenarios, stored in a state, with some keys replaced."""
    scenario = create_scenario(
        agent=agent or Agent.objects.get(slug="default"),
        text=dump_scenario(example(name, **changes)),
        origin=origin,
        user=None,
    )
    if state != "draft":
        move(scenario, state, None, "")
    return scenario


def registered(version, agent=None):
    return register(agent=agent or Agent.objects.get(slug="default"), file=wren(version))


PERSONAL = (
    "Priya",
    "Halloran",
    "H-A-L",
    "773",
    "0942",
    "Larkspur",
    "4587",
    "41007",
    "9903",
    "8803",
)


def wrong_appointment(call_id="c-1", moved=990300):
    """The caller asks to move Thursday's tune-up, and the agent moves Wednesday's drain visit."""

    def window(day, hour):
        return {
            "start": f"2026-07-{day}T{hour:02}:00:00-05:00",
            "end": f"2026-07-{day}T{hour + 2}:00:00-05:00",
        }

    visits = [
        {"appointment_id": 990300, "job_id": 880300, "job_type": "drain", **window(15, 10)},
        {"appointment_id": 990301, "job_id": 880301, "job_type": "tune_up", **window(16, 8)},
    ]
    place = {"location_id": 52011, "street": "4587 Larkspur Lane"}
    customer = {"customer_id": 41007, "name": "Priya Halloran", "locations": [place]}
    lines = [
        "Juniper Creek Air and Plumbing, this is Wren. What can I help with?",
        "It's Priya Halloran, H-A-L-L-O-R-A-N, at 4587 Larkspur. Could you move my tune-up? "
        "I'm on five one two, seven seven three, oh nine four two, and Ignatius lets you in.",
        "Thanks, Priya. I can do Friday between one and three.",
        "Friday is good.",
        "I've moved your appointment to Friday between one and three.",
        "Thank you.",
    ]
    tools = [
        ("lookup_customer", 2, {"phone": "+15127730942"}, customer | {"notes": "Owes money"}),
        ("list_appointments", 2, {"customer_id": 41007}, {"appointments": visits}),
        ("check_availability", 2, {}, {"slots": [window(15, 13), window(17, 13)]}),
        ("reschedule_appointment", 4, {"appointment_id": moved, **window(17, 13)}, {"ok": True}),
    ]
    keys = ("name", "after_turn", "arguments", "result")
    tool_calls = [dict(zip(keys, tool, strict=True)) for tool in tools]
    return booking(call_id, lines, tool_calls=tool_calls, caller="+15127730942", agent_version="v1")


def promoted(user, *, approve=False, call_id="c-1"):
    call = store(wrong_appointment(call_id))
    review(call, user)
    scenario = promote_worst(call=call, user=user)
    if approve:
        edit_scenario(scenario=scenario, text=scenario.text, user=user, approve=True)
    return scenario
