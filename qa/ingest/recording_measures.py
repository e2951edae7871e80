"""What is taken from a stored recording: its outline, and timings for a call that has none."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from qa.agents.services import lock_agent
from qa.calls.building import set_timings
from qa.calls.models import Call
from qa.calls.rows import load_call
from qa.calls.scoring import queue_scoring
from qa.ingest.models import Recording
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.models import Job, Queue
from scoring.audio.alignment import align
from scoring.audio.loudness import outline_of
from scoring.call import Span
from scoring.errors import InputError

NEW_FOR, PACE = timedelta(days=1), timedelta(seconds=10)


def queue_measuring(recording: Recording) -> None:
    """Old ones, as after an upgrade, are spaced out, so that no new one waits behind them all."""
    now, wait = timezone.now(), AT_ONCE
    if recording.created_at < now - NEW_FOR:
        last = Job.objects.filter(queue=Queue.AUDIO).aggregate(last=Max("due_at"))["last"]
        wait = max(last or now, now) - now + PACE
    measure_recording.enqueue(recording.pk, after=wait)


@job("Measure a recording", Queue.AUDIO)
def measure_recording(attempt: Attempt, pk: int) -> None:
    from scoring.audio.activity import speech_spans
    from scoring.audio.sound import open_sound

    recording = Recording.objects.exclude(file="").filter(pk=pk).first()
    if recording is None:
        return
    wants_timings, channels = _untimed_call(recording) is not None, None
    if recording.outline and not wants_timings:
        return
    # The player already tells whoever listens that a file is missing or broken. Without the
    # `audio` extra there is an outline, and the call stays unmeasured.
    with (
        suppress(InputError, FileNotFoundError),
        recording.file.open("rb") as file,
        open_sound(file) as sound,
    ):
        same = Recording.objects.filter(pk=pk, file=recording.file.name)
        same.update(outline=outline_of(sound).model_dump())
        channels = speech_spans(sound) if wants_timings else None
    if channels is not None:
        _time_call(recording, channels)


def _untimed_call(recording: Recording) -> Call | None:
    """A silenced number would be measured as dead air, so such a recording times nothing."""
    if recording.check_due_at or recording.silenced:
        return None
    calls = Call.objects.filter(agent=recording.agent_id, external_id=recording.external_id)
    call = calls.filter(expired_at=None).first()
    # Timing an old call would score it again unasked, by today's rubric and at today's price.
    if call is None or max(call.arrived_at, recording.created_at) < timezone.now() - NEW_FOR:
        return None
    has_own = not recording.gave_timings and call.turns.exclude(speech=None).exists()
    return None if has_own else call


@transaction.atomic
def _time_call(heard: Recording, channels: list[list[Span]]) -> None:
    lock_agent(heard.agent)
    same = Recording.objects.filter(pk=heard.pk, file=heard.file.name)
    recording = same.select_for_update().first()
    if recording is None or (call := _untimed_call(recording)) is None:
        return
    by = recording.offset_s
    timings = align(load_call(call), [[(a + by, b + by) for a, b in one] for one in channels])
    # A file that does not fit still takes back what the one that it replaced gave.
    if timings or recording.gave_timings:
        same.update(gave_timings=bool(timings))
        if set_timings(call, timings, one_channel=len(channels) == 1):
            queue_scoring(recording.agent, bulk=True)
