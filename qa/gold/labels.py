"""Giving, settling and retracting gold labels. Every change adds a row."""

from collections.abc import Collection, Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from calibration.splits import assign_split
from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import current_judge
from qa.agents.models import Agent
from qa.agents.wordings import meanings, outdated_teaching, wording_of
from qa.calls.models import Call
from qa.gold.models import Evidence, GoldCall, GoldLabel, GoldLabelQuerySet, Revision
from qa.gold.review_labels import adjudicated, follow_reviews, ruled_label
from qa.gold.tasks import check_agents_judges
from qa.reviews.audits import lock_call, refuse_before_audit
from qa.reviews.call_columns import restate
from qa.reviews.models import MAX_NOTE_LENGTH, Audit, Review, Ruling
from scoring.errors import InputError
from scoring.storable import storable

Label, Origin = GoldLabel.Label, GoldLabel.Origin


@transaction.atomic
def save_labels(*, agent: Agent, labels: Sequence[GoldLabel]) -> None:
    """Store new labels, each in place of the one that stood for its call, criterion and body."""
    calls = {label.call_id: label.call for label in labels}
    make_gold(agent=agent, calls=calls.values())
    keys = {(label.call_id, label.criterion, label.evidence) for label in labels}
    standing = GoldLabel.objects.standing().filter(call__in=calls)
    replaced = [
        pk
        for pk, *key in standing.values_list("pk", "call", "criterion", "evidence")
        if tuple(key) in keys
    ]
    GoldLabel.objects.filter(pk__in=replaced).update(ended_at=timezone.now())
    GoldLabel.objects.bulk_create(labels, batch_size=2000)
    Revision.advance(agent.pk)
    check_agents_judges.enqueue(agent.pk)


def make_gold(*, agent: Agent, calls: Collection[Call]) -> None:
    # Put today's judge on record first: it cannot have been tuned on labels that come after it.
    current_judge(agent)
    GoldCall.objects.bulk_create(
        (
            GoldCall(
                call=call,
                agent=agent,
                split=assign_split(caller=call.caller, call_id=call.external_id),
            )
            for call in calls
        ),
        ignore_conflicts=True,
        batch_size=2000,
    )


def label_audit(*, audit: Audit) -> None:
    """Every audit becomes gold. Were that left to choice, the sample would not be random."""
    call, rubric = audit.call, audit.rubric_version.rubric
    standing = call.gold_labels.standing().filter(evidence=Evidence.AUDIT)
    first = {label.criterion: label for label in standing}
    labels = []
    for mark in audit.marks.all():
        label = GoldLabel(
            call=call,
            criterion=mark.criterion,
            evidence=Evidence.AUDIT,
            label=mark.label,
            turns=mark.turns,
            wording=wording_of(rubric, mark.criterion),
            origin=Origin.AUDIT,
            author=audit.reviewer,
            revealed=audit.was_revealed,
        )
        if (earlier := first.get(mark.criterion)) and earlier.wording == label.wording:
            if earlier.label == label.label:
                continue
            label.label = Label.DISPUTED
            label.turns = sorted({*earlier.turns, *label.turns})
            label.revealed |= earlier.revealed
        labels.append(label)
    save_labels(agent=call.agent, labels=labels)


@transaction.atomic
def promote_review(*, review: Review, user: User) -> None:
    """Make a finished review gold. From then on its call's labels follow every correction.

    It was given with the findings in view, so it is descriptive and never alters an audit's label.
    """
    require_role(user, Role.REVIEWER)
    call = _lock_seen_call(review.call, user)
    current = call.reviews.current().filter(pk=review.pk)
    if not current.exists():
        raise InputError("This review was undone or replaced. Promote the call's latest review.")
    review.promoted_at = timezone.now()
    if current.filter(promoted_at=None).update(promoted_at=review.promoted_at):
        make_gold(agent=call.agent, calls=[call])
        follow_reviews(call)
        record_event(user=user, action="review.promoted", subject=_subject(call), review=review.pk)


@transaction.atomic
def adjudicate(*, label: GoldLabel, user: User, ruling: str, note: str = "") -> GoldLabel:
    """Settle a label that is unsure, disputed or stale. Its own author may: a team can be one."""
    require_role(user, Role.REVIEWER)
    call = _lock_seen_call(label.call, user)
    agent, rubric = call.agent, call.agent.current_rubric().rubric
    if ruling not in Ruling.Label.values:
        raise InputError("Choose pass, fail or not applicable.")
    open_labels = unsettled_labels(agent) | stale_labels(agent, label.criterion)
    if not open_labels.filter(pk=label.pk).exists():
        raise InputError("This label has been settled in the meantime.")
    given = call.rulings.create(
        criterion=label.criterion,
        label=ruling,
        turns=sorted(set(label.turns)) if ruling == Label.FAIL else [],
        wording=wording_of(rubric, label.criterion),
        note=_note(note),
        author=user,
    )
    ruled = ruled_label(label, given)
    save_labels(agent=agent, labels=[ruled])
    call.decided_at = given.created_at
    call.save(update_fields=["decided_at"])
    restate([call.pk])
    follow_reviews(call)
    _record_ruling(given, "ruling.given", user)
    return ruled


