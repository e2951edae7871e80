"""The worker's part in an upload of recordings."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from qa.ingest.models import Upload
from qa.ingest.transcripts import import_recordings
from qa.ingest.upload_import import fail_upload, finish_upload, reopen_upload, under_way
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from scoring.errors import InputError

NICENESS = 10


@job("Transcribe recordings", Queue.AUDIO, on_stop=fail_upload, on_retry=reopen_upload)
def transcribe_upload(attempt: Attempt, pk: int) -> None:
    """Begun again, it passes quickly over the recordings that it has done."""
    row = under_way(pk)
    if (upload := row.select_related("agent").first()) is None:
        return

    def report_progress(share: float) -> None:
        attempt.report(int(share * 100), 100)
        row.update(status=Upload.Status.RUNNING, summary="")

    try:
        _load_model(pk)
        report_progress(0)
        with upload.file.open("rb") as file:
            report = import_recordings(
                agent=upload.agent,
                source=file,
                name=upload.name,
                progress=report_progress,
                agent_channel=upload.agent_channel,
                audit_rate=upload.audit_rate,
            )
    except InputError as error:
        row.update(summary=f"{error} It will be tried again.")  # Or else it fails for good.
        raise
    finish_upload(row, report)


def _load_model(pk: int) -> None:
    """Whisper's threads take the priority of the one that loads it, and so yield to live calls."""
    from scoring.audio.transcription import chosen_model, unavailable

    def lower_priority() -> None:
        if sys.platform == "linux":  # Elsewhere, priority belongs to the whole process.
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(os.nice(0), NICENESS))

    if (model := chosen_model()) is None:
        return
    with unavailable(), ThreadPoolExecutor(1, initializer=lower_priority) as loader:
        if not model.is_fetched:
            note = f"Fetching the speech model ({model.megabytes} MB, once)."
            Upload.objects.filter(pk=pk).update(status=Upload.Status.RUNNING, summary=note)
            model.fetch()
        loader.submit(model.load).result()
