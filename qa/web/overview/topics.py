"""The week's unmet requests by topic, and making a criterion or a scenario of one."""

from datetime import date
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from qa.accounts.models import Role
from qa.agents.models import Agent
from qa.calls.models import CallQuerySet
from qa.insights.days import zone_of
from qa.insights.history import WEEK, hides_audits
from qa.insights.periods import Period
from qa.meaning.index import WINDOW
from qa.meaning.topics import Request as CallersRequest
from qa.meaning.topics import anonymous_words, met_requests, typical_requests, unmet_topics
from qa.scenarios.promotion import promote_unmet
from qa.web.access import Request, current_agent, get_call, role_required
from qa.web.scenarios.sources import next_page
from qa.web.scope import Scope
from scoring.errors import InputError

REQUESTS_READ = 50
MOST_EXAMPLES = 8
LOOK_ALIKES_A_TOPIC = 2


def unmet_requests(scope: Scope, request: Request) -> dict[str, Any]:
    week = scope.history.latest_week()
    found = unmet_topics(_counted(request, scope.agent, week))
    return {
        "week": week,
        "topics": [
            (topic, scope.calls_url(week, topic=topic.key, unmet="true"))
            for topic in found.commonest
        ],
        "others": found.others,
        "url": scope.calls_url(week, unmet="true"),
        "unindexed": max(scope.history.during(week).calls - found.indexed, 0),
        "window": WINDOW,
    }


def criterion_from_topic(request: Request, topic: int) -> dict[str, Any]:
    """What the form for a new criterion opens with. It costs no points until someone says so."""
    calls = _chosen_week(request)
    examples = anonymous_words(_requests(calls, topic))[:MOST_EXAMPLES]
    form = {"dimension": "task", "points": 0, "speaker": "caller", "examples": examples}
    # All of one trade's requests are alike enough to match, unless the judge has seen the others.
    form["look_alikes"] = [
        words
        for others in met_requests(calls, besides=topic, each=REQUESTS_READ)
        for words in anonymous_words(others)[:LOOK_ALIKES_A_TOPIC]
    ]
    if examples:
        form["title"] = f"Asked: {Truncator(examples[0]).chars(60)}"
        form["wording"] = f"The caller makes a request like this one: “{examples[0]}”"
    return form


@require_POST
@role_required(Role.REVIEWER)
def draft_scenario(request: Request, pk: int) -> HttpResponse:
    typical = _requests(_chosen_week(request), pk)[0]
    call = get_call(request, typical.call)
    return redirect(next_page(promote_unmet(call=call, turn=typical.turn, user=request.user)))


def _chosen_week(request: Request) -> CallQuerySet:
    agent = current_agent(request)
    try:
        last = date.fromisoformat(request.GET.get("until", ""))
    except ValueError:
        raise InputError("Choose a topic on the overview.") from None
    return _counted(request, agent, Period.ending(last, days=WEEK, zone=zone_of(agent.pk)))


def _requests(calls: CallQuerySet, topic: int) -> list[CallersRequest]:
    found = typical_requests(calls, [topic], each=REQUESTS_READ)[topic]
    if not found:
        raise InputError("That topic has no unmet request any more.")
    return found


def _counted(request: Request, agent: Agent, week: Period) -> CallQuerySet:
    """The calls that this user's figures count."""
    calls = agent.calls.open_to(request.user).live().filter(occurred_at__range=week.moments)
    calls = calls.exclude(scorecard=None)
    return calls.filter(audits_due=0) if hides_audits(request.user) else calls
