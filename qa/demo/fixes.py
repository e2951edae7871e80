"""Two fixes that went out with the second version. The calls decide what became of them."""

from datetime import timedelta

from django.db.models import Count

from qa.demo.state import Demo
from qa.deployments.sightings import notice_new_versions
from qa.fixes.deployment_records import record_deployment
from qa.fixes.models import Fix
from qa.fixes.services import choose_candidate, open_fix
from qa.fixes.verdicts import verify_fixes
from qa.insights.totals import count_all_changes

OPENED_EARLIER = timedelta(days=2)


def follow_fixes(demo: Demo) -> None:
    count_all_changes(demo.agent)
    candidate = demo.agent.candidates.get(under_test__name="v2")
    appointment = _open(
        demo,
        "wrong_write",
        "reschedule",
        "The agent does not work out which visit the caller means, and moves another. It should "
        "move the one that they describe.",
    )
    price = _open(
        demo,
        "invented_price",
        "booking",
        "Pressed for the cost of a repair, the agent guesses. It should give the diagnostic fee "
        "and say that repairs are priced on site.",
    )
    choose_candidate(fix=appointment, candidate=candidate, user=demo.author)
    record_deployment(
        agent=demo.agent,
        user=None,
        version="v2",
        live_at=demo.released_at["v2"],
        fixes=[appointment, price],
    )
    notice_new_versions(demo.agent)
    verify_fixes(demo.agent)


def _open(demo: Demo, criterion: str, intent: str, hypothesis: str) -> Fix:
    patterns = demo.agent.patterns.filter(criterion=criterion, intent=intent)
    commonest = patterns.annotate(calls=Count("occurrences")).latest("calls")
    return open_fix(
        pattern=commonest,
        owner=demo.admin,
        hypothesis=hypothesis,
        user=demo.author,
        opened_at=demo.released_at["v2"] - OPENED_EARLIER,
    )
