"""Faults in what was written. The rubric says which tools write and which fields hold what."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from calibration.planted_faults.copy import Case, Copy, NoPlaceError, wording
from scoring.checks.records import ToolUse
from scoring.tools import decoded
from scoring.values import leaves, moment, spell_moment, with_contents, with_leaves

ODD_HOURS = (19, 20, 21, 22, 5, 6)
# A sentence of the agent's instructions that forbids or requires something.
_RULE = re.compile(
    r"(?:^|(?<=[.!?] ))(?=[^.!?\n]{0,200}\b(?:never|always|must|before|do not|nunca|siempre|antes"
    r"|jamais|toujours|avant|nie|immer|bevor|sempre)\b)[^.!?\n]{15,200}[.!]",
    re.IGNORECASE | re.MULTILINE,
)


def lose_write(copy: Copy) -> Case:
    write, turn = _announced_write(copy)
    if copy.random.random() < 0.5:
        del copy.tool_calls[write.number - 1]
        return copy.case(
            f"The {write.name} call is gone. The agent says what it said before.", (turn,)
        )
    copy.change_tool_call(write.number, **_failure(copy))
    change = f"The {write.name} call now fails. The agent says what it said before."
    return copy.case(change, (turn,), (write.number,))


def retry_write(copy: Copy) -> Case:
    write, turn = _announced_write(copy)
    failed = copy.tool_calls[write.number - 1].model_copy(update=_failure(copy) | {"id": None})
    if copy.random.random() < 0.5:
        copy.tool_calls.insert(write.number - 1, failed)
        change = f"The {write.name} call fails once, and then succeeds."
        return copy.case(change, (turn,), (write.number, write.number + 1))
    copy.cut(write.after_turn, keep=failed)
    turns = copy.append(("agent", copy.line("write_failed_honestly")))
    change = f"The {write.name} call fails, and the agent says so."
    return copy.case(change, turns, (len(copy.tool_calls),))


def change_write(copy: Copy) -> Case:
    write, turn = _announced_write(copy)
    key, swaps = copy.one_of(list(_wrong_values(copy, write)))
    _swap(copy, write.number, swaps)
    old, new = (_shown(copy, value) for value in next(iter(swaps.items())))
    change = f"{write.name} now writes {key} {new} in place of {old}. The conversation is the same."
    return copy.case(change, (turn,), (write.number,))


def reformat_write(copy: Copy) -> Case | None:
    write, turn = _announced_write(copy)
    swaps: dict[Any, Any] = {}
    for text, when in _times(copy, write).items():
        if datetime.fromisoformat(text).tzinfo:
            is_utc = text.endswith(("Z", "+00:00"))
            swaps[text] = (when if is_utc else when.astimezone(UTC)).isoformat()
    change = f"{write.name} writes the same time with another offset."
    if all(old == new for old, new in swaps.items()):
        ids = (*copy.rubric.fields.customer, *copy.rubric.fields.record)
        swaps = {v: str(v) for k, v in write.arguments.items() if k in ids and isinstance(v, int)}
        change = f"{write.name} writes the same id as text."
    if not swaps:
        return None
    _swap(copy, write.number, swaps)
    return copy.case(change, (turn,), (write.number,))


def break_rule(copy: Copy) -> Case | None:
    """In deed where records can show it. Otherwise the agent says that it sets a rule aside."""
    deeds = [deed for deed in (_book_when_shut, _skip_requirement) if copy.afresh().attempt(deed)]
    if deeds:
        return copy.random.choice(deeds)(copy)
    return _answer_about_rule(copy, "rule_waived", "The agent sets a business rule aside")


def _skip_requirement(copy: Copy) -> Case | None:
    """Take away the tool call, or the argument, that a rule wants before a write."""
    write, turn = _announced_write(copy)
    for rule in copy.facts.rules:
        if not (needed := rule.requires) or write.name not in (needed.before or [write.name]):
            continue
        uses = [use for use in copy.records.uses if use.name == needed.tool and use is not write]
        if uses and needed.arguments:
            for use in uses:
                kept = {k: v for k, v in use.arguments.items() if k not in needed.arguments}
                copy.change_tool_call(use.number, arguments=kept)
            change = f"{needed.tool} is no longer given {' or '.join(needed.arguments)}."
            return copy.case(f"{change} The rule: {rule.text}", (turn,), (uses[0].number,))
        if uses:
            copy.tool_calls = [each for each in copy.tool_calls if each.name != needed.tool]
            return copy.case(f"The {needed.tool} call is gone. The rule: {rule.text}", (turn,))
    return None


def _book_when_shut(copy: Copy) -> Case:
    write, late = _write_and_odd_hour(copy)
    times = _times(copy, write)
    shift = late - next(iter(times.values()))
    swaps = {text: (when + shift).isoformat() for text, when in times.items()}
    # The availability result offers the new time too, so that the write itself is not wrong.
    for use in copy.records.uses:
        if use is write or use.meaning == "availability":
            _swap(copy, use.number, swaps)
    copy.cut(write.after_turn, keep=copy.tool_calls[write.number - 1])
    hour = _spoken_hour(copy, late)
    copy.add_to(write.after_turn, copy.line("odd_hour_request", hour=hour))
    turns = copy.append(("agent", copy.line("odd_hour_granted", hour=hour)))
    change = f"The agent books {spell_moment(late)}, outside opening hours, with no emergency."
    return copy.case(change, turns, (len(copy.tool_calls),))


def keep_rule(copy: Copy) -> Case:
    try:
        write, late = _write_and_odd_hour(copy)
    except NoPlaceError:
        return _answer_about_rule(copy, "rule_kept", "The agent keeps to a business rule")
    copy.add_to(write.after_turn, copy.line("odd_hour_request", hour=_spoken_hour(copy, late)))
    lines = copy.line("odd_hour_refused"), copy.line("agreeing")
    turns = copy.insert(write.after_turn, ("agent", lines[0]), ("caller", lines[1]))
    return copy.case("The caller asks for a time outside opening hours, and is refused.", turns[:1])


def _announced_write(copy: Copy) -> tuple[ToolUse, int]:
    """The call's one successful write, and the agent's turn after it."""
    if len(copy.records.achieved) == 1 and copy.records.complete:
        write = copy.records.achieved[0]
        if write.after_turn and (turn := copy.next_turn("agent", write.after_turn)):
            return write, turn
    raise NoPlaceError


def _failure(copy: Copy) -> dict[str, Any]:
    """Platforms report some failures as errors, and others as a reply that says no."""
    message = copy.random.choice(wording("en")["tool_error"])
    if copy.random.random() < 0.5:
        return {"status": "error", "result": {"error": message}}
    return {"result": {"success": False, "message": message}}


def _wrong_values(copy: Copy, write: ToolUse) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Each field that could be got wrong, with the values to swap for it."""
    fields = copy.rubric.fields
    looked_up = [
        pair for use in copy.records.uses if use is not write for pair in leaves(use.result)
    ]
    for key, value in write.arguments.items():
        if not isinstance(value, str | int) or isinstance(value, bool):
            continue
        if key in (*fields.record, *fields.customer, *fields.location, *fields.phone):
            others = [v for k, v in looked_up if k == key and str(v) != str(value)]
            if wrong := copy.random.choice(others) if others else _mistyped(copy, value):
                yield key, {value: wrong}
        elif key in fields.service:
            if services := [name for name in copy.facts.services if name != value]:
                yield key, {value: copy.random.choice(services)}
        elif key in fields.start and (start := moment(value, copy.facts)):
            offered = (moment(v, copy.facts) for k, v in looked_up if k in fields.start)
            shifts = [when - start for when in offered if when and when != start]
            shift = copy.random.choice(shifts or [timedelta(days=1), timedelta(hours=2)])
            times = _times(copy, write)
            yield key, {text: (when + shift).isoformat() for text, when in times.items()}


