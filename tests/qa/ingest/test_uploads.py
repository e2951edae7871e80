import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from qa.calls.models import Call
from qa.ingest import upload_import, uploads
from qa.ingest.models import Upload
from qa.ingest.tasks import sweep_uploads
from tests.support.calls import booking


def file_of(name, *lines):
    text = "\n".join(x if isinstance(x, str) else json.dumps(x.to_json()) for x in lines)
    return SimpleUploadedFile(name, text.encode())


@pytest.fixture
def send(client, admin):
    client.force_login(admin)

    def post(*files, **fields):
        form = {"call_files": files, "agent": "default"} | fields
        return client.post("/calls/upload/", form, follow=True)

    return post


@pytest.fixture
def unread(send, monkeypatch):
    """An upload whose message to the worker was lost."""
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "queue_upload", lambda pk: None)
        assert "Waiting for a worker" in send(file_of("a.jsonl", booking())).text
    return Upload.objects.get()


def test_good_records_are_kept_and_bad_ones_named(send, settings):
    html = send(
        file_of("july.jsonl", booking("a"), "{broken", booking("b")),
        file_of("again.json", booking("a")),
        file_of("empty.json"),
        audit_rate="100",
    ).text
    assert "july.jsonl, line 2: not valid JSON" in html
    assert "empty.json: holds no calls" in html
    assert "2 imported, 1 unreadable" in html
    assert "0 imported, 1 already stored" in html
    assert list(Call.objects.values_list("status", "drawn_for_audit")) == [("scored", True)] * 2
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_nothing_too_much_or_from_a_reviewer_is_stored(send, client, reviewer, monkeypatch):
    assert "Choose at least one file" in send().text
    monkeypatch.setattr(uploads, "MAX_UPLOAD_MB", 0)
    assert "more than 0 MB" in send(file_of("a.json", booking())).text
    client.force_login(reviewer)
    assert send(file_of("a.json", booking())).status_code == 403
    assert not Upload.objects.exists()


def test_the_sweep_finds_a_lost_message(unread, client):
    url = f"/calls/upload/{unread.pk}/"
    assert "hx-trigger" in client.get(url).text
    sweep_uploads()
    assert "1 imported" in client.get(url).text
    assert "hx-trigger" not in client.get(url).text


def test_the_sweep_takes_over_from_a_dead_worker_but_not_a_live_one(unread):
    Upload.objects.update(status="running", attempts=1)
    sweep_uploads()
    assert not Call.objects.exists()
    Upload.objects.update(touched_at=timezone.now() - timedelta(minutes=6))
    sweep_uploads()
    assert Call.objects.count() == 1


def test_a_file_that_keeps_killing_the_worker_waits_for_a_person(unread, client):
    Upload.objects.update(attempts=upload_import.MAX_ATTEMPTS)
    sweep_uploads()
    assert "Try again" in client.get("/calls/upload/").text
    assert "1 imported" in client.post(f"/calls/upload/{unread.pk}/again/", follow=True).text


def test_a_lost_file_is_a_visible_failure(unread):
    unread.file.storage.delete(unread.file.name)
    sweep_uploads()
    assert "FileNotFoundError" in Upload.objects.get(status="failed").summary
