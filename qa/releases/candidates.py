"""Proposing a change."""

from collections.abc import Sequence

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role_if_user
from qa.releases.models import Candidate
from qa.scenarios.models import AgentUnderTest
from scoring.errors import InputError
from scoring.storable import storable

MAX_HYPOTHESIS = 2_000


@transaction.atomic
def propose(
    *,
    under_test: AgentUnderTest,
    hypothesis: str = "",
    targets: Sequence[str] = (),
    user: User | None,
) -> Candidate:
    """The candidate for this exact version, with its hypothesis and targets replaced if given.

    A target is the name of a scenario in the suite, or of a criterion.
    """
    require_role_if_user(user, Role.REVIEWER)
    if len(hypothesis) > MAX_HYPOTHESIS:
        raise InputError(f"Keep the hypothesis within {MAX_HYPOTHESIS:,} characters.")
    agent = under_test.agent
    candidate, _ = Candidate.objects.get_or_create(
        under_test=under_test, defaults={"agent": agent, "author": user}
    )
    candidate.hypothesis = storable(hypothesis.strip()) or candidate.hypothesis
    if targets:
        scenarios = agent.scenarios.suite().filter(name__in=storable(targets))
        candidate.criteria = sorted(agent.current_rubric().rubric.criteria.keys() & targets)
        if unknown := set(targets) - {each.name for each in scenarios} - set(candidate.criteria):
            known = agent.scenarios.filter(state="open").values_list("name", flat=True)
            raise InputError(
                f"{', '.join(sorted(unknown))} is neither a scenario in the suite nor a criterion. "
                f"Open scenarios: {', '.join(known) or 'none'}."
            )
        candidate.targets.set(scenarios)
    candidate.save()
    return candidate
