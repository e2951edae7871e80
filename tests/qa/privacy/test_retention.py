import os
import re
from collections import Counter
from datetime import timedelta
from html import unescape
from importlib import import_module

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from qa.accounts.models import AuditEvent
from qa.calls.imports import import_records
from qa.calls.models import Call, Turn
from qa.gold.labels import promote_review
from qa.ingest.models import Delivery, Recording, Upload
from qa.insights.models import DayTotal, Pattern
from qa.insights.totals import count_all_changes
from qa.privacy import retention
from qa.privacy.models import Retention
from qa.privacy.tasks import sweep_expired
from qa.scenarios.models import Scenario
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.jobs import run_now
from tests.support.reviews import review
from tests.support.suite import stored


def ago(days):
    return timezone.now() - timedelta(days=days)


def totals():
    return sum(map(Counter, DayTotal.objects.values_list("counts", flat=True)), Counter())


def confirmation_in(page):
    return unescape(re.search(r'name="confirmed" value="([^"]+)"', page)[1])


def with_words():
    return set(Turn.objects.filter(text=LINES[1]).values_list("call__external_id", flat=True))


@pytest.fixture
def old_calls(agent, admin):
    old = [false_booking(f"old-{number}", started_at=ago(9)) for number in range(3)]
    import_records(agent=agent, records=old, audit_rate=0)
    store(false_booking("recent", started_at=ago(6)))
    store(booking("to-audit", started_at=ago(9)), audit=True)
    store(booking("challenge", started_at=ago(9)), kind="challenge")
    promote_review(review=review(store(booking("gold", started_at=ago(9))), admin), user=admin)
    source = store(booking("source", started_at=ago(9)))
    Scenario.objects.filter(pk=stored("book-repair", "protected").pk).update(source_call=source)
    count_all_changes(agent)
    return old


def test_the_period_holds_for_every_call_and_the_totals_stay(
    old_calls, agent, admin, client, monkeypatch
):
    monkeypatch.setattr(retention, "BATCH", 2)
    assert retention.delete_expired() == 0
    store(booking("not-counted-yet", started_at=ago(10)))
    before = totals()

    Retention(transcript_days=7).save()
    run_now(sweep_expired)
    assert with_words() == {"recent", "not-counted-yet"}
    assert not Call.objects.filter(audits_due__gt=0).exists()
    assert import_records(agent=agent, records=old_calls).counts == {"erased": 3}
    count_all_changes(agent)
    assert totals() == before + Counter(DayTotal.objects.earliest("day").counts)
    client.force_login(admin)
    for path in ("/", "/fixes/", *(each.get_absolute_url() for each in Pattern.objects.all())):
        assert client.get(path).status_code == 200


def test_an_upgrade_spares_what_was_spared_until_an_admin_has_decided(old_calls, admin, client):
    Retention(transcript_days=7).save()
    with connection.cursor() as cursor:
        cursor.execute(import_module("qa.privacy.migrations.0002_expiry").KEEP_SPARING)
    run_now(sweep_expired)
    assert with_words() == {"recent", "to-audit", "challenge", "gold", "source"}

    client.force_login(admin)
    assert "exempt from your retention periods" in client.get("/").text
    assert "Calls with gold labels: 2" in client.get("/settings/privacy/").text
    choices = {"transcript_days": 7, "spares_gold": "on"}
    warning = client.post("/settings/privacy/", choices).text
    assert "would delete 2 transcripts" in warning
    client.post("/settings/privacy/", choices | {"confirmed": confirmation_in(warning)})
    run_now(sweep_expired)
    assert with_words() == {"recent", "challenge", "gold"}
    assert "exempt from your retention periods" not in client.get("/").text


def test_a_call_named_for_its_caller_loses_its_name(agent):
    store(booking("in 512-555-0142.json", started_at=ago(9)))
    count_all_changes(agent)
    Retention(transcript_days=7).save()
    run_now(sweep_expired)
    assert Call.objects.get().external_id.startswith("expired-")


def test_audio_awaiting_an_audit_is_spared_only_if_an_admin_says_so(agent, settings, committing):
    store(booking("to-audit"), audit=True)
    store(booking("old"))
    for name, days in (("to-audit", 9), ("old", 9), ("recent", 6)):
        audio = ContentFile(name.encode(), "audio")
        Recording.objects.create(agent=agent, external_id=name, file=audio, created_at=ago(days))
    Retention(audio_days=7, spares_audits=True).save()
    with committing():
        run_now(sweep_expired)
    files = {path.read_text() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
    assert files == {each.external_id for each in Recording.objects.all()} == {"to-audit", "recent"}
    Retention.objects.update(spares_audits=False)
    run_now(sweep_expired)
    assert (Recording.objects.get().external_id, len(with_words())) == ("recent", 2)


def test_only_processed_deliveries_expire_and_by_default_after_30_days(agent):
    for status, days in (*((status, 31) for status in Delivery.Status.values), ("read", 29)):
        due_at = ago(0) if status == "waiting" else None
        fields = {"status": status, "due_at": due_at, "received_at": ago(days)}
        Delivery.objects.create(agent=agent, digest=f"{status} {days}", size=1, **fields)
    run_now(sweep_expired)
    assert {each.digest for each in Delivery.objects.all()} == {
        "waiting 31",
        "unreadable 31",
        "read 29",
    }


def test_a_period_that_would_delete_something_is_confirmed_first(
    client, admin, django_assert_max_num_queries
):
    store(booking(started_at=ago(9)))
    client.force_login(admin)
    with django_assert_max_num_queries(6):
        client.get("/settings/privacy/")
    assert "greater than or equal to 1" in client.post("/settings/privacy/", {"audio_days": 0}).text
    warning = client.post("/settings/privacy/", {"transcript_days": 7}).text
    assert "would delete 1 transcript " in warning
    confirmed = confirmation_in(warning)
    client.post("/settings/privacy/", {"transcript_days": 1, "confirmed": confirmed})
    assert not Retention.objects.exists()
    client.post("/settings/privacy/", {"transcript_days": 7, "confirmed": confirmed})
    assert Retention.current().transcript_days == 7
    assert AuditEvent.objects.get(action="retention.set").details["transcript_days"] == 7


def test_the_copy_made_before_an_upgrade_lasts_no_longer_than_its_calls(db, settings, tmp_path):
    settings.CALLQA_DATA_DIR = tmp_path
    (folder := tmp_path / "backups").mkdir()
    for name, days in {"before-upgrade-1": 9, "before-upgrade-2": 6, "mine": 9}.items():
        (folder / f"{name}.zip").touch()
        os.utime(folder / f"{name}.zip", (ago(days).timestamp(),) * 2)
    for is_decided, left in ((False, {"before-upgrade-1"}), (True, set())):
        Retention.objects.update_or_create({"transcript_days": 7, "is_decided": is_decided})
        run_now(sweep_expired)
        assert {path.stem for path in folder.iterdir()} == {"before-upgrade-2", "mine", *left}


def test_what_was_wrong_with_an_upload_goes_with_the_transcripts(agent, admin):
    retention.set_retention(retention=Retention(transcript_days=30), user=admin)
    for days in (31, 29):
        problems = ["Ines Okafor.flac is broken"]
        Upload.objects.create(
            agent=agent, user=admin, size=1, audit_rate=0, problems=problems, created_at=ago(days)
        )
    retention.delete_expired()
    assert list(Upload.objects.order_by("pk").values_list("problems", flat=True)) == [[], problems]
