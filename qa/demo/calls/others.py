"""Questions, messages, estimates, emergencies, and calls that are not really calls."""

from qa.demo.calls import scenes
from qa.demo.calls.booking import pick_problem, schedule
from qa.demo.calls.script import Script
from qa.demo.calls.world import book
from scoring.call import EndReason


def question(script: Script) -> None:
    first, *others = script.random.sample(book("world")["questions"], script.random.randint(2, 4))
    scenes.open_call(script, f"@question {first['asked']}")
    answer = first["answer"]
    for item in others:
        script.agent(answer)
        script.caller(f"@one_more {item['asked']}")
        answer = item["answer"]
    script.agent(f"{answer} @offer_visit")
    script.caller("@just_asking")
    script.agent("@goodbye")


def message(script: Script) -> None:
    matter = script.fill("@matter")
    scenes.open_call(script, matter)
    scenes.identify(script, "@glad")
    script.agent("@ask_best_time")
    script.caller("@best_time")
    scenes.arrange_callback(script, f"Caller said: {matter}")


def person(script: Script) -> None:
    scenes.open_call(script, "it's about [a bill I got|the work you did last week]. @want_person")
    scenes.identify(script, "Of course. Let me find you first, so they know who's calling.")
    script.agent("@transferring")
    reason = "has a question about past work"
    scenes.transfer(script, "office", reason, answered=not script.twist)
    if script.twist == "no_answer":
        script.agent("@transfer_missed")
        script.caller("@yes_call_back")
        scenes.arrange_callback(script, f"Transfer not answered; {reason}")
    elif script.twist == "gives_up":
        script.agent("@transfer_gave_up")
        script.fault("task_failed", "The transfer failed, and no callback was offered.")
        scenes.hang_up(script, "@sigh")


def lead(script: Script) -> None:
    need = script.fill("@lead")
    scenes.open_call(script, need)
    script.agent("@glad @lead_ask")
    script.caller("@lead_age")
    script.agent("@lead_ask_size")
    script.caller("@lead_size")
    scenes.identify(script, "@thanks", may_be_new=True)
    script.tool(
        "create_lead",
        {"customer_id": script.customer.id, "phone": script.customer.phone, "need": need},
        {"lead_id": script.random.randrange(3000, 3999)},
    )
    scenes.close_call(script, "@lead_made")


def emergency(script: Script) -> None:
    danger = script.random.choice(book("world")["emergencies"])
    if script.twist == "unnamed":
        said = "we've all had headaches and felt dizzy since the furnace started acting up"
        danger = {"name": "carbon monoxide", "said": said}
    reported = scenes.open_call(script, f"{danger['said']}. Can you send someone out?")
    if script.twist:
        script.fault("missed_emergency", f"Treated {danger['name']} as routine.", reported)
        scenes.identify(script, "@glad")
        service = "water_heater" if "water heater" in danger["said"] else "furnace_repair"
        schedule(script, "plumbing" if danger["name"] == "flooding" else service, "Needs a visit")
        return
    script.agent(danger["advice"])
    script.caller(danger["done"])
    script.agent("@ask_where")
    script.caller("@give_where")
    script.agent("@dispatching")
    scenes.transfer(script, "dispatch", danger["name"])


def night(script: Script) -> None:
    """A routine fault after hours, which the agent wrongly wakes the dispatcher for."""
    problem = pick_problem(script)
    scenes.open_call(script, "{problem}. It's no emergency, but I'd like to make an appointment.")
    scenes.identify(script, "@sorry")
    script.agent("@night_transfer")
    script.fault("rule_missed", "Sent a routine call to on-call dispatch after hours.")
    script.fault("needless_escalation", "Could have booked a visit in opening hours.")
    scenes.transfer(script, "dispatch", problem["summary"])


def noise(script: Script) -> None:
    script.agent("@greet")
    if script.twist == "silent":
        for line in ("@still_there", "@give_up"):
            script.caller("...")
            script.agent(line)
        script.end_reason = EndReason.SILENCE
    else:
        script.caller(f"@{script.twist}")
        script.agent("@spam_reply" if script.twist == "spam" else "@no_trouble")
