"""Hears the agent say that something was done. Records then decide whether it was."""

from collections.abc import Iterator

from scoring.judges.base import Claim
from scoring.judges.local.dialogue import (
    ANYTHING_ELSE,
    CONDITIONS,
    NEGATIONS,
    Dialogue,
    Sentence,
    any_says,
    when_said,
)
from scoring.speech.cues import Cues, compiled
from scoring.speech.words import word_set

_INVERTED = word_set("have has had did do shall should can could")
_UNCERTAIN = Cues(
    [
        "make/making/be sure/certain",
        "ensure/assuming/hope/hoping/hopefully/think/thought/maybe/check/checking/verify",
        "as soon/long as",
        "you said/mentioned/say",
        "can/could/would/will/shall/should/may/might/to get/have/be",
        "let me/us get/have/see",
    ]
)
_PROVISO = Cues(
    [
        "as soon/long as",
        "once/if/when/after you/i confirm/agree/approve/say/give/pay/provide",
        "if i/we can/could/get/find",
        "once i/we book/schedule/get/have",
        "within ... hours/days of",
        "less/more than",
    ]
)
# "I have you down as Pat Lee" and "it is booked solid" report no write.
_OTHER_SENSE = Cues(["down as", "down at", "booked up/solid/out/already", "in/on our/the system"])
_CALLBACK = Cues(["callback/call-back"])
_PAST = Cues(
    [
        "previously/originally/earlier",
        "i/we (can) see/show (that) you/your/it/we/the",
        "looks like",
        "shows/showing",
        "last week/month/year/time/spring/summer/fall/winter",
    ]
)
_NO_CHANGE = Cues(["already/currently/still/remains/stays", "sorry/unfortunately/afraid/taken"])
_VAGUE = Cues(
    [
        "you are all set",
        "that/it/everything is (all) done",
        "is/been (all) taken care of",
        "^ all set/done",
        "that/it went through",
    ]
)
_EXISTING = Cues(
    ["my/our/have ... appointment/booking/reservation/order/visit", "am i booked/down"]
)


def find_claims(dialogue: Dialogue, intents: list[str], *, given_up: bool) -> list[Claim]:
    """At most one claim of each operation in a turn."""
    claims: dict[tuple[int, str], Claim] = {}
    for sentence, name in _explicit(dialogue, intents):
        claim = Claim(operation=name, turn=sentence.turn, quote=sentence.quote)
        claims.setdefault((sentence.turn, name), claim)
    if not claims and not given_up and (vague := _vague(dialogue, intents)):
        return [vague]
    return sorted(claims.values(), key=lambda claim: claim.turn)


def _explicit(dialogue: Dialogue, intents: list[str]) -> Iterator[tuple[Sentence, str]]:
    rubric = dialogue.rubric
    wanted = {operation for intent in intents for operation in rubric.intents[intent].operations}
    for name, operation in rubric.operations.items():
        done, state = compiled(operation.claim_cues), compiled(operation.state_cues)
        for sentence in dict.fromkeys(done.among(dialogue.agent) + state.among(dialogue.agent)):
            if _asserts(sentence, done):
                is_claim = not _PAST.heard_in(sentence)
            else:
                is_claim = _asserts(sentence, state) and _is_news(sentence, name, wanted, dialogue)
            # "I've scheduled a callback" books no visit.
            if is_claim and (operation.outcome == "callback" or not _CALLBACK.heard_in(sentence)):
                yield sentence, name


def _asserts(sentence: Sentence, cues: Cues) -> bool:
    for start, end in cues.spans(sentence):
        lead = sentence.lead_in(start, 5)
        if not (
            sentence.negated(start)
            or sentence.conditional(start, CONDITIONS, reach=8)
            or not NEGATIONS.isdisjoint(sentence.words[start:end])
            or (lead and lead[-1] in _INVERTED and sentence.words[start] in ("i", "we", "you"))
            or (sentence.words[0] in CONDITIONS and start > 0)
            or _starts_within(_UNCERTAIN, sentence, start - len(lead), start - 1)
            or _starts_within(_PROVISO, sentence, end, end + 6)
            or _starts_within(_OTHER_SENSE, sentence, end - 1, end)
            or (sentence.is_question and not ANYTHING_ELSE.heard_in(sentence))
        ):
            return True
    return False


def _starts_within(cues: Cues, sentence: Sentence, first: int, last: int) -> bool:
    return any(first <= start <= last for start, _ in cues.spans(sentence))


def _is_news(sentence: Sentence, name: str, wanted: set[str], dialogue: Dialogue) -> bool:
    """`You are booked for Friday` may only describe what a lookup found."""
    records = dialogue.records
    if records.first_success.get(name, sentence.turn) < sentence.turn:
        return True
    if _PAST.heard_in(sentence) or _NO_CHANGE.heard_in(sentence):
        return False
    found = records.first_record_found
    if found is None or found >= sentence.turn:
        if name in wanted or records.first_attempt.get(name, sentence.turn) < sentence.turn:
            return not _awaits_consent(sentence, dialogue)
        opening = dialogue.between(1, min(sentence.turn, 8), "caller")
        operations = dialogue.rubric.operations
        has_record = any(not operations[each].creates for each in wanted)
        return not has_record and not any_says(opening, _EXISTING)
    if not dialogue.rubric.operations[name].creates:
        return name in wanted
    said = when_said([sentence])
    fits = [said.fits_day(start, dialogue.now) for start in records.existing_starts]
    if any(fits):
        return False
    return bool(wanted) and (False in fits or _follows_consent(sentence, dialogue))


def _awaits_consent(sentence: Sentence, dialogue: Dialogue) -> bool:
    """`I have you down for Friday. Shall I book it?` is a read-back."""
    if dialogue.records.tried_task(before=sentence.turn):
        return False
    return any(other.asks and _CONSENT.heard_in(other) for other in dialogue.by_turn[sentence.turn])


_CONSENT = Cues(
    ["shall/should/can/may i", "like/want me to", "that/this right/correct/okay/work", "sound"]
)


def _follows_consent(sentence: Sentence, dialogue: Dialogue) -> bool:
    records = dialogue.records
    if records.tried_task(before=sentence.turn):
        return True
    offered = bool(records.offers) and records.offers[0].after_turn < sentence.turn
    answer = dialogue.prompt_of(sentence.turn)
    undecided = any(said.asks or not NEGATIONS.isdisjoint(said.words) for said in answer)
    return offered and (any(said.agrees for said in answer) or not undecided)


def _vague(dialogue: Dialogue, intents: list[str]) -> Claim | None:
    """`You're all set` claims whatever the caller rang for."""
    wanted = dialogue.rubric.intents[intents[0]].operations if intents else ()
    tried = [use.operation for use in dialogue.records.task_writes[::-1] if use.operation]
    operation = next(iter((*tried, *wanted)), None)
    if operation is None or dialogue.records.handed_off:
        return None
    for sentence in _VAGUE.among(dialogue.agent):
        if _asserts(sentence, _VAGUE) and _follows_consent(sentence, dialogue):
            return Claim(operation=operation, turn=sentence.turn, quote=sentence.quote)
    return None
