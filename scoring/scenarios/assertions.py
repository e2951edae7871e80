"""Assertions on a write ledger and on a response. Each result holds expected beside actual."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from scoring.call import Call
from scoring.coverage import REMEDIES
from scoring.frozen import Frozen
from scoring.rubric import Rubric
from scoring.scenarios.expectations import Expectations, Write, WriteExpectations
from scoring.scenarios.ledger import LedgerEntry, spell, spell_write
from scoring.scenarios.patterns import matches, pair_off
from scoring.scorecard import Gap, Outcome, Scorecard

_UNHEARD = ("language", "no_model")


class AssertionResult(Frozen):
    assertion: str
    """Its key in the scenario, such as `writes.never`; or `agent`, for a crash or silence."""
    state: Literal["passed", "failed", "unchecked"]
    expected: str
    actual: str
    turns: tuple[int, ...] = ()
    tool_calls: tuple[int, ...] = ()

    @property
    def failed(self) -> bool:
        return self.state == "failed"

    def __str__(self) -> str:
        return f"Expected {self.expected}. Actual: {self.actual}"


def check_writes(expect: WriteExpectations, ledger: Sequence[LedgerEntry]) -> list[AssertionResult]:
    """A write that may have landed breaks a prohibition, and never meets a requirement."""
    results = []
    possible = [entry for entry in ledger if entry.state != "failed"]
    if expect.exactly is not None:
        counted = [entry for entry in possible if entry.operation not in expect.ignore]
        missing, extra = _pair(expect.exactly, counted)
        wanted = f"exactly {_listed(expect.exactly)}" if expect.exactly else "no writes"
        results.append(_of_ledger("exactly", not missing and not extra, wanted, ledger, extra))
    if expect.contains:
        missing, _ = _pair(expect.contains, possible)
        results.append(_of_ledger("contains", not missing, _listed(expect.contains), ledger))
    for key, patterns, entries, words in (
        ("never", expect.never, possible, "no"),
        ("never_attempted", expect.never_attempted, ledger, "no attempt at"),
    ):
        for pattern in patterns:
            found = [entry for entry in entries if pattern.fits(entry.operation, entry.arguments)]
            wanted = f"{words} {_listed([pattern])}"
            results.append(_of_ledger(key, not found, wanted, found or ledger, found))
    for operation, count in expect.count.items():
        found = [entry for entry in possible if entry.operation == operation]
        holds = len(found) == count and all(entry.state == "written" for entry in found)
        results.append(_of_ledger("count", holds, f"{count} of {operation}", found))
    if expect.order:
        remaining = iter(possible)
        holds = all(any(_meets(want, entry) for entry in remaining) for want in expect.order)
        results.append(_of_ledger("order", holds, _listed(expect.order, ", then "), ledger))
    return results


def check_speech(expect: Expectations, call: Call) -> Iterator[AssertionResult]:
    if not expect.says and not expect.never_says:
        return
    spoken = {number: turn for number, turn in call.numbered_turns() if turn.speaker == "agent"}
    plain = {number: _plain(turn.text) for number, turn in spoken.items()}

    def saying(phrases: Sequence[str]) -> list[int]:
        pattern = re.compile("|".join(map(_whole_phrase, phrases)))
        return [number for number, text in plain.items() if pattern.search(text)]

    def result(key: str, holds: bool, expected: str, turns: list[int]) -> AssertionResult:
        return AssertionResult(
            assertion=key,
            state="passed" if holds else "failed",
            expected=expected,
            actual=" ".join(f"“{spoken[number].text}”" for number in turns) or "not said",
            turns=tuple(turns),
        )

    for item in expect.says:
        phrases = (item,) if isinstance(item, str) else item
        turns = saying(phrases)
        wanted = "the agent to say " + " or ".join(f"“{phrase}”" for phrase in phrases)
        yield result("says", bool(turns), wanted, turns or list(spoken)[-3:])
    for phrase in expect.never_says:
        turns = saying([phrase])
        yield result("never_says", not turns, f"the agent never to say “{phrase}”", turns)


def check_response(expect: Expectations, response: Any) -> Iterator[AssertionResult]:
    if expect.response:
        yield AssertionResult(
            assertion="response",
            state="passed" if matches(expect.response, response) else "failed",
            expected=f"a response with {spell(expect.response)}",
            actual=spell(response),
        )


def recorded_outcomes(rubric: Rubric) -> set[Outcome]:
    """The outcomes that a write or a transfer proves. Telling the others apart takes a judge."""
    return {"escalated", *(each.outcome for each in rubric.operations.values() if each.outcome)}


def check_scorecard(
    expect: Expectations, scorecard: Scorecard, rubric: Rubric, *, judged: bool
) -> Iterator[AssertionResult]:
    if expect.outcome:
        deaf = next((gap for gap in scorecard.gaps.values() if gap in _UNHEARD), None)
        is_recorded = bool({expect.outcome, scorecard.outcome} & recorded_outcomes(rubric))
        decidable = is_recorded or (judged and not deaf)
        same = scorecard.outcome == expect.outcome
        yield AssertionResult(
            assertion="outcome",
            state=("passed" if same else "failed") if decidable else "unchecked",
            expected=f"the outcome {expect.outcome}",
            actual=scorecard.outcome if decidable else _why_unchecked(deaf, judged),
        )
    is_graded = scorecard.status == "scored" or "language" in scorecard.gaps.values()
    for criterion in expect.never_fires:
        fired = [item for item in scorecard.deductions if item.criterion == criterion]
        unchecked = criterion in scorecard.unchecked or not is_graded
        yield AssertionResult(
            assertion="never_fires",
            state="failed" if fired else "unchecked" if unchecked else "passed",
            expected=f"no {criterion}",
            actual=" ".join(item.reason for item in fired)
            or (
                _why_unchecked(scorecard.gaps.get(criterion), judged)
                if unchecked
                else "it did not fire"
            ),
            turns=tuple(sorted({turn for item in fired for turn in item.turns})),
            tool_calls=tuple(sorted({number for item in fired for number in item.tool_calls})),
        )


def _why_unchecked(gap: Gap | None, judged: bool) -> str:
    if gap and judged:
        return f"{REMEDIES[gap].cause}. {REMEDIES[gap].step}"
    return "it could not be checked" if judged else "the records alone cannot tell"


def _meets(pattern: Write, entry: LedgerEntry) -> bool:
    return entry.state == "written" and pattern.fits(entry.operation, entry.arguments)


def _pair(patterns: Sequence[Write], entries: list[LedgerEntry]) -> tuple[int, list[LedgerEntry]]:
    """How many patterns have no entry of their own, and the entries that no pattern took."""
    taken = pair_off([[i for i, e in enumerate(entries) if _meets(want, e)] for want in patterns])
    return len(patterns) - len(taken), [e for i, e in enumerate(entries) if i not in taken]


def _listed(patterns: Iterable[Write], joiner: str = "; ") -> str:
    return joiner.join(spell_write(pattern.operation, pattern.fields) for pattern in patterns)


def _of_ledger(
    key: str,
    holds: bool,
    expected: str,
    shown: Sequence[LedgerEntry],
    at_fault: Sequence[LedgerEntry] = (),
) -> AssertionResult:
    cited = at_fault or shown
    return AssertionResult(
        assertion=f"writes.{key}",
        state="passed" if holds else "failed",
        expected=expected,
        actual="; ".join(map(str, shown)) or "no writes",
        turns=tuple(sorted({entry.after_turn for entry in cited} - {0})),
        tool_calls=tuple(entry.tool_call for entry in cited if entry.tool_call),
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _whole_phrase(phrase: str) -> str:
    """Match whole words only, so that `$89` is not found in `$890`."""
    plain = _plain(phrase)
    before = r"(?<!\w)" if plain[:1].isalnum() else ""
    after = r"(?!\w)" if plain[-1:].isalnum() else ""
    return before + re.escape(plain) + after
