"""A scorecard for a terminal: the verdict, then each deduction over the turns that it cites."""

import textwrap
from collections.abc import Iterator

from scoring.audio.figures import in_words
from scoring.call import Call
from scoring.coverage import BASES, REMEDIES, main_gap
from scoring.errors import printable
from scoring.rubric import Rubric
from scoring.scorecard import Deduction, Scorecard

WIDTH = 100
MAX_CITED = 6
MAX_TURN_CHARACTERS = 240


def scorecard_text(card: Scorecard, call: Call, rubric: Rubric) -> str:
    lines = [printable(f"{card.call_id}  {_headline(card)}")]
    lines += [_wrapped(line, 2) for line in _summary(card)]
    for deduction in card.deductions:
        lines.append(_wrapped(_finding(deduction, card, rubric), 2))
        lines += [_wrapped(line, 6) for line in _cited(deduction, call)]
    lines += [_wrapped(line, 2) for line in _coverage(card, rubric)]
    return "\n".join(lines)


def _headline(card: Scorecard) -> str:
    if card.score is None:
        return f"{card.status.replace('_', ' ')}: {card.status_reason}"
    notes = [
        f"{card.uncapped_score:.1f} before caps" if card.score != card.uncapped_score else "",
        "provisional" if card.provisional else "",
        "partly checked" if card.partly_checked and card.band != "partly_checked" else "",
    ]
    remark = ", ".join(filter(None, notes))
    band = (card.band or "").replace("_", " ")
    return f"{card.score:.1f} {band}" + (f" ({remark})" if remark else "")


def _summary(card: Scorecard) -> Iterator[str]:
    cause = f" ({card.outcome_cause.rstrip('.')})" if card.outcome_cause else ""
    supplied = f" The call came marked {card.supplied_outcome}." if card.supplied_outcome else ""
    yield f"Intent: {card.intent or 'not found'}. Outcome: {card.outcome}{cause}.{supplied}"
    if card.score is not None:
        scores = card.dimensions.items()
        yield ", ".join(f"{name} {'n/a' if n is None else f'{n:g}'}" for name, n in scores)
    if figures := in_words(card.voice):
        yield "Voice: " + "; ".join(f"{name.lower()} {value}" for name, value in figures)


def _coverage(card: Scorecard, rubric: Rubric) -> Iterator[str]:
    if card.coverage:
        main = main_gap(card.gaps, rubric.cap_criteria)
        step = f" To check more: {REMEDIES[main].step}" if main else ""
        yield f"Checks made: {card.coverage.checked} of {card.coverage.applicable}.{step}"
    for gap in dict.fromkeys(map(card.gaps.get, card.unchecked)):
        names = ", ".join(name for name in card.unchecked if card.gaps.get(name) == gap)
        yield f"Unchecked: {names}" + (f". {REMEDIES[gap].cause}." if gap else "")
    if card.inferred_tools:
        yield f"Tools whose meaning was inferred: {', '.join(card.inferred_tools)}"
    if card.unknown_tools:
        yield f"Tools not in the rubric: {', '.join(card.unknown_tools)}"


def _finding(deduction: Deduction, card: Scorecard, rubric: Rubric) -> str:
    title = rubric.title_of(deduction.criterion)
    caps = [f", cap {cap.max:g}" for cap in card.caps if cap.criterion == deduction.criterion]
    basis = f" Rests on {BASES[deduction.basis]}." if deduction.basis else ""
    cost = f"-{deduction.points:g} {title} ({deduction.dimension}{''.join(caps)})"
    return f"{cost}: {deduction.reason}{basis}"


def _cited(deduction: Deduction, call: Call) -> Iterator[str]:
    for number in deduction.turns[:MAX_CITED]:
        turn = call.turns[number - 1]
        words = "(silence)" if turn.is_silence else _excerpt(turn.text, deduction.quote)
        yield f"turn {number}, {turn.speaker}: {words}"
    if further := deduction.turns[MAX_CITED:]:
        yield f"and turns {', '.join(map(str, further))}"
    for number, tool_call in call.numbered_tool_calls():
        if number in deduction.tool_calls:
            yield f"tool call {number}: {tool_call.name} ({tool_call.status})"


def _excerpt(text: str, quote: str) -> str:
    """A long turn is cut down to the part that holds the quote."""
    if len(text) <= MAX_TURN_CHARACTERS:
        return text
    start = max(text.find(quote) - MAX_TURN_CHARACTERS // 4, 0)
    end = start + MAX_TURN_CHARACTERS
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def _wrapped(text: str, indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(
        printable(text), WIDTH, initial_indent=margin, subsequent_indent=margin + "  "
    )
