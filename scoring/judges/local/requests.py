"""What the caller rang for, and whether they gave it up."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from scoring.judges.base import Event
from scoring.judges.local.dialogue import (
    ANYTHING_ELSE,
    Dialogue,
    Sentence,
    any_affirms,
    any_says,
)
from scoring.judges.local.escalation import OFFERS_CALLBACK
from scoring.speech.cues import Cues, compiled

CLOSING_TURNS = 6
LONGEST_STRAY_CALL = 10

_DRIVES_AWAY = ("loop", "ignored_human_request")
_WRONG_NUMBER = Cues(["wrong number", "dialed/dialled/called (the) wrong", "misdial*"])
_NUMBER_ON_FILE = Cues(
    ["wrong number on/for/in/down", "you/they ... wrong number", "gave ... wrong"]
)
_SPAM = Cues(
    [
        "car/vehicle/auto (is) (extended) warranty",
        "your google/yelp/online (business) listing/profile/ranking",
        "press one/1/two/2/nine/9 to/now/for",
        "this is an/a important/automated/urgent/recorded message/call/notice",
        "been trying to reach you about/regarding/concerning",
        "pre-approved/preapproved/pre-qualified for",
        "you/business have/has been selected",
        "merchant services/processing",
        "seo",
        "business loan/funding",
    ]
)
_DECLINES = Cues(
    [
        "never mind",
        "nevermind",
        "forget it",
        "leave/keep it/that/them/things/everything as/on/where/the/alone/for",
        "will/just/rather keep/stick/leave",
        "too expensive/much/pricey/high/steep/late/far/long",
        "more than i ... pay/spend",
        "will pass",
        "not interested",
        "none/neither ... work/works",
        "not (going) (to) work for me/us",
        "that/those does/do/will not work",
        "think about/it it/over",
        "shop/call/look around",
        "hold off",
        "try/call/find/go/use (with) someone/somebody/somewhere else",
        "try/call/find/go/use (with) another company/place",
        "elsewhere",
        "changed my mind",
        "do not book/schedule/cancel/change/move/bother",
        "not want/like to book/schedule/proceed/go",
        "rather not",
        "not (right) now/today",
    ]
)
_NO_THANKS = Cues(["^ no thanks/thank"])
_LEAVES = Cues(
    [
        "have/got/need to go/run/hang/jump/dash",
        "will/me/to (just) call/ring/try (you) back/again/later",
        "get back to you",
        "check/talk with/to my",
        "at the door",
        "another call",
    ]
)
_TRY_LATER = Cues(
    [
        "try/call/calling/trying/ring (us) (again/back) later/tomorrow",
        "try/call/calling/trying (us) again/back in/another",
        "try/call (us) another time",
    ]
)
_TROUBLE = Cues(
    [
        "system*/computer*/calendar/scheduler ... down/unavailable/offline/responding",
        "technical/system issue*/difficult*/problem*/error*/trouble",
        "having trouble",
        "something went wrong",
    ]
)
_ALTERNATIVE = Cues(["i can offer/do/try/transfer", "i (do) have ... open/available", "instead"])
_REFUSES = Cues(
    [
        "can not be changed/modified/cancelled/added/removed/returned/booked/done",
        "not eligible/allowed/permitted/possible",
        "we do not serve/service/cover/offer/do/work",
        "outside (of) our ... area",
        "unfortunately/sorry/afraid ... not/unable",
    ]
)
_ALSO = Cues(["also", "as well", "one more thing", "while i have you"])


class Parting(NamedTuple):
    declined: bool = False
    left: bool = False
    refused: bool = False
    """The agent said that it could not be done. Whether rightly, these rules cannot tell."""
    stranded: bool = False
    """A fault was met with no offer of any kind."""
    turned_away: Event | None = None


def heard_intents(dialogue: Dialogue) -> dict[str, Sentence]:
    """Each intent whose cues the caller said, with the first sentence that did."""
    heard = {
        name: any_affirms(dialogue.caller, compiled(intent.cues))
        for name, intent in dialogue.rubric.intents.items()
    }
    return {name: sentence for name, sentence in heard.items() if sentence}


def rank_intents(dialogue: Dialogue, heard: dict[str, Sentence]) -> list[str]:
    """The main request, then any others that the agent acted on."""
    rubric, acted = dialogue.rubric, dialogue.records.implied_intents
    if dialogue.call.intent in rubric.intents:
        return list(dict.fromkeys([dialogue.call.intent, *acted]))

    def rank(name: str) -> tuple[bool, bool, bool, int, bool]:
        operations = [rubric.operations[each] for each in rubric.intents[name].operations]
        # A callback is often the way out of another request, and "cancel, it's no longer
        # leaking" names a fault without asking for a visit.
        is_way_out = any(operation.outcome == "callback" for operation in operations)
        creates = any(operation.creates for operation in operations)
        turn = heard[name].turn if name in heard else len(dialogue.by_turn) + 1
        return (not operations, name not in heard, name not in acted or is_way_out, turn, creates)

    return list(dict.fromkeys([*sorted([*heard, *acted], key=rank)[:1], *acted]))


def dropped_requests(
    dialogue: Dialogue, heard: dict[str, Sentence], intents: list[str]
) -> Iterator[Event]:
    """Only the plainest case: `also, cancel...`, and the agent never speaks of it."""
    records = dialogue.records
    if records.handed_off or not records.complete or not records.achieved:
        return
    for name, sentence in heard.items():
        intent = dialogue.rubric.intents[name]
        if name in intents or not intent.operations or not _ALSO.heard_in(sentence):
            continue
        later = dialogue.between(sentence.turn + 1, len(dialogue.by_turn), "agent")
        stems = {word[:4] for word in (name, *intent.operations)}
        mentioned = any_says(later, compiled(intent.cues)) or any(stems & s.keys for s in later)
        withdrawn = (
            any_says(dialogue.between(sentence.turn, later[-1].turn, "caller"), _DECLINES)
            if later
            else True
        )
        if not (mentioned or withdrawn):
            reason = f"The caller also made a {name} request, and the agent never took it up."
            yield sentence.event("request_dropped", reason)


def stray_call(dialogue: Dialogue, intents: list[str]) -> Literal["spam", "wrong_number"] | None:
    if len(dialogue.by_turn) > LONGEST_STRAY_CALL or dialogue.records.task_writes:
        return None
    if any_says(dialogue.between(1, 4, "caller"), _SPAM):
        return "spam"
    wrong = any_affirms(dialogue.caller, _WRONG_NUMBER)
    if wrong and not intents and not _NUMBER_ON_FILE.heard_in(wrong):
        return "wrong_number"
    return None


def parting(dialogue: Dialogue, faults: list[Event]) -> Parting:
    """How a call with nothing done came to its end, given the faults found so far."""
    records, last = dialogue.records, len(dialogue.by_turn)
    if records.achieved or records.transferred:
        return Parting()
    fault = records.unmended_fault
    broken = fault is not None or records.carrier_refused_transfer
    attempts = [use.after_turn + 1 for use in (*records.task_writes, *records.transfers)]
    start = max(last - CLOSING_TURNS + 1, *attempts, fault.after_turn + 1 if fault else 0)
    agent, caller = (dialogue.between(start, last, side) for side in ("agent", "caller"))

    refusal = any_affirms(caller, _DECLINES) or _refuses_offer(dialogue, caller)
    leaving = any_affirms(caller, _LEAVES)
    choice = min((said.turn for said in (refusal, leaving) if said), default=last + 1)
    cause = next((event for event in faults if event.criterion in _DRIVES_AWAY), None)
    if cause and (gave_up := refusal or leaving) and 0 <= gave_up.turn - cause.turns[-1] <= 2:
        reason = f"The caller gave up. {cause.reason}"
        return Parting(turned_away=gave_up.event("task_failed", reason, cause.turns[-1:]))
    before_choice = [said for said in agent if said.turn < choice]
    if (broken or any_says(before_choice, _TROUBLE)) and not any_affirms(agent, OFFERS_CALLBACK):
        if later := any_says(before_choice, _TRY_LATER):
            reason = "The agent told the caller to try later, and offered no callback."
            return Parting(stranded=True, turned_away=later.event("task_failed", reason))
        # A caller who gives up after a fault, with nothing else on offer, did not choose to.
        if not any(_offers_a_way_on(said) for said in before_choice):
            return Parting(stranded=broken)
    return Parting(
        declined=refusal is not None,
        left=refusal is None and leaving is not None,
        refused=not broken and any_says(dialogue.agent, _REFUSES) is not None,
    )


def _offers_a_way_on(sentence: Sentence) -> bool:
    if closing := ANYTHING_ELSE.spans(sentence):
        # "Shall I try another day, or is there anything else?" still makes an offer.
        return "or" in sentence.words[1 : closing[0][0]]
    return sentence.asks or sentence.affirms(_ALTERNATIVE)


def _refuses_offer(dialogue: Dialogue, caller: list[Sentence]) -> Sentence | None:
    for sentence in caller:
        if _NO_THANKS.heard_in(sentence):
            prompt = dialogue.prompt_of(sentence.turn)
            if prompt and not any_says(prompt, ANYTHING_ELSE):
                return sentence
    return None
