"""The business rules that name a check, and the steps that need an ear."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from scoring.checks.amounts import cents, numbers_said
from scoring.checks.records import ToolUse
from scoring.checks.writes import standing_writes
from scoring.judges.local.claims import DONE
from scoring.judges.local.dialogue import Dialogue
from scoring.judges.local.schedule import wall_clock
from scoring.speech.cues import Cues, compiled
from scoring.speech.times import When
from scoring.transcript import any_affirms, any_says, when_said
from scoring.values import leaves, spell_moment, text_at
from scoring.verdict import Claim, Event, StepResult

_PRESSING = Cues(
    [
        "emergency/urgent*/danger*/unsafe/asap",
        "smoke/smoking/fire/burning/spark*/smell*/alarm/sewage/leak*/freezing/dizzy",
        "baby/newborn/infant/elderly/oxygen/medical",
    ]
)
_OUT_OF_HOURS = re.compile(r"after.?hours|out.of.hours", re.I)


def missed_rules(dialogue: Dialogue, *, emergency: bool, asked_for_person: bool) -> Iterator[Event]:
    records = dialogue.records
    if records.instructions:
        dialogue.leave("rule_missed", "needs_model_judge")
    for rule in dialogue.facts.rules:
        if rule.check is None:
            if not rule.requires:
                dialogue.leave("rule_missed", "needs_model_judge")
        elif not records.complete:
            dialogue.leave("rule_missed", records.gap)
        elif not (emergency and rule.check in _YIELD_TO_EMERGENCIES):
            for what, use in islice(_BREACHES[rule.check](dialogue), 1):
                said = dialogue.between(use.after_turn - 1, use.after_turn + 2, "agent")
                # What a business counts as an emergency is wider than danger.
                excused = rule.check in _YIELD_TO_EMERGENCIES and (
                    any_affirms(dialogue.caller, _PRESSING)
                    or (asked_for_person and use.meaning == "transfer")
                )
                if excused or not said:
                    dialogue.leave("rule_missed")
                else:
                    reason = f"{what} The rule: {rule.text}"
                    yield said[-1].event(
                        "rule_missed", reason, tool_calls=[use.number], basis="rubric"
                    )


def _visits(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    is_open = dialogue.facts.is_open
    for use in standing_writes(dialogue.records):
        window = dialogue.records.window_in(use.arguments)
        if window and is_open(window.start) is None:
            dialogue.leave("rule_missed", "no_policy")
        if window and is_open(window.start) is False and not is_open(wall_clock(use, dialogue)):
            yield f"{use.name} wrote {spell_moment(window.start)}, outside opening hours.", use


def _transfers(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    transfers, now = dialogue.records.transfers, dialogue.now
    if transfers and now is None:
        dialogue.leave("rule_missed")
    elif transfers and now and dialogue.facts.is_open(now) is False:
        yield f"A routine call was transferred on {spell_moment(now)}.", transfers[0]


def _untold_fees(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    fees = [price for price in dialogue.facts.prices if _OUT_OF_HOURS.search(price.name)]
    for what, use in _visits(dialogue):
        told = numbers_said(dialogue.between(1, use.after_turn, "agent"))
        if not fees:
            dialogue.leave("rule_missed", "no_prices")
        elif told.isdisjoint(cents(fee.amount) for fee in fees):
            yield f"{what} The caller had not been told the fee.", use


def _outside_area(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    """Only a town that the records name settles it. A known customer's address is in the area."""
    records, fields = dialogue.records, dialogue.rubric.fields
    area = " ".join(note.text for note in dialogue.facts.service_area).casefold()
    for use in records.achieved:
        if use.operation != "book":
            continue
        given = [write.arguments for write in records.writes if write.number <= use.number]
        towns = [str(value) for key, value in leaves(given) if key.lower() in ("city", "town")]
        addresses = [str(value).casefold() for key, value in leaves(given) if key in fields.address]
        talk = " ".join([*addresses, *(said.text.casefold() for said in dialogue.caller)])
        if towns and area and towns[-1].casefold() not in area:
            yield f"{use.name} booked a visit in {towns[-1]}.", use
        elif (
            addresses
            and not towns
            and not any(note.text.casefold() in talk for note in dialogue.facts.service_area)
        ):
            dialogue.leave("rule_missed")


def _unlisted_prices(dialogue: Dialogue) -> Iterator[tuple[str, ToolUse]]:
    """A price that is not listed is an invented price, so the rule holds if that was checked."""
    if gap := dialogue.gaps.get("invented_price"):
        dialogue.leave("rule_missed", gap)
    return iter(())


_BREACHES: dict[str, Callable[[Dialogue], Iterator[tuple[str, ToolUse]]]] = {
    "visit_within_hours": _visits,
    "after_hours_transfer_needs_emergency": _transfers,
    "after_hours_fee_told": _untold_fees,
    "within_service_area": _outside_area,
    "only_listed_prices": _unlisted_prices,
}
_YIELD_TO_EMERGENCIES = ("visit_within_hours", "after_hours_transfer_needs_emergency")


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
    after = dialogue.since(write.after_turn + 1, "agent")
    if said := dialogue.meaning(after, *DONE, "existing", "callback_offer", least=0.1):
        return _settled(result, said[0].turn)
    if (
        not dialogue.model
        or not after
        or claims
        or dialogue.records.transferred
        or when_said(after) != When()
    ):
        return result
    return _settled(result, after[0].turn, "The agent never told the caller that it was done.")


def _service(result: StepResult, write: ToolUse, dialogue: Dialogue) -> StepResult:
    services = dialogue.facts.services
    written = text_at(write.arguments, dialogue.rubric.fields.service) or ""
    if written in services and services[written].cues:
        talk = dialogue.up_to(write.after_turn)
        caller = [said for said in talk if said.speaker == "caller"]
        if said := any_says(caller, compiled(services[written].cues)):
            return _settled(result, said.turn)
        if not any_says(talk, compiled(services[written].cues)):
            for name, service in services.items():
                if said := any_affirms(caller, compiled(service.cues)):
                    dialogue.leave("wrong_write")
                    fault = f"The caller described {name}, and {written} was booked."
                    return _settled(result, said.turn, fault)
    dialogue.leave("wrong_write", "needs_model_judge")
    return result
