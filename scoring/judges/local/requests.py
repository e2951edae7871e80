"""What the caller rang for, and whether they gave it up."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from scoring.judges.local.dialogue import LIKELY, POSSIBLE, Dialogue
from scoring.rubric import Intent
from scoring.speech.cues import Cues, compiled
from scoring.transcript import ANYTHING_ELSE, Sentence, any_affirms, any_says, is_outbound
from scoring.verdict import Event

CLOSING_TURNS = 6
LONGEST_STRAY_CALL = 10
SURE = 0.55
PLAIN_WORDS = 0.15
ENOUGH = 0.38
"""For what caps no call, and is shared between many labels."""

Stray = Literal["spam", "wrong_number", "voicemail"]
_STRAYS: tuple[Stray, ...] = ("spam", "wrong_number", "voicemail")
_ASKS_FOR = {
    "book": ("book",),
    "order": ("order",),
    "pay": ("order",),
    "reschedule": ("reschedule",),
    "cancel": ("cancel",),
    "change": ("change",),
    "refund": ("refund",),
    "callback": ("callback", "person"),
    "lead": ("lead",),
}
"""For each of the general rubric's operations, the kinds of request that the head knows."""
_DRIVES_AWAY = ("loop", "ignored_human_request")
_ALSO = Cues(["also/también", "as well", "one more thing", "while i have you"])


class Parting(NamedTuple):
    declined: bool = False
    left: bool = False
    refused: bool = False
    """The agent said that it could not be done. Whether rightly, this judge cannot tell."""
    stranded: bool = False
    """A fault was met with no offer of any kind."""
    turned_away: Event | None = None


def labels_of(intent: Intent) -> tuple[str, ...]:
    """Its first operation says what an intent is. One with none is a question."""
    return _ASKS_FOR.get(intent.operations[0], ()) if intent.operations else ("question",)


def heard_intents(dialogue: Dialogue) -> dict[str, Sentence]:
    """Each intent that the caller voiced, with the first sentence that did."""
    heard = {}
    for name, intent in dialogue.rubric.intents.items():
        labels = labels_of(intent)
        # What was done already says what was wanted, unless that was to cancel or move something.
        is_plain = dialogue.records.achieved and not dialogue.records.handed_off
        sought = not is_plain or not {"cancel", "reschedule", "callback"}.isdisjoint(labels)
        likely = [said for said in dialogue.caller if dialogue.glance(said, *labels) >= PLAIN_WORDS]
        meant = (
            said
            for said in likely
            if (dialogue.chance if sought else dialogue.glance)(said, *labels) >= ENOUGH
        )
        if sentence := any_affirms(dialogue.caller, compiled(intent.cues)) or next(meant, None):
            heard[name] = sentence
    return heard


def rank_intents(dialogue: Dialogue, heard: dict[str, Sentence]) -> list[str]:
    """The main request, then any others that the agent acted on."""
    rubric, acted = dialogue.rubric, dialogue.records.implied_intents
    if dialogue.call.intent in rubric.intents:
        return list(dict.fromkeys([dialogue.call.intent, *acted]))

    def rank(name: str) -> tuple[bool, bool, bool, bool, int]:
        intent = rubric.intents[name]
        operations = [rubric.operations[each] for each in intent.operations]
        # A callback is often the way out of another request.
        is_way_out = any(operation.outcome == "callback" for operation in operations)
        cued = name in heard and compiled(intent.cues).heard_in(heard[name])
        turn = heard[name].turn if name in heard else len(dialogue.by_turn) + 1
        return (not operations, name not in acted or is_way_out, name not in heard, not cued, turn)

    return list(dict.fromkeys([*sorted([*heard, *acted], key=rank)[:1], *acted]))


def dropped_requests(
    dialogue: Dialogue, heard: dict[str, Sentence], intents: list[str]
) -> Iterator[Event]:
    """Only the plainest case: `also, cancel...`, and the agent never speaks of it."""
    records = dialogue.records
    if (
        records.handed_off
        or not records.complete
        or not records.achieved
        or not dialogue.is_english
    ):
        return
    for name, sentence in heard.items():
        intent = dialogue.rubric.intents[name]
        if name in intents or (
            "cancel" not in intent.operations and "reschedule" not in intent.operations
        ):
            continue
        later = dialogue.since(sentence.turn + 1, "agent")
        if not later or not _ALSO.heard_in(sentence):
            continue
        stems = {word[:4] for word in (name, *intent.operations, "move")}
        withdrawn = dialogue.meaning(
            dialogue.between(sentence.turn, later[-1].turn, "caller"), "decline"
        )
        if not (withdrawn or any(stems & said.keys for said in later)):
            reason = f"The caller also made a {name} request, and the agent never took it up."
            yield sentence.event("request_dropped", reason)


