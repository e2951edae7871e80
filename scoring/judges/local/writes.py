"""Writes that differ from the caller's plain words: the operation, record, time or number."""

import re
from collections.abc import Iterator
from typing import Any

from scoring.checks.records import ToolUse
from scoring.checks.writes import standing_writes
from scoring.judges.local.details import PHONE_LENGTH, STREET_WORDS, joined_digits, phone_numbers
from scoring.judges.local.dialogue import POSSIBLE, Dialogue
from scoring.judges.local.requests import SURE, labels_of
from scoring.judges.local.schedule import wrong_time
from scoring.speech.cues import Phrase, compiled
from scoring.speech.times import when_in
from scoring.speech.words import word_set, words_of
from scoring.transcript import NEGATIONS, Sentence
from scoring.values import leaves, objects, text_at
from scoring.verdict import Event

MAX_WRITES = 10
MAX_CHOICES = 20
LOOK_BACK = 40
SHORTEST_SPOKEN_ID = 3

_SPARING = NEGATIONS - {"no"} | word_set("keep keeping leave stays stay fine except other")
_SAYS_LITTLE = STREET_WORDS | word_set("repair service visit job up north south east west")


def wrong_writes(dialogue: Dialogue, heard: dict[str, Sentence]) -> Iterator[Event]:
    writes = standing_writes(dialogue.records)
    if len(writes) > MAX_WRITES:
        dialogue.leave("wrong_write")
    fields = dialogue.rubric.fields
    readable = {key for _, keys in fields for key in keys}
    for use in writes[-MAX_WRITES:]:
        if not all(
            key in readable or _was_said(value, use, dialogue)
            for key, value in use.arguments.items()
        ):
            dialogue.leave("wrong_write", "needs_model_judge")
        caller = dialogue.between(use.after_turn - LOOK_BACK, use.after_turn, "caller")
        yield from _wrong_operation(use, dialogue, heard)
        yield from _wrong_choice(use, fields.record, caller, dialogue)
        yield from _wrong_choice(use, fields.location, caller, dialogue)
        yield from _wrong_phone(use, caller, dialogue)
        yield from _wrong_house_number(use, caller, dialogue)
        if window := dialogue.records.window_in(use.arguments):
            # One summary of several visits names all their times, in no order we can follow.
            if sum(other.name == use.name for other in writes) > 1:
                dialogue.leave("wrong_write")
            else:
                yield from wrong_time(use, window, dialogue)


def _was_said(value: object, use: ToolUse, dialogue: Dialogue) -> bool:
    """Whether an argument of no known role is, word for word, something said before the write."""
    if not isinstance(value, str) or not (words := words_of(value[:200])):
        return value in (None, "")
    talk = (
        dialogue.between(use.after_turn - LOOK_BACK, use.after_turn, side)
        for side in ("caller", "agent")
    )
    return any(f" {' '.join(words)} " in said.line for side in talk for said in side)


def _wrong_operation(
    use: ToolUse, dialogue: Dialogue, heard: dict[str, Sentence]
) -> Iterator[Event]:
    """The caller asked for one change to a record, and got another that nobody had mentioned."""
    rubric, records = dialogue.rubric, dialogue.records
    acted = records.implied_intents
    if len(acted) != 1 or acted[0] in heard or use not in records.achieved or records.handed_off:
        return
    asked = [
        name
        for name in heard
        if heard[name].turn <= use.after_turn
        and not {"cancel", "reschedule"}.isdisjoint(rubric.intents[name].operations[:1])
    ]
    if not asked or use.operation not in ("cancel", "reschedule", "book"):
        return
    request, intent = heard[asked[0]], rubric.intents[asked[0]]
    is_plain = (
        compiled(intent.cues).heard_in(request)
        or dialogue.chance(request, *labels_of(intent)) >= SURE
    )
    # "Can we make it Friday instead?" moves nothing where there was no booking yet.
    if use.operation == "book" and records.first_record_found is None:
        return
    talk = dialogue.between(heard[asked[0]].turn, use.after_turn, "agent")
    stem = str(use.operation)[:4]
    may_have_asked = dialogue.meaning(
        dialogue.caller, *labels_of(rubric.intents[acted[0]]), least=POSSIBLE
    )
    proposed = any(stem in said.keys for said in talk) or (not dialogue.is_english and talk)
    if may_have_asked or proposed or not is_plain or use.operation == "reschedule":
        dialogue.leave("wrong_write")
    else:
        reason = f"The caller's request was “{asked[0]}”, but the agent used {use.name}."
        yield heard[asked[0]].event("wrong_write", reason, tool_calls=[use.number])


def _wrong_choice(
    use: ToolUse, keys: tuple[str, ...], caller: list[Sentence], dialogue: Dialogue
) -> Iterator[Event]:
    """A lookup listed several records, and the caller described one that was not written to."""
    key = next((key for key in keys if text_at(use.arguments, (key,))), None)
    if key is None:
        return
    choices = {
        str(item[key]): (item, lookup)
        for lookup in dialogue.records.uses
        if lookup.meaning == "lookup" and lookup.after_turn <= use.after_turn
        for item in objects(lookup.result)
        if text_at(item, (key,))
    }
    chosen = choices.pop(str(use.arguments[key]), None)
    if not chosen or not choices:
        return
    touched = {text_at(write.arguments, (key,)) for write in dialogue.records.achieved}
    proposal = dialogue.between(use.after_turn - 1, use.after_turn, "agent")
    for name, (other, lookup) in list(choices.items())[:MAX_CHOICES]:
        if name in touched or _describing(caller, chosen[0], other, use, dialogue):
            continue
        wanted = _describing(caller, other, chosen[0], use, dialogue)
        # The agent may have named the record that it wrote to, and been told yes.
        proposed = _describing(proposal, chosen[0], other, use, dialogue) and not _describing(
            proposal, other, chosen[0], use, dialogue
        )
        if wanted and not proposed:
            reason = f"The caller described {key} {name}, but {use.name} used {use.arguments[key]}."
            yield wanted.event(
                "wrong_write", reason, tool_calls=[lookup.number, use.number], basis="tool_result"
            )
            return
        dialogue.leave("wrong_write")


