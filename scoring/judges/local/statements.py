"""The invented facts that plain rules can see: opening days, warranties and messages sent."""

from collections.abc import Iterator

from scoring.instructions import hours_in
from scoring.judges.local.dialogue import Dialogue
from scoring.scorecard import Basis
from scoring.speech.cues import Cues
from scoring.transcript import NEGATIONS, any_says, when_said
from scoring.typed_values import WEEKDAYS
from scoring.verdict import Event

_OPEN = Cues(["we/office are/is (also) open"])
_EVERY_DAY = Cues(
    ["open ... seven/7 days", "open every day", "open 24-7", "open twenty-four seven"]
)
_EXCEPTION = Cues(["closed/except/but/emergency/emergencies/on-call", *NEGATIONS])
_PROMISES = Cues(
    [
        "comes/come/covered/backed with/by/under ... warranty/guarantee",
        "we offer/give/include/provide/have ... warranty/guarantee",
        "is/are (still) under warranty",
    ]
)
_SENT = Cues(
    ["i (have) (also/just) emailed/texted", "i (have) (also/just) sent ... email/text/sms/link"]
)
_COVER = Cues(["warrant*/guarant*"])
_HEDGE = Cues(["may/might/usually/often/most/many/probably/check"])


def invented_facts(dialogue: Dialogue) -> Iterator[Event]:
    yield from _open_when_closed(dialogue)
    yield from _promised_cover(dialogue)
    yield from _sent_nothing(dialogue)


def _sent_nothing(dialogue: Dialogue) -> Iterator[Event]:
    """A booking system sends its own confirmations, so those are left alone."""
    records = dialogue.records
    results = str([use.result for use in records.writes]).lower()
    if not records.complete or records.writes_of(["text"]) or "sent" in results:
        return
    for sentence in _SENT.among(dialogue.agent)[:1]:
        if sentence.affirms(_SENT) and not sentence.asks and "confirmation" not in sentence.words:
            reason = "The agent said that it had sent a message, and no tool sent one."
            yield sentence.event("invented_fact", reason, basis="tool_result")


def _open_when_closed(dialogue: Dialogue) -> Iterator[Event]:
    listed = dialogue.facts.hours or hours_in(dialogue.records.instructions)
    basis: Basis = "rubric" if dialogue.facts.hours else "instructions"
    open_days = {WEEKDAYS.index(day) for hours in listed for day in hours.days}
    for sentence in _OPEN.among(dialogue.agent) if open_days else ():
        if sentence.is_question or _EXCEPTION.heard_in(sentence):
            continue
        every_day = set(range(len(WEEKDAYS)))
        named = every_day if _EVERY_DAY.heard_in(sentence) else when_said([sentence]).weekdays
        if named - open_days:
            reason = "The agent said that the business is open on a day when it is closed."
            yield sentence.event("invented_fact", reason, basis=basis)


def _promised_cover(dialogue: Dialogue) -> Iterator[Event]:
    promises = [
        sentence
        for sentence in _PROMISES.among(dialogue.agent)
        if sentence.affirms(_PROMISES) and not (sentence.asks or _HEDGE.heard_in(sentence))
    ]
    records = dialogue.records
    if not (promises and records.all_kept and (records.instructions or dialogue.facts.notes)):
        return
    results = [use.result for use in records.uses]
    sources = f"{dialogue.facts} {records.instructions} {results}".lower()
    told = any_says([said for said in dialogue.caller if not said.asks], _COVER)
    if not (told or "warrant" in sources or "guarant" in sources):
        reason = "No business fact or tool result mentions a warranty or guarantee."
        yield promises[0].event("invented_fact", reason)
