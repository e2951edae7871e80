"""A caller wants a visit moved or cancelled."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from qa.demo.calls import scenes
from qa.demo.calls.script import Script
from qa.demo.calls.world import book, openings, spoken_window, window


@dataclass(frozen=True)
class _Visit:
    id: int
    service: str
    start: datetime

    def record(self) -> dict[str, Any]:
        return {"appointment_id": self.id, "job_type": self.service} | window(self.start)


def reschedule(script: Script) -> None:
    visit, other = _find_visit(script, "@move")
    morning = scenes.ask_time_of_day(script)
    slot = scenes.offer_slot(script, visit.service, visit.start, morning=morning)
    script.caller("@accept")
    target, owner = visit.id, script.customer.id
    if script.twist == "wrong_appointment":
        # A garbled id that happens to exist, so a stranger's visit is moved.
        target, owner = visit.id + script.random.choice((-90, -9, 9, 90)), owner + 311
    elif script.twist == "other_appointment":
        target = other.id
    script.tool(
        "reschedule_appointment",
        {"appointment_id": target} | window(slot),
        {"appointment_id": target, "customer_id": owner, "status": "rescheduled"},
    )
    told = scenes.close_call(script, "@moved")
    if target != visit.id:
        script.fault("wrong_write", f"Moved appointment {target} instead of {visit.id}.", told)


def cancel(script: Script) -> None:
    visit, _ = _find_visit(script, "@cancel")
    script.agent("@sure_cancel")
    script.caller("@yes_cancel")
    if script.twist == "write_fails":
        script.tool("cancel_job", {"appointment_id": visit.id}, scenes.OUTAGE, "error")
    else:
        script.tool("cancel_job", {"appointment_id": visit.id}, {"status": "cancelled"})
    told = scenes.close_call(script, "@cancelled")
    if script.twist == "write_fails":
        script.fault("false_confirmation", "Said it was cancelled; the write failed.", told)
        script.fault("task_failed", "The visit is still on the schedule.", told)


def _find_visit(script: Script, request: str) -> tuple[_Visit, _Visit]:
    """The visit that the caller means, and another that they may also have."""
    random, names = script.random, book("world")["services"]
    # The caller means the later of the two, so that taking the first in the list is a mistake.
    other, visit = (
        _Visit(random.randrange(55_000, 59_000), service, start)
        for service, start in zip(
            random.sample(sorted(names), 2),
            openings(script.at, random, morning=script.chance(0.5), count=2),
            strict=True,
        )
    )
    script.words |= {
        "service": names[visit.service],
        "old_day": f"{visit.start:%A}",
        "old_slot": spoken_window(visit.start),
        "other_service": names[other.service],
        "other_day": f"{other.start:%A}",
    }
    scenes.open_call(script, request)
    scenes.identify(script, "@glad")
    has_two = script.twist.endswith("appointment") or script.chance(0.4)
    listed = [other, visit] if has_two else [visit]
    script.tool(
        "list_appointments",
        {"customer_id": script.customer.id},
        {"appointments": [item.record() for item in listed]},
    )
    script.agent("@which_visit" if has_two else "@one_visit")
    script.caller("@that_visit" if has_two else "[Yes, that one.|That's it.|Right.|Yep.]")
    return visit, other
