import os
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from qa.agents.models import Agent
from qa.ingest.models import Delivery, Upload
from qa.ingest.orphan_files import sweep_stray_files
from qa.ingest.recording_files import store_recording
from tests.support.jobs import run_now


@pytest.fixture
def write(agent, admin, settings):
    """Store a file of each sort, as if so many hours ago, and with `crash` lose their rows."""
    Agent.objects.update(created_at=timezone.now() - timedelta(days=1))

    def files():
        return set(filter(Path.is_file, settings.MEDIA_ROOT.rglob("*")))

    def write(name, *, hours, crash):
        before, file = files(), ContentFile(b"voice", name)
        with transaction.atomic():
            store_recording(agent=agent, external_id=name, source="upload", content=BytesIO(b"1"))
            Delivery.objects.create(agent=agent, digest=name, size=5, file=file)
            Upload.objects.create(agent=agent, user=admin, size=5, audit_rate=0, file=file)
            transaction.set_rollback(crash)
        then = (timezone.now() - timedelta(hours=hours)).timestamp()
        for path in (written := files() - before):
            os.utime(path, (then, then))
        assert len(written) == 3
        return written

    return write


def test_only_a_file_that_a_crash_left_without_its_row_is_deleted(write):
    run_now(sweep_stray_files)  # No folder exists yet.
    strays = write("crashed", hours=2, crash=True)
    spared = [
        *write("stored", hours=2, crash=False),
        *write("not-committed-yet", hours=0, crash=True),
        *write("of-an-earlier-database", hours=48, crash=True),
    ]

    run_now(sweep_stray_files)

    assert not any(path.exists() for path in strays)
    assert all(path.exists() for path in spared)
