"""Drafting a scenario from a call, and the finding that it is to catch."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce

from scoring.call import Call
from scoring.checks.records import Records
from scoring.checks.voice import OVERLAPS
from scoring.domains.home_services.drafting.expectations import CrmExpecting
from scoring.domains.home_services.drafting.request import CrmWishes
from scoring.domains.home_services.drafting.seed import crm_seed
from scoring.domains.home_services.drafting.setting import crm_setting
from scoring.domains.home_services.tool_names import crm_operation, uses_fake_crm
from scoring.drafting.scenario.details import find_replacements
from scoring.drafting.scenario.expectations import OF_THE_SYSTEMS, WAITS, Expecting
from scoring.drafting.scenario.forms import Replacement
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.request import Wishes, main_write
from scoring.drafting.scenario.tools import faults
from scoring.drafting.scenario.world import WorldDrafter
from scoring.errors import InputError, explained
from scoring.inference import understood
from scoring.judges.local.dialogue import Dialogue
from scoring.rubric import Rubric
from scoring.scenarios.scenario import MAX_CALLER_TURNS, Conversation, Scenario
from scoring.scenarios.world.spec import Fault
from scoring.scorecard import Deduction, Scorecard
from scoring.values import Json

MAX_CALL_CHARACTERS = 500_000
LONGEST_REASON = 300
SPARE_TURNS = 4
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
    call: Call,
    scorecard: Scorecard,
    rubric: Rubric,
    finding: Deduction | None = None,
    *,
    others: Sequence[Call] = (),
    has_handlers: bool = True,
) -> ScenarioDraft:
    """With no finding, the call is one to protect: the scenario expects what it did.

    `others` are more calls of the same agent, which show its tools. With no handlers to turn its
    tools into the fake CRM's operations, an agent gets a world of its own whatever its trade.
    """
    if len(call.model_dump_json()) > MAX_CALL_CHARACTERS:
        raise InputError(f"A call of over {MAX_CALL_CHARACTERS:,} characters cannot be a scenario.")
    if all(turn.speaker == "agent" for turn in call.turns):
        raise InputError("The caller says nothing in this call, so there is nothing to play.")
    if finding and finding.criterion not in rubric.criteria:
        raise InputError(f"The rubric no longer has the criterion {finding.criterion}.")
    if finding and finding.criterion in OVERLAPS:
        raise InputError("A scenario is played as text, so it cannot show who spoke over whom.")
    rubric = understood(rubric, call)
    fuller = reduce(understood, others, rubric)
    is_renamed = any(crm_operation(name, fuller) not in (None, name) for name in fuller.tools)
    on_crm = uses_fake_crm(fuller) and (has_handlers or not is_renamed)
    replacements = find_replacements(call, rubric, numeric_ids=on_crm)
    replacer = Replacer(replacements, rubric)
    lent = None if on_crm else [Records(other, fuller) for other in others]
    reason = replacer.text(finding.reason)[:LONGEST_REASON] if finding else ""
    with explained("This call cannot be made a scenario: "):
        dialogue = Dialogue(replacer.call(call), fuller)
        scenario, notes = _scenario(dialogue, scorecard, finding, reason, lent)
    return ScenarioDraft(scenario, replacements, notes)


def caller_lines(call: Call, last_turn: int | None = None) -> list[str]:
    turns = [turn for turn in call.turns[:last_turn] if turn.speaker == "caller"]
    return ["..." if turn.is_silence else turn.text for turn in turns][:MAX_CALLER_TURNS]


def _scenario(
    dialogue: Dialogue,
    scorecard: Scorecard,
    finding: Deduction | None,
    reason: str,
    others: Sequence[Records] | None,
) -> tuple[Scenario, list[str]]:
    """With None for `others`, it is played on the fake CRM."""
    call, rubric, records = dialogue.call, dialogue.rubric, dialogue.records
    write = main_write(dialogue, finding.tool_calls if finding else ())
    clock = rubric.facts.local(call.started_at or datetime.now(UTC))
    clock = clock.replace(second=0, microsecond=0)
    if others is None:
        wishes: Wishes
        wishes = on_crm = CrmWishes(dialogue, scorecard.intent, write, crm_seed(records))
        expecting: Expecting = CrmExpecting(wishes, _faults(wishes, finding))
        setting, free_facts = crm_setting(on_crm, clock, expecting.notes)
    else:
        if not rubric.facts.knows_zone:
            offsets = (each.written_offset for each in (records, *others))
            clock = clock.astimezone(next(filter(None, offsets), clock.tzinfo))
        wishes = Wishes(dialogue, scorecard.intent, write)
        expecting = Expecting(wishes, _faults(wishes, finding))
        world = WorldDrafter(records, others, clock, expecting.notes).draft()
        setting, free_facts = {"world": world} if world.tools else {}, None
    subject = (scorecard.intent or "call").replace("_", " ")
    if finding:
        criterion = rubric.criteria[finding.criterion]
        expect = expecting.of_failure(finding, scorecard)
        labels: Json = {
            "name": f"{subject} {finding.criterion}",
            "description": f"{criterion.title}, seen in a real call. {reason}".strip(),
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
            **setting,
            "faults": expecting.faults,
            "conversation": _conversation(wishes, finding, free_facts),
            "expect": expect,
        }
    )
    return scenario, [*_gaps(records, scenario), *expecting.notes]


def _faults(wishes: Wishes, finding: Deduction | None) -> list[Fault]:
    records = wishes.dialogue.records
    found = faults(records, wishes.built_in)
    if finding and finding.criterion in WAITS and not _waited_for_a_tool(records, finding):
        # The wait was the agent's own, and another tool's delay would fail the mended agent too.
        return [fault for fault in found if fault.kind != "slow"]
    return found


def _waited_for_a_tool(records: Records, finding: Deduction) -> bool:
    slow_ms = records.rubric.latency.slow_turn_s * 1000
    return any(
        (tool.latency_ms or 0) > slow_ms
        and {tool.after_turn, tool.after_turn + 1} & {*finding.turns}
        for tool in records.call.tool_calls or ()
    )


def _conversation(
    wishes: Wishes, finding: Deduction | None, free_facts: Json | None
) -> Conversation:
    """Lines answer the questions of one agent. A caller with a goal can talk to any other.

    That takes knowing all that the caller would choose: `free_facts` fills the gaps, if any can.
    """
    call, facts = wishes.dialogue.call, wishes.facts()
    records = wishes.dialogue.records
    is_task = finding.criterion in _OF_THE_TASK if finding else bool(records.achieved)
    lines = caller_lines(call)
    if is_task and wishes.operation and free_facts is not None and (goal := wishes.goal()):
        turns = min(max(len(lines) + SPARE_TURNS, 10), MAX_CALLER_TURNS)
        return Conversation(goal=goal, facts=free_facts | facts, max_turns=turns)
    if finding and finding.turns and finding.criterion not in _OF_THE_TASK:
        lines = caller_lines(call, max(finding.turns)) or lines
    return Conversation(lines=tuple(lines), facts=facts)


def _gaps(records: Records, scenario: Scenario) -> Iterator[str]:
    if records.call.started_at is None:
        yield "The call has no start time, so the clock is set to now."
    if not records.all_kept:
        yield "The call’s tool calls were not all recorded, so the records may lack what it held."
    if scenario.world and records.uses:
        yield "The records keep all that the call’s tools showed. Read them before you approve."
    if scenario.tools:
        yield "Canned tools keep their whole results. Read them in the file before you approve."


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:90].strip("-")
