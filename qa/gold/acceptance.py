"""Accepting, waiving, revoking and suspending a judge version, each with its figures."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from calibration.acceptance import Limits
from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_reason, require_role, require_role_if_user
from qa.agents.acceptance import limits_of, waivers_in_force
from qa.agents.judges import current_judge
from qa.agents.models import Acceptance, Agent, JudgeVersion, Waiver
from qa.gold.measurement import Calibration, Measured, measure
from qa.gold.models import Evidence
from scoring.errors import InputError

MAX_WAIVER_DAYS = 365


def accept_judge(*, judge: JudgeVersion, user: User) -> Acceptance:
    """Accept a version whose every cap criterion is within its limits or waived."""
    require_role(user, Role.ADMIN)
    # Outside the transaction, so that a refusal does not roll back a look that it has shown.
    calibration = measure(judge)
    if calibration.unfitness:
        raise InputError(f"It cannot be accepted. {calibration.unfitness}")
    with transaction.atomic():
        _lock(judge)
        waivers = waivers_in_force(judge)
        if unmet := unmet_criteria(calibration, waivers):
            listed = ", ".join(f"{each.criterion.title} ({each.status_words})" for each in unmet)
            raise InputError(
                f"The judge cannot be accepted yet: {listed}. Add evidence, or waive each of these."
            )
        decision = _decide(calibration, Acceptance.Action.ACCEPTED, user, "")
        judge.accepted_at = decision.created_at
        _copy_expiry(judge, calibration, decision)
    return decision


def unmet_criteria(calibration: Calibration, waivers: Collection[str]) -> list[Measured]:
    return [
        each
        for each in calibration.required
        if each.status != "accepted" and each.name not in waivers
    ]


@transaction.atomic
def waive(
    *,
    judge: JudgeVersion,
    criteria: Collection[str] | None,
    reason: str,
    days: int,
    user: User | None,
) -> list[Waiver]:
    """Waive some cap criteria or, with None, all of them. `user` is None for a command."""
    require_role_if_user(user, Role.ADMIN)
    reason = require_reason(reason)
    if not 1 <= days <= MAX_WAIVER_DAYS:
        raise InputError(f"A waiver lasts from 1 to {MAX_WAIVER_DAYS} days.")
    _lock(judge)
    calibration = measure(judge)
    required = [each.name for each in calibration.required]
    if not required:
        raise InputError("No cap criterion needs the judge. Accept it under Calibration.")
    names = required if criteria is None else list(dict.fromkeys(criteria))
    if not names or not set(names) <= set(required):
        odd = "".join(f"{name!r} cannot be waived. " for name in names if name not in required)
        raise InputError(f"{odd}Choose from the judge's cap criteria: {', '.join(required)}.")

    now = timezone.now()
    judge.waivers.filter(criterion__in=names, ended_at=None).update(ended_at=now)
    waivers = Waiver.objects.bulk_create(
        Waiver(
            judge=judge,
            criterion=name,
            reason=reason,
            expires_at=now + timedelta(days=days),
            figures=calibration.criteria[name].figures(),
            author=user,
            created_at=now,
        )
        for name in names
    )
    if judge.is_accepted and (decision := judge.acceptances.first()):
        _copy_expiry(judge, calibration, decision)
    record_event(user=user, action="judge.waived", subject=judge.version, criteria=names, days=days)
    return waivers


@transaction.atomic
def revoke(*, judge: JudgeVersion, reason: str, user: User) -> Acceptance:
    """End the acceptance and every waiver, so that no gate passes with this version."""
    require_role(user, Role.ADMIN)
    reason = require_reason(reason)
    _lock(judge)
    if not judge.is_accepted and not waivers_in_force(judge):
        raise InputError("This judge has no acceptance or waiver to revoke.")
    return _withdraw(measure(judge), Acceptance.Action.REVOKED, user, reason, judge.waivers.all())


def suspensions_under(*, agent: Agent, limits: Mapping[str, Limits], user: User) -> list[str]:
    """Why `set_limits` would suspend a judge, if it would. Nothing is changed."""
    with transaction.atomic():
        reasons = [each.reason for each in set_limits(agent=agent, limits=limits, user=user)]
        transaction.set_rollback(True)
    return reasons


@transaction.atomic
def set_limits(*, agent: Agent, limits: Mapping[str, Limits], user: User) -> list[Acceptance]:
    """Change some limits, and return the suspensions. A look already taken keeps its own."""
    require_role(user, Role.ADMIN)
    judge = current_judge(agent)
    calibration = measure(judge)
    before = limits_of(agent, calibration.rubric)
    changes: list[str] = []
    for name, new in limits.items():
        if name not in before:
            raise InputError(f"The rubric has no criterion {name!r}.")
        if new != before[name]:
            shares = {"false_pass": new.false_pass, "precision": new.precision}
            agent.limits.create(criterion=name, author=user, **shares)
            record_event(
                user=user, action="limits.set", subject=agent.slug, criterion=name, **shares
            )
            changes += _tightenings(calibration.rubric.title_of(name), before[name], new)
    return check_judges(agent=agent, cause=changes, user=user if changes else None)


def _tightenings(title: str, old: Limits, new: Limits) -> Iterator[str]:
    for words, was, now, is_tighter in (
        ("false-pass limit", old.false_pass, new.false_pass, new.false_pass < old.false_pass),
        ("least precision", old.precision, new.precision, new.precision > old.precision),
    ):
        if is_tighter:
            yield f"The {words} for “{title}” is tightened from {was * 100:g}% to {now * 100:g}%."


def check_judges(
    *, agent: Agent, cause: Sequence[str] = (), user: User | None = None
) -> list[Acceptance]:
    """Suspend each version in use that the labels now show to be over a limit."""
    now = timezone.now()
    waived = Waiver.objects.filter(ended_at=None, expires_at__gt=now).values("judge")
    in_use = agent.judge_versions.filter(Q(accepted_at__isnull=False) | Q(pk__in=waived))
    return [suspension for judge in in_use if (suspension := _check(judge, cause, user))]


@transaction.atomic
def _check(judge: JudgeVersion, cause: Sequence[str], user: User | None) -> Acceptance | None:
    _lock(judge)
    calibration, waivers = measure(judge), waivers_in_force(judge)
    latest = judge.acceptances.first()
    proven = latest.proven if latest else []
    broken = [
        each
        for each in calibration.required
        if (
            _is_news(each, waivers[each.name])
            if each.name in waivers
            else judge.is_accepted and _is_overturned(each, was_proven=each.name in proven)
        )
    ]
    if not broken:
        return None
    reasons = [*cause, *(f"{each.criterion.title}: {each.leading.sentence}" for each in broken)]
    ended = judge.waivers.filter(criterion__in=[each.name for each in broken])
    return _withdraw(calibration, Acceptance.Action.SUSPENDED, user, " ".join(reasons), ended)


def _is_overturned(measured: Measured, *, was_proven: bool) -> bool:
    """By new labels, or by a tighter limit than the accepting look can meet.

    Erasing one of its calls, or a verdict that is still on its way, does not close the gate.
    """
    counting = (measured.bodies[Evidence.AUDIT], measured.bodies[Evidence.CHALLENGE])
    causes = {body.assessment.cause for body in counting}
    is_upheld = bool(causes & {"within_limits", "labels_withdrawn"})
    return measured.status == "rejected" or (was_proven and not is_upheld)


def _is_news(measured: Measured, waiver: Waiver) -> bool:
    """A waiver covers what was known at the time, and not audits that reject the judge later."""
    was_known = waiver.figures["by_evidence"][Evidence.AUDIT]["status"] == "rejected"
    return measured.bodies[Evidence.AUDIT].status == "rejected" and not was_known


def _withdraw(
    calibration: Calibration, action: str, user: User | None, reason: str, ended: QuerySet[Waiver]
) -> Acceptance:
    judge = calibration.judge
    judge.accepted_at = judge.accepted_until = None
    judge.save(update_fields=["accepted_at", "accepted_until"])
    ended.filter(ended_at=None).update(ended_at=timezone.now())
    return _decide(calibration, action, user, reason)


def _decide(calibration: Calibration, action: str, user: User | None, reason: str) -> Acceptance:
    record_event(user=user, action=f"judge.{action}", subject=calibration.judge.version)
    return calibration.judge.acceptances.create(
        action=action,
        reason=reason,
        proven=[each.name for each in calibration.required if each.status == "accepted"],
        figures=calibration.figures(),
        author=user,
    )


def _copy_expiry(judge: JudgeVersion, calibration: Calibration, decision: Acceptance) -> None:
    """An acceptance lasts as long as every waiver that it rests on."""
    unproven = {each.name for each in calibration.required}.difference(decision.proven)
    expiries = [w.expires_at for name, w in waivers_in_force(judge).items() if name in unproven]
    judge.accepted_until = min(expiries, default=None)
    judge.save(update_fields=["accepted_at", "accepted_until"])


def _lock(judge: JudgeVersion) -> None:
    locked = JudgeVersion.objects.select_for_update(no_key=True)
    judge.refresh_from_db(fields=["accepted_at", "accepted_until"], from_queryset=locked)
