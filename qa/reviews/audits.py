"""Blind audits: a reviewer marks a randomly drawn call before seeing what the machine found."""

import random
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from pydantic import BaseModel

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.calls.models import Call, CallQuerySet, Unblinding
from qa.queries import prepared
from qa.reviews.call_columns import restate
from qa.reviews.models import Assignment, Audit, Mark
from qa.reviews.signals import audit_submitted
from scoring.errors import InputError
from scoring.rubric import Criterion, Rubric


class Answer(BaseModel):
    label: Literal["pass", "fail", "unsure"]
    turns: list[int] = []


def audited_criteria(rubric: Rubric) -> dict[str, Criterion]:
    """What an audit asks about: all that needs a judge, with the cap criteria first."""
    judged = [item for item in rubric.criteria.items() if item[1].needs_judge]
    return dict(sorted(judged, key=lambda item: item[1].cap is None))


def owes_audit(call: Call, reviewer: User) -> bool:
    return (
        call.audits_due > 0
        and reviewer.can_review
        and not call.audits.filter(reviewer=reviewer).exists()
    )


def refuse_before_audit(call: Call, reviewer: User) -> None:
    if owes_audit(call, reviewer):
        raise InputError("This call was drawn for audit. Submit your own marks first.")


@transaction.atomic
def submit_audit(*, call: Call, reviewer: User, answers: Mapping[str, Answer]) -> Audit:
    """Record the blind label. Every audited criterion needs an answer; none can be changed."""
    require_role(reviewer, Role.REVIEWER)
    call = lock_call(call)
    if not owes_audit(call, reviewer):
        raise InputError("This call is not waiting for an audit from you.")
    rubric_version = call.agent.current_rubric()
    asked = audited_criteria(rubric_version.rubric)
    if odd := sorted(asked.keys() ^ answers.keys()):
        raise InputError(f"The answers do not match the rubric's criteria: {', '.join(odd)}.")
    check_turns(call, [turn for answer in answers.values() for turn in answer.turns])

    audit = Audit.objects.create(
        call=call,
        reviewer=reviewer,
        rubric_version=rubric_version,
        was_revealed=not call.is_blind_to(reviewer),
    )
    Mark.objects.bulk_create(
        Mark(
            audit=audit,
            criterion=name,
            label=answers[name].label,
            turns=sorted(set(answers[name].turns)),
        )
        for name in asked
    )
    _unblind(call, reviewer, Unblinding.Reason.AUDITED)
    Call.objects.filter(pk=call.pk).update(
        audits_due=int(_goes_to_second_reviewer(call, reviewer)), decided_at=audit.created_at
    )
    call.assignments.open().filter(is_audit=True).update(done_at=audit.created_at)
    restate([call.pk])
    audit_submitted.send(Audit, audit=audit)
    return audit


@transaction.atomic
def reveal(*, call: Call, reviewer: User) -> None:
    """Show the verdict before the audit. The label is still owed, and is marked as revealed."""
    require_role(reviewer, Role.REVIEWER)
    if call.is_blind_to(reviewer):
        _unblind(call, reviewer, Unblinding.Reason.REVEALED)
        record_event(user=reviewer, action="audit.revealed", subject=f"call {call.pk}")


def reveal_by_alert(calls: Sequence[Call]) -> None:
    """An urgent alert has named these calls, so nobody's label on them is blind any more."""
    Unblinding.objects.bulk_create(
        (
            Unblinding(call=call, reason=Unblinding.Reason.ALERTED)
            for call in calls
            if call.audits_due
        ),
        ignore_conflicts=True,
    )


def release_second_audits() -> None:
    """Stop waiting for the second audits that nobody is left to give."""
    given = Audit.objects.filter(call=OuterRef(OuterRef("pk")), reviewer=OuterRef("pk"))
    audited = Exists(Audit.objects.filter(call=OuterRef("pk")))
    for agent_id in Agent.objects.values_list("pk", flat=True):
        waiting = Call.objects.filter(audited, agent=agent_id, audits_due__gt=0)
        waiting.exclude(Exists(_auditors(agent_id).exclude(Exists(given)))).update(audits_due=0)
    Assignment.objects.open().filter(is_audit=True, call__audits_due=0).delete()


def lock_call(call: Call) -> Call:
    """The call as it now stands, held until the transaction ends."""
    if not (found := _locked(pk=call.pk)):
        raise Call.DoesNotExist
    return found[0]


@prepared
def _locked(*, pk: int) -> CallQuerySet:
    calls = Call.objects.select_related("agent").select_for_update(no_key=True, of=["self"])
    return calls.filter(pk=pk)


def check_turns(call: Call, turns: Collection[int]) -> None:
    count = call.turns.count() if turns else 0
    if missing := sorted(turn for turn in turns if not 1 <= turn <= count):
        raise InputError(f"This call has no turn {missing[0]}: it has {count}.")


def _unblind(call: Call, reviewer: User, reason: str) -> None:
    Unblinding.objects.get_or_create(call=call, user=reviewer, defaults={"reason": reason})


def _goes_to_second_reviewer(call: Call, first: User) -> bool:
    """A draw of its own, which looks at neither the label nor the verdict."""
    return (
        random.random() < call.agent.second_audit_share
        and call.audits.count() == 1
        and _auditors(call.agent_id).exclude(pk=first.pk).exists()
    )


def _auditors(agent_id: int) -> QuerySet[User]:
    """An invitee has neither a password nor an identity until they join."""
    reviewers = User.objects.reviewers_of(agent_id)
    return reviewers.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX, oidc_subject="")
