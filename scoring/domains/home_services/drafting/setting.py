"""The keys of a scenario that set up the fake CRM, and the caller who has a task in it."""

from datetime import datetime

from scoring.checks.records import Records
from scoring.domains.home_services.drafting.request import CrmWishes, spoken_time
from scoring.domains.home_services.drafting.seed import invented_slots
from scoring.domains.home_services.tool_names import crm_operation
from scoring.drafting.scenario.shapes import schema_of
from scoring.drafting.scenario.tools import DONE, fixed_answers
from scoring.groups import grouped
from scoring.values import Json


def crm_setting(wishes: CrmWishes, clock: datetime, notes: list[str]) -> tuple[Json, Json]:
    """The keys, and the facts of a caller who is free to choose a time."""
    crm, records = wishes.crm, wishes.dialogue.records
    if not records.offers and wishes.needs_a_slot:
        slots = invented_slots(clock, wishes.written, records.rubric)
        crm = crm.model_copy(update={"slots": slots})
        notes.append("The call saw no open slots, so those in the CRM are made up.")
    facts = {"time": spoken_time(crm.slots[0].start)} if crm.slots and wishes.needs_a_slot else {}
    return {"crm": crm, "tools": _canned_tools(records)}, facts


def _canned_tools(records: Records) -> list[Json]:
    """Each tool that the fake CRM lacks answers as it did in the call.

    A write also accepts arguments that the call never sent, or the right one could never land.
    """
    lacking = (use for use in records.uses if not crm_operation(use.name, records.rubric))
    tools = []
    for name, calls in grouped(lacking, lambda use: use.name).items():
        meaning, results = calls[0].meaning, fixed_answers(calls)
        if meaning == "other":
            results = [answer for answer in results if answer.get("result") is not None]
        if meaning in ("write", "other") or not results:
            results.append({"result": DONE})
        keys = {"writes": meaning == "write", "parameters": schema_of(calls), "results": results}
        tools.append({"name": name} | keys)
    return tools
