"""Every route of the URLconf, and a small installation in which each has something to show."""

import re
from dataclasses import dataclass

from django.db import connection
from django.urls import get_resolver

from qa.accounts.models import User
from qa.accounts.tokens import create_token
from qa.gold.labels import promote_review
from qa.insights.totals import count_all_changes
from qa.reviews.comments import add_comment
from qa.scenarios.edits import create_scenario
from qa.scenarios.under_test import set_baseline
from qa.worklists.models import ShareRule
from qa.worklists.saved_views import save_view
from scoring.example import SCENARIOS
from tests.support.calls import booking, false_booking, store
from tests.support.fixes import Line
from tests.support.releases import opened
from tests.support.reviews import review
from tests.support.suite import registered, stored
from tests.support.users import make_user

PK = 500_000
"""The key of the first row of every table, so that any route's number names a real row."""

_VALUES = {
    "slug": "default",
    "agent": "default",
    "agent_slug": "default",
    "provider": "elevenlabs",
    "kind": "openai",
    "call_id": "c-1",
    "number": 1,
    "app_label": "calls",
}
_VALUE_AFTER = {
    "criteria/": "false_confirmation",
    "scenarios/": "book-repair",
    "senders/": "elevenlabs",
}
_PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


@dataclass(frozen=True)
class Route:
    name: str
    path: str


def all_routes(patterns=None, prefix="/", namespace=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + _PARAMETER.sub(_value, str(entry.pattern)).strip("^$")
        if hasattr(entry, "url_patterns"):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from all_routes(entry.url_patterns, path, inner)
        else:
            yield Route(f"{namespace}{entry.name or 'unnamed'}", path)


def _value(parameter):
    default = _VALUE_AFTER.get(parameter.string[: parameter.start()], PK)
    return str(_VALUES.get(parameter[1] or parameter[2], default))


def number_rows_from(pk):
    """Unlike `setval`, this is rolled back with the test."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT sequencename FROM pg_sequences WHERE schemaname = 'public'")
        for (name,) in cursor.fetchall():
            cursor.execute(f"ALTER SEQUENCE {name} RESTART WITH {pk}")


def furnish():
    number_rows_from(PK)
    colleague = make_user("colleague")
    create_token(user=colleague, name="theirs", by=None)
    call = store(false_booking())
    promote_review(review=review(call, colleague), user=colleague)
    add_comment(call=call, turn=1, text="Look, @admin.", user=colleague)
    view = save_view(name="Theirs", query="agent=default&q=gutter", is_shared=True, user=colleague)
    ShareRule.objects.create(agent=call.agent, view=view).reviewers.add(colleague)
    agent = store(booking("c-2"), audit=True).agent
    create_scenario(agent=agent, text=(SCENARIOS / "book-repair.yaml").read_text(), user=colleague)


def furnish_releases():
    """A gate run, a fix and a deployment, so that their actions reach the check of the role."""
    set_baseline(under_test=registered("v1"))
    stored("person-requested")
    opened("v2")
    line = Line()
    count_all_changes(line.agent)
    line.fix(User.objects.get(username="colleague"))
    line.deploy(version="v1")
