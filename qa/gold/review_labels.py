"""A call's labels under "Reviews and imports", worked out from what its people now say.

Since they are worked out and not edited, a correction changes them and an undo restores them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils import timezone

from qa.agents.wordings import wording_of
from qa.calls.models import Call
from qa.gold.models import Evidence, GoldLabel, Revision
from qa.reviews.audits import audited_criteria
from qa.reviews.models import Review, Ruling
from qa.reviews.standing import label_of

Label, Origin = GoldLabel.Label, GoldLabel.Origin


def follow_reviews(call: Call) -> None:
    """Bring the stored labels into line. The caller holds the call's lock."""
    labels = call.gold_labels.filter(evidence=Evidence.REVIEW).order_by("pk")
    stored = list(labels.select_related("author"))
    # A label that stood before stands again as the same row.
    known = {_gist(label): label for label in stored if not label.retracted_by_id}
    wanted = [label if label.pk else known.get(_gist(label), label) for label in _due(call, stored)]
    kept = {label.pk for label in wanted}

    ending = [label.pk for label in stored if not label.ended_at and label.pk not in kept]
    if ending:
        ended = GoldLabel.objects.filter(pk__in=ending)
        ended.update(ended_at=timezone.now())
        ended.filter(review__undone_at__isnull=False).update(retraction="Its review was undone.")
    restored = [label.pk for label in wanted if label.ended_at]
    GoldLabel.objects.filter(pk__in=restored).update(ended_at=None, retraction="")
    added = GoldLabel.objects.bulk_create(label for label in wanted if not label.pk)
    if ending or restored or added:
        Revision.advance(call.agent_id)


def adjudicated(earlier: GoldLabel, **changes: object) -> GoldLabel:
    """The label that takes this one's place, as part of the same body of evidence."""
    return GoldLabel(
        call=earlier.call,
        criterion=earlier.criterion,
        evidence=earlier.evidence,
        origin=Origin.ADJUDICATION,
        revealed=earlier.revealed,
        constructed=earlier.constructed,
        **changes,
    )


def ruled_label(label: GoldLabel, ruling: Ruling) -> GoldLabel:
    return adjudicated(
        label,
        label=ruling.label,
        turns=ruling.turns,
        wording=ruling.wording,
        author_id=ruling.author_id,
        ruling=ruling,
        note=ruling.note,
    )


def _gist(label: GoldLabel) -> tuple[object, ...]:
    given_by = (label.origin, label.author_id, label.review_id, label.ruling_id)
    return (label.criterion, label.label, label.wording, *given_by, *label.turns)


def _due(call: Call, stored: Sequence[GoldLabel]) -> Iterator[GoldLabel]:
    """One label for each criterion: the ruling, else what all agree on, else a dispute."""
    imported = {label.criterion: label for label in stored if label.origin == Origin.IMPORT}
    said = [(label.created_at, label) for label in imported.values() if not label.retraction]
    reviews = _gold_reviews(call)
    for review in {review.reviewer_id: review for review in reviews}.values():
        said += [(review.created_at, label) for label in labels_of(review)]
    if not said:
        return
    latest: dict[str, dict[str, GoldLabel]] = defaultdict(dict)
    for _, label in sorted(said, key=lambda pair: pair[0]):
        latest[label.criterion].pop(label.by, None)
        latest[label.criterion][label.by] = label

    rulings = {ruling.criterion: ruling for ruling in call.rulings.standing()}
    promotions = [review.promoted_at for review in reviews if review.promoted_at]
    for name, by_author in latest.items():
        label = _together(list(by_author.values()))
        given = promotions + ([imported[name].created_at] if name in imported else [])
        if name in rulings:
            yield ruled_label(label, rulings[name])
        elif not _was_retracted(label, stored, since=max(given)):
            yield label


def _gold_reviews(call: Call) -> list[Review]:
    """The first promoted review that stands, and all that have followed it."""
    promoted = call.reviews.standing().exclude(promoted_at=None).order_by("pk").values("pk")[:1]
    reviews = call.reviews.standing().filter(pk__gte=promoted).order_by("pk")
    joined = reviews.select_related("reviewer", "scorecard__rubric_version")
    return list(joined.prefetch_related("findings"))


def labels_of(review: Review) -> Iterator[GoldLabel]:
    """A criterion that needs the judge, and has no finding, passes."""
    rubric = review.scorecard.rubric_version.rubric
    findings = review.findings.all()
    for name in dict.fromkeys([*audited_criteria(rubric), *(each.criterion for each in findings)]):
        own = [finding for finding in findings if finding.criterion == name]
        label = label_of({finding.decision for finding in own})
        telling = [each for each in own if label_of({each.decision}) == label != Label.PASS]
        yield GoldLabel(
            call=review.call,
            criterion=name,
            evidence=Evidence.REVIEW,
            label=label,
            turns=sorted({turn for finding in telling for turn in finding.turns}),
            wording=wording_of(rubric, name),
            origin=Origin.REVIEW,
            author=review.reviewer,
            review=review,
        )


def _together(labels: Sequence[GoldLabel]) -> GoldLabel:
    """`labels` has one from each author, the latest last."""
    alike = [label for label in labels if label.wording == labels[-1].wording]
    if len({label.label for label in alike}) == 1:
        return alike[-1]
    dispute = next(label for label in reversed(alike) if label.origin == Origin.REVIEW)
    dispute.note = " ".join(
        f"{label.by or 'An imported file'}: {label.get_label_display().lower()}." for label in alike
    )
    dispute.label = Label.DISPUTED
    dispute.turns = sorted({turn for label in alike for turn in label.turns})
    return dispute


def _was_retracted(label: GoldLabel, stored: Sequence[GoldLabel], *, since: datetime) -> bool:
    """A retracted label returns only if it is promoted or imported anew."""
    return any(
        (each.criterion, each.label) == (label.criterion, label.label)
        and each.ended_at is not None
        and each.ended_at > since
        for each in stored
        if each.retracted_by_id and not each.ruling_id
    )
