"""A fix's candidates, and their way to the gate."""

from django.db import transaction
from django.db.models import Q, QuerySet

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.fixes.models import Fix
from qa.fixes.services import lock_in_hand, scenarios_of
from qa.releases.candidates import propose
from qa.releases.gate_runs import open_gate_run
from qa.releases.models import Candidate, GateRun
from qa.releases.runner import queue_gate_run
from qa.scenarios.models import AgentUnderTest
from qa.scenarios.under_test import derive, refuse_if_changed
from scoring.errors import InputError


def candidate_with(
    prompt: str, *, fix: Fix, baseline: AgentUnderTest, user: User | None
) -> Candidate:
    number = fix.drafts.exclude(candidate=None).count() + 1
    text = {"prompt" if baseline.prompt else "rules": prompt}
    return _propose(derive(base=baseline, name=f"fix-{fix.pk}.{number}", **text), fix, user)


@transaction.atomic
def send_to_gate(*, fix: Fix, user: User | None, records_only: bool = False) -> GateRun:
    require_role_if_user(user, Role.REVIEWER)
    lock_in_hand(fix)
    if fix.candidate is None:
        raise InputError("There is no candidate yet. Draft or choose one first.")
    refuse_if_changed(fix.candidate.under_test)
    candidate = _propose(fix.candidate.under_test, fix, user)
    gate_run = open_gate_run(candidate=candidate, records_only=records_only, user=user)
    queue_gate_run(gate_run=gate_run, user=user)
    return gate_run


def gate_runs_of(fix: Fix) -> QuerySet[GateRun]:
    theirs = Q(candidate=fix.candidate_id or 0) | Q(candidate__in=fix.drafts.values("candidate"))
    if fix.deployment:
        theirs |= Q(pk=fix.deployment.gate_run_id or 0)
    return GateRun.objects.filter(theirs).defer("plan_data", "report_data")


def _propose(under_test: AgentUnderTest, fix: Fix, user: User | None) -> Candidate:
    """Its targets grow with the fix's scenarios. What its author wrote of it is kept."""
    known = Candidate.objects.filter(under_test=under_test).first()
    criteria = {fix.pattern.criterion, *(known.criteria if known else ())}
    its_own = Q(pk__in=[each.pk for each in scenarios_of(fix, None)])
    if known:
        its_own |= Q(pk__in=known.targets.all())
    names = fix.agent.scenarios.suite().filter(its_own).values_list("name", flat=True)
    return propose(
        under_test=under_test,
        hypothesis="" if known and known.hypothesis else fix.hypothesis,
        targets=[*names, *(criteria & fix.agent.current_rubric().rubric.criteria.keys())],
        user=user,
    )
