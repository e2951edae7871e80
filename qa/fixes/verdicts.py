"""Giving each deployed fix its verdict."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.models import Agent
from qa.alerts.models import Topic
from qa.alerts.services import raise_alert
from qa.deployments.models import Deployment
from qa.deployments.services import roll_back_if_allowed
from qa.fixes.models import Comparison, Fix, Observation
from qa.fixes.observations import CALLS_AFTER, freeze, observe_new_calls
from qa.fixes.services import default_title
from qa.rows import lock
from scoring.errors import InputError
from scoring.gate.verification import (
    Change,
    ObservedCall,
    Plan,
    Verification,
    Window,
    verify,
)

AFTER_HOURS = "after-hours calls"


def verify_fixes(agent: Agent) -> None:
    deployed = Fix.objects.filter(agent=agent, closed_at=None, deployment__live_at__isnull=False)
    for fix in deployed:
        verify_fix(fix)


@transaction.atomic
def verify_fix(fix: Fix) -> None:
    lock(fix)
    if not (fix.deployment and (live_at := fix.deployment.live_at)):
        return
    comparison = standing_comparison(fix)
    if comparison and why_counting_ended(fix, comparison):
        return
    changes = _changes(fix)
    upsets = [change.at for change in changes if change.kind != "gated"]
    if not (comparison := comparison or freeze(fix, live_at, upsets)):
        return
    observe_new_calls(comparison, live_at, until=rolled_back_at(fix))
    if comparison.detector_changed_at:
        changes.append(Change(comparison.detector_changed_at, "detector", "the judge or rubric"))

    result = _judge(comparison, changes)
    # A rollback may rest on it, so nothing that is recorded later takes `regressed` back.
    if fix.verdict != Fix.Result.REGRESSED or result.verdict == "regressed":
        comparison.result = result.model_dump(mode="json")
        _announce(fix, result)
    comparison.save()


@transaction.atomic
def count_again(*, fix: Fix, user: User) -> None:
    """Start afresh from the calls' current scorecards, after a rescoring or a backfill."""
    require_role(user, Role.ADMIN)
    lock(fix)
    comparison = standing_comparison(fix)
    if not (comparison and may_count_again(fix, comparison)):
        raise InputError(
            "The first decision stands. Calls are counted again only after the detector has "
            "changed, or if there were too few from before the fix."
        )
    record_event(user=user, action="fix.counted_again", subject=f"fix {fix.pk}", was=fix.verdict)
    count_afresh(fix)


def count_afresh(fix: Fix) -> None:
    fix.comparisons.filter(replaced_at=None).update(replaced_at=timezone.now())
    Fix.objects.filter(pk=fix.pk).update(verdict="", sentence="", verdict_at=None)
    verify_fix(fix)


def recount_confounded(agent: Agent) -> None:
    """After a correction of the deployments, which may be all that confounded them."""
    for fix in agent.fixes.filter(verdict=Fix.Result.CONFOUNDED):
        count_afresh(fix)


def may_count_again(fix: Fix, comparison: Comparison) -> bool:
    result = comparison.verification
    is_stuck = comparison.detector_changed_at or result.before.calls < result.plan.looks[0]
    return bool(is_stuck) and fix.verdict != Fix.Result.REGRESSED and not fix.closed_at


def is_provisional(fix: Fix, comparison: Comparison) -> bool:
    judge = fix.agent.judge_versions.filter(version=comparison.detector.rpartition("/")[0]).first()
    return not (judge and judge.is_accepted)


def standing_comparison(fix: Fix) -> Comparison | None:
    return fix.comparisons.filter(replaced_at=None).first()


def rolled_back_at(fix: Fix) -> datetime | None:
    rollback = getattr(fix.deployment, "rollback", None)
    return rollback.live_at if rollback else None


def why_counting_ended(fix: Fix, comparison: Comparison) -> str:
    if comparison.detector_changed_at:
        return "later calls were scored by another judge or under another wording of the rubric"
    if comparison.verification.after.calls >= CALLS_AFTER:
        return f"a fix is watched for {CALLS_AFTER:,} calls"
    if rolled_back_at(fix):
        return "the deployment was rolled back"
    return "the fix was closed" if fix.closed_at else ""


def _changes(fix: Fix) -> list[Change]:
    rivals = Fix.objects.filter(deployment=OuterRef("pk"), pattern__in=fix.patterns())
    others = Deployment.objects.filter(agent=fix.agent_id).exclude(pk=fix.deployment_id or 0)
    others = others.exclude(reverts=fix.deployment_id).defer("prompt_before", "prompt_after")
    return [
        Change(
            other.live_at,
            "same_target" if other.has_rival else "gated" if other.is_gated else "ungated",
            str(other),
        )
        for other in others.annotate(has_rival=Exists(rivals))
        if other.live_at
    ]


def _judge(comparison: Comparison, changes: Sequence[Change]) -> Verification:
    counted = list(comparison.observations.all())
    before = [_plain(item) for item in counted if not item.is_after]
    return verify(
        Window.of(before, segments=[AFTER_HOURS]),
        [_plain(item) for item in counted if item.is_after],
        changes=changes,
        plan=Plan.model_validate(comparison.plan),
    )


def _plain(item: Observation) -> ObservedCall:
    segments = [AFTER_HOURS] if item.after_hours else []
    return ObservedCall(item.placed_at, item.failed, item.other_failure, segments)


def _announce(fix: Fix, result: Verification) -> None:
    is_news = result.verdict != fix.verdict
    fix.verdict, fix.sentence = result.verdict, result.sentence
    if is_news:
        fix.verdict_at = timezone.now()
    fix.save(update_fields=["verdict", "sentence", "verdict_at"])
    if not is_news or result.verdict == "too_few":
        return
    record_event(user=None, action=f"fix.{result.verdict}", subject=f"fix {fix.pk}")
    if result.verdict == "regressed" and fix.deployment:
        raise_alert(
            agent=fix.agent,
            kind=Topic.REGRESSED_FIX,
            key=f"fix:{fix.pk}",
            text=f"{default_title(fix.pattern)}. {result.sentence}",
            path=fix.get_absolute_url(),
        )
        roll_back_if_allowed(fix.deployment)
