"""Working out the standing verdicts of calls that were decided before they were stored.

It follows the migrations, since it needs today's rules and therefore today's models.
"""

from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from qa.calls.models import Call, Scorecard
from qa.gold.review_labels import follow_reviews
from qa.reviews.audits import release_second_audits
from qa.reviews.call_columns import restate
from qa.reviews.models import Review
from qa.reviews.standing import standing_verdict
from qa.reviews.work import Work

BATCH = 500


def finish_upgrade(plan: object = None, **signal: Any) -> None:
    if plan is None:  # The database was flushed, not migrated.
        return
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    release_second_audits()
    while _restate_batch():
        pass


@transaction.atomic
def _restate_batch() -> int:
    decided = Call.objects.filter(decided_at__isnull=False, scorecard__isnull=False)
    waiting = decided.filter(standing__isnull=True).select_for_update(no_key=True)
    pks = list(waiting.values_list("pk", flat=True)[:BATCH])
    _repair_scores(pks)
    restate(pks)
    for call in Call.objects.filter(pk__in=pks, reviews__promoted_at__isnull=False).distinct():
        follow_reviews(call)
    return len(pks)


def _repair_scores(pks: list[int]) -> None:
    """Release 0.1.0 gave a review full marks in dimensions that did not apply to its call."""
    reviews = Review.objects.filter(call__in=pks, scorecard__status=Call.Status.SCORED)
    scorecards = Scorecard.objects.filter(reviews__in=reviews).with_deductions().in_bulk()
    for review in reviews.prefetch_related("findings__deduction"):
        work = Work(review, list(review.findings.all()))
        verdict = standing_verdict(scorecards[review.scorecard_id], work)
        if verdict.score != review.score:
            review.score, review.band = verdict.score, verdict.band or ""
            review.save(update_fields=["score", "band"])
