from importlib import import_module

from django.db import connection

from qa.calls.models import Call
from qa.gold.labels import adjudicate, promote_review, unsettled_labels
from qa.gold.models import GoldLabel
from qa.gold.upgrade import finish_upgrade
from qa.reviews.models import Review, Ruling
from tests.support.calls import booking, false_booking, store, store_file
from tests.support.gold import CLAIM
from tests.support.reviews import audit, review


def test_an_upgrade_repairs_what_the_first_release_stored(agent, admin):
    empty, corrected = store_file("elevenlabs_failed_empty.json"), store(false_booking("corrected"))
    ruled = store(booking("ruled"), audit=True)
    review(empty, admin)
    promote_review(review=review(corrected, admin), user=admin)
    audit(ruled, admin, invented_price="unsure")
    adjudicate(label=unsettled_labels(agent).get(), user=admin, ruling="fail")

    # As that release left them: no rulings, a raised score, a stale label and a stuck audit.
    GoldLabel.objects.update(ruling=None)
    Ruling.objects.all().delete()
    Review.objects.update(promoted_at=None)
    stale = GoldLabel.objects.filter(call=corrected)
    kept = list(stale.values_list("pk", flat=True))
    review(corrected, admin, "rejected")
    stale.filter(pk__in=kept).update(ended_at=None)
    empty.reviews.update(score=50)
    Call.objects.filter(pk=ruled.pk).update(audits_due=1)
    Call.objects.update(decided_at=None, standing=None, standing_score=None, reviewed_score=50)

    with connection.cursor() as cursor:
        cursor.execute(import_module("qa.gold.migrations.0003_earlier_decisions").RECORD)
    finish_upgrade(plan=[])

    rows = Call.objects.order_by("pk").values_list("reviewed_score", "standing_score", "audits_due")
    assert list(rows) == [(empty.score, empty.score, 0), (100, 100, 0), (None, 50, 0)]
    assert empty.reviews.get().score == empty.score
    assert stale.standing().get(criterion=CLAIM).label == "pass"
    assert ruled.rulings.get().gold_labels.standing().get().label == "fail"
