"""Passing a caller to people: transfers, callbacks and sales leads."""

from contextlib import suppress

from .desk import Desk, Task, ToolFailedError
from .hearing import Heard
from .visits import ASK_NAME

ASK_PHONE = "What is the best phone number to reach you on?"


def transfer(desk: Desk, reason: str) -> str:
    with suppress(ToolFailedError):
        desk.identify()
    summary = f"{desk.caller_name or 'A caller'} ({desk.phone or 'no number'}): {_story(desk)}"
    number = desk.rules.dispatch_number
    try:
        desk.use("transfer_to_number", transfer_number=number, reason=reason, agent_message=summary)
    except ToolFailedError:
        return f"I couldn't reach dispatch. {arrange_callback(desk)}"
    return "I'm connecting you to our dispatch team now."


def arrange_callback(desk: Desk) -> str:
    if not desk.phone:
        desk.task = Task("callback")
        return desk.ask("phone", f"I can have the office call you back. {ASK_PHONE}")
    try:
        desk.use("create_callback", **desk.contact, reason=_story(desk))
    except ToolFailedError:
        return desk.finish(f"Please ring the office directly on {desk.rules.dispatch_number}.")
    is_staffed = desk.rules.is_open(desk.context.now) or desk.latest("emergency")
    when = "shortly" if is_staffed else "when we open"
    return desk.finish(f"I've arranged a callback, and the office will ring you {when}.")


def callback(desk: Desk, task: Task, heard: Heard) -> str:
    with suppress(ToolFailedError):
        desk.identify()
    if not desk.caller_name and not task.asked:
        return desk.ask("name", ASK_NAME)
    if desk.phone and not desk.latest("phone"):
        if task.asked == "confirm" and "no" in heard.signals:
            return desk.ask("phone", ASK_PHONE)
        if not task.asked:
            question = f"Shall they use the line ending {desk.phone[-4:]}?"
            return desk.ask("confirm", f"I can have the office call you back. {question}")
    return arrange_callback(desk)


def lead(desk: Desk, task: Task, heard: Heard) -> str:
    if not desk.identify() and not desk.name:
        return desk.ask("name", ASK_NAME)
    if not desk.phone:
        return desk.ask("phone", ASK_PHONE)
    desk.use("create_lead", **desk.contact, summary=_story(desk))
    return desk.finish("I've passed your details to our estimates team, who will be in touch.")


def _story(desk: Desk) -> str:
    return " ".join(line.text for line in desk.lines)