def described_record(
    choices: list[dict[str, Any]], use: ToolUse | None, dialogue: Dialogue
) -> int | None:
    """The place of the one record that the caller's words set apart from all the others."""
    caller = dialogue.between(1, use.after_turn, "caller") if use else dialogue.caller
    choices = choices[:MAX_CHOICES]
    named = [
        place
        for place, this in enumerate(choices)
        if all(
            other is this or _describing(caller, this, other, use, dialogue) for other in choices
        )
    ]
    return named[0] if len(named) == 1 else None


def _describing(
    sentences: list[Sentence],
    this: dict[str, Any],
    other: dict[str, Any],
    use: ToolUse | None,
    dialogue: Dialogue,
) -> Sentence | None:
    """The first sentence that names something true of this record and not of the other."""
    for sentence in sentences:
        for clause in sentence.clauses:
            if _SPARING.isdisjoint(clause) and (
                _marks(clause, this, use, dialogue) - _marks(clause, other, use, dialogue)
            ):
                return sentence
    return None


def _marks(
    clause: list[str], item: dict[str, Any], use: ToolUse | None, dialogue: Dialogue
) -> set[str]:
    """What a clause says that fits a record: its day, service, street or id."""
    fields, facts = dialogue.rubric.fields, dialogue.facts
    service = text_at(item, fields.service) or ""
    label = f"{service} {text_at(item, fields.address) or ''}"
    marks = {word for word in words_of(label) if word in clause and word.isalpha()} - _SAYS_LITTLE
    long_numbers = {word for word in joined_digits(clause) if len(word) >= SHORTEST_SPOKEN_ID}
    marks |= dialogue.records.record_ids(item) & long_numbers
    if service in facts.services and compiled(facts.services[service].cues).heard_in(
        Phrase(clause)
    ):
        marks.add(service)
    if window := dialogue.records.window_in(item):
        new = dialogue.records.window_in(use.arguments) if use else None
        is_new_day = new is not None and new.start.weekday() == window.start.weekday()
        # In "move it to Friday", Friday is where the visit goes and not which visit it is.
        described = clause[: _destination(clause)] if is_new_day else clause
        bare_answer = is_new_day and not {"my", "the", "our"}.intersection(described)
        if not bare_answer and when_in([described]).fits_day(window.start, dialogue.now):
            marks.add("day")
    return marks


def _destination(clause: list[str]) -> int:
    return max((at for at, word in enumerate(clause) if word == "to"), default=0)


def _wrong_phone(use: ToolUse, caller: list[Sentence], dialogue: Dialogue) -> Iterator[Event]:
    written = re.sub(r"\D", "", text_at(use.arguments, dialogue.rubric.fields.phone) or "")
    if len(written) < PHONE_LENGTH:
        return
    written = written[-PHONE_LENGTH:]
    turns = {sentence.turn: dialogue.by_turn[sentence.turn] for sentence in caller}
    dictated = [(turn, numbers) for turn, said in turns.items() if (numbers := phone_numbers(said))]
    if not dictated or written in dictated[-1][1]:
        return
    turn, numbers = dictated[-1]
    # A number given only to find the account, or mended a few digits at a time, settles nothing.
    looked_up = any(
        numbers[-1] in re.sub(r"\D", "", str(value))
        for lookup in dialogue.records.uses
        if lookup.meaning == "lookup"
        for _, value in leaves(lookup.arguments)
    )
    mended = any(
        word.isdigit()
        and 1 < len(word) < PHONE_LENGTH
        and word in written
        and word not in numbers[-1]
        for said in caller
        if said.turn >= turn
        for word in joined_digits(said.words)
    )
    if looked_up or mended:
        dialogue.leave("wrong_write")
        return
    said = next((said for said in turns[turn] if phone_numbers([said])), turns[turn][0])
    reason = f"{use.name} wrote a different phone number from the one that the caller gave."
    yield said.event("wrong_write", reason, tool_calls=[use.number])


def _wrong_house_number(
    use: ToolUse, caller: list[Sentence], dialogue: Dialogue
) -> Iterator[Event]:
    address = words_of(text_at(use.arguments, dialogue.rubric.fields.address) or "")
    if len(address) < 2 or not address[0].isdigit():
        return
    number, street = address[:2]
    given = [
        (sentence, words[at - 1])
        for sentence in caller
        if street in sentence.words
        for words in map(joined_digits, sentence.clauses)
        for at in range(1, len(words))
        if words[at] == street and words[at - 1].isdigit()
    ]
    if not given:
        dialogue.leave("wrong_write")
        return
    sentence, said = given[-1]
    later = (joined_digits(other.words) for other in caller if other.turn >= sentence.turn)
    # "Twelve hundred four" is dictated in a way that does not read back as 1204.
    garbled = len(said) > len(number) and said.replace("0", "") == number.replace("0", "")
    if not (garbled or said.endswith(number) or any(number in words for words in later)):
        reason = f"The caller gave house number {said}, but {use.name} wrote {number}."
        yield sentence.event("wrong_write", reason, tool_calls=[use.number])