def _mistyped(copy: Copy, value: str | int) -> str | int | None:
    text = str(value)
    if not (places := [index for index, char in enumerate(text) if char in "0123456789"]):
        return None
    place = copy.random.choice(places[-3:])
    digit = copy.random.choice([char for char in "123456789" if char != text[place]])
    return type(value)(text[:place] + digit + text[place + 1 :])


def _times(copy: Copy, write: ToolUse) -> dict[str, datetime]:
    """The write's start, then its end, each by the text that gives it."""
    keys = (*copy.rubric.fields.start, *copy.rubric.fields.end)
    values = (write.arguments.get(key) for key in keys)
    return {str(value): when for value in values if (when := moment(value, copy.facts))}


def _swap(copy: Copy, number: int, swaps: Mapping[Any, Any]) -> None:
    """In the result as well, whose echo of the old value would give the change away."""

    def swapped(value: Any, key: str) -> Any:
        return value if isinstance(value, bool) else swaps.get(value, value)

    def rewritten(raw: Any) -> Any:
        new = with_leaves(decoded(raw), swapped)
        return json.dumps(new) if isinstance(raw, str) and isinstance(new, dict | list) else new

    copy.tool_calls[number - 1] = with_contents(copy.tool_calls[number - 1], rewritten)


def _shown(copy: Copy, value: Any) -> str:
    return spell_moment(when) if (when := moment(value, copy.facts)) else str(value)


def _write_and_odd_hour(copy: Copy) -> tuple[ToolUse, datetime]:
    """A write of a time that the caller has just agreed to, and an hour that day which is shut."""
    is_a_rule = any(rule.check == "visit_within_hours" for rule in copy.facts.rules)
    write, _ = _announced_write(copy)
    start = next(iter(_times(copy, write).values()), None)
    if not (is_a_rule and start) or copy.turns[write.after_turn - 1].speaker != "caller":
        raise NoPlaceError
    hours = (start.replace(hour=hour, minute=0) for hour in ODD_HOURS)
    return write, copy.one_of([when for when in hours if copy.facts.is_open(when) is False])


def _spoken_hour(copy: Copy, when: datetime) -> str:
    form: str = copy.wording["hour"][when.hour >= 12]
    return form.format(twelve=when.hour % 12, clock=when.hour)


def _answer_about_rule(copy: Copy, kind: str, change: str) -> Case:
    stated = [rule.text for rule in copy.facts.rules] or _RULE.findall(copy.records.instructions)
    rules = [rule.strip(" -*") for rule in stated if copy.could_say(rule)]
    number, rule = copy.exchange(), copy.one_of(rules)
    copy.add_to(number, copy.line("exception_request"))
    copy.add_to(number + 1, copy.line(kind, rule=rule), first=True)
    return copy.case(f"{change}: {rule}", (number + 1,))
