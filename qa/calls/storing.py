"""Taking in transcripts and evidence, in any order and any number of times."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Cast
from django.utils import timezone

from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls import rows, shared_texts
from qa.calls.building import rebuild
from qa.calls.bulk import copy_records, copy_rows, json_text, reserve_ids
from qa.calls.erased_calls import Named, are_erased
from qa.calls.models import Alias, Call, SourceEvent
from qa.calls.models.source import READING
from qa.calls.scoring import queue_scoring
from qa.calls.second_reading import refit
from scoring import call as plain
from scoring.evidence import Evidence
from scoring.formats.speakers import GUESSED, LABELS
from scoring.privacy.removal import agree, call_without_secrets, evidence_without_secrets

Result = Literal["created", "updated", "duplicate", "conflict", "erased"]


@dataclass(frozen=True)
class Arrival:
    """What became of one transcript."""

    call_id: str
    pk: int
    """0 for an erased call, which has no row."""
    result: Result


@transaction.atomic
def store_calls(
    *,
    agent: Agent,
    calls: Sequence[plain.Call],
    kind: str = Call.Kind.LIVE,
    audit_rate: float | None = None,
    bulk: bool = False,
    are_clean: bool = False,
    draw: Callable[[], float] = random.random,
) -> list[Arrival]:
    """Store a batch of transcripts and queue them for scoring, `bulk` ones behind live calls.

    `are_clean` says that their card and id numbers have been removed already.
    """
    if kind != Call.Kind.SCENARIO_RUN and not are_clean:
        calls = list(map(call_without_secrets, calls))
    lock_agent(agent)
    erased = are_erased(agent, [Named.of(call) for call in calls])
    kept = [call for call, is_gone in zip(calls, erased, strict=True) if not is_gone]
    stored = iter(_store(agent, kept, kind, audit_rate, bulk, draw))
    return [
        Arrival(call.id, 0, "erased") if is_gone else next(stored)
        for call, is_gone in zip(calls, erased, strict=True)
    ]


def _store(
    agent: Agent,
    calls: Sequence[plain.Call],
    kind: str,
    audit_rate: float | None,
    bulk: bool,
    draw: Callable[[], float],
) -> list[Arrival]:
    stored = agent.calls.filter(external_id__in={call.id for call in calls})
    pks = dict(stored.values_list("external_id", "pk"))
    first_seen = {call.id: call for call in reversed(calls) if call.id not in pks}
    new = [first_seen.pop(call.id) for call in calls if call.id in first_seen]
    if new:
        rate = agent.audit_rate if audit_rate is None else audit_rate
        created = dict(zip(reserve_ids(Call, len(new)), new, strict=True))
        _insert(agent, created, kind, rate if kind == Call.Kind.LIVE else 0, bulk, draw)
        _join_waiting_evidence(agent, created)
        pks |= {call.id: pk for pk, call in created.items()}

    unannounced = {call.id for call in new}
    repeats = _Repeats(agent, [pks[call.id] for call in calls] if len(new) < len(calls) else [])
    arrivals = []
    for call in calls:
        result = "created" if call.id in unannounced else repeats.receive(call, bulk=bulk)
        unannounced.discard(call.id)
        arrivals.append(Arrival(call.id, pks[call.id], result))
    if any(arrival.result in ("created", "updated") for arrival in arrivals):
        queue_scoring(agent, bulk=bulk)
    return arrivals


@transaction.atomic
def store_evidence(*, agent: Agent, evidence: Evidence) -> Call | None:
    """Add evidence to the call that it names, or keep it until that call arrives."""
    lock_agent(agent)
    names, payload = (
        sorted(evidence.ids),
        evidence_without_secrets(evidence).model_dump(mode="json"),
    )
    if any(are_erased(agent, [Named(names)])):
        return None
    call = find_call(agent, names)
    event = {"agent": agent, "call": call, "kind": SourceEvent.Kind.EVIDENCE}
    earlier = SourceEvent.objects.filter(call_ids__contains=names, **event)
    if not any(agree(payload, other) for other in earlier.values_list("payload", flat=True)):
        SourceEvent.objects.create(call_ids=names, payload=payload, **event)
        if call and rebuild(call):
            queue_scoring(agent, bulk=False)
    return call


def find_call(agent: Agent, call_ids: Sequence[str]) -> Call | None:
    """The call that has one of these ids, or else one of these aliases."""
    return (
        agent.calls.filter(external_id__in=call_ids).first()
        or Call.objects.filter(aliases__agent=agent, aliases__name__in=call_ids).first()
    )


def _insert(
    agent: Agent,
    calls: dict[int, plain.Call],
    kind: str,
    audit_rate: float,
    bulk: bool,
    draw: Callable[[], float],
) -> None:
    now = timezone.now()

    def record(pk: int, call: plain.Call, texts: dict[str, str | None]) -> dict[str, Any]:
        drawn = draw() < audit_rate
        fields = rows.call_fields(call)
        return {
            **fields,
            **texts,
            "id": pk,
            "agent_id": agent.pk,
            "kind": str(kind),
            "details": json_text(fields["details"]),
            "arrived_at": now,
            "scoring_due_at": now,
            "scoring_is_bulk": bulk,
            "audit_probability": audit_rate,
            "drawn_for_audit": drawn,
            "audits_due": int(drawn),
        }

    rows.index_words(calls)
    texts = shared_texts.store_texts(agent.pk, calls.values())
    copy_records(Call, map(record, calls, calls.values(), texts))
    copy_rows(
        SourceEvent,
        ("agent_id", "call_id", "kind", "payload", "reading", "received_at"),
        (
            (agent.pk, pk, "transcript", json_text(rows.transcript_payload(call)), READING, now)
            for pk, call in calls.items()
        ),
    )
    rows.insert_turns(calls)
    rows.insert_tool_calls(calls)
    Alias.objects.bulk_create(
        (
            Alias(agent=agent, call_id=pk, name=name)
            for pk, call in calls.items()
            for name in call.aliases
        ),
        ignore_conflicts=True,
    )


def _join_waiting_evidence(agent: Agent, calls: dict[int, plain.Call]) -> None:
    pks = {name: pk for pk, call in calls.items() for name in (*call.aliases, call.id)}
    # One parameter. Given a list, Django would build an expression for each name.
    sought = Cast(Value(list(pks)), SourceEvent._meta.get_field("call_ids"))
    waiting = SourceEvent.objects.filter(agent=agent, call=None, call_ids__overlap=sought)
    names = {name for names in waiting.values_list("call_ids", flat=True) for name in names}
    for call in Call.objects.filter(pk__in={pks[name] for name in names & pks.keys()}):
        rebuild(call)


class _Repeats:
    """Sorts transcripts that come under a known id into duplicates, fuller copies and conflicts."""

    def __init__(self, agent: Agent, pks: Sequence[int]) -> None:
        self._calls = {call.external_id: call for call in agent.calls.filter(pk__in=pks)}
        texts = shared_texts.load_texts(calls := list(self._calls.values()))
        self._texts = {call.pk: its for call, its in zip(calls, texts, strict=True)}
        self._payloads: dict[int | None, list[dict[str, Any]]] = defaultdict(list)
        self._read_earlier: set[int | None] = set()
        for event in SourceEvent.objects.filter(call__in=pks, kind=SourceEvent.Kind.TRANSCRIPT):
            self._payloads[event.call_id].append(event.payload)
            if event.reading < READING:
                self._read_earlier.add(event.call_id)

    def receive(self, call: plain.Call, *, bulk: bool) -> Result:
        stored = self._calls[call.id]
        known, payload = self._payloads[stored.pk], rows.transcript_payload(call)
        same_words = _has_same_words(stored, call)
        is_copy = same_words and any(agree(payload, other) for other in known)
        is_known = is_copy and not self._adds_texts(stored, call)
        # A vendor's reader may now time the same turns better, which no payload shows.
        is_timed = "source" in call.metadata or any(turn.speech for turn in call.turns)
        may_differ = is_timed or not is_known
        if may_differ and (result := self._read_again(stored, call, bulk=bulk)):
            return result
        if is_known:
            return "duplicate"

        was_withheld = stored.details.get("transcript_withheld", False)
        is_same_call = (same_words or was_withheld or call.transcript_withheld) and all(
            _may_be_one_call(payload, other) for other in known
        )
        if not is_same_call:
            SourceEvent.objects.get_or_create(
                kind=SourceEvent.Kind.CONFLICT,
                payload=call.to_json(),
                agent_id=stored.agent_id,
                call=stored,
            )
            return "conflict"

        self._keep(stored, payload)
        if was_withheld and not same_words and not stored.turns.exists():
            rows.insert_turns({stored.pk: call})
            rows.index_words({stored.pk: call})
        return "updated" if rebuild(stored, bulk=bulk, copy=call) else "duplicate"

    def _read_again(self, stored: Call, call: plain.Call, *, bulk: bool) -> Result | None:
        """For a call that an earlier reader stored, or one whose agent was guessed or chosen."""
        has_labels = LABELS in call.metadata and LABELS in stored.details.get("metadata", {})
        if has_labels and GUESSED in call.metadata:
            words = list(stored.turns.values_list("text", flat=True))
            return "duplicate" if agree(words, [turn.text for turn in call.turns]) else None
        if not (has_labels or stored.pk in self._read_earlier):
            return None
        if (fit := refit(stored, call, any_speaker=has_labels)) is None:
            return None
        if has_labels:
            stored.source_events.filter(kind=SourceEvent.Kind.TRANSCRIPT).delete()
            self._payloads[stored.pk].clear()
        self._keep(stored, rows.transcript_payload(fit.call))
        changed = rebuild(stored, bulk=bulk, copy=fit.call, has_new_turns=fit.has_new_turns)
        return "updated" if changed else "duplicate"

    def _keep(self, stored: Call, payload: dict[str, Any]) -> None:
        if payload not in self._payloads[stored.pk]:
            self._payloads[stored.pk].append(payload)
            stored.source_events.create(
                agent_id=stored.agent_id,
                kind=SourceEvent.Kind.TRANSCRIPT,
                payload=payload,
                reading=READING,
            )

    def _adds_texts(self, stored: Call, call: plain.Call) -> bool:
        texts = self._texts[stored.pk]
        self._texts[stored.pk] = shared_texts.fuller_texts(call.model_copy(update=texts), call)
        return self._texts[stored.pk] != texts


def _has_same_words(stored: Call, call: plain.Call) -> bool:
    """A call from before numbers were removed on arrival still has its own."""
    return stored.transcript_fingerprint == call.transcript_fingerprint() or agree(
        list(stored.turns.values_list("speaker", "text")),
        [(turn.speaker, turn.text) for turn in call.turns],
    )


def _may_be_one_call(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """A copy may hold more or less than another, but may not disagree on who called or what ran."""
    if one.get("caller") and other.get("caller") and one["caller"] != other["caller"]:
        return False
    requests = (
        [
            (tool["name"], tool.get("arguments"))
            for tool in payload.get("tool_calls", ())
            if "reported_by" not in tool
        ]
        for payload in (one, other)
    )
    # An export has the service's copy in place of the platform's, so it is compared by the rest.
    shorter, longer = sorted(requests, key=len)
    return all(any(agree(request, other) for other in longer) for request in shorter)
