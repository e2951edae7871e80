"""Opening, editing and closing a fix, and finding what belongs to it."""

from datetime import datetime
from itertools import chain

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role, require_role_if_user
from qa.agents.services import lock_agent
from qa.fixes.models import TARGET, Fix
from qa.insights.covering_scenarios import covering_scenarios
from qa.insights.models import Occurrence, Pattern
from qa.insights.patterns import occurrences
from qa.releases.models import Candidate
from qa.rows import lock
from qa.scenarios.models import Scenario
from scoring.errors import InputError

PROMPTING_CALLS = 3


@transaction.atomic
def open_fix(
    *,
    pattern: Pattern,
    owner: User,
    hypothesis: str,
    user: User | None,
    title: str = "",
    opened_at: datetime | None = None,
) -> Fix:
    """Its newest findings, the confirmed first, are taken as the calls that prompted it."""
    require_role_if_user(user, Role.REVIEWER)
    lock_agent(pattern.agent)
    fix = Fix(agent=pattern.agent, pattern=pattern, created_at=opened_at or timezone.now())
    _refuse_a_second(pattern)
    _describe(fix, title or default_title(pattern), hypothesis, owner)
    found = occurrences(user).filter(pattern=pattern, awaits_audit=False)
    if opened_at:
        found = found.filter(occurred_at__lte=opened_at)
    confirmed = found.filter(is_confirmed=True)
    cited = (confirmed if confirmed.exists() else found).values_list("call", flat=True)
    fix.calls.set(list(cited[:PROMPTING_CALLS]))
    # Not `str(pattern)`: its intent can be a source's own words, and the log is never erased.
    record_event(
        user=user, action="fix.opened", subject=f"fix {fix.pk}", pattern=default_title(pattern)
    )
    return fix


@transaction.atomic
def edit_fix(*, fix: Fix, title: str, hypothesis: str, owner: User, user: User) -> None:
    require_role(user, Role.REVIEWER)
    lock(fix)
    _describe(fix, title, hypothesis, owner)
    record_event(user=user, action="fix.edited", subject=f"fix {fix.pk}", owner=owner.username)


@transaction.atomic
def close_fix(*, fix: Fix, user: User) -> None:
    """Drop it, or stop watching it. Its verdict stays, and its recurrences are still shown."""
    require_role(user, Role.REVIEWER)
    lock(fix)
    if fix.deployment:
        require_role(user, Role.ADMIN)  # It would also stand down the automatic rollback.
    if fix.closed_at is None:
        fix.closed_at = timezone.now()
        fix.save(update_fields=["closed_at"])
        record_event(user=user, action="fix.closed", subject=f"fix {fix.pk}")


@transaction.atomic
def reopen_fix(*, fix: Fix, user: User) -> None:
    """Undo `close_fix`. The calls that came meanwhile are counted."""
    require_role(user, Role.ADMIN if fix.deployment_id else Role.REVIEWER)
    lock_agent(fix.agent)
    lock(fix)
    if fix.closed_at is None:
        return
    if not fix.deployment_id:
        _refuse_a_second(fix.pattern)
    fix.closed_at = None
    fix.save(update_fields=["closed_at"])
    record_event(user=user, action="fix.reopened", subject=f"fix {fix.pk}")


def hand_back(fixes: QuerySet[Fix]) -> None:
    """They did not go live after all. One whose failure has another fix by now is closed."""
    for fix in fixes.select_related("pattern"):
        if _under_way(fix.pattern):
            fix.closed_at = fix.closed_at or timezone.now()
        fix.deployment = None
        fix.save(update_fields=["closed_at", "deployment"])


@transaction.atomic
def choose_candidate(*, fix: Fix, candidate: Candidate, user: User | None) -> None:
    require_role_if_user(user, Role.REVIEWER)
    lock_in_hand(fix)
    if candidate.agent_id != fix.agent_id:
        raise InputError("That candidate belongs to another agent.")
    fix.candidate = candidate
    fix.save(update_fields=["candidate"])
    record_event(
        user=user, action="fix.candidate_chosen", subject=f"fix {fix.pk}", candidate=candidate.pk
    )


def default_title(pattern: Pattern) -> str:
    return pattern.title(pattern.agent.current_rubric().rubric)[:200]


def fixes_for(pattern: Pattern) -> QuerySet[Fix]:
    """Every fix of its failure, in any wording."""
    return Fix.objects.filter(pattern__in=Fix(pattern=pattern).patterns())


def findings_of(fix: Fix, user: User | None) -> QuerySet[Occurrence]:
    """The standing findings of its failure, in any wording, that `user` may see."""
    return occurrences(user).filter(pattern__in=fix.patterns())


def recurrences(fix: Fix, user: User | None) -> QuerySet[Occurrence]:
    """Each time since the deployment, whatever the verdict and whoever found it."""
    found = findings_of(fix, user)
    return found.filter(occurred_at__gte=fix.live_at) if fix.live_at else found.none()


def has_recurred(user: User | None) -> Exists:
    """For annotating fixes."""
    alike = {f"pattern__{name}": OuterRef(f"pattern__{name}") for name in TARGET}
    return Exists(
        occurrences(user).filter(**alike, occurred_at__gte=OuterRef("deployment__live_at"))
    )


def scenarios_of(fix: Fix, user: User | None) -> list[Scenario]:
    """Those that cover its failure, in any wording."""
    covering = covering_scenarios(fix.agent, fix.patterns(), user)
    return list(dict.fromkeys(chain.from_iterable(covering.values())))


def lock_in_hand(fix: Fix) -> None:
    lock_agent(fix.agent)
    lock(fix)
    if not fix.is_in_hand:
        raise InputError(f"“{fix}” has been deployed or closed. Start a new fix to try again.")


def _under_way(pattern: Pattern) -> Fix | None:
    return fixes_for(pattern).filter(deployment=None, closed_at=None).first()


def _refuse_a_second(pattern: Pattern) -> None:
    if other := _under_way(pattern):
        raise InputError(f"“{other}” is already under way for this failure.")


def _describe(fix: Fix, title: str, hypothesis: str, owner: User) -> None:
    if not (title.strip() and hypothesis.strip()):
        raise InputError("Give the fix a title, and say what you think causes the failure.")
    if not (owner.can_review and owner.may_see(fix.agent_id)):
        raise InputError(
            f"{owner} cannot own a fix: that takes an active reviewer or admin of this agent."
        )
    fix.title, fix.hypothesis, fix.owner = title.strip(), hypothesis.strip(), owner
    fix.save()