@transaction.atomic
def withdraw_ruling(*, ruling: Ruling, user: User, reason: str = "") -> None:
    """The label that it settled waits for adjudication again."""
    require_role(user, Role.REVIEWER)
    call = _lock_seen_call(ruling.call, user)
    if ruling.author_id != user.pk and not user.is_admin:
        raise PermissionDenied("Only its author or an admin can withdraw a ruling.")
    now = timezone.now()
    if not call.rulings.standing().filter(pk=ruling.pk).update(withdrawn_at=now):
        raise InputError("This ruling has already been withdrawn.")
    for label in ruling.gold_labels.standing():
        label.ended_at, label.retracted_by = now, user
        label.retraction = _note(reason) or "Its ruling was withdrawn."
        label.save(update_fields=["ended_at", "retracted_by", "retraction"])
        if label.evidence != Evidence.REVIEW:
            _restore_before(label)
    restate([call.pk])
    follow_reviews(call)
    Revision.advance(call.agent_id)
    _record_ruling(ruling, "ruling.withdrawn", user)


@transaction.atomic
def retract_label(*, label: GoldLabel, user: User, reason: str) -> None:
    """Withdraw a label, which stays in the history.

    An audit's label goes to adjudication instead of leaving the sample, or dropping the judge's
    misses one by one would be enough to have it accepted.
    """
    require_role(user, Role.REVIEWER)
    call = _lock_seen_call(label.call, user)
    if not may_retract(label, user):
        raise PermissionDenied("Only an admin can retract an audit's or another person's label.")
    if not (reason := _note(reason)):
        raise InputError("Say why the label is retracted.")
    standing = GoldLabel.objects.standing().filter(pk=label.pk)
    if not standing.exists():
        raise InputError("This label has already been retracted or replaced.")
    if label.ruling:
        withdraw_ruling(ruling=label.ruling, user=user, reason=reason)
        return
    standing.update(ended_at=timezone.now(), retracted_by=user, retraction=reason)
    if label.evidence == Evidence.AUDIT:
        save_labels(agent=call.agent, labels=[_in_doubt(label, user, reason)])
    Revision.advance(call.agent_id)
    record_event(user=user, action="label.retracted", subject=f"label {label.pk}")


def may_retract(label: GoldLabel, user: User) -> bool:
    """A dispute is not one person's to retract, though the last to differ is its author."""
    is_own = label.author_id == user.pk and user.can_review and label.label != Label.DISPUTED
    is_blind = label.evidence == Evidence.AUDIT and label.origin == Origin.AUDIT
    return user.is_admin or (is_own and not is_blind)


@transaction.atomic
def keep_labels(*, agent: Agent, criterion: str, user: User) -> None:
    """Record that a criterion's new wording means what the old did, for labels and lessons."""
    require_role(user, Role.ADMIN)
    rubric = agent.current_rubric().rubric
    stale = set(stale_labels(agent, criterion).values_list("wording", flat=True))
    if criterion in rubric.criteria and (was := outdated_teaching(agent, rubric).get(criterion)):
        stale.add(was)
    if not stale:
        raise InputError("This criterion has no labels from an earlier wording.")
    wording, earlier = wording_of(rubric, criterion), sorted(stale)
    agent.rewordings.create(criterion=criterion, wording=wording, earlier=earlier, author=user)
    record_event(user=user, action="labels.kept", subject=agent.slug, criterion=criterion)
    check_agents_judges.enqueue(agent.pk)


def unsettled_labels(agent: Agent) -> GoldLabelQuerySet:
    criteria = list(agent.current_rubric().rubric.criteria)
    labels = GoldLabel.objects.of(agent).standing()
    return labels.filter(label__in=GoldLabel.UNSETTLED, criterion__in=criteria)


def stale_labels(agent: Agent, criterion: str) -> GoldLabelQuerySet:
    """Labels given under a wording that may have meant something else than today's."""
    labels = GoldLabel.objects.of(agent).standing().filter(criterion=criterion)
    valid = meanings(agent, agent.current_rubric().rubric).get(criterion)
    return labels.exclude(wording__in=valid) if valid else labels.none()


def _lock_seen_call(call: Call, user: User) -> Call:
    call = lock_call(call)
    refuse_before_audit(call, user)
    return call


def _restore_before(label: GoldLabel) -> None:
    """Let the label that this one replaced stand again, passing over withdrawn rulings."""
    earlier = label.call.gold_labels.filter(
        criterion=label.criterion, evidence=label.evidence, retraction="", pk__lt=label.pk
    )
    latest = earlier.filter(ruling__withdrawn_at=None).order_by("-pk").values("pk")[:1]
    GoldLabel.objects.filter(pk__in=latest).update(ended_at=None)
    check_agents_judges.enqueue(label.call.agent.pk)


def _in_doubt(label: GoldLabel, user: User, note: str) -> GoldLabel:
    return adjudicated(
        label, label=Label.UNSURE, turns=label.turns, wording=label.wording, author=user, note=note
    )


def _record_ruling(ruling: Ruling, action: str, user: User) -> None:
    # Without the label: an admin who still owes this call an audit can read the log.
    record_event(user=user, action=action, subject=_subject(ruling.call), ruling=ruling.pk)


def _subject(call: Call) -> str:
    return f"call {call.pk}"


def _note(text: str) -> str:
    return str(storable(text)).strip()[:MAX_NOTE_LENGTH]
