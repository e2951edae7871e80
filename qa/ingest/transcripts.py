"""Recordings that have no transcript: each becomes a call, and is kept for playback."""

from collections.abc import Callable
from typing import IO

from django.db import transaction

from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls.erased_calls import Named, are_erased
from qa.calls.imports import ImportReport
from qa.calls.models import Call
from qa.calls.storing import Arrival, find_call, store_calls
from qa.ingest.corrections import is_swapped, swap_speakers
from qa.ingest.models import Recording
from qa.ingest.recording_files import store_recording
from scoring import call as plain
from scoring.audio.batches import AGENT_CHANNEL, Source, read_recordings
from scoring.formats import audio_files


def import_recordings(
    *,
    agent: Agent,
    source: Source,
    name: str,
    progress: Callable[[float], object],
    agent_channel: int | None = None,
    kind: str = Call.Kind.LIVE,
    audit_rate: float | None = None,
    on_problem: Callable[[str], None] | None = None,
) -> ImportReport:
    """One recording, a folder or a zip. Each is committed at once, and transcribed only once."""
    from scoring.audio.transcription import transcribe

    report = ImportReport(on_problem=on_problem)

    def take(file: IO[bytes], name: str, progress: Callable[[float], object]) -> None:
        alias = audio_files.alias_of(file)
        if any(are_erased(agent, [Named([alias])])):
            report.count(Arrival(alias, 0, "erased"))
        elif known := find_call(agent, [alias]):
            is_updated = _choose_channel(known, agent_channel)
            report.count(Arrival(alias, known.pk, "updated" if is_updated else "duplicate"))
        else:
            call = transcribe(file, name, progress, agent_channel=agent_channel or 1)
            arrival = _store(agent, call, file, kind, audit_rate)
            report.read(call)
            report.count(arrival)

    for record in read_recordings(source, name, take, progress):
        report.read(record)
    return report


@transaction.atomic
def _store(
    agent: Agent, call: plain.Call, file: IO[bytes], kind: str, audit_rate: float | None
) -> Arrival:
    lock_agent(agent)
    if known := find_call(agent, call.aliases):  # Another process got there first.
        return Arrival(known.external_id, known.pk, "duplicate")
    (arrival,) = store_calls(agent=agent, calls=[call], kind=kind, audit_rate=audit_rate, bulk=True)
    if arrival.result == "created":
        store_recording(
            agent=agent,
            external_id=call.id,
            source=Recording.Source.UPLOAD,
            content=file,
            content_type=audio_files.PLAYABLE[audio_files.kind_of(file)],
        )
    return arrival


def _choose_channel(call: Call, agent_channel: int | None) -> bool:
    """Importing a batch again with the other channel is how all of it is put right at once."""
    first = call.details.get("metadata", {}).get(AGENT_CHANNEL)
    if not (agent_channel and first) or (swapped := agent_channel != first) == is_swapped(call):
        return False
    swap_speakers(call=call, swapped=swapped, user=None)
    return True
