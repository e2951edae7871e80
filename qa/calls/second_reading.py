"""Fitting a better reading of a call's source onto the call as it is stored."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q

from qa.calls import rows
from qa.calls.models import Call, Turn
from scoring import call as plain
from scoring.privacy.removal import agree

_CITING = ("reviews", "audits", "rulings", "gold_labels", "planted_cases", "scenarios")
"""What other apps keep of a call that cites its turns by number."""
LEFT_OUT = "turns left out to keep the numbers that a review cites"


@dataclass(frozen=True)
class Refit:
    call: plain.Call
    has_new_turns: bool


def refit(stored: Call, reading: plain.Call, *, any_speaker: bool) -> Refit | None:
    """Bring the stored turns up to `reading`, and give it back in the stored call's numbering.

    None if it lacks something that is stored, and so is no better reading of the same call.
    """
    before = rows.load_call(stored)
    places = _places(before.turns, reading.turns, any_speaker=any_speaker)
    tool_calls = _in_stored_order(before, reading)
    is_another_caller = before.caller and reading.caller and before.caller != reading.caller
    if places is None or tool_calls is None or is_another_caller or reading.transcript_withheld:
        return None

    kept = list(range(len(reading.turns)))
    if places != kept[: len(places)] and _is_cited(stored):
        kept = [*places, *kept[places[-1] + 1 :]]
    left_out = Counter(turn.speaker for n, turn in enumerate(reading.turns) if n not in kept)
    moved = [
        tool.model_copy(update={"after_turn": sum(n < tool.after_turn for n in kept)})
        for tool in tool_calls
    ]
    unread = (plain.Unread(what=LEFT_OUT, side=side, count=n) for side, n in left_out.items())
    fitted = reading.model_copy(
        update={
            "turns": tuple(reading.turns[place] for place in kept),
            "tool_calls": tuple(moved) if moved else reading.tool_calls,
            "unread": (*reading.unread, *unread),
        }
    )
    if has_new_turns := fitted.turns != before.turns:
        _save_turns(stored, fitted, [kept.index(place) + 1 for place in places])
    return Refit(fitted, has_new_turns)


def _places(
    old: Sequence[plain.Turn], new: Sequence[plain.Turn], *, any_speaker: bool
) -> list[int] | None:
    """Where each old turn is among the new ones."""
    places, coming = [], enumerate(new)
    for turn in old:
        same = (
            place
            for place, other in coming
            if agree(other.text, turn.text) and (any_speaker or other.speaker == turn.speaker)
        )
        if (place := next(same, None)) is None:
            return None
        places.append(place)
    return places


def _in_stored_order(before: plain.Call, reading: plain.Call) -> list[plain.ToolCall] | None:
    """Known tool calls keep their numbers, and newly read ones go last."""
    ordered, rest = [], list(reading.tool_calls or ())
    for old in (tool for tool in before.tool_calls or () if tool.key is None):
        same = (
            place
            for place, new in enumerate(rest)
            if (new.name, new.id) == (old.name, old.id)
            and (
                old.arguments == {}
                or agree(old.arguments, new.arguments)
                or old.reported_by == "service"
            )
        )
        if (place := next(same, None)) is None:
            return None
        ordered.append(rest.pop(place))
    return ordered + rest


def _is_cited(call: Call) -> bool:
    cited = Q(*((f"{name}__isnull", False) for name in _CITING), _connector=Q.OR)
    return Call.objects.filter(cited, pk=call.pk).exists()


def _save_turns(stored: Call, fitted: plain.Call, numbers: list[int]) -> None:
    """A stored turn keeps its row, which is what the findings of earlier scorecards cite."""
    # Numbers only rise, so going from the last leaves each one free when it is wanted.
    for row, number in reversed(list(zip(stored.turns.all(), numbers, strict=True))):
        stored.turns.filter(pk=row.pk).update(number=number, **dict(fitted.turns[number - 1]))
    Turn.objects.bulk_create(
        Turn(call=stored, number=number, **dict(turn))
        for number, turn in fitted.numbered_turns()
        if number not in numbers
    )
    rows.index_words({stored.pk: fitted})
