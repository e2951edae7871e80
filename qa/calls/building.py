"""Building a call again from its source events, when another one has arrived."""

import json
from collections.abc import Sequence

from qa.calls import rows, shared_texts
from qa.calls.models import Alias, Call, SourceEvent, ToolCall
from qa.calls.signals import secrets_removed
from scoring import call as plain
from scoring.evidence import Evidence, assemble, tool_call_keys
from scoring.privacy.removal import kinds_removed


def rebuild(
    call: Call, *, bulk: bool = False, copy: plain.Call | None = None, has_new_turns: bool = False
) -> bool:
    """Bring a call's rows up to date. If that changed the call, it is due for scoring again.

    The caller holds the agent's lock. `copy` has just arrived, and may have fuller instructions.
    """
    before = rows.load_call(call)
    built = _build(call, before)
    while _adopt_waiting_evidence(call, built):
        built = _build(call, before)

    built = built.model_copy(update=shared_texts.fuller_texts(before, copy or before))
    earlier_texts = {call.instructions_id, call.tools_id}
    fields = rows.call_fields(built) | shared_texts.store_texts(call.agent_id, [built])[0]
    for name, value in fields.items():
        setattr(call, name, value)
    _update_tool_calls(call, built)
    # Turns that were withheld at first are already in `before`, but its flag still differs.
    if rows.load_call(call) == before and not has_new_turns:
        return False
    Call.objects.filter(pk=call.pk).score_afresh(bulk=bulk, **fields)
    rows.index_changed_fields(call.pk, built)
    shared_texts.delete_unused(earlier_texts - {call.instructions_id, call.tools_id})
    if kinds_removed(built):
        secrets_removed.send(Call, call=call)
    return True


def set_timings(
    call: Call, timings: Sequence[tuple[plain.Span, ...] | None] | None, *, one_channel: bool
) -> bool:
    """Give each turn its speech, or with None take it away. The caller holds the agent's lock."""
    before, turns = rows.load_call(call), list(call.turns.all())
    for turn, speech in zip(turns, timings or [None] * len(turns), strict=True):
        call.turns.filter(pk=turn.pk).update(speech=speech)
    call.details["one_channel"] = one_channel and bool(timings)
    return rows.load_call(call) != before and rebuild(call, bulk=True, has_new_turns=True)


def _build(call: Call, before: plain.Call) -> plain.Call:
    events = list(call.source_events.exclude(kind=SourceEvent.Kind.CONFLICT))
    copies = [event for event in events if event.kind == SourceEvent.Kind.TRANSCRIPT]
    if not before.turns:  # Only the latest reader can say why there are none.
        latest = max(copy.reading for copy in copies)
        copies = [copy for copy in copies if copy.reading == latest]
    # It describes the stored turns' timings, which may have come from a recording.
    mix = {"one_channel": True} if before.one_channel else {}
    transcript = plain.Call(**max(copies, key=_fullness).payload | mix, turns=before.turns)
    evidence = (event.payload for event in events if event.kind == SourceEvent.Kind.EVIDENCE)
    return assemble(transcript, [Evidence.model_validate(payload) for payload in evidence])


def _fullness(copy: SourceEvent) -> tuple[bool, int, int, int, str]:
    """Ranks copies of a transcript by content and reader, so order of arrival cannot matter."""
    payload, text = copy.payload, json.dumps(copy.payload, sort_keys=True)
    has_turns = not payload.get("transcript_withheld")
    return has_turns, len(payload.get("tool_calls", ())), copy.reading, len(text), text


def _adopt_waiting_evidence(call: Call, built: plain.Call) -> bool:
    """Evidence can name a further alias, under which more may be waiting."""
    Alias.objects.bulk_create(
        (Alias(agent_id=call.agent_id, call=call, name=name) for name in built.aliases),
        ignore_conflicts=True,
    )
    waiting = SourceEvent.objects.filter(
        agent_id=call.agent_id, call=None, call_ids__overlap=[built.id, *built.aliases]
    )
    return waiting.update(call=call) > 0


def _update_tool_calls(call: Call, built: plain.Call) -> None:
    """A known tool call keeps its row and number, since findings cite it. A new one goes last."""
    wanted = dict(zip(tool_call_keys(built), built.tool_calls or (), strict=True))
    stored = list(call.tool_calls.all())
    by_key = {row.key: row for row in stored}
    # A record that only the service had is gone once the platform's copy turns up to match it.
    merged = [row for row in stored if row.key not in wanted]
    for key, tool_call in wanted.items():
        fields = rows.tool_call_fields(tool_call) | {"key": key}
        row = by_key.get(key) or next((old for old in merged if old.name == tool_call.name), None)
        if row is None:
            stored.append(ToolCall.objects.create(call=call, number=len(stored) + 1, **fields))
        elif any(getattr(row, name) != value for name, value in fields.items()):
            ToolCall.objects.filter(pk=row.pk).update(**fields)
        merged = [old for old in merged if old != row]
    for twin in reversed(merged):
        # It would count twice. Deductions cite rows, so closing the gap leaves them true.
        twin.delete()
        for later in call.tool_calls.filter(number__gt=twin.number):
            ToolCall.objects.filter(pk=later.pk).update(number=later.number - 1)
