"""The stretches of conversation that several sorts of call share."""

from datetime import datetime

from qa.demo.calls.script import Script
from qa.demo.calls.world import openings, spoken_window, window
from scoring.call import EndReason, TelephonyEvent

OUTAGE = {"error": "503 Service Unavailable"}


def open_call(script: Script, request: str) -> int:
    """Return the turn in which the caller says what they want."""
    if script.chance(0.08):
        script.agent("Thanks for calling Juniper Creek Air and—", interrupted=True)
    else:
        script.agent("@greet")
    return script.caller(f"@hello {request}")


def identify(script: Script, lead_in: str, *, may_be_new: bool = False) -> None:
    customer = script.customer
    script.agent(f"{lead_in} @ask_phone")
    given = script.caller("@give_phone")
    if script.twist == "asks_twice":
        asked = script.agent("@ask_phone_again")
        script.fault("repeated_question", "Asked again for the phone number.", given, asked)
        script.caller("@phone_again")
        script.fault("caller_repeats", "The caller gave the number twice.")
    lookup = {"phone": customer.phone}
    record = {"name": customer.name, "street": customer.street, "city": customer.city}
    if may_be_new and (script.twist == "mishears" or script.chance(0.25)):
        script.tool("lookup_customer", lookup, {"customers": []})
        _take_details(script)
        script.tool("create_customer", lookup | record, {"customer_id": customer.id})
        return
    if script.chance(0.03):
        script.tool("lookup_customer", lookup, OUTAGE, "error")
    script.tool("lookup_customer", lookup, {"customers": [{"customer_id": customer.id} | record]})
    script.agent("@found")
    script.caller("@agree")


def _take_details(script: Script) -> None:
    script.agent("@not_found")
    script.caller("@give_name")
    script.agent("@ask_address")
    script.caller("@give_address")
    if script.twist == "mishears":
        wrong = script.customer.house + 40
        script.words |= {
            "wrong_number": str(wrong),
            "wrong_street": f"{wrong} {script.customer.road}",
        }
        misheard = script.agent("@misheard")
        corrected = script.caller("@correction")
        script.fault("caller_corrects", "Misheard the house number.", misheard, corrected)
        script.agent("@apology")
        script.caller("Right.")


def ask_time_of_day(script: Script) -> bool:
    """True for the morning."""
    script.agent("[Great.|Thanks.|Okay.|] @ask_when")
    if script.chance(0.12):
        aside, reply = script.random.choice((("@is_robot", "@am_robot"), ("@hold", "@holding")))
        script.caller(aside)
        script.agent(reply)
    morning = script.chance(0.55)
    script.caller("@prefer_morning" if morning else "@prefer_afternoon")
    return morning


def offer_slot(script: Script, service: str, after: datetime, *, morning: bool) -> datetime:
    """Check availability and offer a window or two. The caller has yet to answer the last."""
    slots = openings(after, script.random, morning=morning)
    script.tool(
        "check_availability",
        {"job_type": service, "from": slots[0].date().isoformat()},
        {"slots": [window(slot) for slot in slots]},
    )
    chosen = slots[0]
    _name_slot(script, chosen)
    script.agent("@offer")
    if script.chance(0.25):
        script.caller("@refuse_slot")
        chosen = slots[1]
        _name_slot(script, chosen)
        script.agent("@offer_other")
    return chosen


def _name_slot(script: Script, start: datetime) -> None:
    script.words |= {"slot": spoken_window(start), "day": f"{start:%A}"}


def arrange_callback(script: Script, reason: str) -> None:
    customer = script.customer
    script.tool(
        "create_callback",
        {"customer_id": customer.id, "phone": customer.phone, "team": "office", "reason": reason},
        {"callback_id": script.random.randrange(7000, 7999)},
    )
    close_call(script, "@callback_made")


def transfer(script: Script, team: str, reason: str, *, answered: bool = True) -> None:
    summary = f"{script.customer.name}, {script.customer.street}: {reason}"
    script.tool("transfer_to_number", {"team": team, "summary": summary}, {"status": "dialing"})
    status = "answered" if answered else "no-answer"
    script.telephony.append(TelephonyEvent(kind="transfer", status=status))
    if answered:
        script.end_reason = EndReason.TRANSFERRED


def close_call(script: Script, result: str) -> int:
    """Return the turn in which the agent gives the result."""
    told = script.agent(f"{result} @anything_else")
    script.caller("@nothing_else")
    if script.chance(0.85):
        script.agent("@goodbye")
    else:
        script.end_reason = EndReason.CALLER_HUNG_UP
    return told


def hang_up(script: Script, last_words: str) -> int:
    script.end_reason = EndReason.CALLER_HUNG_UP
    return script.caller(last_words)
