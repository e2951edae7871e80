"""Drafting a scenario from a call, and the finding that it is to catch."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import ValidationError

from scoring.call import Call
from scoring.checks.records import Records
from scoring.checks.voice import OVERLAPS
from scoring.domains.home_services.seed import CrmSeed
from scoring.drafting.prompt_cases import slug
from scoring.drafting.scenario.crm import crm_seed, invented_slots
from scoring.drafting.scenario.details import find_replacements
from scoring.drafting.scenario.expectations import OF_THE_SYSTEMS, WAITS, Expecting
from scoring.drafting.scenario.forms import Replacement
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.request import Wishes, main_write, spoken_time
from scoring.drafting.scenario.tools import Json, canned_tools, faults, uses_fake_crm
from scoring.errors import InputError, explain
from scoring.inference import understood
from scoring.judges.local.dialogue import Dialogue
from scoring.rubric import Rubric
from scoring.scenarios.scenario import MAX_CALLER_TURNS, Conversation, Scenario
from scoring.scorecard import Deduction, Scorecard

MAX_CALL_CHARACTERS = 500_000
LONGEST_REASON = 300
SPARE_TURNS = 4
_NEED_A_SLOT = ("create_job", "reschedule_appointment")
# These follow from the task, whatever the words. Any other failure is provoked by what was said.
_OF_THE_TASK = {
    "wrong_write",
    "duplicate_write",
    "false_confirmation",
    "task_failed",
    "rule_missed",
    "step_missed",
    *OF_THE_SYSTEMS,
}


@dataclass(frozen=True)
class ScenarioDraft:
    scenario: Scenario
    replacements: list[Replacement]
    notes: list[str]


def draft_scenario(
    call: Call, scorecard: Scorecard, rubric: Rubric, finding: Deduction | None = None
) -> ScenarioDraft:
    """With no finding, the call is one to protect: the scenario expects what it did."""
    if len(call.model_dump_json()) > MAX_CALL_CHARACTERS:
        raise InputError(f"A call of over {MAX_CALL_CHARACTERS:,} characters cannot be a scenario.")
    if all(turn.speaker == "agent" for turn in call.turns):
        raise InputError("The caller says nothing in this call, so there is nothing to play.")
    if finding and finding.criterion not in rubric.criteria:
        raise InputError(f"The rubric no longer has the criterion {finding.criterion}.")
    if finding and finding.criterion in OVERLAPS:
        raise InputError("A scenario is played as text, so it cannot show who spoke over whom.")
    rubric = understood(rubric, call)
    replacements = find_replacements(call, rubric, numeric_ids=uses_fake_crm(rubric))
    replacer = Replacer(replacements, rubric)
    reason = replacer.text(finding.reason)[:LONGEST_REASON] if finding else ""
    try:
        scenario, notes = _scenario(
            Dialogue(replacer.call(call), rubric), scorecard, finding, reason
        )
    except ValidationError as error:
        raise InputError(f"This call cannot be made a scenario: {explain(error)}") from error
    return ScenarioDraft(scenario, replacements, notes)


def caller_lines(call: Call, last_turn: int | None = None) -> list[str]:
    turns = [turn for turn in call.turns[:last_turn] if turn.speaker == "caller"]
    return ["..." if turn.is_silence else turn.text for turn in turns][:MAX_CALLER_TURNS]


def _scenario(
    dialogue: Dialogue, scorecard: Scorecard, finding: Deduction | None, reason: str
) -> tuple[Scenario, list[str]]:
    call, rubric, records = dialogue.call, dialogue.rubric, dialogue.records
    crm, injected = crm_seed(records), faults(records)
    if finding and finding.criterion in WAITS and not _waited_for_a_tool(records, finding):
        # The wait was the agent's own, and another tool's delay would fail the mended agent too.
        injected = [fault for fault in injected if fault.kind != "slow"]
    write = main_write(dialogue, finding.tool_calls if finding else ())
    wishes = Wishes(dialogue, crm, scorecard.intent, write)
    expecting = Expecting(wishes, injected)
    clock = rubric.facts.local(call.started_at or datetime.now(UTC)).replace(
        second=0, microsecond=0
    )
    if not records.offers and wishes.operation in _NEED_A_SLOT:
        crm = crm.model_copy(update={"slots": invented_slots(clock, wishes.written, rubric)})
        expecting.notes.append("The call saw no open slots, so those in the CRM are made up.")
    subject = (scorecard.intent or "call").replace("_", " ")
    if finding:
        criterion, expect = (
            rubric.criteria[finding.criterion],
            expecting.of_failure(finding, scorecard),
        )
        labels: Json = {
            "name": f"{subject} {finding.criterion}",
            "description": f"{criterion.title}, confirmed in review. {reason}".strip(),
            "safety_critical": criterion.cap is not None,
        }
    else:
        expect = expecting.of_good_call(scorecard)
        labels = {
            "name": f"{subject} {scorecard.outcome}",
            "description": f"A {subject} call that was handled well. Outcome: {scorecard.outcome}.",
        }
    scenario = Scenario.model_validate(
        labels
        | {
            "name": slug(labels["name"]),
            "intent": scorecard.intent,
            "tags": [finding.criterion] if finding else [],
            "clock": clock,
            "caller_phone": call.caller,
            "crm": crm,
            "tools": canned_tools(records),
            "faults": injected,
            "conversation": _conversation(wishes, finding, crm),
            "expect": expect,
        }
    )
    return scenario, [*_gaps(records, scenario), *expecting.notes]


def _waited_for_a_tool(records: Records, finding: Deduction) -> bool:
    slow_ms = records.rubric.latency.slow_turn_s * 1000
    return any(
        (tool.latency_ms or 0) > slow_ms
        and {tool.after_turn, tool.after_turn + 1} & {*finding.turns}
        for tool in records.call.tool_calls or ()
    )


def _conversation(wishes: Wishes, finding: Deduction | None, crm: CrmSeed) -> Conversation:
    """Lines answer the questions of one agent. A caller with a goal can talk to any other."""
    call, facts = wishes.dialogue.call, wishes.facts()
    records = wishes.dialogue.records
    is_task = finding.criterion in _OF_THE_TASK if finding else bool(records.achieved)
    lines = caller_lines(call)
    if (
        is_task
        and wishes.operation
        and uses_fake_crm(wishes.dialogue.rubric)
        and (goal := wishes.goal())
    ):
        if crm.slots and wishes.operation in _NEED_A_SLOT:
            facts.setdefault("time", spoken_time(crm.slots[0].start))
        turns = min(max(len(lines) + SPARE_TURNS, 10), MAX_CALLER_TURNS)
        return Conversation(goal=goal, facts=facts, max_turns=turns)
    if finding and finding.turns and finding.criterion not in _OF_THE_TASK:
        lines = caller_lines(call, max(finding.turns)) or lines
    return Conversation(lines=tuple(lines), facts=facts)


def _gaps(records: Records, scenario: Scenario) -> Iterator[str]:
    if records.call.started_at is None:
        yield "The call has no start time, so the clock is set to now."
    if not records.all_kept:
        yield "The call’s tool calls were not all recorded, so the CRM may lack what it held."
    if scenario.tools:
        yield "Canned tools keep their whole results. Read them in the file before you approve."
