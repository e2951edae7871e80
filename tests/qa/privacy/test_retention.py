import re
from datetime import timedelta
from html import unescape

from django.core.files.base import ContentFile
from django.utils import timezone

from qa.accounts.models import AuditEvent
from qa.calls.importing import import_records
from qa.calls.models import Call, Turn
from qa.gold.labels import promote_review
from qa.ingest.models import Delivery, Recording
from qa.insights.models import DayTotal, Pattern
from qa.insights.totals import count_all_changes
from qa.privacy import retention
from qa.privacy.models import Retention
from qa.privacy.tasks import sweep_expired
from tests.support.calls import booking, false_booking, store
from tests.support.reviews import review


def ago(days):
    return timezone.now() - timedelta(days=days)


def totals():
    return list(DayTotal.objects.order_by("day", "awaits_audit").values_list("day", "counts"))


def test_old_transcripts_go_in_batches_and_the_totals_stay(agent, admin, client, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    old = [false_booking(f"old-{number}", started_at=ago(9)) for number in range(3)]
    import_records(agent=agent, records=old, audit_rate=0)
    store(false_booking("recent", started_at=ago(6)))
    store(booking("to-audit", started_at=ago(9)), audit=True)
    store(booking("challenge", started_at=ago(9)), kind="challenge")
    promote_review(review=review(store(booking("gold", started_at=ago(9))), admin), user=admin)
    count_all_changes(agent)
    assert retention.delete_expired() == 0
    store(booking("not-counted-yet", started_at=ago(10)))
    before = totals()

    Retention(transcript_days=7).save()
    sweep_expired()
    left = {"recent", "to-audit", "challenge", "gold", "not-counted-yet"}
    assert {call.external_id for call in Call.objects.all()} == left
    assert Turn.objects.count() == 6 * len(left)
    # They are in the totals already, so storing them again would count them twice.
    assert import_records(agent=agent, records=old).counts == {"erased": 3}
    count_all_changes(agent)
    assert totals()[1:] == before
    client.force_login(admin)
    for path in ("/", "/fixes/", *(each.get_absolute_url() for each in Pattern.objects.all())):
        assert client.get(path).status_code == 200


def test_a_pattern_whose_calls_have_all_expired_still_opens(agent, reviewer, client):
    store(false_booking(started_at=ago(9)))
    count_all_changes(agent)
    Retention(transcript_days=7).save()
    sweep_expired()
    assert not Call.objects.exists()

    client.force_login(reviewer)
    link = re.search(r'href="(/fixes/patterns/[^"]+)"', client.get("/fixes/").text)[1]
    page = client.get(unescape(link)).text
    assert ("have expired" in page, "Start a fix" in page) == (True, False)


def test_audio_is_spared_while_its_call_awaits_an_audit(agent, settings):
    store(booking("to-audit"), audit=True)
    store(booking("old"))
    for name, days in (("to-audit", 9), ("old", 9), ("recent", 6)):
        audio = ContentFile(name.encode(), "audio")
        Recording.objects.create(agent=agent, external_id=name, file=audio, created_at=ago(days))
    Retention(audio_days=7).save()
    sweep_expired()
    files = {path.read_text() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
    assert files == {each.external_id for each in Recording.objects.all()} == {"to-audit", "recent"}
    assert Call.objects.count() == 2


def test_only_processed_deliveries_expire_and_by_default_after_30_days(agent):
    for status, days in (*((status, 31) for status in Delivery.Status.values), ("read", 29)):
        due_at = ago(0) if status == "waiting" else None
        fields = {"status": status, "due_at": due_at, "received_at": ago(days)}
        Delivery.objects.create(agent=agent, digest=f"{status} {days}", size=1, **fields)
    sweep_expired()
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
    with django_assert_max_num_queries(4):
        client.get("/settings/privacy/")
    assert "greater than or equal to 1" in client.post("/settings/privacy/", {"audio_days": 0}).text
    warning = client.post("/settings/privacy/", {"transcript_days": 7}).text
    assert "would delete 1 call " in warning
    confirmed = unescape(re.search(r'name="confirmed" value="([^"]+)"', warning)[1])
    client.post("/settings/privacy/", {"transcript_days": 1, "confirmed": confirmed})
    assert not Retention.objects.exists()
    client.post("/settings/privacy/", {"transcript_days": 7, "confirmed": confirmed})
    assert Retention.current().transcript_days == 7
    assert AuditEvent.objects.get(action="retention.set").details["transcript_days"] == 7
