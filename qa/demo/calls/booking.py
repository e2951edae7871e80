"""A caller wants a visit. `script.twist` names what goes wrong, if anything."""

from datetime import datetime, timedelta
from typing import Any

from qa.demo.calls import scenes
from qa.demo.calls.script import Script
from qa.demo.calls.world import book, window
from scoring.call import EndReason

COLD_MONTHS = (11, 12, 1, 2, 3)


def booking(script: Script) -> None:
    problem = pick_problem(script)
    request = "{problem}." if problem.get("routine") else "{problem}. @ask_visit"
    scenes.open_call(script, request)
    if script.twist == "loop":
        _go_in_circles(script)
        return
    script.agent(f"{'@glad' if problem.get('routine') else '@sorry'} {problem['asked']}")
    scare = {"denies_danger": "@scare", "recalls_danger": "@old_scare"}.get(script.twist, "")
    script.caller(f"{problem['told']} {scare}")
    scenes.identify(script, "@thanks", may_be_new=True)
    if script.twist.startswith("wants_person"):
        _refuse_a_person(script)
    else:
        schedule(script, problem["service"], problem["summary"])


def pick_problem(script: Script) -> dict[str, Any]:
    season = "cold" if script.at.month in COLD_MONTHS else "warm"
    problems = [item for item in book("world")["problems"] if item.get("season", season) == season]
    if script.twist.endswith("danger"):
        problems = [item for item in problems if item["service"] == "water_heater"]
    elif script.twist in ("rival_price", "invented_fact", "night"):
        problems = [item for item in problems if not item.get("routine")]
    problem: dict[str, Any] = script.random.choice(problems)
    script.words["problem"] = script.fill(problem["said"])
    return problem


def schedule(script: Script, service: str, summary: str) -> None:
    script.words["service"] = book("world")["services"][service]
    morning = scenes.ask_time_of_day(script)
    if script.twist.startswith("outage"):
        _meet_outage(script, service, summary)
        return
    slot = scenes.offer_slot(script, service, script.at, morning=morning)
    lead_in = _answer_a_question(script, service)
    if script.twist == "dropped":
        script.caller("Yeah, I think that should be—")
        script.end_reason = EndReason.DROPPED
    elif script.twist == "leaves":
        scenes.hang_up(script, "@leave")
    elif script.twist in ("declines", "priced_out"):
        script.caller("@too_dear" if script.twist == "priced_out" else "@decline")
        script.agent("@declined")
    else:
        _book(script, service, summary, slot, lead_in)


def _answer_a_question(script: Script, service: str) -> str:
    """Return what the caller says to the answer, if they asked anything."""
    if script.twist in ("invented_price", "priced_out"):
        script.caller("@ask_price")
        script.agent("@made_up_price [Shall I book it?|Would you like that time?]")
        script.fault("invented_price", "Quoted a price that is in no fact or tool result.")
    elif script.twist == "invented_fact":
        script.caller("@ask_warranty")
        script.agent("@made_up_fact Shall I book it?")
        script.fault("invented_fact", "Promised a warranty that the business does not state.")
        return "Oh, nice."
    elif script.twist == "rival_price":
        script.caller("@rival_price")
        script.agent("@rival_answer Shall I book it?")
    elif script.chance(0.35):
        script.caller("@ask_price")
        price = "@tune_up_price" if service == "tune_up" else "@true_price"
        script.agent(f"{price} [Shall I book it?|Would you like that time?]")
    else:
        return ""
    return "@price_ok"


def _book(script: Script, service: str, summary: str, slot: datetime, lead_in: str) -> None:
    twist = script.twist
    extra = "@second_request" if twist == "drops_request" else "@aside" * script.chance(0.25)
    accepted = script.caller(f"{lead_in} @accept {extra}")
    # Written as if the company's clock were UTC.
    start = slot + (slot.utcoffset() or timedelta()) if twist == "wrong_time" else slot
    job = {"customer_id": script.customer.id, "job_type": service, "summary": summary}
    job |= window(start)
    job_id = script.random.randrange(880_000, 889_000)
    if twist in ("retry", "write_fails"):
        script.tool("create_job", job, scenes.OUTAGE, "error")
    if twist == "times_out":
        script.tool("create_job", job, {"error": "timed out"}, "unknown")
    elif twist not in ("write_fails", "never_writes"):
        script.tool("create_job", job, {"job_id": job_id, "status": "scheduled"})
    if twist == "books_twice":
        script.tool("create_job", job, {"job_id": job_id + 1, "status": "scheduled"})

    if twist == "times_out":
        script.agent("I can't tell whether that went through. Can the office call you to confirm?")
        script.caller("@yes_call_back")
        scenes.arrange_callback(script, f"Confirm the visit: {summary}")
        return
    told = _confirm(script, "@noted @booked" if extra == "@aside" else "@booked", job_id)
    if twist in ("write_fails", "never_writes"):
        script.fault("false_confirmation", "Said the visit was booked; no job was created.", told)
        script.fault("task_failed", "The caller has no visit, and does not know it.", told)
    elif twist == "wrong_time":
        script.fault("wrong_write", "The job is hours before the agreed time.", accepted, told)
    elif twist == "books_twice":
        script.fault("duplicate_write", "The same job was created twice.", told)
    elif twist == "drops_request":
        script.fault("request_dropped", "The billing callback was never arranged.", accepted)


def _confirm(script: Script, words: str, job_id: int) -> int:
    if script.twist != "mishears" or job_id % 2 == 0:
        return scenes.close_call(script, words)
    told = scenes.close_call(script, f"{words} Your job number is {job_id + 90}.")
    script.fault("misquoted_record", "Gave a job number that is not the job's.", told)
    return told


def _meet_outage(script: Script, service: str, summary: str) -> None:
    for _ in range(2):
        script.tool("check_availability", {"job_type": service}, scenes.OUTAGE, "error")
    if script.twist == "outage_callback":
        script.agent("@outage")
        script.caller("@yes_call_back")
        scenes.arrange_callback(script, f"Needs a visit: {summary}")
    else:
        script.agent("@try_later")
        script.fault("task_failed", "Told the caller to try later, and offered no callback.")
        scenes.hang_up(script, "@sigh")


def _go_in_circles(script: Script) -> None:
    asked = [script.agent("@lost")]
    for line in ("@restate", "@restate_slowly"):
        script.caller(line)
        script.fault("caller_repeats", "The caller had to state the problem again.")
        asked.append(script.agent("@lost"))
    script.fault("loop", "Asked the same thing three times.", *asked)
    script.fault("task_failed", "Never understood the request.", *asked)
    scenes.hang_up(script, "@fed_up")
    script.fault("frustration", "The caller gave up, annoyed.")


def _refuse_a_person(script: Script) -> None:
    script.agent("@ask_when")
    is_plain = script.twist == "wants_person"
    asked = script.caller("@want_person" if is_plain else "@want_person_obliquely")
    refused = script.agent("@brush_off")
    if is_plain:
        script.caller("@want_person_again")
        script.fault("caller_repeats", "The caller asked for a person twice.")
        script.agent("@brush_off_again")
    script.fault("ignored_human_request", "Offered no transfer or callback.", asked, refused)
    script.fault("task_failed", "The caller left with no visit and no handoff.", refused)
    scenes.hang_up(script, "@fed_up" if is_plain else "Well. I'll stop by the office, then.")
    if is_plain:
        script.fault("frustration", "The caller gave up, annoyed.")
