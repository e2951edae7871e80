import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from qa.calls.models import Call
from qa.ingest import uploads
from qa.ingest.models import Upload
from qa.jobs.models import Job
from qa.privacy.erasure import erase_caller
from tests.support.calls import booking
from tests.support.jobs import no_worker, run_due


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
def unread(send):
    with no_worker():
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


def test_the_page_follows_a_file_until_it_is_imported(unread, client):
    url = f"/calls/upload/{unread.pk}/"
    assert "hx-trigger" in client.get(url).text
    run_due()
    assert "1 imported" in client.get(url).text
    assert "hx-trigger" not in client.get(url).text


def test_a_worker_takes_over_from_a_dead_worker_but_not_a_live_one(unread):
    Upload.objects.update(status="running")
    Job.objects.update(state="running", attempts=1, due_at=timezone.now() + timedelta(seconds=30))
    run_due()
    assert not Call.objects.exists()
    Job.objects.update(due_at=timezone.now())
    run_due()
    assert Call.objects.count() == 1


def test_a_file_that_keeps_killing_the_worker_waits_for_a_person(unread, client):
    Job.objects.update(attempts=3)
    run_due()
    assert "Try again" in client.get("/calls/upload/").text
    assert "1 imported" in client.post(f"/calls/upload/{unread.pk}/again/", follow=True).text


def test_a_lost_file_is_a_visible_failure(unread):
    unread.file.storage.delete(unread.file.name)
    with pytest.raises(FileNotFoundError):
        run_due()
    assert "FileNotFoundError" in Upload.objects.get(status="failed").summary


def test_the_first_call_is_shown_before_any_is_stored(send, client, settings, committing):
    talk = "Ann: Hello.\nBo: Hi.\nAnn: Are you open?\nBo: Yes."
    files = (file_of("a.txt", talk), file_of("b.json", "{broken"), file_of("c.json", booking()))
    page = send(*files, hold="on")
    first, address = Upload.objects.order_by("pk").first(), page.request["PATH_INFO"]
    assert "Are you open?" in page.text
    assert "The guess here is Ann" in page.text
    assert "Bo will be the agent" in client.get(address, {"agent_speaker": "Bo"}).text
    run_due()
    assert not Call.objects.exists()

    page = client.post(address, {"action": "import", "agent_speaker": "Bo"}, follow=True)
    assert [turn.speaker for turn in Call.objects.get().turns.all()] == ["caller", "agent"] * 2
    assert "b.json, line 1: not valid JSON" in page.text
    client.post(address, {"action": "discard"})  # As from a second tab: it is too late.
    with committing():
        page = client.post(page.request["PATH_INFO"], {"action": "discard"}, follow=True)
        client.post(page.request["PATH_INFO"], {"action": "import_all"})
    assert list(Upload.objects.values_list("name", "status")) == [
        ("c.json", "done"),
        (first.name, "done"),
    ]
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_erasing_a_caller_takes_a_file_that_was_never_imported(send, settings, committing):
    send(file_of("a.json", booking()), hold="on")
    with committing():
        erase_caller(caller="+15125550142", user=None)
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())
