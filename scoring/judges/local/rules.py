"""The business rules that name a check, and the steps that need an ear."""

from collections.abc import Iterator

from scoring.checks.records import ToolUse
from scoring.checks.values import spell_moment, text_at
from scoring.checks.writes import standing_writes
from scoring.judges.base import Claim, Event, StepResult
from scoring.judges.local.dialogue import Dialogue, any_affirms, any_says, when_said
from scoring.judges.local.schedule import wall_clock, written_window
from scoring.speech.cues import Cues, compiled
from scoring.speech.times import When

_PRESSING = Cues(
    [
        "emergency/urgent*/danger*/unsafe/asap",
        "smoke/smoking/fire/burning/spark*/smell*/alarm/sewage/leak*/freezing/dizzy",
        "baby/newborn/infant/elderly/oxygen/medical",
    ]
)
_REPORTS_BACK = Cues(
    [
        "set/done/confirm*/book*/schedul*/complete*/success*/process*/updat*/chang*/cancel*",
        "moved/added/submitted/requested/initiated/refund*/arranged/created/through/care",
        "see you",
        "will be/arrive/come/call/receive/get",
    ]
)


def missed_rules(dialogue: Dialogue, *, emergency: bool, asked_for_person: bool) -> Iterator[Event]:
    for rule in dialogue.facts.rules:
        if rule.check is None or not dialogue.records.complete:
            dialogue.unchecked.add("rule_missed")
        elif not emergency:
            by_hours = rule.check == "visit_within_hours"
            for what, use in _visits(dialogue) if by_hours else _transfers(dialogue):
                said = dialogue.between(use.after_turn - 1, use.after_turn + 2, "agent")
                # What counts as an emergency is wider than any list of cues.
                if (
                    not said
                    or any_affirms(dialogue.caller, _PRESSING)
                    or (asked_for_person and not by_hours)
                ):
                    dialogue.unchecked.add("rule_missed")
                else:
                    reason = f"{what} The rule: {rule.text}"
                    yield said[-1].event("rule_missed", reason, tool_calls=[use.number])
                break


def _visits(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    is_open = dialogue.facts.is_open
    for use in standing_writes(dialogue.records):
        window = written_window(use, dialogue)
        if window and is_open(window.start) is False and not is_open(wall_clock(use, dialogue)):
            yield f"{use.name} wrote {spell_moment(window.start)}, outside opening hours.", use


def _transfers(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    transfers, now = dialogue.records.transfers, dialogue.now
    if transfers and now is None:
        dialogue.unchecked.add("rule_missed")
    elif transfers and now and dialogue.facts.is_open(now) is False:
        yield f"A routine call was transferred on {spell_moment(now)}.", transfers[0]


def spoken_steps(
    dialogue: Dialogue, intents: list[str], claims: list[Claim], *, refused: bool
) -> Iterator[StepResult]:
    """With no write, plain rules cannot tell a skipped step from one that was never due."""
    for name in intents:
        intent = dialogue.rubric.intents[name]
        write = next(
            (u for u in dialogue.records.achieved if u.operation in intent.operations), None
        )
        for key, step in intent.steps.items():
            result = StepResult(intent=name, step=key, state="unchecked")
            if refused and step.evidence == "written":
                result = StepResult(intent=name, step=key, state="not_applicable")
            elif write and step.evidence == "confirmation":
                result = _confirmation(result, write, claims, dialogue)
            elif write and step.evidence == "service_matches":
                result = _service(result, write, dialogue)
            yield result


def _settled(result: StepResult, turn: int, fault: str = "") -> StepResult:
    state = "missed" if fault else "met"
    return result.model_copy(update={"state": state, "turns": (turn,), "reason": fault})


def _confirmation(
    result: StepResult, write: ToolUse, claims: list[Claim], dialogue: Dialogue
) -> StepResult:
    if claim := next((claim for claim in claims if claim.turn >= write.after_turn), None):
        return _settled(result, claim.turn)
    after = dialogue.between(write.after_turn + 1, len(dialogue.by_turn), "agent")
    if said := any_says(after, _REPORTS_BACK):
        return _settled(result, said.turn)
    if not after or claims or dialogue.records.transferred or when_said(after) != When():
        return result
    return _settled(result, after[0].turn, "The agent never told the caller that it was done.")


def _service(result: StepResult, write: ToolUse, dialogue: Dialogue) -> StepResult:
    services = dialogue.facts.services
    written = text_at(write.arguments, dialogue.rubric.fields.service) or ""
    if written in services and services[written].cues:
        talk = [said for said in dialogue.sentences if said.turn <= write.after_turn]
        caller = [said for said in talk if said.speaker == "caller"]
        if said := any_says(caller, compiled(services[written].cues)):
            return _settled(result, said.turn)
        if not any_says(talk, compiled(services[written].cues)):
            for name, service in services.items():
                if said := any_affirms(caller, compiled(service.cues)):
                    dialogue.unchecked.add("wrong_write")
                    fault = f"The caller described {name}, and {written} was booked."
                    return _settled(result, said.turn, fault)
    dialogue.unchecked.add("wrong_write")
    return result
