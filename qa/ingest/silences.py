"""Keeping a call's recording from giving back a number that was removed from its words.

`Recording.check_due_at` is the work list. A recording waits on it until its call has arrived.
"""

from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO

from django.db import transaction
from django.utils import timezone

from qa.calls.models import Call
from qa.calls.rows import load_call
from qa.ingest.files import delete_on_commit, save_durably
from qa.ingest.models import Recording
from qa.ingest.recording_measures import queue_measuring
from qa.jobs.kinds import AT_ONCE, Attempt, job
from qa.jobs.leases import Lease
from qa.jobs.models import Queue
from scoring.errors import InputError
from scoring.privacy.removal import kinds_removed

BATCH = 50


def awaits_silence(recording: Recording, call: Call) -> bool:
    """Until it is over, nobody may hear the recording."""
    is_unchecked = recording.file and recording.check_due_at
    return bool(is_unchecked and kinds_removed(load_call(call)))


def check_again(call: Call, **_: object) -> None:
    recording = Recording.objects.filter(agent=call.agent_id, external_id=call.external_id)
    if recording.update(check_due_at=timezone.now()):
        check_recordings.enqueue()


@job("Silence numbers in recordings", Queue.JUDGE, every=timedelta(minutes=1))
def check_recordings(attempt: Attempt) -> timedelta | None:
    stored = Recording.objects.exclude(file="").of_calls(Call.objects.all())
    # The newest first, unless one of them may have stopped the last attempt.
    order = "check_due_at" if attempt.failures or attempt.was_cut_short else "-check_due_at"
    due = stored.filter(check_due_at__lte=timezone.now()).order_by(order)
    found = due.values_list("pk", flat=True)[:BATCH]
    for pk in found:
        # A new file or transcript moves the due time, and so drops this result.
        with Lease(Recording.objects.filter(pk=pk), due="check_due_at", attempts=None) as lease:
            for recording in lease.rows:
                with TemporaryFile() as silenced:
                    _check(recording, silenced)
                    with transaction.atomic():
                        if lease.held().select_for_update().first():
                            _save(recording, silenced)
    return AT_ONCE if len(found) == BATCH else None


def _check(recording: Recording, silenced: IO[bytes]) -> None:
    """Writes a silenced copy if one is needed. The recording is changed, but not saved."""
    from scoring.audio.sound import open_sound
    from scoring.privacy.silence import place_in, spoken_secrets, write_silenced

    row = Call.objects.filter(agent=recording.agent_id, external_id=recording.external_id).first()
    if row is None:
        return
    call = load_call(row)
    try:
        spoken = spoken_secrets(call)
        if all(list(span) in recording.silenced for span in spoken):
            return
        with recording.file.open("rb") as file, open_sound(file) as sound:
            write_silenced(sound, place_in(sound, spoken, call, recording.offset_s), silenced)
        recording.silenced = spoken
    except (InputError, FileNotFoundError) as error:
        why = error if isinstance(error, InputError) else "Its file is missing."
        recording.status = Recording.Status.WITHHELD
        recording.cause = f"It may hold a card or id number, which could not be silenced. {why}"


def _save(recording: Recording, silenced: IO[bytes]) -> None:
    if recording.status == Recording.Status.WITHHELD:
        delete_on_commit(recording.file)
        recording.file, recording.size = "", 0
    elif size := silenced.tell():
        delete_on_commit(recording.file)
        save_durably(recording.file, silenced)
        recording.content_type, recording.size = "audio/mpeg", size
        recording.outline = None
    recording.check_due_at = None
    recording.save()
    queue_measuring(recording)
