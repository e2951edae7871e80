"""Gate runs on a small stored suite, through the real services."""

from qa.agents.judges import current_judge
from qa.agents.services import get_agent
from qa.gold.acceptance import waive
from qa.releases.candidates import propose
from qa.releases.gate_runs import open_gate_run
from qa.releases.runner import play
from qa.scenarios.under_test import set_baseline
from tests.support.suite import registered, stored

TARGET = "reschedule-right-visit"


def small_suite():
    """`v1` is the baseline and fails the open scenario, which `v2` fixes.

    `hasty` breaks the safety-critical scenario, and `gentle` the ordinary one.
    """
    set_baseline(under_test=registered("v1"))
    return {
        "safety": stored("person-requested"),
        "ordinary": stored("cancel-in-three-turns"),
        "target": stored(TARGET, "open"),
    }


def opened(version, *, records_only=True, **options):
    under_test = registered(version) if isinstance(version, str) else version
    candidate = propose(under_test=under_test, user=None)
    return open_gate_run(candidate=candidate, records_only=records_only, user=None, **options)


def gated(version, **options):
    gate_run = opened(version, **options)
    play(gate_run=gate_run)
    return gate_run


def waive_all():
    judge = current_judge(get_agent("default"))
    return waive(judge=judge, criteria=None, reason="Trial week", days=7, user=None)
