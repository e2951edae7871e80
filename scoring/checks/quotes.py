"""Times, amounts and references that the agent told the caller, held against the tools' results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby

from scoring.checks.amounts import (
    cents,
    is_multiple,
    numbers_said,
    reachable,
    returned,
    spell_cents,
)
from scoring.checks.findings import Findings
from scoring.checks.records import Records, ToolUse
from scoring.inference import name_words
from scoring.instructions import prices_in
from scoring.speech.cues import Cues
from scoring.speech.figures import words_in
from scoring.speech.money import amounts_in
from scoring.speech.numbers import VALUES, numbers_in, spelled_out
from scoring.speech.times import clocks_in
from scoring.speech.words import word_set
from scoring.transcript import Sentence, when_said
from scoring.values import as_object, clock_of, leaves, moment, spell_moment

MAX_BATCHES = 50
MAX_TOLD = 60
LARGEST_COUNT = 20
SHORTEST_REFERENCE = 3

_REFERENCE = Cues(
    [
        "confirmation/reference/booking/order/reservation/ticket/case/job/tracking/claim "
        "(number/code/id/reference) is",
        "número/código de confirmación/reserva/referencia/pedido es",
    ]
)
_OWNS = Cues(["your ... includes/has/shows/comes", "you (currently/also) have"])
_IN_A_CODE = word_set("oh double triple dash hyphen hundred thousand")
_ANY_AMOUNT = word_set("amount total per of in usd cent num number count")
_OTHER_TIMES = Cues(["open/opens/close/closes/until/before/by/after/early/within/hours/not/no"])

Fault = tuple[Sentence, str]


def check_quotes(records: Records, findings: Findings) -> None:
    answered = [use for use in records.uses if use.found_something and use.meaning != "other"]
    if answered and not records.transcript.is_readable:
        findings.leave("language", "misquoted_record")
    if not records.all_kept:
        return
    already = {turn for each in findings.of("invented_price") for turn in each.turns}
    wrong = {number for each in findings.of("wrong_write") for number in each.tool_calls}
    batches = [list(uses) for _, uses in groupby(answered, key=lambda use: use.after_turn)]
    for batch in batches[:MAX_BATCHES]:
        told = records.transcript.speech_after(batch[0].after_turn)[:MAX_TOLD]
        known = [use for use in records.uses if told and use.after_turn < told[-1].turn]
        faults = [*_references(told, known, records), *_counts(told, known)]
        if not already.intersection(said.turn for said in told):
            faults += _amounts(told, batch, known, records)
        if wrong.isdisjoint(use.number for use in batch):
            faults += _times(told, batch, known, records) or _days(told, batch, records)
        for said, reason in faults:
            finding = batch[-1].finding("misquoted_record", reason, said.turns, "tool_result")
            findings.found.append(replace(finding, quote=said.quote))


def _references(told: list[Sentence], known: list[ToolUse], records: Records) -> Iterator[Fault]:
    for said in _REFERENCE.among(told):
        rest = said.words[_REFERENCE.spans(said)[0][1] :]
        rest = words_in(" ".join(rest), said.language)
        length = next((at for at, word in enumerate(rest) if not _is_code(word)), len(rest))
        code = spelled_out(" ".join(rest[:length]))
        if len(code) < SHORTEST_REFERENCE or not re.search(r"\d", code) or records.was_given(code):
            continue
        values = [
            (key, spelled_out(str(value))) for use in known for key, value in leaves(use.result)
        ]
        ids = [
            value
            for key, value in values
            if {*name_words(key)} & {"id", "number", "code", "reference", "confirmation"}
        ]
        if ids and not any(
            code in value or (len(value) >= SHORTEST_REFERENCE and value in code)
            for _, value in values
        ):
            yield said, f"The agent gave the reference {code.upper()}, which no tool returned."


def _counts(told: list[Sentence], known: list[ToolUse]) -> Iterator[Fault]:
    """`Your booking includes two checked bags`, where `bags_checked` is 1."""
    for said in _OWNS.among(told):
        for number in numbers_in(said.words):
            things = set(name_words(" ".join(said.words[number.end : number.end + 3])))
            counts = {
                value: key
                for use in known
                for key, value in leaves(use.result)
                if isinstance(value, int) and value < LARGEST_COUNT
                if (words := set(name_words(key)) - _ANY_AMOUNT) and words <= things
            }
            if counts and {*counts, sum(counts)}.isdisjoint(number.readings):
                value, key = min(counts.items())
                yield (
                    said,
                    f"The agent said {number.readings[0]:g}, and the tool gave {key} as {value}.",
                )


def _is_code(word: str) -> bool:
    return (
        len(word) == 1
        or word in VALUES
        or word in _IN_A_CODE
        or bool(re.search(r"\d", word))
        or len(spelled_out(word)) == 1
        or (len(word) <= 4 and not re.search("[aeiouy]", word))
    )


def _amounts(
    told: list[Sentence], batch: list[ToolUse], known: list[ToolUse], records: Records
) -> Iterator[Fault]:
    quoted = [
        (said, words, amount)
        for said in told
        if said.has_number
        for words in said.clauses
        for amount in amounts_in(words)
    ]
    if not quoted:
        return
    fresh, everything = returned(batch), returned(known)
    listed = (*records.facts.prices, *prices_in(records.instructions))
    heard = numbers_said(records.transcript.up_to(told[0].turn - 1))
    grounded = everything.numbers | heard | {cents(price.amount) for price in listed}
    for said, words, amount in quoted:
        readings = [cents(value) for value in amount.readings]
        if not readings[0] or not grounded.isdisjoint(readings) or "not" in words:
            continue
        if is_multiple(readings, everything.money) or reachable(
            readings, everything.money | numbers_said(s for s in told[:4] if s is not said)
        ):
            continue
        spoken = set(name_words(" ".join(words)))
        for key, values in fresh.by_key.items():
            name = set(name_words(key)) - _ANY_AMOUNT or set(name_words(key))
            if name and name <= spoken and len(values) == 1:
                told_as, given = spell_cents(readings[0]), spell_cents(min(values))
                yield said, f"The agent said {told_as}, and the tool gave {key} as {given}."
                break


def _times(
    told: list[Sentence], batch: list[ToolUse], known: list[ToolUse], records: Records
) -> list[Fault]:
    """Only where none of the times told is right: one beside others may be worked out from them."""
    naming = [
        said
        for said in told
        if said.has_number and not _OTHER_TIMES.heard_in(said) and clocks_in(said.clauses)
    ]
    if not naming or not (given := _clocks(batch, records)):
        return []
    writes = [use for use in batch if use.meaning == "write"]
    if writes and (written := _clocks(writes, records)):
        allowed = given = written
    else:
        earlier = records.transcript.up_to(told[0].turn - 1)
        heard = clocks_in([words for said in earlier if said.has_number for words in said.clauses])
        allowed = (_clocks(known, records) or set()) | heard
        # Free time is often given as a span, any part of which may be offered.
        keys = (key for use in batch for key, _ in leaves(use.result))
        if any({"end", "delay"}.intersection(name_words(key)) for key in keys):
            return []
    said_clocks = clocks_in([words for said in naming for words in said.clauses])
    if not said_clocks.isdisjoint(allowed):
        return []
    spell = ", ".join(f"{hour or 12}:{minute:02}" for hour, minute in sorted(given)[:4])
    hour, minute = min(said_clocks)
    return [(naming[0], f"The agent said {hour or 12}:{minute:02}, and the tool gave {spell}.")]


def _clocks(uses: Sequence[ToolUse], records: Records) -> set[tuple[int, int]] | None:
    """The times in some results, on a twelve-hour clock. None if any is in an unknown zone."""
    found: set[tuple[int, int]] = set()
    for use in uses:
        for _, value in leaves([use.result, use.arguments if use.meaning == "write" else None]):
            if when := moment(value, records.facts):
                typed = datetime.fromisoformat(str(value))
                if typed.tzinfo and not typed.utcoffset() and not records.facts.knows_zone:
                    return None
                found |= {(each.hour % 12, each.minute) for each in (when, typed)}
            elif clock := clock_of(value):
                found.add((clock[0] % 12, clock[1]))
            elif isinstance(value, str) and " " in value:
                found |= clocks_in([words_in(value[:2000], records.transcript.language)])
    return found


def _days(told: list[Sentence], batch: list[ToolUse], records: Records) -> list[Fault]:
    writes = [use for use in batch if use in records.achieved]
    window = records.window_in(as_object(writes[0].result)) if len(writes) == 1 else None
    start = window.start if window else None
    if not start or not (records.facts.knows_zone or start.utcoffset() or start.hour >= 8):
        return []
    if when_said(told).fits_day(start, None) is False:
        said = next(each for each in told if when_said([each]).fits_day(start, None) is False)
        return [(said, f"The day that the agent gave is not the tool's: {spell_moment(start)}.")]
    return []
