"""Hears the agent say that something was done. Records then decide whether it was."""

from collections.abc import Iterator

from scoring.judges.base import Claim
from scoring.judges.local.dialogue import Dialogue, Sentence
from scoring.rubric import Operation
from scoring.speech.cues import Cues, compiled

_UNCERTAIN = Cues(
    [
        "make/making/be sure/certain",
        "ensure/whether/assuming/hope/hoping/think/thought/maybe",
        "as soon/long as",
        "you said/mentioned/say",
        "can/could/would/will/shall/should/may/might/to get/have/be",
        "let me/us get/have/check/see/verify",
    ]
)
_INVERTED = frozenset({"have", "has", "had", "did", "do", "shall", "should", "can", "could"})
_ABOUT_THE_PAST = Cues(
    [
        "already/currently/still/previously/originally",
        "i/we can? see",
        "looks like",
        "shows/showing",
        "last week/month/year/time",
    ]
)
_PROVISO = Cues(["as soon/long as", "once/if/when/after you/i confirm/agree/approve/say/give/pay"])
# "I have you down as Pat Lee" and "...down for a callback" book nothing.
_NOT_THE_TASK = Cues(["down as", "down at", "for a/the? callback/call-back", "a callback/call"])


def find_claims(dialogue: Dialogue, intents: list[str]) -> Iterator[Claim]:
    rubric = dialogue.rubric
    for name, operation in rubric.operations.items():
        if not (operation.claim_cues or operation.state_cues):
            continue
        done, state = compiled(operation.claim_cues), compiled(operation.state_cues)
        last_turn = 0
        for sentence in dialogue.agent:
            if sentence.turn != last_turn and (
                _asserts(sentence, done, operation)
                or (
                    _asserts(sentence, state, operation)
                    and _is_news(sentence, name, dialogue, intents)
                )
            ):
                last_turn = sentence.turn
                yield Claim(operation=name, turn=sentence.turn, quote=sentence.quote)


def _asserts(sentence: Sentence, cues: Cues, operation: Operation) -> bool:
    for start, end in cues.spans(sentence):
        words = sentence.words
        if sentence.negated(start) or sentence.conditional(start, reach=8):
            continue
        if not {"not", "never", "no"}.isdisjoint(words[start:end]):
            continue
        lead = sentence.lead_in(start, 5)
        if lead and lead[-1] in _INVERTED:
            continue
        if any(start - len(lead) <= at < start for at, _ in _UNCERTAIN.spans(sentence)):
            continue
        if any(end <= at <= end + 6 for at, _ in _PROVISO.spans(sentence)):
            continue
        if operation.outcome != "callback" and any(
            end - 2 <= at <= end + 1 for at, _ in _NOT_THE_TASK.spans(sentence)
        ):
            continue
        if not sentence.is_question or _ANYTHING_ELSE.heard_in(sentence):
            return True
    return False


_ANYTHING_ELSE = Cues(["anything/something else"])


def _is_news(sentence: Sentence, name: str, dialogue: Dialogue, intents: list[str]) -> bool:
    """`You are booked for Friday` may only describe what a lookup found."""
    records, rubric = dialogue.records, dialogue.rubric
    if records.first_attempt.get(name, sentence.turn) < sentence.turn:
        return True
    if _ABOUT_THE_PAST.heard_in(sentence):
        return False
    wanted = {operation for intent in intents for operation in rubric.intents[intent].operations}
    looked_up = (
        records.first_record_found is not None and records.first_record_found < sentence.turn
    )
    if looked_up:
        return name in wanted and not rubric.operations[name].creates
    return name in wanted or not intents