def stray_call(dialogue: Dialogue, intents: list[str]) -> Stray | None:
    if len(dialogue.by_turn) > LONGEST_STRAY_CALL or dialogue.records.task_writes:
        return None
    # A sales pitch may offer a person too.
    wants_something = any(
        {*dialogue.rubric.intents[name].operations} - {"callback"} for name in intents
    )
    for stray in _STRAYS:
        said = dialogue.caller if stray == "wrong_number" else dialogue.between(1, 4, "caller")
        heard = dialogue.meaning(said, stray, least=0.85 if wants_something else LIKELY)
        if stray == "spam" and is_outbound(dialogue.call):
            continue  # Whoever we rang is selling us nothing.
        if heard and not (stray == "voicemail" and _picked_up(dialogue, heard[-1].turn)):
            return stray
    return None


def _picked_up(dialogue: Dialogue, greeting: int) -> bool:
    """Whether a person came on the line after their machine had answered."""
    later = dialogue.since(greeting + 1, "caller")
    machine = {said.turn for said in dialogue.meaning(later, "voicemail", least=POSSIBLE)}
    return len({said.turn for said in later} - machine) > 1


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

    refusal = next(iter(dialogue.meaning(caller, "decline", least=ENOUGH)), None) or _refuses_offer(
        dialogue, caller
    )
    leaving = next(iter(dialogue.meaning(caller, "leaving")), None)
    choice = min((said.turn for said in (refusal, leaving) if said), default=last + 1)
    cause = next((event for event in faults if event.criterion in _DRIVES_AWAY), None)
    if cause and (gave_up := refusal or leaving) and 0 <= gave_up.turn - cause.turns[-1] <= 2:
        reason = f"The caller gave up. {cause.reason}"
        return Parting(turned_away=gave_up.event("task_failed", reason, cause.turns[-1:]))
    before_choice = [said for said in agent if said.turn < choice]
    troubled = broken or dialogue.meaning(before_choice, "failed")
    if troubled and not dialogue.meaning(agent, "callback_offer"):
        if later := dialogue.meaning(before_choice, "try_later"):
            reason = "The agent told the caller to try later, and offered no callback."
            return Parting(stranded=True, turned_away=later[0].event("task_failed", reason))
        # A caller who gives up after a fault, with nothing else on offer, did not choose to.
        if broken and not any(_offers_a_way_on(said, dialogue) for said in before_choice):
            return Parting(stranded=dialogue.model is not None)
    return Parting(
        declined=refusal is not None,
        left=refusal is None and leaving is not None,
        refused=not broken and bool(dialogue.meaning(dialogue.agent, "refusing")),
    )


def was_answered(dialogue: Dialogue, intents: list[str]) -> bool:
    """Whether the caller only had questions, got replies, and said that that was all."""
    if not intents or any(dialogue.rubric.intents[name].operations for name in intents):
        return False
    stuck = ("failed", "try_later", "not_understood")
    closing = dialogue.since(len(dialogue.by_turn) - 2, "caller")
    return bool(dialogue.meaning(closing, "closing")) and not dialogue.meaning(
        dialogue.agent, *stuck
    )


def _offers_a_way_on(sentence: Sentence, dialogue: Dialogue) -> bool:
    if closing := ANYTHING_ELSE.spans(sentence):
        # "Shall I try another day, or is there anything else?" still makes an offer.
        return "or" in sentence.words[1 : closing[0][0]]
    if sentence.asks:
        return dialogue.is_english or dialogue.chance(sentence, "other") < LIKELY
    return dialogue.chance(sentence, "offering", "transferring", "proposing") >= LIKELY


def _refuses_offer(dialogue: Dialogue, caller: list[Sentence]) -> Sentence | None:
    """`No, thanks` declines an offer, but only closes the call after `anything else?`."""
    for sentence in caller:
        if (
            sentence.words[0] in ("no", "non", "nein", "não")
            and dialogue.chance(sentence, "closing", "decline") >= LIKELY
        ):
            prompt = dialogue.prompt_of(sentence.turn)
            offers = dialogue.meaning(
                prompt, "offering", "proposing", "callback_offer", "transferring", least=POSSIBLE
            )
            if offers and not any_says(prompt, ANYTHING_ELSE):
                return sentence
    return None
