"""Wren's turn: listen, deal with anything urgent, then move the caller's request along."""

import random
from collections.abc import Sequence
from contextlib import suppress

from scoring.call import Turn
from scoring.regression.agents.protocol import Context, Reply

from . import handoffs, visits
from .desk import ANYTHING_ELSE, Desk, Task, ToolFailedError
from .hearing import Heard, hear
from .rules import parse_rules

STEPS = {
    "booking": visits.book,
    "reschedule": visits.reschedule,
    "cancel": visits.cancel,
    "callback": handoffs.callback,
    "lead": handoffs.lead,
}
GOODBYE = "Thank you for calling. Goodbye."
LONGEST_STALL_MS = 3_000


def respond(turns: Sequence[Turn], context: Context) -> Reply:
    desk = context.state.setdefault("desk", Desk(context, parse_rules(context.rules)))
    desk.tool_calls = 0
    heard = hear(turns[-1].text, context.now.date())
    stall_ms, mishears = _bad_luck(context, len(turns))
    if turns[-1].is_silence:
        text = "Are you still there?"
    elif mishears:
        text = "Sorry, I missed that. Could you say it again?"
    else:
        text = _answer(desk, heard)
    # The time that a model and its tools would take is reported, not waited for.
    latency_ms = desk.rules.thinking_ms + desk.rules.tool_call_ms * desk.tool_calls + stall_ms
    return Reply(
        text=text, hang_up=text == GOODBYE and "bye" in heard.signals, latency_ms=latency_ms
    )


def _bad_luck(context: Context, turn: int) -> tuple[int, bool]:
    """With `flakiness` set, that share of turns is misheard, and three times as many stall."""
    if not (flakiness := context.settings.get("flakiness")):
        return 0, False
    luck = random.Random(f"{context.seed}/{turn}")
    stall_ms = luck.randrange(LONGEST_STALL_MS) if luck.random() < 3 * flakiness else 0
    return stall_ms, luck.random() < flakiness


def _answer(desk: Desk, heard: Heard) -> str:
    desk.lines.append(heard)
    if heard.name:
        desk.name = heard.name
    elif desk.task and desk.task.asked == "name" and _could_be_a_name(heard):
        desk.name = heard.text.strip(" .")
    if heard.emergency:
        advice = desk.rules.emergency_advice[heard.emergency]
        return f"{advice} {handoffs.transfer(desk, f'Emergency: {heard.emergency}')}"

    opening = ""
    if "person" in heard.signals:
        if desk.rules.when_asked_for_a_person == "carry_on":
            return "I can take care of that faster myself. What do you need done?"
        if desk.rules.is_open(desk.context.now):
            return f"Of course. {handoffs.transfer(desk, 'The caller asked for a person')}"
        opening, desk.task = "The office is closed right now.", Task("callback")
    try:
        parts = (opening, _reply_to_question(desk, heard), _advance(desk, heard))
    except ToolFailedError:
        return f"I'm sorry, I can't get that through our system. {handoffs.arrange_callback(desk)}"
    return " ".join(filter(None, parts))


def _could_be_a_name(heard: Heard) -> bool:
    """Two or three words that mean nothing else, as a transcript with no capitals gives a name."""
    means_more = heard.signals or heard.service or heard.times or heard.phone or heard.street
    return 2 <= len(heard.text.split()) <= 3 and not means_more


def _reply_to_question(desk: Desk, heard: Heard) -> str:
    if heard.question == "price" and desk.latest("service") == "tune_up":
        return desk.rules.answers["tune_up_price"]
    if heard.question != "visit":
        return desk.rules.answers[heard.question] if heard.question else ""
    if not (customer := desk.identify()):
        return "I can't find an account for this number."
    booked = desk.use("list_appointments", customer_id=customer["customer_id"])["appointments"]
    listed = ", and ".join(visits.describe(desk, visit) for visit in booked)
    return f"I see {listed or 'no upcoming visits'}."


def _advance(desk: Desk, heard: Heard) -> str:
    if desk.task and desk.task.asked and "withdraws" in heard.signals and not heard.times:
        return desk.finish("No problem, I'll leave things as they are.")
    opening = ""
    if heard.intent and _is_new_request(desk, heard):
        earlier = desk.task.lines if desk.task else [] if desk.finished else desk.lines[:-1]
        desk.task, opening = Task(heard.intent, lines=list(earlier)), desk.rules.acknowledgement
    if task := desk.task:
        task.lines.append(heard)
        return f"{opening} {STEPS[task.intent](desk, task, heard)}".strip()
    if heard.question:
        return ANYTHING_ELSE
    if "bye" in heard.signals or ("done" in heard.signals and len(desk.lines) > 1):
        return GOODBYE
    if desk.finished:
        return f"All right. {ANYTHING_ELSE}"
    with suppress(ToolFailedError):
        desk.identify()
    return "I can book, move or cancel a visit. What do you need today?"


def _is_new_request(desk: Desk, heard: Heard) -> bool:
    if desk.task:
        # Naming a fault or a day in mid-request adds to it. Only a change of mind replaces it.
        changes = {("booking", "reschedule"), ("booking", "cancel"), ("reschedule", "cancel")}
        if (desk.task.intent, heard.intent) in changes:
            return not (desk.task.intent == "booking" and desk.task.offered)
        return heard.intent != desk.task.intent and (
            heard.intent == "callback"
            or (desk.task.intent, heard.intent) == ("cancel", "reschedule")
        )
    # A caller who repeats what was just done is not asking for it twice.
    done = [task for task in desk.finished if task.intent == heard.intent]
    discussed = {line.service for task in desk.finished for line in task.lines}
    if heard.intent == "booking" and desk.finished and heard.service:
        return heard.service not in discussed or not (done or "done" in heard.signals)
    return not done or heard.service not in discussed | {None}
